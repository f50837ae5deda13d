"""Brings a converted file into the scene."""

import os
from pathlib import Path

import bpy
from mathutils import Vector

from . import ownership, view
from .glb import Glb
from .program import Conversion, ConversionError, Options, convert, stamp_of
from .report import Report, find

GONE = "There is no error file now: Tool found nothing wrong, or is still at work"


def load(scene: bpy.types.Scene, path: Path, options: Options, profile: str) -> tuple[Report | None, list[str]]:
    """Imports any file. Gives its report if it holds Halo errors, and its warnings."""
    with convert(path, options, profile) as conversion:
        known = find(str(path))
        # With no errors in it, nothing tells Tool's file from a model.
        is_emptied = known and profile == "auto" and not conversion.outcome["counts"]["objects"]
        if conversion.outcome["profile"] != "halo" and not is_emptied:
            add_model(conversion, path)
            return None, conversion.warnings()
        report = known or new_report(path)
        if report.id_data not in scene.collection.children_recursive:
            scene.collection.children.link(report.id_data)
        scene.wrlconv_shown = report.path
        for name in Options.__annotations__:
            setattr(report, name, getattr(options, name))
        replace_errors(report, conversion)
        if not known:
            report.step(forward=True)
            view.open_sidebar()
        return report, conversion.warnings()


def reload(report: Report) -> None:
    """Reads the file again. If that fails, the earlier import stays."""
    path = Path(report.path)
    try:
        # Without its folder, the file is on a drive that is away, which says nothing about the level.
        if not stamp_of(path) and os.path.isdir(path.parent):
            ownership.remove_all(report.path)
            report.update([], stamp="", is_cut_off=False)
            report.warnings, report.failure = GONE, ""
        else:
            with convert(path, report, "halo") as conversion:
                replace_errors(report, conversion)
    except ConversionError as error:
        report.failure = str(error)
        raise
    finally:
        view.redraw()


def add_model(conversion: Conversion, path: Path) -> None:
    if "io_scene_gltf2" not in bpy.context.preferences.addons:
        raise ConversionError(f"{path.name}: models need Blender's glTF 2.0 add-on. Enable it in Preferences > Add-ons")
    try:
        bpy.ops.import_scene.gltf(filepath=str(conversion.glb), import_pack_images=True)
    except RuntimeError as cause:
        raise ConversionError(f"{path.name}: Blender's glTF importer failed. {cause}") from cause


def new_report(path: Path) -> Report:
    collection = bpy.data.collections.new(path.name)
    # The errors lie over the level, where they would catch its clicks and end up in its renders.
    collection.hide_select = collection.hide_render = True
    collection.color_tag = "COLOR_01"
    collection.wrlconv.path = str(path)
    return collection.wrlconv


def replace_errors(report: Report, conversion: Conversion) -> None:
    """Uses no operator, so that the mode, the selection and the active object stay as they are."""
    glb = Glb(conversion.glb.read_bytes())
    ownership.remove_all(report.path)
    objects = glb.make_objects()
    ownership.claim(objects, report.path)
    for each in objects:
        # All but the level itself.
        each.show_in_front = "kind" in each
        report.id_data.objects.link(each)
    view.add_to_local_views(objects)
    view.fit_clipping(max(map(reach, objects), default=0))

    is_cut_off = any(warning["code"] == "truncated" for warning in conversion.outcome["warnings"])
    report.update(conversion.outcome["problems"], conversion.stamp, is_cut_off)
    report.warnings, report.failure = "\n".join(conversion.warnings()), ""


def reach(made: bpy.types.Object) -> float:
    """How far the object gets from the origin."""
    return max((made.location + Vector(corner)).length for corner in made.bound_box)
