"""Brings the errors of Halo's Tool into the scene."""

import os
from pathlib import Path

import bpy
from mathutils import Vector

from . import ownership, view
from .glb import Glb
from .program import Conversion, ConversionError, Options, convert, stamp_of
from .report import Report, find

GONE = "There is no error file now: Tool found nothing wrong, or is still at work"


def holds_errors(conversion: Conversion, path: Path, profile: str) -> bool:
    """Whether the file is Tool's, and not a model."""
    # With no errors in it, nothing tells Tool's file from a model.
    is_emptied = bool(find(str(path))) and profile == "auto" and not conversion.outcome["counts"]["objects"]
    return conversion.outcome["profile"] == "halo" or is_emptied


def show_errors(scene: bpy.types.Scene, conversion: Conversion, path: Path, options: Options) -> str:
    """Returns what to tell the user."""
    known = find(str(path))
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
    return f"{path.name}: {report.summary}. See the Halo tab of the sidebar (N)"


def draw_halo_options(layout: bpy.types.UILayout, options: Options) -> None:
    """Fills the Halo section of the import dialog."""
    for name in ("markers", "with_level", "source"):
        layout.prop(options, name)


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
            with convert(path, ["--profile=halo", *report.arguments()]) as conversion:
                replace_errors(report, conversion)
    except ConversionError as error:
        report.failure = str(error)
        raise
    finally:
        view.redraw()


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
