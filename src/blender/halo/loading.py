"""Opens Halo files, and reads them again."""

from contextlib import suppress
from pathlib import Path

import bpy
from bpy.props import EnumProperty

from ..program import Conversion, ConversionError, Options, convert, stamp_of
from . import view
from .displays import DISPLAYS, Display, display_of
from .files import time_of
from .fitting import scale_correction
from .problems import Problems
from .report import Report, report_of, reports
from .saved import SavedFile, absolute, overlay_files, relative

NOT_HALO = "not-halo"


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
        for name in ("source", "markers", "with_level"):
            row = layout.row()
            row.active = name in DISPLAYS[self.display].options
            row.prop(self, name)


class Opening:
    """The opening of a file that may turn out to be a model. Blender's data changes only in `finish`."""

    def __init__(self, scene: bpy.types.Scene, path: Path, display: Display) -> None:
        self.scene = scene
        self.path = path
        self.display = display
        self.known = next((saved for saved in display.files(scene) if self.replaces(saved)), None)
        self.report = report_of(self.known) if self.known else Report(path)
        self.stamps = self.report.files.stamps_now() | {path: stamp_of(path)}

    def replaces(self, saved: SavedFile) -> bool:
        """Where the extension follows a level, its JMS file and its error file have one entry."""
        files = report_of(saved).files
        return files.has(self.path) if self.display.is_live else files.was_opened_as(self.path)

    def arguments(self) -> list[str]:
        """What to give the program besides the user's options."""
        return [f"--history={self.report.history}", *self.display.arguments]

    def finish(self, conversion: Conversion, options: Options, finds_scale: bool) -> Report:
        found = Problems.of(conversion)
        saved = self.known or self.display.add(self.scene, self.path)
        for name in Options.__annotations__:
            setattr(saved, name, getattr(options, name))
        report = self.report
        report.files.opened = self.path
        report.better_scale.clear()
        if finds_scale and (correction := scale_correction(self.scene, found, saved.file_to_world())) != 1:
            saved.scale *= correction
            # Objects are drawn at their scale by the program.
            if found.glb:
                found = read(saved, report, self.path)
        self.display.open(self.scene, saved, self.path, found)
        self.scene.wrlconv_shown = saved.key()
        reports[saved.key()] = report
        accept(saved, report, found, self.stamps)
        report.files.prefer(self.path)
        if not self.known:
            report_of(saved).step(forward=True)
            view.go_to(found, report.chosen, report.file_to_world)
            view.open_sidebar()
        view.redraw()
        return report


def open_file(scene: bpy.types.Scene, path: Path, options: Options, display: Display, finds_scale: bool) -> Report:
    """Shows an error file or a JMS file in the Halo tab."""
    opening = Opening(scene, path, display)
    with convert(path, ["--profile=halo", *options.arguments(), *opening.arguments()]) as conversion:
        return opening.finish(conversion, options, finds_scale)


def read(saved: SavedFile, report: Report, path: Path) -> Problems:
    arguments = ["--profile=halo", "--reload", f"--history={report.history}", *display_of(saved).arguments]
    with convert(path, [*arguments, *saved.arguments()]) as conversion:
        return Problems.of(conversion)


def accept(saved: SavedFile, report: Report, found: Problems, stamps: dict[Path, str]) -> None:
    """Makes `found` the report's problems. `stamps` were taken before it was read, so that no change is missed."""
    files = report.files
    files.learn(found)
    files.stamps = files.stamps_now() | stamps
    if files.jms:
        found.export = files.stamps[files.jms]
    if found.is_check:
        report.check = found
    elif files.jms and display_of(saved).is_live:
        found.is_outdated = time_of(files.jms) > time_of(files.errors)
        keep_check(saved, report, files.jms, found.export)
    report.objects_stamp = saved.stamp
    report.show(found)


def keep_check(saved: SavedFile, report: Report, jms: Path, export: str) -> None:
    """Checks the level behind Tool's errors, so that the next export can be compared with this one."""
    if report.check and report.check.export == export:
        return
    try:
        report.check = read(saved, report, jms)
        report.check.export = export
    except ConversionError as error:
        report.check = None
        # The levels of Halo 2 and later cannot be checked.
        if error.code == NOT_HALO:
            report.files.jms = None


def reload(saved: SavedFile) -> None:
    """Reads the file again. If that fails, the earlier problems stay. For an overlay, Blender's data is only read."""
    report = report_of(saved)
    display = display_of(saved)
    stamps = report.files.stamps_now()
    try:
        found = read_current(saved, report) if display.is_live else read(saved, report, report.path)
    except ConversionError as error:
        report.failure = str(error)
        report.files.stamps = stamps
        raise
    else:
        display.update(saved, found)
        accept(saved, report, found, stamps)
        if display.is_live:
            follow_scale(saved, report)
    finally:
        view.redraw()


def read_current(saved: SavedFile, report: Report) -> Problems:
    path = report.files.current()
    try:
        return read(saved, report, path)
    except ConversionError as error:
        # A model may have the name that Tool would give the level's errors.
        if error.code != NOT_HALO or path == report.path:
            raise
        report.files.prefer(report.path)
        return read(saved, report, report.path)


def follow_scale(saved: SavedFile, report: Report) -> None:
    """The level may have been exported at another scale this time."""
    correction = scale_correction(saved.id_data, report.found, report.file_to_world)
    if correction != 1:
        report.better_scale[saved.scale] = report.better_scale.get(saved.scale, saved.scale) * correction


def after_opening(_blend: str) -> None:
    reports.clear()
    for saved in overlay_files():
        # The panel shows a failure.
        with suppress(ConversionError):
            reload(saved)
            # Only now is the level's other file known. Tool may have compiled a JMS file since.
            report = report_of(saved)
            if not report.found.is_check:
                report.files.prefer(report.path)
            elif report.files.current() != report.found.path:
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
