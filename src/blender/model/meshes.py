"""Fills a Blender mesh, and shades it as the file says with the plainest means that will do."""

import math

import bpy
import numpy as np

from .geometry import Geometry
from .gltf import Array

# Normals count as equal if their dot product is above this.
SAME_DIRECTION = math.cos(math.radians(1))


def fill_mesh(mesh: bpy.types.Mesh, geometry: Geometry) -> None:
    """A mesh that has shape keys already has its vertices. Any other is empty."""
    mesh.vertices.add(len(geometry.positions) - len(mesh.vertices))
    mesh.edges.add(len(geometry.loose_edges))
    mesh.loops.add(len(geometry.corner_points))
    mesh.polygons.add(len(geometry.starts))
    mesh.polygons.foreach_set("loop_start", geometry.starts)
    set_attribute(mesh, "position", "FLOAT_VECTOR", "POINT", geometry.positions)
    set_attribute(mesh, ".edge_verts", "INT32_2D", "EDGE", geometry.loose_edges)
    set_attribute(mesh, ".corner_vert", "INT", "CORNER", geometry.corner_points)
    set_attribute(mesh, "material_index", "INT", "FACE", geometry.face_slots)
    mesh.update(calc_edges=True)

    if mesh.shape_keys:
        for key, positions in zip(mesh.shape_keys.key_blocks, [geometry.positions, *geometry.shapes], strict=True):
            key.points.foreach_set("co", positions.ravel())
    if geometry.uvs is not None:
        mesh.uv_layers.new(name="UVMap", do_init=False).uv.foreach_set("vector", geometry.uvs.ravel())
    # The materials read the attribute called Color, or else the first.
    layers = [("CORNER", geometry.corner_colors), ("POINT", geometry.point_colors)]
    for domain, colors in layers:
        if colors is not None:
            set_attribute(mesh, "Line Color" if mesh.color_attributes else "Color", "BYTE_COLOR", domain, colors)
            mesh.color_attributes.render_color_index = mesh.color_attributes.active_color_index = 0
    shade(mesh, geometry)


def set_attribute(mesh: bpy.types.Mesh, name: str, kind: str, domain: str, values: Array) -> None:
    """An attribute is filled by one copy, where the properties of vertices and loops take a call for each."""
    if len(values):
        attribute = mesh.attributes.get(name) or mesh.attributes.new(name, kind, domain)
        field = {"FLOAT_VECTOR": "vector", "BYTE_COLOR": "color"}.get(kind, "value")
        attribute.data.foreach_set(field, values.ravel())


def shade(mesh: bpy.types.Mesh, geometry: Geometry) -> None:
    """Custom normals get in the way of editing, so they are set only where sharp edges do not suffice."""
    mesh.shade_flat()
    wanted = geometry.normals
    if wanted is None or not len(wanted):
        return
    # Faces that happen to be flat at rest may bend with a shape key.
    if not geometry.shapes and agree(wanted, blenders_normals(mesh)).all():
        return
    mesh.shade_smooth()
    set_attribute(mesh, "sharp_edge", "BOOLEAN", "EDGE", sharp_edges(mesh, geometry, wanted))
    mesh.update()
    if agree(wanted, blenders_normals(mesh)).all():
        return
    of_points = np.zeros_like(geometry.positions)
    of_points[geometry.corner_points] = wanted
    # Blender takes these one number at a time, so the shorter list is much the faster.
    if np.array_equal(of_points.take(geometry.corner_points, axis=0), wanted):
        mesh.normals_split_custom_set_from_vertices(of_points)
    else:
        mesh.normals_split_custom_set(wanted)


def blenders_normals(mesh: bpy.types.Mesh) -> Array:
    normals = np.empty((len(mesh.loops), 3), np.float32)
    mesh.corner_normals.foreach_get("vector", normals.ravel())
    return normals


def agree(normals: Array, others: Array) -> Array:
    return np.einsum("ij,ij->i", normals, others) > SAME_DIRECTION


def sharp_edges(mesh: bpy.types.Mesh, geometry: Geometry, normals: Array) -> Array:
    """For each edge, whether the faces that meet there have different normals at either end."""
    corners = np.arange(len(normals), dtype=np.int32)
    edges = np.empty_like(corners)
    mesh.attributes[".corner_edge"].data.foreach_get("value", edges)
    following = corners + 1
    following[np.append(geometry.starts[1:], len(corners)) - 1] = geometry.starts
    rises = geometry.corner_points < geometry.corner_points[following]
    is_sharp = np.zeros(len(mesh.edges), bool)
    for end in (np.where(rises, corners, following), np.where(rises, following, corners)):
        # Each face's corner at this end is compared with that of one of the edge's faces.
        chosen = np.zeros(len(mesh.edges), np.int32)
        chosen[edges] = end
        is_sharp[edges[~agree(normals.take(end, axis=0), normals.take(chosen[edges], axis=0))]] = True
    return is_sharp
