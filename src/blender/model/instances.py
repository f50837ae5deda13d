"""Turns crowds of nodes that share a mesh, such as a molecule's atoms, into instances on the points of one object.

Blender takes minutes to make tens of thousands of objects, and is sluggish with them ever after.
"""

from collections import defaultdict

import bpy
import numpy as np

from ..attributes import set_attribute
from ..gltf import Gltf, z_up
from ..program import Json

# A model of up to this many nodes keeps them all as objects, which are easier to edit.
MANY_NODES = 2000

# So do fewer copies of a mesh than this.
SMALLEST_CROWD = 10

PLACEMENT = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


def gather_crowds(gltf: Gltf) -> dict[int, list[Json]]:
    """Replaces each crowd of siblings by one node. Returns the nodes of each crowd, by the index of that node."""
    nodes = gltf.nodes
    if len(nodes) <= MANY_NODES:
        return {}
    targets = [channel["target"] for each in gltf.root.get("animations", []) for channel in each["channels"]]
    animated = {target.get("node") for target in targets}
    families = [gltf.scene["nodes"], *(node["children"] for node in nodes if "children" in node)]
    crowds: dict[int, list[Json]] = {}
    removed: set[int] = set()
    for siblings in families:
        by_mesh = defaultdict(list)
        for index in siblings:
            if index not in animated and is_only_a_copy(nodes[index]):
                by_mesh[nodes[index]["mesh"]].append(index)
        for mesh, (first, *others) in by_mesh.items():
            if 1 + len(others) >= SMALLEST_CROWD:
                crowds[first] = [nodes[index] for index in (first, *others)]
                nodes[first] = {"name": nodes[first]["name"], "mesh": mesh}
                removed.update(others)

    kept = [index for index in range(len(nodes)) if index not in removed]
    renumbered = {old: new for new, old in enumerate(kept)}
    gltf.root["nodes"] = [nodes[index] for index in kept]
    for siblings in families:
        siblings[:] = [renumbered[index] for index in siblings if index in renumbered]
    for target in targets:
        if "node" in target:
            target["node"] = renumbered[target["node"]]
    return {renumbered[index]: copies for index, copies in crowds.items()}


def is_only_a_copy(node: Json) -> bool:
    """Whether an instance can hold all that the node has."""
    return "mesh" in node and node.keys() <= {"name", "mesh", *PLACEMENT}


def scatter_crowds(
    crowds: dict[int, list[Json]], objects: list[bpy.types.Object], collection: bpy.types.Collection, unit: float
) -> None:
    # The originals are hidden by their collection. Make Instances Real would copy their own switches.
    originals = bpy.data.collections.new(f"{collection.name} originals")
    originals.hide_viewport = originals.hide_render = True
    collection.children.link(originals)
    for index, copies in crowds.items():
        originals.objects.link(scatter(objects[index], copies, unit))


def scatter(instancer: bpy.types.Object, copies: list[Json], unit: float) -> bpy.types.Object:
    """Moves the object's mesh to an original, which is returned, and gives the object a point for each copy."""
    original = bpy.data.objects.new(f"{instancer.name} original", instancer.data)
    translations, rotations, scales = (
        np.array([copy.get(key, default) for copy in copies], np.float32) for key, default in PLACEMENT.items()
    )
    points = bpy.data.meshes.new(f"{instancer.name} points")
    points.vertices.add(len(copies))
    set_attribute(points, "position", "FLOAT_VECTOR", "POINT", z_up(translations) * np.float32(unit))
    set_attribute(points, "rotation", "QUATERNION", "POINT", np.hstack([rotations[:, 3:], z_up(rotations)]))
    set_attribute(points, "scale", "FLOAT_VECTOR", "POINT", scales[:, [0, 2, 1]])
    instancer.data = points
    instancer.modifiers.new("Instances", "NODES").node_group = instancing_nodes(original)
    return original


def instancing_nodes(original: bpy.types.Object) -> bpy.types.NodeTree:
    tree = bpy.data.node_groups.new(f"Instances of {original.data.name}", "GeometryNodeTree")
    for direction in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")

    def add(kind: str, x: float, y: float) -> bpy.types.Node:
        node = tree.nodes.new(kind)
        node.location = (x, y)
        return node

    instances = add("GeometryNodeInstanceOnPoints", 0, 0)
    tree.links.new(add("NodeGroupInput", -250, 100).outputs[0], instances.inputs["Points"])
    tree.links.new(instances.outputs[0], add("NodeGroupOutput", 250, 0).inputs[0])
    source = add("GeometryNodeObjectInfo", -250, 0)
    source.inputs["Object"].default_value = original
    source.inputs["As Instance"].default_value = True
    tree.links.new(source.outputs["Geometry"], instances.inputs["Instance"])
    for socket, kind, y in (("Rotation", "QUATERNION", -250), ("Scale", "FLOAT_VECTOR", -400)):
        attribute = add("GeometryNodeInputNamedAttribute", -250, y)
        attribute.data_type = kind
        attribute.inputs["Name"].default_value = socket.lower()
        tree.links.new(attribute.outputs["Attribute"], instances.inputs[socket])
    return tree
