"""Fills a Blender mesh, and shades it as the file says with the plainest means that will do."""

import math

import bpy
import numpy as np

from ..attributes import set_attribute
from ..gltf import Array
from .geometry import Geometry

# Normals count as equal if their dot product is above this.
SAME_DIRECTION = math.cos(math.radians(1))

# On a mesh with more faces than this, the search for the plainest shading would be most of the import.
MANY_FACES = 100_000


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


def shade(mesh: bpy.types.Mesh, geometry: Geometry) -> None:
    """Custom normals get in the way of editing, so they are set only where sharp edges do not suffice."""
    wanted = geometry.normals
    if wanted is not None and takes_free_normals(geometry):
        set_attribute(mesh, "custom_normal", "FLOAT_VECTOR", "CORNER", wanted)
        return
    set_attribute(mesh, "sharp_face", "BOOLEAN", "FACE", np.ones(len(mesh.polygons), bool))
    if wanted is None or not len(wanted):
        return
    # Faces that happen to be flat at rest may bend with a shape key.
    if not geometry.shapes and agree(wanted, blenders_normals(mesh)).all():
        return
    mesh.attributes.remove(mesh.attributes["sharp_face"])
    edges = np.empty(len(wanted), np.int32)
    mesh.attributes[".corner_edge"].data.foreach_get("value", edges)
    following = np.arange(1, len(wanted) + 1, dtype=np.int32)
    following[np.append(geometry.starts[1:], len(wanted)) - 1] = geometry.starts
    is_sharp = np.zeros(len(mesh.edges), bool)
    is_sharp[edges[creased_corners(wanted, geometry.corner_points, following, edges)]] = True
    set_attribute(mesh, "sharp_edge", "BOOLEAN", "EDGE", is_sharp)
    mesh.update()
    if agree(wanted, blenders_normals(mesh)).all():
        return

    set_custom_normals(mesh, geometry.corner_points, wanted)
    # Blender stores them against the faces around each point, which fails if one has no area or is folded back.
    is_wrong = ~agree(wanted, blenders_normals(mesh))
    if is_wrong.any():
        is_sharp[edges[is_wrong | is_wrong[following]]] = True
        set_attribute(mesh, "sharp_edge", "BOOLEAN", "EDGE", is_sharp)
        set_custom_normals(mesh, geometry.corner_points, wanted)


def takes_free_normals(geometry: Geometry) -> bool:
    """From 4.5, Blender can keep normals as plain vectors. They are set by one copy, but do not bend with the mesh."""
    return bpy.app.version >= (4, 5) and len(geometry.starts) > MANY_FACES and not geometry.shapes


def set_custom_normals(mesh: bpy.types.Mesh, points: Array, normals: Array) -> None:
    """Blender reads tuples several times as fast as an array's rows. Most corners can share that of their point."""
    corner_at_point = np.zeros(len(mesh.vertices), np.int32)
    corner_at_point[points] = np.arange(len(points), dtype=np.int32)
    of_points = normals.take(corner_at_point, axis=0)
    differs = (of_points.take(points, axis=0) != normals).any(axis=1)
    of_corners = as_tuples(of_points).take(points)
    of_corners[differs] = as_tuples(normals[differs])
    mesh.normals_split_custom_set(of_corners.tolist())


def as_tuples(rows: Array) -> Array:
    return np.fromiter(zip(*rows.T.tolist(), strict=True), object, len(rows))


def blenders_normals(mesh: bpy.types.Mesh) -> Array:
    normals = np.empty((len(mesh.loops), 3), np.float32)
    mesh.corner_normals.foreach_get("vector", normals.ravel())
    return normals


def agree(normals: Array, others: Array) -> Array:
    return np.einsum("ij,ij->i", normals, others) > SAME_DIRECTION


def creased_corners(normals: Array, points: Array, following: Array, edges: Array) -> Array:
    """For each corner, whether another face has a different normal at either end of the edge to the following one."""
    corners = np.arange(len(normals), dtype=np.int32)
    rises = points < points[following]
    is_creased = np.zeros(len(normals), bool)
    for end in (np.where(rises, corners, following), np.where(rises, following, corners)):
        # Of the corners at this end of an edge, the last one written stays, and the others are compared with it.
        chosen = np.zeros(edges.max() + 1, np.int32)
        chosen[edges] = end
        is_creased |= ~agree(normals.take(end, axis=0), normals.take(chosen[edges], axis=0))
    return is_creased
