"""Makes the objects. Blender's glTF importer makes the hierarchy, materials, cameras, lights and actions.

It would make meshes of loose triangles, so it is given stand-ins, and the real meshes take their place afterwards.
"""

import bpy

from ..gltf import FLOAT, POINTS, Gltf
from ..program import Json
from .geometry import Geometry, Slot, read_geometry
from .meshes import fill_mesh

# The custom property by which an object is traced to its node.
NODE_INDEX = "wrlconv_node"


class Materials:
    """The importer makes a material only for a mesh that uses it. The palette is a stand-in that uses them all."""

    def __init__(self, geometries: list[Geometry]) -> None:
        slots = (slot._replace(is_two_sided=False) for geometry in geometries for slot in geometry.slots)
        self.slots = list(dict.fromkeys(slots))
        self.made: dict[Slot, bpy.types.Material] = {}

    def palette(self, gltf: Gltf) -> Json:
        point = add_zeros(gltf, 1)
        primitives = []
        for slot in self.slots:
            attributes = {"POSITION": point, "COLOR_0": point} if slot.has_colors else {"POSITION": point}
            primitives.append({"attributes": attributes, "material": slot.material, "mode": POINTS})
        return {"name": "wrlconv palette", "primitives": primitives}

    def take_from(self, palette: bpy.types.Mesh) -> None:
        self.made = dict(zip(self.slots, palette.materials, strict=True))

    def get(self, slot: Slot) -> bpy.types.Material:
        if slot not in self.made:
            one_sided = self.made[slot._replace(is_two_sided=False)]
            self.made[slot] = two_sided = one_sided.copy()
            two_sided.name = f"{one_sided.name} two-sided"
            two_sided.use_backface_culling = False
        return self.made[slot]

    def remove_unused(self) -> None:
        bpy.data.batch_remove([material for material in self.made.values() if not material.users])


def make_objects(gltf: Gltf, collection: bpy.types.Collection, unit: float) -> list[bpy.types.Object]:
    """Returns the object of each node."""
    described = gltf.root.get("meshes", [])
    geometries = [read_geometry(gltf, mesh, unit) for mesh in described]
    mesh_of_node = [node.get("mesh") for node in gltf.nodes]
    materials = Materials(geometries)
    if geometries:
        use_stand_ins(gltf, geometries, materials)
    objects = run_importer(gltf, collection)
    if not geometries:
        return objects

    palette = objects.pop().data
    materials.take_from(palette)
    meshes: dict[int, bpy.types.Mesh] = {}
    for made, index in zip(objects, mesh_of_node, strict=True):
        if index is None:
            continue
        if made.data == palette:
            if index not in meshes:
                meshes[index] = bpy.data.meshes.new(described[index].get("name", made.name))
            made.data = meshes[index]
        if not made.data.materials:
            fill_mesh(made.data, geometries[index])
            for slot in geometries[index].slots:
                made.data.materials.append(materials.get(slot))
    # The palette's object goes with it.
    bpy.data.meshes.remove(palette)
    materials.remove_unused()
    return objects


def use_stand_ins(gltf: Gltf, geometries: list[Geometry], materials: Materials) -> None:
    """Each node gets the palette for its mesh, and a last node is added so that at least one has it.

    A mesh that changes shape instead becomes bare points, for which the importer makes shape keys and animates them.
    """
    for mesh, geometry in zip(gltf.root["meshes"], geometries, strict=True):
        if geometry.shapes:
            points = {"POSITION": add_zeros(gltf, len(geometry.positions))}
            mesh["primitives"] = [{"attributes": points, "targets": [points] * len(geometry.shapes), "mode": POINTS}]
    palette = gltf.add("meshes", materials.palette(gltf))
    for node in gltf.nodes:
        if "mesh" in node and not geometries[node["mesh"]].shapes:
            node["mesh"] = palette
    gltf.scene["nodes"].append(gltf.add("nodes", {"mesh": palette}))


def add_zeros(gltf: Gltf, count: int) -> int:
    """An accessor without a buffer view holds zeros."""
    return gltf.add("accessors", {"componentType": FLOAT, "type": "VEC3", "count": count})


def run_importer(gltf: Gltf, collection: bpy.types.Collection) -> list[bpy.types.Object]:
    for index, node in enumerate(gltf.nodes):
        node.setdefault("extras", {})[NODE_INDEX] = index
    path = str(gltf.save())
    try:
        with bpy.context.temp_override(collection=collection):
            bpy.ops.import_scene.gltf(filepath=path, import_pack_images=True, export_import_convert_lighting_mode="RAW")
    finally:
        # The importer of Blender 4.2 and 4.3 ignores the active collection.
        top = bpy.context.scene.collection
        for made in [each for each in top.objects if NODE_INDEX in each]:
            collection.objects.link(made)
            top.objects.unlink(made)
    return sorted(collection.objects, key=lambda made: made.pop(NODE_INDEX))
