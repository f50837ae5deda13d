"""Takes a mesh out of an object for a repair, and puts it back with the other faces' order and shading as they were.

Blender works out a corner's normal from all the faces that are smoothly joined around it, and stores a custom normal
relative to that. So joining two faces turns the normals of their neighbours, unless the new joint is sharp. Where
that is not enough, as beside a face that was deleted, custom normals hold them.
"""

import math

import bpy
import numpy as np
from bmesh.types import BMesh, BMFace

from .matching import copy_of_mesh
from .problems import Records

# The layers that the mesh has while it is out.
NORMAL = "wrlconv_normal"
WAS_OPEN = "wrlconv_was_open"
ORDER = "wrlconv_order"

# Two normals count as the same if their dot product is above this.
SAME = math.cos(math.radians(1))


def take_out(each: bpy.types.Object) -> BMesh:
    """The object must be in object mode."""
    mesh = copy_of_mesh(each)
    was_open = mesh.edges.layers.int.new(WAS_OPEN)
    order = mesh.faces.layers.int.new(ORDER)
    normal = mesh.loops.layers.float_vector.new(NORMAL)
    for edge in mesh.edges:
        edge[was_open] = not edge.is_contiguous
    for index, face in enumerate(mesh.faces):
        face[order] = index
    if has_final_normals(each):
        loops = (loop for face in mesh.faces for loop in face.loops)
        for loop, value in zip(loops, corner_normals(each.data).tolist(), strict=True):
            loop[normal] = value
    return mesh


def has_final_normals(each: bpy.types.Object) -> bool:
    """Whether the mesh's own normals are the exported ones. A Smooth by Angle modifier works them out anew."""
    return each.data.has_custom_normals or not any(modifier.type == "NODES" for modifier in each.modifiers)


def corner_normals(mesh: bpy.types.Mesh) -> Records:
    normals = np.empty(3 * len(mesh.loops), np.float32)
    mesh.corner_normals.foreach_get("vector", normals)
    return normals.reshape(-1, 3)


def mark_as_added(mesh: BMesh, face: BMFace) -> None:
    """A face that is added comes last, and Blender works out its normals."""
    if order := mesh.faces.layers.int.get(ORDER):
        face[order] = len(mesh.faces)
    forget_normals(mesh, face)


def forget_normals(mesh: BMesh, face: BMFace) -> None:
    if normal := mesh.loops.layers.float_vector.get(NORMAL):
        for loop in face.loops:
            loop[normal] = (0, 0, 0)


def put_back(mesh: BMesh, data: bpy.types.Mesh) -> None:
    was_open = mesh.edges.layers.int[WAS_OPEN]
    for edge in mesh.edges:
        if edge[was_open] and edge.is_contiguous and all(face.smooth for face in edge.link_faces):
            edge.smooth = False
    # Tool's weld depends on the order of the faces.
    order = mesh.faces.layers.int[ORDER]
    mesh.faces.sort(key=lambda face: face[order])
    mesh.normal_update()
    mesh.to_mesh(data)

    wanted = np.empty(3 * len(data.loops), np.float32)
    data.attributes[NORMAL].data.foreach_get("vector", wanted)
    for name in (NORMAL, WAS_OPEN, ORDER):
        data.attributes.remove(data.attributes[name])
    restore_normals(data, wanted.reshape(-1, 3))
    data.update()


def restore_normals(data: bpy.types.Mesh, wanted: Records) -> None:
    """A wanted normal of length 0 is left to Blender."""
    lengths = np.linalg.norm(wanted, axis=1)
    has_turned = (wanted * corner_normals(data)).sum(axis=1) < SAME * lengths
    if data.has_custom_normals or has_turned.any():
        data.normals_split_custom_set((wanted / np.maximum(lengths, 1e-9)[:, None]).tolist())
