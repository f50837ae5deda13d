"""Fix: carries out in the user's mesh the steps that the program has tried on the level's triangles."""

from collections.abc import Callable, Sequence
from itertools import chain

import bmesh
import bpy
import numpy as np
from bmesh.types import BMEdge, BMFace, BMVert
from mathutils import Matrix

from ..program import Json
from .matching import MismatchError, Part, Point, edit, editable_objects, parts_around, points_in

CHANGED = "The mesh is no longer as it was exported here. If it is not fixed yet, export it again"
COLLAPSES = "Merging here would collapse an edge or a face of yours. Press Select in Mesh, and fix it by hand"


def repair(context: bpy.types.Context, steps: list[Json], file_to_world: Matrix) -> None:
    """Makes all of the steps or none, and leaves the user in object mode or in edit mode as they were."""
    context.view_layer.update()
    objects = [part.object for part in carry_out(editable_objects(context), steps, file_to_world, is_trial=True)]
    for each in objects:
        if each.data.users - each.data.use_fake_user > 1:
            raise MismatchError(f'"{each.name}" shares its mesh with other objects, which this would change as well')
    if context.mode != "OBJECT" and not all(each.mode == "EDIT" for each in objects):
        edit(context, objects)
        # In edit mode, undo restores only the objects that were being edited at the step before.
        bpy.ops.ed.undo_push(message="Edit the Problem's Objects")
    for part in carry_out(editable_objects(context), steps, file_to_world, is_trial=False):
        part.mesh.normal_update()
        if part.object.data.is_editmode:
            part.mesh.select_flush_mode()
            bmesh.update_edit_mesh(part.object.data)
        else:
            part.mesh.to_mesh(part.object.data)
            part.object.data.update()


def can_repair(context: bpy.types.Context, steps: list[Json], file_to_world: Matrix) -> bool:
    try:
        carry_out(editable_objects(context), steps, file_to_world, is_trial=True)
    except MismatchError:
        return False
    return True


def carry_out(objects: list[bpy.types.Object], steps: list[Json], file_to_world: Matrix, is_trial: bool) -> list[Part]:
    """Returns the parts that changed."""
    points = [point for step in steps for point in points_in(step)]
    parts = parts_around(objects, file_to_world, points, is_trial)
    for step in steps:
        STEPS[step["op"]](parts, step)
        for part in parts:
            part.index_vertices()
    return [part for part in parts if part.is_changed]


def weld(parts: list[Part], step: Json) -> None:
    start, end = step["from"], step["to"]
    # Every object with a vertex there moves it, or the seam between two objects would open.
    moving = {
        part: [each for each in part.vertices_at(start) if part.distance(each, start) < part.distance(each, end)]
        for part in parts
    }
    if not any(moving.values()) or not any(part.vertices_at(end) for part in parts):
        raise MismatchError(CHANGED)
    for part, vertices in moving.items():
        if vertices:
            merge(part, vertices, end)


def merge(part: Part, vertices: list[BMVert], point: Point) -> None:
    """Moves the vertices to the point, and makes one vertex of them and of the one that is there."""
    there = [each for each in part.vertices_at(point) if each not in vertices]
    faces = [face for vertex in vertices for face in vertex.link_faces]
    neighbours = {edge.other_vert(vertex) for vertex in vertices for edge in vertex.link_edges}
    neighbours.update(corner for face in faces for corner in face.verts if corner not in vertices)
    if len(set(faces)) < len(faces) or neighbours.intersection(vertices + there):
        raise MismatchError(COLLAPSES)
    # Of coincident vertices, the one at the opening is to be joined.
    kept = max(there, key=lambda vertex: vertex.is_boundary, default=vertices[0])
    if not there:
        kept.co = part.local(point)
    face_count = len(part.mesh.faces)
    bmesh.ops.weld_verts(part.mesh, targetmap={vertex: kept for vertex in vertices if vertex != kept})
    if len(part.mesh.faces) != face_count:
        raise MismatchError(COLLAPSES)
    part.is_changed = True


def split(parts: list[Part], step: Json) -> None:
    edges = [(part, edge) for part in parts for edge in part.edges_at(step["edge"]) if edge.link_faces]
    triangle = [*step["edge"], step["apex"]]
    edges = [(part, edge) for part, edge in edges if set(part.faces_at(triangle)) & set(edge.link_faces)] or edges
    if not edges or not all(any(part.vertices_at(point) for part in parts) for point in step["at"]):
        raise MismatchError(CHANGED)
    for part, edge in edges:
        added = split_edge(part, edge, step)
        for vertex, point in zip(added, step["at"], strict=True):
            merge(part, [vertex], point)
            part.vertices.append(vertex)
            part.index_vertices()


def split_edge(part: Part, edge: BMEdge, step: Json) -> list[BMVert]:
    start, end = sorted(edge.verts, key=lambda vertex: part.distance(vertex, step["edge"][0]))
    apexes, added = part.vertices_at(step["apex"]), []
    for point in step["at"]:
        # Each new vertex is joined to the corner across the face, so that no triangulation can make a sliver.
        across = {
            face: [each for each in face.verts if each not in edge.verts and (len(face.verts) == 3 or each in apexes)]
            for face in edge.link_faces
        }
        share = (part.local(point) - start.co).length / edge.calc_length()
        _, start = bmesh.utils.edge_split(edge, start, share)
        for face, corners in across.items():
            if corners:
                bmesh.utils.face_split(face, start, corners[0])
        edge = part.mesh.edges.get((start, end))
        added.append(start)
    return added


