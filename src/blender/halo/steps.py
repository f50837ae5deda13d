"""Carries out in the user's meshes the steps that the program has tried on the level's triangles."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, pairwise

import bmesh
import numpy as np
from bmesh.types import BMFace, BMVert

from ..program import Json
from .keeping import forget_normals, mark_as_added
from .matching import MismatchError, Part, Point, points_in, sides_of
from .materials import Name, can_be_named

COLLAPSES = "Merging here would collapse an edge or a face of yours. Press Select in Mesh, and fix it by hand"

Faces = dict[BMFace, Part]
"""Faces, each with the object that has it."""


class ChangedError(MismatchError):
    """A face or a vertex that a step needs is not there."""

    def __init__(self) -> None:
        super().__init__("The mesh is no longer as it was exported here. If it is not fixed yet, export it again")


def carry_out(parts: list[Part], step: Json) -> None:
    # The copy that a step removes may well be in another object.
    if step["op"] != "remove":
        refuse_twins(parts, points_in(step))
    STEPS[step["op"]](parts, step)


def refuse_twins(parts: list[Part], points: list[Point]) -> None:
    """Two objects that have the same face at these points are a level and its backup, and either may be exported."""
    near = [(part, vertices) for part in parts if (vertices := vertices_of(part, points))]
    if len(near) < 2:
        return
    owners: dict[tuple[object, ...], Part] = {}
    for part, vertices in near:
        for face in {face for vertex in vertices for face in vertex.link_faces}:
            corners = [part.position(vertex).to_tuple(0) for vertex in face.verts]
            if part.to_file.is_negative:
                corners.reverse()
            sides = frozenset(zip(corners, corners[1:] + corners[:1], strict=True))
            if (owner := owners.setdefault((sides, part.material_of(face)), part)) is not part:
                raise twins_error(owner, part)


def twins_error(first: Part, second: Part) -> MismatchError:
    return MismatchError(
        f'"{first.object.name}" and "{second.object.name}" both have these faces. '
        "Parent just the one that you export to the frame"
    )


def vertices_of(part: Part, points: Sequence[Point]) -> set[BMVert]:
    return {vertex for point in points for vertex in part.vertices_at(point)}


def copies_of(parts: list[Part], triangle: Sequence[Point]) -> Faces:
    return {face: part for part in parts for face in part.faces_at(triangle)}


def with_material(faces: Faces, material: str) -> Faces:
    name = Name.parse(material)
    return {face: part for face, part in faces.items() if part.material_of(face) == name}


def find(parts: list[Part], triangle: Sequence[Point], material: str) -> Faces:
    """The faces that were exported as this triangle. There is at least one."""
    found = {face: part for face, part in copies_of(parts, triangle).items() if part.is_wound_like(face, triangle)}
    # An exporter may spell a name in its own way, so only the symbols have to agree.
    symbols = Name.parse(material).symbols
    alike = {face: part for face, part in found.items() if part.material_of(face).symbols == symbols}
    if not alike:
        raise ChangedError
    return with_material(alike, material) or alike


def find_exactly(parts: list[Part], triangles: Sequence[Sequence[Point]], material: str) -> Faces:
    """The faces that are these triangles and no more. A quad or an n-gon that also has others is cut."""
    counts = Counter(face for triangle in triangles for face in find(parts, triangle, material))
    partly_listed = {face for face, count in counts.items() if count < len(face.verts) - 2}
    for triangle in triangles:
        for face, part in find(parts, triangle, material).items():
            if face in partly_listed:
                partly_listed.update(cut_out(face, part.corners_of(face, triangle)))
    return {face: part for triangle in triangles for face, part in find(parts, triangle, material).items()}


def cut_out(face: BMFace, corners: list[BMVert]) -> list[BMFace]:
    """Makes a face of the triangle, and returns all the pieces."""
    pieces = [face]
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        holder = next(piece for piece in pieces if all(corner in piece.verts for corner in corners))
        if not any(edge.other_vert(start) == end for edge in holder.edges):
            pieces.append(bmesh.utils.face_split(holder, start, end)[0])
    return pieces


def weld(parts: list[Part], step: Json) -> None:
    start, end = step["from"], step["to"]
    # Every object with a vertex there moves it, or the seam between two objects would open.
    moving = {
        part: [each for each in part.vertices_at(start) if part.distance(each, start) < part.distance(each, end)]
        for part in parts
    }
    if not any(moving.values()) or not any(part.vertices_at(end) for part in parts):
        raise ChangedError
    for part, vertices in moving.items():
        if vertices:
            merge(part, vertices, end)


def merge(part: Part, vertices: list[BMVert], point: Point) -> None:
    """Moves the vertices to the point, and makes one vertex of them and of the one that is there."""
    there = [each for each in part.vertices_at(point) if each not in vertices]
    faces = [face for vertex in vertices for face in vertex.link_faces]
    neighbours = {edge.other_vert(vertex) for vertex in vertices for edge in vertex.link_edges}
    neighbours.update(corner for face in faces for corner in face.verts if corner not in vertices)
    if neighbours.intersection(there):
        raise MismatchError(COLLAPSES)
    part.is_changed = True
    # Of coincident vertices, the one at the opening is to be joined.
    kept = max(there, key=lambda vertex: vertex.is_boundary, default=None)
    place = kept.co.copy() if kept else part.local(point)
    for vertex in vertices:
        vertex.co = place
        part.index(vertex)
        if kept and can_join(vertex, kept):
            bmesh.ops.weld_verts(part.mesh, targetmap={vertex: kept})


def can_join(first: BMVert, second: BMVert) -> bool:
    """Whether making one vertex of them leaves every face, and gives no edge a third one.

    Tool joins vertices that are in one place anyway. In Blender a third face would part the shading of the other two.
    """
    if set(first.link_faces) & set(second.link_faces):
        return False
    edges = {edge.other_vert(second): edge for edge in second.link_edges}
    pairs = [(edge, edges[end]) for edge in first.link_edges if (end := edge.other_vert(first)) in edges]
    if any(len(one.link_faces) + len(other.link_faces) > 2 for one, other in pairs):
        return False
    others = {frozenset(face.verts) - {second} for face in second.link_faces}
    return not any(frozenset(face.verts) - {first} in others for face in first.link_faces)


def split(parts: list[Part], step: Json) -> None:
    triangle = [*step["edge"], step["apex"]]
    faces = find(parts, triangle, step["material"])
    if not all(any(part.vertices_at(point) for part in parts) for point in step["at"]):
        raise ChangedError
    for face, part in faces.items():
        added = split_face(part, face, part.corners_of(face, triangle), step["at"])
        for vertex, point in zip(added, step["at"], strict=True):
            merge(part, [vertex], point)


def split_face(part: Part, face: BMFace, corners: list[BMVert], points: list[Point]) -> list[BMVert]:
    """Adds vertices between the first two corners, to this face alone and not to others that have the edge."""
    start, end, apex = corners
    if not any(edge.other_vert(start) == end for edge in face.edges):
        raise ChangedError
    edge = part.mesh.edges.get((start, end))
    shares = [(part.local(point) - start.co).length / edge.calc_length() for point in points]
    added = [part.mesh.verts.new(start.co.lerp(end.co, share), start) for share in shares]
    for vertex, share in zip(added, shares, strict=True):
        vertex.copy_from_vert_interp((start, end), share)
    for ends in pairwise([start, *added, end]):
        part.mesh.edges.new(ends, edge)

    outline = list(face.verts)
    if outline[outline.index(end) - 1] == start:
        outline[outline.index(end) : outline.index(end)] = added
    else:
        outline[outline.index(start) : outline.index(start)] = added[::-1]
    whole = part.mesh.faces.new(outline, face)
    whole.copy_from_face_interp(face, False)
    originals = {loop.vert: loop for loop in face.loops}
    for loop in whole.loops:
        if loop.vert in originals:
            loop.copy_from(originals[loop.vert])
    part.mesh.faces.remove(face)
    if edge.is_wire:
        part.mesh.edges.remove(edge)

    # Each new vertex is joined to the corner across the face, so that no triangulation can make a sliver.
    for vertex in added:
        holder = next(each for each in vertex.link_faces if apex in each.verts)
        bmesh.utils.face_split(holder, vertex, apex)
    return added


def fill(parts: list[Part], step: Json) -> None:
    neighbour, part = next(iter(find(parts, step["beside"], step["material"]).items()))
    material = part.material_of(neighbour)
    for triangle in step["triangles"]:
        if not all(any(each.vertices_at(point) for each in parts) for point in triangle):
            raise ChangedError
        if any(is_covered(each, side, material) for each in parts for side in sides_of(triangle)):
            raise ChangedError
    rim = rim_vertices(part, step["triangles"], neighbour)
    added = [add_face(part, [rim[tuple(point)] for point in triangle], neighbour) for triangle in step["triangles"]]
    continue_texture(part, added, neighbour)
    part.is_changed = True


def is_covered(part: Part, side: tuple[Point, Point], material: Name) -> bool:
    """Whether a face of that material already runs this way along the side, as when the hole was filled by hand."""
    starts = part.vertices_at(side[part.to_file.is_negative])
    faces = [loop.face for edge in part.edges_at(side) for loop in edge.link_loops if loop.vert in starts]
    return any(part.material_of(face) == material for face in faces)


def rim_vertices(part: Part, triangles: list[list[Point]], neighbour: BMFace) -> dict[Point, BMVert]:
    """The part's vertex at each corner. One is made where another object holds that side of the hole."""
    rim: dict[Point, BMVert] = {}
    for point in dict.fromkeys(map(tuple, chain.from_iterable(triangles))):
        if not part.vertices_at(point):
            part.index(part.mesh.verts.new(part.local(point), neighbour.verts[0]))
        rim[point] = max(part.vertices_at(point), key=lambda vertex: (vertex in neighbour.verts, vertex.is_boundary))
    return rim


