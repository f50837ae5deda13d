"""Plays and loops the animation that runs by itself, and leaves the others ready as muted NLA tracks."""

import bpy

from ..gltf import Gltf

DEFAULT_FRAME_RANGE = (1, 250)


def keep_at_rest(gltf: Gltf) -> None:
    """The importer starts the first animation, which overwrites the pose at rest. So an empty one goes first."""
    gltf.root["animations"].insert(0, {"name": "At rest", "channels": [], "samplers": []})


def animation_data_of(objects: list[bpy.types.Object]) -> list[bpy.types.AnimData]:
    """Of the objects, and of their lights, cameras, shape keys and materials."""
    blocks = set(objects)
    for data in {each.data for each in objects if each.data}:
        blocks.update((data, getattr(data, "shape_keys", None)))
        for material in getattr(data, "materials", []):
            blocks.update((material, material.node_tree))
    return [block.animation_data for block in blocks if block and block.animation_data]


def loop(animated: list[bpy.types.AnimData]) -> float:
    """Makes the active actions repeat. Returns how many frames they last."""
    curves = {curve for data in animated if data.action for curve in curves_of(data)}
    length = max((curve.range()[1] for curve in curves), default=0)
    for curve in curves:
        # A curve repeats from its own first key to its own last, so all must span the whole animation.
        for frame, key_frame in zip((0, length), curve.range(), strict=True):
            if frame != key_frame:
                curve.keyframe_points.insert(frame, curve.evaluate(frame)).interpolation = "LINEAR"
        curve.modifiers.new("CYCLES")
        curve.id_data.update_tag()
    return length


def curves_of(user: bpy.types.AnimData | bpy.types.NlaStrip) -> list[bpy.types.FCurve]:
    # Since Blender 4.4, an action has a slot for each thing that it animates.
    if bpy.app.version < (4, 4):
        return list(user.action.fcurves)
    return list(user.action.layers[0].strips[0].channelbag(user.action_slot).fcurves)


def strips_of(data: bpy.types.AnimData) -> list[bpy.types.NlaStrip]:
    """The importer makes one for each animation."""
    return [strip for track in data.nla_tracks for strip in track.strips]


def longest_action(animated: list[bpy.types.AnimData]) -> float:
    """In frames."""
    return max((strip.action_frame_end for data in animated for strip in strips_of(data)), default=0)


def fit_frame_range(scene: bpy.types.Scene, length: float) -> None:
    """Frame 0 is time 0, and is the same as the last frame of a loop. A range that the user has set stays."""
    if length and (scene.frame_start, scene.frame_end) == DEFAULT_FRAME_RANGE:
        last_possible = scene.bl_rna.properties["frame_end"].hard_max
        scene.frame_end = max(1, round(min(length, last_possible)))
