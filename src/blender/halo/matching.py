"""Finds the user's vertices, edges and faces at the positions that the program gives."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, product

import bmesh
import bpy
import numpy as np
from bmesh.types import BMEdge, BMesh, BMFace, BMVert
from mathutils import Matrix, Vector

from ..program import Json
from . import toolset
from .materials import Name, Slots
from .ownership import TAG
from .problems import Records

Point = Sequence[float]

# Tool takes points for one if they are within 0.1 on each axis. The rest is for the rounding of 32-bit numbers.
WELD = 0.105


class MismatchError(Exception):
    """The scene does not hold what a problem speaks of. The message says why."""


def points_in(described: Json) -> list[Point]:
    """Every position in what is at fault, or in a step of a repair."""
    lists = (value for value in described.values() if isinstance(value, list))
    return [point for each in lists for point in np.reshape(each, (-1, 3)).tolist()]


def sides_of(triangle: Sequence[Point]) -> list[tuple[Point, Point]]:
    return [(triangle[at - 1], triangle[at]) for at in range(3)]


def coordinates_of(mesh: bpy.types.Mesh) -> Records:
    coordinates = np.empty(3 * len(mesh.vertices), np.float32)
    mesh.vertices.foreach_get("co", coordinates)
    return coordinates


def in_file(coordinates: Records, each: bpy.types.Object, file_to_world: Matrix) -> Records:
    to_file = np.linalg.inv(np.array(file_to_world, float)) @ np.array(each.matrix_world, float)
    return coordinates.reshape(-1, 3) @ to_file[:3, :3].T + to_file[:3, 3]


def positions_in(each: bpy.types.Object, file_to_world: Matrix) -> Records:
    """Where the object's vertices are in the file's units and axes."""
    if not each.data.is_editmode:
        return in_file(coordinates_of(each.data), each, file_to_world)
    vertices = bmesh.from_edit_mesh(each.data).verts
    return in_file(np.fromiter(chain.from_iterable(vertex.co for vertex in vertices), float), each, file_to_world)


class Part:
    """One object of the level, with its vertices around a problem. Points are in the file's units and axes."""

    def __init__(self, each: bpy.types.Object, mesh: BMesh, file_to_world: Matrix, indices: list[int]) -> None:
        self.object = each
        self.mesh = mesh
        self.slots = Slots(each)
        self.to_file = file_to_world.inverted() @ each.matrix_world
        self.is_changed = False
        # The vertices in each cube of side 1. One that has moved or gone stays listed, and is passed over.
        self.cells: dict[tuple[int, ...], list[BMVert]] = defaultdict(list)
        mesh.verts.ensure_lookup_table()
        for index in indices:
            self.index(mesh.verts[index])

    def index(self, vertex: BMVert) -> None:
        """Lets a new or moved vertex be found."""
        self.cells[tuple(map(math.floor, self.position(vertex)))].append(vertex)

    def position(self, vertex: BMVert) -> Vector:
        return self.to_file @ vertex.co

    def local(self, point: Point) -> Vector:
        return self.to_file.inverted_safe() @ Vector(point)

    def distance(self, vertex: BMVert, point: Point) -> float:
        return (self.position(vertex) - Vector(point)).length

    def vertices_at(self, point: Point) -> list[BMVert]:
        """The nearest comes first."""
        cells = product(*({math.floor(value - WELD), math.floor(value + WELD)} for value in point))
        near = dict.fromkeys(vertex for cell in cells for vertex in self.cells.get(cell, ()) if vertex.is_valid)
        found = [vertex for vertex in near if max(map(abs, self.position(vertex) - Vector(point))) <= WELD]
        return sorted(found, key=lambda vertex: self.distance(vertex, point))

    def edges_at(self, ends: Sequence[Point]) -> list[BMEdge]:
        far_ends = self.vertices_at(ends[1])
        edges = (
            edge for end in self.vertices_at(ends[0]) for edge in end.link_edges if edge.other_vert(end) in far_ends
        )
        return list(dict.fromkeys(edges))

    def faces_at(self, triangle: Sequence[Point]) -> list[BMFace]:
        """The faces that have the triangle's corners. An exporter may have cut it from a quad or an n-gon."""
        around = [[face for vertex in self.vertices_at(point) for face in vertex.link_faces] for point in triangle]
        shared = set(around[0]).intersection(*around[1:])
        return [face for face in dict.fromkeys(around[0]) if face in shared and self.corners_of(face, triangle)]

    def corners_of(self, face: BMFace, triangle: Sequence[Point]) -> list[BMVert]:
        """A different vertex of the face for each corner of the triangle, or none at all."""
        corners: list[BMVert] = []
        for point in triangle:
            free = [vertex for vertex in self.vertices_at(point) if vertex in face.verts and vertex not in corners]
            if not free:
                return []
            corners.append(free[0])
        return corners

    def is_wound_like(self, face: BMFace, triangle: Sequence[Point]) -> bool:
        first, second, third = map(list(face.verts).index, self.corners_of(face, triangle))
        is_in_order = (second - first) % len(face.verts) < (third - first) % len(face.verts)
        # An exporter turns the faces of a mirrored object back.
        return is_in_order != self.to_file.is_negative

    def material_of(self, face: BMFace) -> Name:
        return self.slots.name_at(face.material_index)


def meshes_in(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    return [each for each in scene.objects if each.type == "MESH" and TAG not in each]


def level_objects(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """What an exporter writes: the meshes that are parented to the frame, or all in a scene that has none such."""
    meshes = meshes_in(scene)
    return [each for each in meshes if toolset.is_in_frame(each)] or meshes


def why_not_editable(context: bpy.types.Context, each: bpy.types.Object) -> str | None:
    if each.library or not each.data.is_editable:
        return f'The problem is in "{each.name}", which is linked from another .blend. Fix it there'
    if each not in context.selectable_objects and each not in context.objects_in_mode:
        return f'The problem is in "{each.name}", which is hidden or cannot be selected. Change that in the Outliner'
    return None


def copy_of_mesh(each: bpy.types.Object) -> BMesh:
    if each.data.is_editmode:
        return bmesh.from_edit_mesh(each.data).copy()
    mesh = bmesh.new()
    mesh.from_mesh(each.data)
    return mesh


def parts_around(
    objects: Iterable[bpy.types.Object],
    file_to_world: Matrix,
    points: Sequence[Point],
    mesh_of: Callable[[bpy.types.Object], BMesh] = copy_of_mesh,
) -> list[Part]:
    """The objects that have a vertex in the box around the points."""
    low, high = np.min(points, axis=0) - WELD, np.max(points, axis=0) + WELD
    parts = []
    for each in objects:
        positions = positions_in(each, file_to_world)
        if len(indices := np.flatnonzero(((low <= positions) & (positions <= high)).all(axis=1))):
            parts.append(Part(each, mesh_of(each), file_to_world, indices.tolist()))
    return parts


def edit(context: bpy.types.Context, objects: list[bpy.types.Object]) -> None:
    """Puts just these objects in edit mode. The first becomes the active one."""
    if context.mode == "EDIT_MESH" and set(context.objects_in_mode) == set(objects):
        return
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for each in context.view_layer.objects:
        each.select_set(each in objects)
    context.view_layer.objects.active = objects[0]
    bpy.ops.object.mode_set(mode="EDIT")
