"""Makes a Blender world of a model's Background."""

import bpy
import numpy as np
from mathutils import Color, Matrix, Vector

from ..gltf import Array, Gltf
from ..program import Json

# The rows of the sky's picture, from straight down to straight up.
ROWS = 2048

# The direction in which each of a Background's pictures is seen, and that of its top, in Blender's axes.
SIDES = {
    "front": ((0, 1, 0), (0, 0, 1)),
    "back": ((0, -1, 0), (0, 0, 1)),
    "left": ((-1, 0, 0), (0, 0, 1)),
    "right": ((1, 0, 0), (0, 0, 1)),
    "top": ((0, 0, 1), (0, -1, 0)),
    "bottom": ((0, 0, -1), (0, 1, 0)),
}

PROJECTION = "wrlconv cube side"


def set_world(scene: bpy.types.Scene, background: Json, name: str, gltf: Gltf) -> None:
    world = bpy.data.worlds.new(name)
    # Blender 4 makes the nodes on request.
    if not world.node_tree:
        world.use_nodes = True
    tree = world.node_tree
    color = next(node for node in tree.nodes if node.type == "BACKGROUND").inputs["Color"]
    rows = sky_rows(background)
    world.color = Color(rows[ROWS // 2]).from_srgb_to_scene_linear()
    color.default_value = (*world.color, 1)
    if (rows != rows[0]).any():
        texture = tree.nodes.new("ShaderNodeTexEnvironment")
        # Any other interpolation would blend the top row with the bottom one.
        texture.interpolation = "Closest"
        texture.image = sky_picture(rows, name)
        texture.location = (-350, 300)
        tree.links.new(texture.outputs["Color"], color)
    pictures = background.get("pictures", {})
    images = {index: load_image(gltf, index) for index in {each["image"] for each in pictures.values()}}
    for number, (side, picture) in enumerate(pictures.items()):
        added = cover_side(tree, color, side, images[picture["image"]])
        for column, node in enumerate(added):
            node.location = (-1900 + 300 * column, -350 * number)
    # Left to itself, Cycles would study these nodes at 4096 pixels across before each render.
    if pictures and hasattr(world, "cycles"):
        world.cycles.sampling_method = "MANUAL"
        world.cycles.sample_map_resolution = 128
    if scene.world:
        # Blender would not save a world that nothing uses.
        scene.world.use_fake_user = True
    scene.world = world


def load_image(gltf: Gltf, index: int) -> bpy.types.Image:
    """Blender's importer loads only the images that materials use."""
    described = gltf.root["images"][index]
    view = gltf.root["bufferViews"][described["bufferView"]]
    content = gltf.content[view["byteOffset"] :][: view["byteLength"]]
    image = bpy.data.images.new(described.get("name", "Background"), width=1, height=1)
    image.pack(data=content, data_len=len(content))
    image.source = "FILE"
    return image


def cover_side(
    tree: bpy.types.NodeTree, color: bpy.types.NodeSocket, side: str, image: bpy.types.Image
) -> list[bpy.types.Node]:
    """Lays a picture over what `color` shows on one side of the viewer. Returns the new nodes, from left to right."""
    ahead, up = (Vector(direction) for direction in SIDES[side])
    coordinates = tree.nodes.new("ShaderNodeTexCoord")
    # This turns the direction of view, so that X and Y run along the picture and -Z points at its middle.
    turn = tree.nodes.new("ShaderNodeMapping")
    turn.inputs["Rotation"].default_value = Matrix([ahead.cross(up), up, -ahead]).to_euler()
    tree.links.new(coordinates.outputs["Generated"], turn.inputs["Vector"])
    project = tree.nodes.new("ShaderNodeGroup")
    project.node_tree = projection()
    tree.links.new(turn.outputs["Vector"], project.inputs["Direction"])
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.label = side
    texture.image = image
    texture.extension = "EXTEND"
    tree.links.new(project.outputs["Place"], texture.inputs["Vector"])
    cover = math_node(tree, "Math", "MULTIPLY", project.outputs["Inside"], texture.outputs["Alpha"])

    mix = tree.nodes.new("ShaderNodeMixRGB")
    behind = color.links[0].from_socket if color.is_linked else color.default_value
    feed(tree, mix, cover, behind, texture.outputs["Color"])
    tree.links.new(mix.outputs["Color"], color)
    return [coordinates, turn, project, texture, cover.node, mix]


def projection() -> bpy.types.NodeTree:
    """The nodes that say where a direction meets the side of a cube that lies towards -Z, and whether it does."""
    if known := bpy.data.node_groups.get(PROJECTION):
        return known
    tree = bpy.data.node_groups.new(PROJECTION, "ShaderNodeTree")
    tree.interface.new_socket("Direction", in_out="INPUT", socket_type="NodeSocketVector")
    tree.interface.new_socket("Place", in_out="OUTPUT", socket_type="NodeSocketVector")
    tree.interface.new_socket("Inside", in_out="OUTPUT", socket_type="NodeSocketFloat")
    direction = tree.nodes.new("NodeGroupInput").outputs["Direction"]
    depth = math_node(tree, "VectorMath", "DOT_PRODUCT", direction, (0, 0, -1))
    on_side = math_node(tree, "VectorMath", "DIVIDE", direction, depth)
    place = math_node(tree, "VectorMath", "MULTIPLY_ADD", on_side, (0.5, 0.5, 0), (0.5, 0.5, 0))
    lengths = tree.nodes.new("ShaderNodeSeparateXYZ")
    feed(tree, lengths, math_node(tree, "VectorMath", "ABSOLUTE", direction))
    offset = math_node(tree, "Math", "MAXIMUM", lengths.outputs["X"], lengths.outputs["Y"])
    # The sides overlap a little, so that no sky shows through the cube's edges.
    inside = math_node(tree, "Math", "LESS_THAN", offset, math_node(tree, "Math", "MULTIPLY", depth, 1.0001))
    feed(tree, tree.nodes.new("NodeGroupOutput"), place, inside)
    for column, node in enumerate(tree.nodes):
        node.location = (200 * column, 0)
    return tree


def math_node(tree: bpy.types.NodeTree, kind: str, operation: str, *operands: object) -> bpy.types.NodeSocket:
    node = tree.nodes.new(f"ShaderNode{kind}")
    node.operation = operation
    feed(tree, node, *operands)
    return next(output for output in node.outputs if output.enabled)


def feed(tree: bpy.types.NodeTree, node: bpy.types.Node, *sources: object) -> None:
    """Gives the node's first inputs a link or a value each."""
    for socket, source in zip(node.inputs, sources, strict=False):
        if isinstance(source, bpy.types.NodeSocket):
            tree.links.new(source, socket)
        else:
            socket.default_value = source


def sky_rows(background: Json) -> Array:
    """The display colour of each row."""
    from_below = (np.arange(ROWS) + 0.5) * np.pi / ROWS
    rows = blend(np.pi - from_below, background["sky_angles"], background["sky_colors"])
    if angles := background["ground_angles"]:
        is_ground = from_below <= angles[-1]
        rows[is_ground] = blend(from_below[is_ground], angles, background["ground_colors"])
    return rows


def blend(at: Array, angles: list[float], colors: list[list[float]]) -> Array:
    """The first colour is at the angle 0, and each other at one of `angles`."""
    channels = zip(*colors or [[0, 0, 0]], strict=True)
    return np.column_stack([np.interp(at, [0, *angles], channel) for channel in channels])


def sky_picture(rows: Array, name: str) -> bpy.types.Image:
    """A colour ramp would hold only 32 colours, and would not blend them as VRML does."""
    image = bpy.data.images.new(f"{name} sky", width=1, height=ROWS)
    image.pixels.foreach_set(np.column_stack([rows, np.ones(ROWS)]).astype(np.float32).ravel())
    image.pack()
    return image
