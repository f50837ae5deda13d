"""Select in Mesh: selects the vertices, edges or faces at fault in the user's own objects."""

import math
from collections.abc import Sequence
from typing import Any

import bmesh
import bpy
import numpy as np
from mathutils import Matrix, Vector

from ..program import Json
from .fitting import why_missing
from .matching import MismatchError, Part, Point, edit, level_objects, parts_around, points_in, why_not_editable
from .problems import Problems

Element = tuple[Part, Any]
"""A vertex, an edge or a face, with the object that has it."""

KINDS = ("vertices", "edges", "faces")


def select_at_fault(
    context: bpy.types.Context, problems: Problems, index: int, file_to_world: Matrix
) -> tuple[str, bool]:
    """Returns what to tell the user, and whether everything was found."""
    at_fault = problems.at_fault(index)
    points = points_in(at_fault)
    if not points:
        raise MismatchError("The objects do not say where their problem's corners are. Press Reload first")
    context.view_layer.update()
    _, elements, _ = find(parts_around(level_objects(context.scene), file_to_world, points), at_fault)
    if not elements:
        raise MismatchError(why_not_found(context, problems, at_fault, file_to_world))
    holders = dict.fromkeys(part.object for part, _ in elements)
    obstacles = {each: reason for each in holders if (reason := why_not_editable(context, each))}
    objects = [each for each in holders if each not in obstacles]
    if not objects:
        raise MismatchError(next(iter(obstacles.values())))
    edit(context, objects)

    # Edit mode has a mesh of its own, so the elements have to be found again.
    parts = parts_around(objects, file_to_world, points, lambda each: bmesh.from_edit_mesh(each.data))
    kind, elements, missing = find(parts, at_fault)
    bpy.ops.mesh.select_mode(type=("VERT", "EDGE", "FACE")[KINDS.index(kind)])
    bpy.ops.mesh.select_all(action="DESELECT")
    for _, element in elements:
        element.hide_set(False)
        element.select_set(True)
    for each in objects:
        bmesh.from_edit_mesh(each.data).select_flush_mode()
        bmesh.update_edit_mesh(each.data, loop_triangles=False, destructive=False)
    message = f"Selected {kind}: {len(elements):,}, in {', '.join(each.name for each in objects)}"
    if missing and obstacles:
        message += f". {missing:,} more are in {', '.join(each.name for each in obstacles)}, which cannot be edited"
    elif missing:
        message += f". {missing:,} more are no longer in the mesh"
    return message, not missing


def kind_of(at_fault: Json) -> str:
    """Beside edges, the faces only say which of the coincident edges are meant."""
    return next(kind for kind in KINDS if kind in at_fault)


def corners_of(at_fault: Json) -> list[Point]:
    return list(dict.fromkeys(map(tuple, np.reshape(at_fault[kind_of(at_fault)], (-1, 3)).tolist())))


def find(parts: list[Part], at_fault: Json) -> tuple[str, list[Element], int]:
    """The kind of the elements, the elements, and how many were not found."""
    kind = kind_of(at_fault)
    corners = corners_of(at_fault)
    now_at = follow_merges(parts, corners)
    found: list[list[Element]] = []
    if kind == "edges":
        faces = {face for each in at_fault.get("faces", []) for _, face in faces_at(parts, each)}
        for ends in at_fault["edges"]:
            start, end = (now_at[tuple(each)] for each in ends)
            edges = [(part, edge) for part in parts for edge in part.edges_at([start, end])]
            # The mesh rightly has no edge between ends that were merged, or across a quad that the exporter cut.
            if edges or (start != end and not faces_at(parts, [start, end])):
                found.append([each for each in edges if faces.intersection(each[1].link_faces)] or edges)
    elif kind == "faces":
        found = [faces_at(parts, [now_at[tuple(each)] for each in triangle]) for triangle in at_fault["faces"]]
    if not any(found):
        # Corners may be there without their edge or face, as when a collapsed triangle was merged away.
        found = [[(part, vertex) for part in parts for vertex in part.vertices_at(now_at[each])] for each in corners]
        if kind != "vertices" and not all(found):
            return kind, [], len(found)
        kind = "vertices"
    return kind, list(dict.fromkeys(element for each in found for element in each)), found.count([])


def faces_at(parts: list[Part], triangle: Sequence[Point]) -> list[Element]:
    return [(part, face) for part in parts for face in part.faces_at(triangle)]


def follow_merges(parts: list[Part], corners: list[Point]) -> dict[Point, Point]:
    """Where each corner is now. One that was merged with its nearest neighbour lies on the way to that."""
    now_at = {corner: corner for corner in corners}
    lost = [corner for corner in corners if not any(part.vertices_at(corner) for part in parts)]
    if len(lost) == len(corners):
        return now_at
    for corner in lost:
        neighbour = min((each for each in corners if each != corner), key=lambda each: math.dist(each, corner))
        middle = Vector(corner).lerp(Vector(neighbour), 0.5)
        for place in (middle, neighbour):
            if any(part.vertices_at(place) for part in parts):
                now_at[corner] = tuple(place)
                break
    return now_at


def why_not_found(context: bpy.types.Context, problems: Problems, at_fault: Json, file_to_world: Matrix) -> str:
    if reason := why_missing(context, corners_of(at_fault), file_to_world):
        return reason
    if not problems.source:
        return "No vertex is at the problem. Choose the level's JMS or ASS file as Source in Options, to find its faces"
    return "No mesh is at the problem. It was moved or edited since the export: export it again"
