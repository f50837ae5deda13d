"""Makes objects of the GLB that wrlconv writes for Halo errors: a flat list of meshes in plain colours.

Blender's glTF importer would do for a first look, but not for a reload. It leaves edit mode, replaces the selection
and applies the scene's unit scale, which moves the errors off the level.
"""

import json
import struct
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ..program import Json

LINES, TRIANGLES = 1, 4
COMPONENTS = {5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC3": 3}


class Glb:
    def __init__(self, content: bytes) -> None:
        (length,) = struct.unpack_from("<I", content, 12)
        self.root: Json = json.loads(content[20 : 20 + length])
        self.buffer = memoryview(content)[28 + length :]

    def make_objects(self) -> list[bpy.types.Object]:
        materials = [make_material(material) for material in self.root.get("materials", [])]
        return [self.make_object(node, materials) for node in self.root.get("nodes", []) if "mesh" in node]

    def make_object(self, node: Json, materials: list[bpy.types.Material]) -> bpy.types.Object:
        primitives = self.root["meshes"][node["mesh"]]["primitives"]
        mesh = self.make_mesh(node["name"], primitives)
        for primitive in primitives:
            mesh.materials.append(materials[primitive["material"]])
        made = bpy.data.objects.new(node["name"], mesh)
        made.location = z_up(np.array(node.get("translation", [0, 0, 0]), np.float32))[0]
        made.color = mesh.materials[0].diffuse_color
        for key, value in node.get("extras", {}).items():
            # The glTF writer turns nested properties into JSON text.
            made[key] = json.loads(value) if key in ("source", "hole") and isinstance(value, str) else value
        return made

    def make_mesh(self, name: str, primitives: list[Json]) -> bpy.types.Mesh:
        points: list[NDArray[Any]] = []
        indices: dict[int, list[NDArray[Any]]] = {LINES: [], TRIANGLES: []}
        slots = []
        for slot, primitive in enumerate(primitives):
            mode = primitive.get("mode", TRIANGLES)
            indices[mode].append(self.array(primitive["indices"]).astype(np.int32) + sum(map(len, points)))
            points.append(z_up(self.array(primitive["attributes"]["POSITION"])))
            if mode == TRIANGLES:
                slots.append(np.full(len(indices[mode][-1]) // 3, slot, np.int32))
        ends, corners, slot_of_face = (
            np.concatenate([np.empty(0, np.int32), *parts]) for parts in (indices[LINES], indices[TRIANGLES], slots)
        )

        mesh = bpy.data.meshes.new(name)
        mesh.vertices.add(sum(map(len, points)))
        mesh.edges.add(len(ends) // 2)
        mesh.loops.add(len(corners))
        mesh.polygons.add(len(slot_of_face))
        mesh.polygons.foreach_set("loop_start", np.arange(0, len(corners), 3, np.int32))
        # Attributes are filled by one copy, where the properties of vertices and loops take a call for each.
        mesh.attributes["position"].data.foreach_set("vector", np.concatenate(points).ravel())
        if len(ends):
            mesh.attributes[".edge_verts"].data.foreach_set("value", ends)
        if len(corners):
            mesh.attributes[".corner_vert"].data.foreach_set("value", corners)
            mesh.attributes.new("material_index", "INT", "FACE").data.foreach_set("value", slot_of_face)
            mesh.attributes.new("sharp_face", "BOOLEAN", "FACE").data.foreach_set(
                "value", np.ones_like(slot_of_face, bool)
            )
        mesh.update(calc_edges=True)
        return mesh

    def array(self, index: int) -> NDArray[Any]:
        accessor = self.root["accessors"][index]
        start = self.root["bufferViews"][accessor["bufferView"]]["byteOffset"]
        count = accessor["count"] * WIDTHS[accessor["type"]]
        return np.frombuffer(self.buffer, COMPONENTS[accessor["componentType"]], count, start)


def z_up(numbers: NDArray[Any]) -> NDArray[Any]:
    """Points in Blender's axes, from glTF's."""
    return numbers.reshape(-1, 3)[:, [0, 2, 1]] * np.array([1, -1, 1], np.float32)


def make_material(described: Json) -> bpy.types.Material:
    color = described["pbrMetallicRoughness"].get("baseColorFactor", [1, 1, 1, 1])
    material = bpy.data.materials.new(described["name"])
    material.diffuse_color = color
    material.specular_intensity = 0
    # Solid view takes the colour above, and Material Preview that of the nodes, which Blender 4 makes on request.
    if not material.node_tree:
        material.use_nodes = True
    inputs = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED").inputs
    inputs["Base Color"].default_value = inputs["Emission Color"].default_value = color
    inputs["Emission Strength"].default_value = "KHR_materials_unlit" in described.get("extensions", {})
    inputs["Alpha"].default_value = color[3]
    return material