def add_face(part: Part, corners: list[BMVert], example: BMFace) -> BMFace:
    if len(set(corners)) < 3:
        raise ChangedError
    edges = (part.mesh.edges.get((corners[at - 1], corners[at])) for at in range(3))
    # As in `can_join`, the face stays apart in Blender if it would be an edge's third.
    if part.mesh.faces.get(corners) or any(edge and len(edge.link_faces) > 1 for edge in edges):
        corners = [part.mesh.verts.new(corner.co, corner) for corner in corners]
        for corner in corners:
            part.index(corner)
    return part.mesh.faces.new(corners[::-1] if part.to_file.is_negative else corners, example)


def continue_texture(part: Part, faces: list[BMFace], neighbour: BMFace) -> None:
    """Spreads from the neighbour over the faces, each time across an edge, so that a bent hole has no seam."""
    places = {face: {vertex.co.to_tuple() for vertex in face.verts} for face in (neighbour, *faces)}
    sources = dict.fromkeys(faces, neighbour)

    def shared(face: BMFace, other: BMFace) -> int:
        return len(places[face] & places[other])

    while sources:
        face = max(sources, key=lambda each: shared(each, sources[each]))
        unfold_onto(part, face, sources.pop(face))
        mark_as_added(part.mesh, face)
        sources |= {each: face for each, source in sources.items() if shared(each, face) > shared(each, source)}


