"""Puts cameras and lights into the scene's units, which the importer does only for their locations."""

import math

import bpy

from .animation import curves_of, strips_of

LUMENS_PER_WATT = 683


def convert_camera(camera: bpy.types.Camera, unit: float) -> None:
    camera.clip_start *= unit
    camera.clip_end *= unit
    camera.ortho_scale *= unit


def convert_light(light: bpy.types.Light, unit: float) -> None:
    """From glTF's lux or candela. The importer can do that too, but gets it wrong for the keys of a point light."""
    # VRML's lights cast no shadows, and many a model has them inside a lamp or above a roof.
    light.use_shadow = False
    factor = (1 if light.type == "SUN" else 4 * math.pi * unit**2) / LUMENS_PER_WATT
    light.energy *= factor
    for strip in strips_of(light.animation_data) if light.animation_data else []:
        for curve in curves_of(strip):
            if curve.data_path == "energy":
                for key in curve.keyframe_points:
                    key.co.y *= factor
                curve.update()
