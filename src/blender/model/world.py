"""Makes a Blender world of a model's Background."""

import bpy
import numpy as np
from mathutils import Color

from ..gltf import Array
from ..program import Json

# The rows of the sky's picture, from straight down to straight up.
ROWS = 2048


def set_world(scene: bpy.types.Scene, background: Json, name: str) -> None:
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
        texture.image, texture.interpolation = sky_picture(rows, name), "Closest"
        texture.location = (-350, 300)
        tree.links.new(texture.outputs["Color"], color)
    if scene.world:
        # Blender would not save a world that nothing uses.
        scene.world.use_fake_user = True
    scene.world = world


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
