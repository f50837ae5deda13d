"""Opens Halo files, and reads them again."""

import os
import uuid
from contextlib import suppress
from pathlib import Path

import bpy
from bpy.props import EnumProperty

from ..program import ConversionError, Options, stamp_of
from . import objects, ownership, problems, view
from .problems import Problems, is_jms
from .report import Report, report_of, reports
from .saved import SavedFile, absolute, object_file, overlay_files, relative

GONE = "There is no error file now. Tool is running, or the compile was clean."


class HaloOptions(Options):
    display: EnumProperty(
        name="Show As",
        items=[
            (
                "OVERLAY",
                "Overlay",
                "Draw the errors over the viewport, add nothing to the scene, and keep them up to date",
            ),
            ("OBJECTS", "Objects", "Make an object of each problem. Exporters will see them"),
        ],
        default="OBJECTS",
        options={"SKIP_SAVE"},
    )

    def draw_halo_options(self, layout: bpy.types.UILayout) -> None:
        layout.prop(self, "display")
        layout.prop(self, "source")
        for_objects = layout.column()
        for_objects.active = self.display == "OBJECTS"
        for_objects.prop(self, "markers")
        for_objects.prop(self, "with_level")


def open_file(scene: bpy.types.Scene, path: Path, options: Options, display: str, profile: str) -> Report | None:
    """Shows an error file or a JMS file in the Halo tab. Under the profile `auto`, a model gives None."""
    known = overlay_file(scene, path) if display == "OVERLAY" else object_file(path)
    report = report_of(known) if known else Report(path)
    stamps = stamps_of([path, errors_of(path)])
    try:
        found = read(report, path, options, profile)
    except ConversionError as error:
        if is_jms(path):
            raise
        if profile == "halo":
            advice = "; set Read As to Model" if error.code == problems.NOT_HALO else ""
            raise ConversionError(f"{error}{advice}", error.code) from error
        if not (known and error.code == problems.NOT_HALO):
            return None
        # With no errors in it, nothing tells Tool's file from a model.
        found = read(report, path, options, "halo")
        if not found.is_empty:
            return None
    glb = objects.draw_as_glb(path, options.arguments()) if display == "OBJECTS" else None

    saved = known or (objects.new_collection(path) if glb else new_overlay_file(scene))
    for name in Options.__annotations__:
        setattr(saved, name, getattr(options, name))
    scene.wrlconv_shown = saved.key()
    reports[saved.key()], report.path, report.file_to_world = report, path, saved.file_to_world()
    report.outdated_errors = stamps[errors_of(path)] if is_jms(path) else ""
    report.show(found)
    if glb:
        if saved.id_data not in scene.collection.children_recursive:
            scene.collection.children.link(saved.id_data)
        objects.replace(saved, glb)
        report.objects_stamp = saved.stamp = stamps[path]
    else:
        saved.path = relative(path, bpy.data.filepath)
        report.stamps = stamps_of(watched_files(saved)) | stamps
        view.fit_problems(found, report.file_to_world)
        if replaced := object_file(path):
            objects.remove(replaced)
    if not known:
        report.step(forward=True)
        view.go_to(found, report.chosen, report.file_to_world)
        view.open_sidebar()
    view.redraw()
    return report


def overlay_file(scene: bpy.types.Scene, path: Path) -> SavedFile | None:
    """A JMS file and its error file are one level, with one entry."""
    wanted = os.path.normcase(errors_of(path))
    return next(
        (each for each in scene.wrlconv_files if os.path.normcase(errors_of(report_of(each).path)) == wanted), None
    )


def new_overlay_file(scene: bpy.types.Scene) -> SavedFile:
    saved = scene.wrlconv_files.add()
    saved.name = uuid.uuid4().hex
    return saved


def read(report: Report, path: Path, options: Options, profile: str) -> Problems:
    source = report.path if is_jms(report.path) and report.path != path else options.source
    arguments = [f"--profile={profile}", *[f"--source={absolute(str(source))}"] * bool(source)]
    return problems.read(path, report.history, arguments)


def errors_of(path: Path) -> Path:
    """Where Tool writes the errors of a JMS file. An error file stands for itself."""
    if not is_jms(path):
        return path
    usual = path.with_name(f"{path.stem}_errors.wrl")
    # Tool may run under Wine, where it spells the name as it was typed.
    with suppress(OSError):
        return next((each for each in path.parent.iterdir() if each.name.lower() == usual.name.lower()), usual)
    return usual


def watched_files(saved: SavedFile) -> list[Path]:
    report = report_of(saved)
    source = absolute(saved.source) if saved.source else report.source
    return [report.path, errors_of(report.path), *([source] if source else [])]


def stamps_of(paths: list[Path]) -> dict[Path, str]:
    return {path: stamp_of(path) for path in paths}


def reload(saved: SavedFile) -> None:
    """Reads the file again. If that fails, the earlier problems stay. For an overlay, Blender's data is only read."""
    report = report_of(saved)
    stamps = stamps_of(watched_files(saved))
    try:
        if saved.is_overlay():
            report.show(read_newest(saved))
        else:
            reload_objects(saved)
    except ConversionError as error:
        report.failure = str(error)
        raise
    finally:
        report.stamps = stamps_of(watched_files(saved)) | stamps
        view.redraw()


def read_newest(saved: SavedFile) -> Problems:
    """Tool's errors, or a check of the source where Tool has not written any for it."""
    report = report_of(saved)
    errors = errors_of(report.path)
    if is_jms(report.path):
        is_compiled = stamp_of(errors) not in ("", report.outdated_errors) and is_newer(errors, report.path)
        return read(report, errors if is_compiled else report.path, saved, "halo")
    if not is_gone(errors):
        return read(report, errors, saved, "halo")
    found = Problems()
    if report.source and is_jms(report.source):
        # The levels of Halo 2 and later cannot be checked.
        with suppress(ConversionError):
            found = read(report, report.source, saved, "halo")
    found.notes.insert(0, GONE)
    return found


def reload_objects(saved: SavedFile) -> None:
    report = report_of(saved)
    stamp = stamp_of(report.path)
    if is_gone(report.path):
        ownership.remove_all(saved.path)
        report.show(Problems(notes=[GONE]))
    else:
        found = read(report, report.path, saved, "halo")
        objects.replace(saved, objects.draw_as_glb(report.path, saved.arguments()))
        report.show(found)
    report.objects_stamp = saved.stamp = stamp


def is_gone(path: Path) -> bool:
    """Without its folder, the file is on a drive that is away, which says nothing about the level."""
    return not stamp_of(path) and os.path.isdir(path.parent)


def is_newer(path: Path, other: Path) -> bool:
    try:
        return path.stat().st_mtime_ns >= other.stat().st_mtime_ns
    except OSError:
        return True


def after_opening(_blend: str) -> None:
    reports.clear()
    for saved in overlay_files():
        # The panel shows a failure.
        with suppress(ConversionError):
            reload(saved)


def before_saving(blend: str) -> None:
    """Blender keeps its own relative paths right when a file is saved elsewhere, but not those of an extension."""
    move_paths(bpy.data.filepath, blend)


def after_saving(blend: str) -> None:
    """After Save Copy, or a failure, the open file is still the one from before."""
    move_paths(blend, bpy.data.filepath)


def move_paths(old_blend: str, new_blend: str) -> None:
    for saved in overlay_files():
        saved.path = relative(report_of(saved).path, new_blend)
        if saved.source:
            saved.source = relative(absolute(saved.source, old_blend), new_blend)
