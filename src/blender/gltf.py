"""Reads the GLB that wrlconv writes, and passes a changed description of it to Blender's glTF importer."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .program import Json

Array = NDArray[Any]

POINTS = 0
LINES = 1
TRIANGLES = 4
FLOAT = 5126
COMPONENTS = {5121: "u1", 5123: "<u2", 5125: "<u4", FLOAT: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}

# The length of the file's header together with that of its JSON chunk.
FIRST_HEADERS = 20
BINARY_HEADER = 8


class Gltf:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.content = path.read_bytes()
        (length,) = struct.unpack_from("<I", self.content, 12)
        self.root: Json = json.loads(self.content[FIRST_HEADERS : FIRST_HEADERS + length])
        # Offsets count from the start of the file from here on, so that the GLB itself can serve as the buffer.
        self.root["buffers"] = [{"uri": path.name, "byteLength": len(self.content)}]
        for view in self.root.get("bufferViews", []):
            view["byteOffset"] = view.get("byteOffset", 0) + FIRST_HEADERS + length + BINARY_HEADER

    @property
    def scene(self) -> Json:
        return self.root["scenes"][0]

    @property
    def nodes(self) -> list[Json]:
        return self.root.get("nodes", [])

    def array(self, index: int) -> Array:
        """An accessor's values, one row each."""
        accessor = self.root["accessors"][index]
        start = self.root["bufferViews"][accessor["bufferView"]]["byteOffset"] + accessor.get("byteOffset", 0)
        shape = (accessor["count"], WIDTHS[accessor["type"]])
        return np.ndarray(shape, COMPONENTS[accessor["componentType"]], self.content, start)

    def integers(self, index: int | None) -> Array:
        """glTF has no empty accessors, so an empty list has no index."""
        return np.empty(0, np.int32) if index is None else self.array(index).ravel().astype(np.int32)

    def add(self, kind: str, item: Json) -> int:
        """Appends to one of the top-level lists, and returns the new index."""
        items = self.root.setdefault(kind, [])
        items.append(item)
        return len(items) - 1

    def save(self) -> Path:
        """Writes the description as it is now, beside the GLB."""
        path = self.path.with_suffix(".gltf")
        path.write_text(json.dumps(self.root), encoding="utf-8")
        return path


def z_up(vectors: Array) -> Array:
    """Points or directions in Blender's axes, from glTF's."""
    return vectors[:, [0, 2, 1]] * np.array([1, -1, 1], np.float32)