def unfold_onto(part: Part, face: BMFace, source: BMFace) -> None:
    """Gives the face the UVs that it would have in the source's plane, and its nearest corners' other attributes."""
    face.normal_update()
    source.normal_update()
    for loop in face.loops:
        loop.copy_from(min(source.loops, key=lambda other: (other.vert.co - loop.vert.co).length))
    hinge = min((vertex.co for vertex in source.verts), key=lambda co: min((co - at.co).length for at in face.verts))
    turn = face.normal.rotation_difference(source.normal)
    # Positions in the source's plane, from the hinge, and a 1 for the UVs at the hinge.
    axes = source.normal.to_track_quat("Z", "Y").inverted()
    known = [(*(axes @ (loop.vert.co - hinge)).xy, 1) for loop in source.loops]
    for layer in part.mesh.loops.layers.uv.values():
        to_uv = np.linalg.lstsq(known, [loop[layer].uv[:] for loop in source.loops], rcond=None)[0]
        for loop in face.loops:
            loop[layer].uv = np.array([*(axes @ turn @ (loop.vert.co - hinge)).xy, 1]) @ to_uv


def flip(parts: list[Part], step: Json) -> None:
    for face, part in find_exactly(parts, step["faces"], step["material"]).items():
        face.normal_flip()
        forget_normals(part.mesh, face)
        part.is_changed = True


def change_material(parts: list[Part], step: Json) -> None:
    if not can_be_named(step["to"]):
        raise MismatchError(f'"{step["to"]}" is too long a name for a material. Shorten "{step["from"]}" first')
    for face, part in find_exactly(parts, step["faces"], step["from"]).items():
        face.material_index = part.slots.slot_for(step["to"], face.material_index)
        part.is_changed = True


def cut(parts: list[Part], step: Json) -> None:
    """The fill that follows needs the vertices, and uses the edges of the rim."""
    for face, part in find_exactly(parts, step["faces"], step["material"]).items():
        edges = list(face.edges)
        part.mesh.faces.remove(face)
        for edge in edges:
            if edge.is_wire:
                part.mesh.edges.remove(edge)
        part.is_changed = True


def remove(parts: list[Part], step: Json) -> None:
    listed = Counter(frozenset(map(tuple, triangle)) for triangle in step["faces"])
    for triangle in step["faces"]:
        copies = copies_of(parts, triangle)
        own = find(parts, triangle, step["material"])
        if len(copies) < 2:
            raise ChangedError
        refuse_spare_twins(copies, own, listed[frozenset(map(tuple, triangle))])
        # The copy is the one that is least joined to the level, or what is left of a quad that has been begun.
        face = max(own, key=lambda face: (np.mean([edge.is_boundary for edge in face.edges]), -len(face.verts)))
        part = own[face]
        corners = part.corners_of(face, triangle)
        pieces = [piece for piece in cut_out(face, corners) if set(piece.verts) == set(corners)]
        bmesh.ops.delete(part.mesh, geom=pieces, context="FACES")
        part.is_changed = True


def refuse_spare_twins(copies: Faces, own: Faces, removed: int) -> None:
    """More than one copy would be left, in different objects, if the scene holds a backup that was not exported."""
    materials = {part.material_of(face) for face, part in own.items()}
    alike = [part for face, part in copies.items() if part.material_of(face) in materials]
    owners = list(dict.fromkeys(alike))
    if len(alike) > removed + 1 and len(owners) > 1:
        raise twins_error(owners[0], owners[1])


STEPS: dict[str, Callable[[list[Part], Json], None]] = {
    "weld": weld,
    "split": split,
    "fill": fill,
    "flip": flip,
    "material": change_material,
    "cut": cut,
    "remove": remove,
}
