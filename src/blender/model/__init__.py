"""Brings a plain model into the scene."""

from pathlib import Path

import bpy

from ..program import Conversion, ConversionError
from .options import ModelOptions


def add_model(conversion: Conversion, path: Path, _options: ModelOptions) -> None:
    if "io_scene_gltf2" not in bpy.context.preferences.addons:
        raise ConversionError(f"{path.name}: models need Blender's glTF 2.0 add-on. Enable it in Preferences > Add-ons")
    try:
        bpy.ops.import_scene.gltf(filepath=str(conversion.glb), import_pack_images=True)
    except RuntimeError as cause:
        raise ConversionError(f"{path.name}: Blender's glTF importer failed. {cause}") from cause