def fill(parts: list[Part], step: Json) -> None:
    found = [(part, face) for part in parts for face in part.faces_at(step["beside"])]
    if not found:
        # The neighbour may have been split by another repair. The faces along the hole's rim then stand in for it.
        sides = [side for triangle in step["triangles"] for side in sides_of(triangle)]
        rim = [(part, edge) for part in parts for side in sides for edge in part.edges_at(side) if edge.is_boundary]
        found = [
            (part, edge.link_faces[0]) for part, edge in rim if set(edge.verts) & vertices_of(part, step["beside"])
        ]
    if not found:
        raise MismatchError(CHANGED)
    part, neighbour = found[0]
    material = part.object.material_slots[neighbour.material_index].material if part.object.material_slots else None
    for triangle in step["triangles"]:
        if not all(any(each.vertices_at(point) for each in parts) for point in triangle):
            raise MismatchError(CHANGED)
        if any(is_covered(each, side, material) for each in parts for side in sides_of(triangle)):
            raise MismatchError(CHANGED)
    added = []
    for triangle in step["triangles"]:
        corners = [rim_vertex(part, point, neighbour) for point in triangle]
        if len(set(corners)) < 3 or part.mesh.faces.get(corners):
            raise MismatchError(CHANGED)
        added.append(part.mesh.faces.new(corners[::-1] if part.to_file.is_negative else corners, neighbour))
    continue_texture(part, added, neighbour)
    part.is_changed = True


def sides_of(triangle: Sequence[Point]) -> list[tuple[Point, Point]]:
    return [(triangle[at - 1], triangle[at]) for at in range(3)]


def vertices_of(part: Part, points: Sequence[Point]) -> set[BMVert]:
    return {vertex for point in points for vertex in part.vertices_at(point)}


def is_covered(part: Part, side: tuple[Point, Point], material: bpy.types.Material | None) -> bool:
    """Whether a face of that material already runs this way along the side, as when the hole was filled by hand."""
    starts, slots = part.vertices_at(side[part.to_file.is_negative]), part.object.material_slots
    faces = [loop.face for edge in part.edges_at(side) for loop in edge.link_loops if loop.vert in starts]
    return any((slots[face.material_index].material if slots else None) == material for face in faces)


def rim_vertex(part: Part, point: Point, neighbour: BMFace) -> BMVert:
    """The part's vertex at the point. It is made if another object holds that side of the hole."""
    if not part.vertices_at(point):
        part.vertices.append(part.mesh.verts.new(part.local(point)))
        part.index_vertices()
    return max(part.vertices_at(point), key=lambda vertex: (vertex in neighbour.verts, vertex.is_boundary))


def continue_texture(part: Part, faces: list[BMFace], neighbour: BMFace) -> None:
    """Gives the faces the UVs that they would have if they were folded out into the neighbour's plane."""
    for face in (neighbour, faces[0]):
        face.normal_update()
    shared = [vertex for vertex in neighbour.verts if any(vertex in face.verts for face in faces)]
    hinge, turn = (shared or neighbour.verts)[0].co, faces[0].normal.rotation_difference(neighbour.normal)
    # Positions in the neighbour's plane, from the hinge, and a 1 for the UVs at the hinge.
    axes = neighbour.normal.to_track_quat("Z", "Y").inverted()
    known = [(*(axes @ (loop.vert.co - hinge)).xy, 1) for loop in neighbour.loops]
    for layer in part.mesh.loops.layers.uv.values():
        to_uv = np.linalg.lstsq(known, [loop[layer].uv[:] for loop in neighbour.loops], rcond=None)[0]
        for loop in chain.from_iterable(face.loops for face in faces):
            loop[layer].uv = np.array([*(axes @ turn @ (loop.vert.co - hinge)).xy, 1]) @ to_uv


def flip(parts: list[Part], step: Json) -> None:
    faces: dict[BMFace, Part] = {}
    for triangle in step["faces"]:
        found = {face: part for part in parts for face in part.faces_at(triangle) if part.is_wound_like(face, triangle)}
        if not found:
            raise MismatchError(CHANGED)
        faces |= found
    for face, part in faces.items():
        face.normal_flip()
        part.is_changed = True


def remove(parts: list[Part], step: Json) -> None:
    corners = {part: vertices_of(part, list(chain.from_iterable(step["faces"]))) for part in parts}
    doomed: dict[BMFace, Part] = {}
    for triangle in step["faces"]:
        copies = {face: part for part in parts for face in part.faces_at(triangle)}
        # A quad or an n-gon goes with the first of its triangles.
        if any(
            face in doomed and len(face.verts) > 3 and part.is_wound_like(face, triangle)
            for face, part in copies.items()
        ):
            continue
        spare = [face for face, part in copies.items() if face not in doomed and corners[part].issuperset(face.verts)]
        if len(copies) < 2 or not spare:
            raise MismatchError(CHANGED)
        # The copy is the one that is least joined to the level.
        face = max(
            spare,
            key=lambda face: (copies[face].is_wound_like(face, triangle), sum(edge.is_boundary for edge in face.edges)),
        )
        doomed[face] = copies[face]
    for face, part in doomed.items():
        bmesh.ops.delete(part.mesh, geom=[face], context="FACES")
        part.is_changed = True


STEPS: dict[str, Callable[[list[Part], Json], None]] = {
    "weld": weld,
    "split": split,
    "fill": fill,
    "flip": flip,
    "remove": remove,
}
