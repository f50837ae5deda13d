"""Gathers a glTF mesh into the arrays of a Blender mesh, with the polygons that the program lists for it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..gltf import LINES, TRIANGLES, Array, Gltf, z_up
from ..program import Json


class Slot(NamedTuple):
    """What decides the Blender material of a face."""

    material: int
    has_colors: bool
    is_two_sided: bool = False
    """For a face that stands for two one-sided ones."""


class Part:
    """One primitive. A glTF vertex holds one value of each attribute, so a point may be several vertices."""

    def __init__(self, gltf: Gltf, primitive: Json) -> None:
        self.gltf = gltf
        self.primitive = primitive
        self.mode = primitive.get("mode", TRIANGLES)
        self.slot = Slot(primitive["material"], "COLOR_0" in primitive["attributes"])
        polygons = primitive.get("extras", {}).get("polygons", {})
        self.starts = gltf.integers(polygons.get("starts"))
        self.two_sided = gltf.integers(polygons.get("two_sided"))
        # For faces, these have an entry for each corner. For lines and points, `number_points` fills them.
        self.vertices = gltf.integers(polygons.get("vertices"))
        self.points = gltf.integers(polygons.get("points"))

    def attribute(self, name: str) -> Array | None:
        """The value at each of `self.vertices`."""
        index = self.primitive["attributes"].get(name)
        return None if index is None else self.gltf.array(index).take(self.vertices, axis=0)

    def colors(self) -> Array:
        rgba = np.ones((len(self.vertices), 4), np.float32)
        if (colors := self.attribute("COLOR_0")) is not None:
            rgba[:, : colors.shape[1]] = colors
        return rgba


@dataclass
class Geometry:
    """In Blender's axes and units."""

    positions: Array
    shapes: list[Array]
    """The positions in each morph target."""
    loose_edges: Array
    starts: Array
    """The first corner of each face."""
    corner_points: Array
    slots: list[Slot]
    face_slots: Array
    normals: Array | None
    """For each corner. Without them, all the faces are flat."""
    uvs: Array | None
    corner_colors: Array | None
    point_colors: Array | None
    """The colours of lines and lone points."""


def read_geometry(gltf: Gltf, mesh: Json, unit: float) -> Geometry:
    """`unit` is a metre in Blender's units."""
    parts = [Part(gltf, primitive) for primitive in mesh["primitives"]]
    faces = [part for part in parts if part.mode == TRIANGLES]
    loose = [part for part in parts if part.mode != TRIANGLES]
    point_count = number_points(faces, loose)

    def per_point(accessors: list[int]) -> Array:
        values = np.empty((point_count, 3), np.float32)
        for part, accessor in zip(parts, accessors, strict=True):
            values[part.points] = gltf.array(accessor).take(part.vertices, axis=0)
        return z_up(values) * np.float32(unit)

    positions = per_point([part.primitive["attributes"]["POSITION"] for part in parts])
    targets = zip(*(part.primitive.get("targets", []) for part in parts), strict=True)
    normals = per_corner(faces, "NORMAL", 3)
    uvs = per_corner(faces, "TEXCOORD_0", 2)
    if uvs is not None:
        uvs[:, 1] = 1 - uvs[:, 1]
    slots, face_slots = assign_slots(parts)
    first_corners = np.cumsum([0, *(len(part.points) for part in faces)])
    return Geometry(
        positions=positions,
        shapes=[positions + per_point([offsets["POSITION"] for offsets in target]) for target in targets],
        loose_edges=edges_of([part for part in loose if part.mode == LINES]),
        starts=join([part.starts + first for part, first in zip(faces, first_corners, strict=False)]),
        corner_points=join([part.points for part in faces]),
        slots=slots,
        face_slots=face_slots,
        normals=None if normals is None else z_up(normals),
        uvs=uvs,
        corner_colors=np.concatenate([part.colors() for part in faces]) if has_colors(faces) else None,
        point_colors=colors_of_points(loose, point_count) if has_colors(loose) else None,
    )


def number_points(faces: list[Part], loose: list[Part]) -> int:
    """Closes the gaps in the faces' points, and gives each loose vertex a point after those. Returns the count."""
    is_used = np.zeros(1 + max((part.points.max(initial=0) for part in faces), default=0), bool)
    for part in faces:
        is_used[part.points] = True
    renumbered = np.cumsum(is_used, dtype=np.int32) - 1
    for part in faces:
        part.points = renumbered.take(part.points)
    count = int(is_used.sum())
    for part in loose:
        part.vertices = np.arange(len(part.gltf.array(part.primitive["attributes"]["POSITION"])), dtype=np.int32)
        part.points = count + part.vertices
        count += len(part.points)
    return count


def per_corner(faces: list[Part], name: str, width: int) -> Array | None:
    """An attribute of all the faces, if any has it. The others get zeros."""
    if not any(name in part.primitive["attributes"] for part in faces):
        return None
    arrays = []
    for part in faces:
        values = part.attribute(name)
        arrays.append(np.zeros((len(part.vertices), width), np.float32) if values is None else values)
    return np.concatenate(arrays)


def has_colors(parts: list[Part]) -> bool:
    return any(part.slot.has_colors for part in parts)


def colors_of_points(loose: list[Part], point_count: int) -> Array:
    colors = np.ones((point_count, 4), np.float32)
    for part in loose:
        colors[part.points] = part.colors()
    return colors


def edges_of(lines: list[Part]) -> Array:
    """Blender allows no edge twice, and none from a point to itself."""
    ends = join([part.points.take(part.gltf.integers(part.primitive["indices"])) for part in lines])
    edges = np.sort(ends.reshape(-1, 2), axis=1)
    edges = edges[edges[:, 0] != edges[:, 1]]
    _, firsts = np.unique(edges.view(np.int64), return_index=True)
    return edges[np.sort(firsts)]


def assign_slots(parts: list[Part]) -> tuple[list[Slot], Array]:
    """The mesh's material slots, and the slot of each face."""
    slots: dict[Slot, int] = {}
    face_slots = []
    for part in parts:
        of_part = np.zeros(len(part.starts), np.int32)
        is_all_two_sided = 0 < len(part.two_sided) == len(part.starts)
        if not is_all_two_sided:
            of_part[:] = slots.setdefault(part.slot, len(slots))
        if len(part.two_sided):
            of_part[part.two_sided] = slots.setdefault(part.slot._replace(is_two_sided=True), len(slots))
        face_slots.append(of_part)
    return list(slots), join(face_slots)


def join(indices: list[Array]) -> Array:
    return np.concatenate([np.empty(0, np.int32), *indices], dtype=np.int32)
