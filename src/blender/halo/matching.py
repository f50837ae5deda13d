"""Finds the user's vertices, edges and faces at the positions that the program gives."""

from collections.abc import Iterable, Sequence
from itertools import chain

import bmesh
import bpy
import numpy as np
from bmesh.types import BMEdge, BMFace, BMVert
from mathutils import Matrix, Vector
from mathutils.kdtree import KDTree

from ..program import Json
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


def positions_in(each: bpy.types.Object, file_to_world: Matrix) -> Records:
    """Where the object's vertices are in the file's units and axes."""
    if each.data.is_editmode:
        local = np.fromiter(chain.from_iterable(vertex.co for vertex in bmesh.from_edit_mesh(each.data).verts), float)
    else:
        local = np.empty(3 * len(each.data.vertices), np.float32)
        each.data.vertices.foreach_get("co", local)
    to_file = np.linalg.inv(np.array(file_to_world, float)) @ np.array(each.matrix_world, float)
    return local.reshape(-1, 3) @ to_file[:3, :3].T + to_file[:3, 3]


class Part:
    """One object of the level, with its vertices around a problem. Points are in the file's units and axes."""

    def __init__(self, each: bpy.types.Object, file_to_world: Matrix, indices: list[int], is_trial: bool) -> None:
        """The edits of a trial are made to a copy of the mesh."""
        self.object = each
        self.to_file = file_to_world.inverted() @ each.matrix_world
        if each.data.is_editmode:
            self.mesh = bmesh.from_edit_mesh(each.data).copy() if is_trial else bmesh.from_edit_mesh(each.data)
        else:
            self.mesh = bmesh.new()
            self.mesh.from_mesh(each.data)
        self.mesh.verts.ensure_lookup_table()
        self.vertices: list[BMVert] = [self.mesh.verts[index] for index in indices]
        self.is_changed = False
        self.index_vertices()

    def index_vertices(self) -> None:
        self.vertices = [vertex for vertex in self.vertices if vertex.is_valid]
        self.tree = KDTree(len(self.vertices))
        for index, vertex in enumerate(self.vertices):
            self.tree.insert(self.position(vertex), index)
        self.tree.balance()

    def position(self, vertex: BMVert) -> Vector:
        return self.to_file @ vertex.co

    def local(self, point: Point) -> Vector:
        return self.to_file.inverted_safe() @ Vector(point)

    def distance(self, vertex: BMVert, point: Point) -> float:
        return (self.position(vertex) - Vector(point)).length

    def vertices_at(self, point: Point) -> list[BMVert]:
        """The nearest comes first."""
        found = sorted(self.tree.find_range(point, 2 * WELD), key=lambda each: each[2])
        return [self.vertices[index] for place, index, _ in found if max(map(abs, place - Vector(point))) <= WELD]

    def edges_at(self, ends: Sequence[Point]) -> list[BMEdge]:
        far_ends = self.vertices_at(ends[1])
        edges = (
            edge for end in self.vertices_at(ends[0]) for edge in end.link_edges if edge.other_vert(end) in far_ends
        )
        return list(dict.fromkeys(edges))

    def faces_at(self, triangle: Sequence[Point]) -> list[BMFace]:
        """The faces that have the triangle's corners. An exporter may have cut it from a quad or an n-gon."""
        faces = dict.fromkeys(face for vertex in self.vertices_at(triangle[0]) for face in vertex.link_faces)
        return [face for face in faces if self.corners_of(face, triangle)]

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


def level_objects(context: bpy.types.Context) -> list[bpy.types.Object]:
    return [each for each in context.view_layer.objects if each.type == "MESH" and TAG not in each]


def editable_objects(context: bpy.types.Context) -> list[bpy.types.Object]:
    reachable = {*context.selectable_objects, *context.objects_in_mode}
    return [each for each in level_objects(context) if each in reachable and each.data.is_editable and not each.library]


def parts_around(
    objects: Iterable[bpy.types.Object], file_to_world: Matrix, points: Sequence[Point], is_trial: bool = False
) -> list[Part]:
    """The objects that have a vertex in the box around the points."""
    low, high = np.min(points, axis=0) - WELD, np.max(points, axis=0) + WELD
    parts = []
    for each in objects:
        positions = positions_in(each, file_to_world)
        if len(indices := np.flatnonzero(((low <= positions) & (positions <= high)).all(axis=1))):
            parts.append(Part(each, file_to_world, indices.tolist(), is_trial))
    return parts


def edit(context: bpy.types.Context, objects: list[bpy.types.Object]) -> None:
    """Puts just these objects in edit mode."""
    if context.mode == "EDIT_MESH" and set(context.objects_in_mode) == set(objects):
        return
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for each in context.view_layer.objects:
        each.select_set(each in objects)
    context.view_layer.objects.active = objects[0]
    bpy.ops.object.mode_set(mode="EDIT")
