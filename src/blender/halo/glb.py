"""Makes objects of the GLB that wrlconv writes for Halo errors: a flat list of meshes in plain colours.

Blender's glTF importer would do for a first look, but not for a reload. It leaves edit mode, replaces the selection
and applies the scene's unit scale, which moves the errors off the level.
"""

import json

import bpy
import numpy as np

from ..attributes import set_attribute
from ..gltf import LINES, TRIANGLES, Array, Gltf, z_up
from ..program import Json


class Glb(Gltf):
    def make_objects(self) -> list[bpy.types.Object]:
        materials = [make_material(material) for material in self.root.get("materials", [])]
        return [self.make_object(node, materials) for node in self.nodes if "mesh" in node]

    def make_object(self, node: Json, materials: list[bpy.types.Material]) -> bpy.types.Object:
        primitives = self.root["meshes"][node["mesh"]]["primitives"]
        mesh = self.make_mesh(node["name"], primitives)
        for primitive in primitives:
            mesh.materials.append(materials[primitive["material"]])
        made = bpy.data.objects.new(node["name"], mesh)
        made.location = z_up(np.array([node.get("translation", [0, 0, 0])], np.float32))[0]
        made.color = mesh.materials[0].diffuse_color
        for key, value in node.get("extras", {}).items():
            # The glTF writer turns nested properties into JSON text.
            made[key] = json.loads(value) if key in ("source", "hole") and isinstance(value, str) else value
        return made

    def make_mesh(self, name: str, primitives: list[Json]) -> bpy.types.Mesh:
        points: list[Array] = []
        indices: dict[int, list[Array]] = {LINES: [], TRIANGLES: []}
        slots = []
        for slot, primitive in enumerate(primitives):
            mode = primitive.get("mode", TRIANGLES)
            indices[mode].append(self.integers(primitive["indices"]) + sum(map(len, points)))
            points.append(z_up(self.array(primitive["attributes"]["POSITION"])))
            if mode == TRIANGLES:
                slots.append(np.full(len(indices[mode][-1]) // 3, slot, np.int32))
        ends = joined(indices[LINES])
        corners = joined(indices[TRIANGLES])
        slot_of_face = joined(slots)

        mesh = bpy.data.meshes.new(name)
        mesh.vertices.add(sum(map(len, points)))
        mesh.edges.add(len(ends) // 2)
        mesh.loops.add(len(corners))
        mesh.polygons.add(len(slot_of_face))
        mesh.polygons.foreach_set("loop_start", np.arange(0, len(corners), 3, np.int32))
        set_attribute(mesh, "position", "FLOAT_VECTOR", "POINT", np.concatenate(points))
        set_attribute(mesh, ".edge_verts", "INT32_2D", "EDGE", ends)
        set_attribute(mesh, ".corner_vert", "INT", "CORNER", corners)
        set_attribute(mesh, "material_index", "INT", "FACE", slot_of_face)
        set_attribute(mesh, "sharp_face", "BOOLEAN", "FACE", np.ones_like(slot_of_face, bool))
        mesh.update(calc_edges=True)
        return mesh


def joined(lists: list[Array]) -> Array:
    return np.concatenate([np.empty(0, np.int32), *lists])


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
