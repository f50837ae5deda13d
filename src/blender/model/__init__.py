"""Brings a plain model into the scene."""

from pathlib import Path

import bpy

from ..gltf import Gltf
from ..program import Conversion, ConversionError, Json
from . import animation, instances, lighting
from .objects import make_objects
from .options import ModelOptions
from .world import set_world

# In bytes, for a custom property.
LONGEST_KEY = 63


def add_model(conversion: Conversion, path: Path, options: ModelOptions) -> None:
    """Puts the model into a new collection inside the active one, and selects it."""
    if "io_scene_gltf2" not in bpy.context.preferences.addons:
        raise ConversionError(f"{path.name}: models need Blender's glTF 2.0 add-on. Enable it in Preferences > Add-ons")
    gltf = Gltf(conversion.glb)
    name = conversion.outcome["name"]
    # The importer would write these over the properties of the user's scene.
    properties = gltf.scene.pop("extras", {})
    if conversion.outcome["counts"]["objects"]:
        collection = bpy.data.collections.new(name)
        bpy.context.collection.children.link(collection)
        add_properties(collection, properties)
        try:
            fill_collection(collection, gltf, conversion.outcome["animations"], options)
        except RuntimeError as cause:
            bpy.data.batch_remove([*collection.objects, collection])
            raise ConversionError(f"{path.name}: Blender's glTF importer failed. {cause}") from cause
    if options.world and isinstance(properties.get("background"), dict):
        set_world(bpy.context.scene, properties["background"], name, gltf)


def add_properties(collection: bpy.types.Collection, properties: Json) -> None:
    """In VRML 1.0 the file chooses the keys. None may be too long, or be that of an add-on's own property."""
    for key, value in properties.items():
        if key not in collection.bl_rna.properties:
            collection[key.encode()[:LONGEST_KEY].decode(errors="ignore")] = value


def fill_collection(
    collection: bpy.types.Collection, gltf: Gltf, animations: list[Json], options: ModelOptions
) -> None:
    scene = bpy.context.scene
    # A metre in the scene's units. The importer applies it to the objects' locations.
    unit = 1 / scene.unit_settings.scale_length
    crowds = {} if options.split else instances.gather_crowds(gltf)
    plays_by_itself = any(each["plays_by_itself"] for each in animations)
    if "animations" in gltf.root and not plays_by_itself:
        animation.keep_at_rest(gltf)

    objects = make_objects(gltf, collection, unit)

    animated = animation.animation_data_of(objects)
    length = animation.loop(animated) if plays_by_itself else animation.longest_action(animated)
    animation.fit_frame_range(scene, length)
    if crowds:
        instances.scatter_crowds(crowds, objects, collection, unit)
    for data in {each.data for each in objects}:
        if isinstance(data, bpy.types.Camera):
            lighting.convert_camera(data, unit)
        elif isinstance(data, bpy.types.Light):
            lighting.convert_light(data, unit)
    if not scene.camera:
        scene.camera = next((each for each in objects if each.type == "CAMERA"), None)
