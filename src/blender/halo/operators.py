"""What the buttons of the Halo tab call."""

import os

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context

from ..program import ConversionError
from . import objects, view
from .displays import DISPLAYS, display_of
from .loading import open_file, reload
from .matching import MismatchError
from .report import Report, report_of, shown_report
from .saved import SavedFile, absolute, object_files, shown_in
from .selecting import select_at_fault


class OnFile:
    """Acts on the file that the Halo tab shows."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return shown_in(context.scene) is not None

    def execute(self: bpy.types.Operator, context: Context) -> set[str]:
        saved = shown_in(context.scene)
        assert saved
        try:
            self.act(context, saved, report_of(saved))
        except (ConversionError, MismatchError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        view.redraw()
        return {"FINISHED"}


class OnProblem(OnFile):
    """Acts on the chosen problem."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        report = shown_report(context.scene)
        return report is not None and report.chosen is not None


def go_to_chosen(report: Report) -> None:
    view.go_to(report.problems, report.chosen, report.file_to_world)


class Reload(OnFile, bpy.types.Operator):
    """Read the file again, and show what was fixed"""

    bl_idname = "wrlconv.reload"
    bl_label = "Reload"

    def act(self, _context: Context, saved: SavedFile, report: Report) -> None:
        reload(saved)
        # An overlay's reload changes nothing that could be undone.
        if not display_of(saved).is_live:
            bpy.ops.ed.undo_push(message=self.bl_label)
        self.report({"INFO"}, f"{report.path.name}: {report.found.summary()}")
        for warning in report.found.warnings:
            self.report({"WARNING"}, warning)


class Switch(OnFile, bpy.types.Operator):
    bl_idname = "wrlconv.switch"
    bl_label = "Switch Between Check and Tool"

    to_check: BoolProperty(name="To Check", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: Context, properties: "Switch") -> str:
        if properties.to_check:
            return "List what a check finds in the last export"
        return "List the errors of Tool's last compile, with a tick on those that the last export no longer has"

    def act(self, _context: Context, saved: SavedFile, report: Report) -> None:
        files = report.files
        files.prefer(files.jms if self.to_check and files.jms else files.errors)
        reload(saved)


class Close(OnFile, bpy.types.Operator):
    """Stop showing this file. Its error objects are removed, unless you have edited them"""

    bl_idname = "wrlconv.close"
    bl_label = "Close File"
    bl_options = {"UNDO"}

    def act(self, _context: Context, saved: SavedFile, _report: Report) -> None:
        display_of(saved).close(saved)


class UseOverlay(OnFile, bpy.types.Operator):
    """Remove the error objects that you have not edited, and draw the errors over the viewport instead"""

    bl_idname = "wrlconv.use_overlay"
    bl_label = "Swap Objects for Overlay"
    bl_options = {"UNDO"}

    filepath: StringProperty(description="The error file, if it has moved", subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(default="*.wrl", options={"HIDDEN"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        saved = shown_in(context.scene)
        return saved is not None and not display_of(saved).is_live

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        saved = shown_in(context.scene)
        if saved and os.path.exists(saved.path):
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def act(self, context: Context, saved: SavedFile, _report: Report) -> None:
        key = os.path.normcase(saved.path)
        open_file(context.scene, absolute(self.filepath or saved.path), saved, DISPLAYS["OVERLAY"], finds_scale=False)
        # Opening the overlay has removed the objects already, unless the file has moved.
        if moved := object_files().get(key):
            objects.remove(moved)


class Filter(OnFile, bpy.types.Operator):
    """List and draw only these problems"""

    bl_idname = "wrlconv.filter"
    bl_label = "Filter"

    name: StringProperty(description="A kind or a cause. Leave it empty for all", options={"SKIP_SAVE"})

    def act(self, _context: Context, _saved: SavedFile, report: Report) -> None:
        report.set_filter(self.name)
        if report.shows_changes():
            go_to_chosen(report)


class Step(OnFile, bpy.types.Operator):
    bl_idname = "wrlconv.step"
    bl_label = "Go to Halo Problem"

    forward: BoolProperty(name="Forward", default=True, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: Context, properties: "Step") -> str:
        return f"Go to the {'next' if properties.forward else 'previous'} problem in the list"

    def act(self, _context: Context, _saved: SavedFile, report: Report) -> None:
        report.step(self.forward)
        go_to_chosen(report)


class Frame(OnProblem, bpy.types.Operator):
    """Go to the chosen problem again"""

    bl_idname = "wrlconv.frame"
    bl_label = "Frame Problem"

    def act(self, _context: Context, _saved: SavedFile, report: Report) -> None:
        assert report.chosen is not None
        report.choose(report.chosen)
        go_to_chosen(report)


class Ignore(OnProblem, bpy.types.Operator):
    """Leave the chosen problem out of the list and the viewport, or bring it back"""

    bl_idname = "wrlconv.ignore"
    bl_label = "Ignore"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        report = shown_report(context.scene)
        return report is not None and report.chosen is not None and not report.shows_changes()

    def act(self, _context: Context, saved: SavedFile, report: Report) -> None:
        index = report.chosen
        assert index is not None
        ids = {int(each, 16) for each in saved.ignored.split()}
        own_id = int(report.problems.records["id"][index])
        if report.ignored[index]:
            ids -= {own_id, report.ignored_as[report.problems.names[index]]}
        else:
            ids.add(own_id)
        saved.ignored = " ".join(f"{each:016x}" for each in sorted(ids))
        report_of(saved)


class SelectInMesh(OnProblem, bpy.types.Operator):
    """Edit the object that has the chosen problem, with the vertices, edges or faces at fault selected"""

    bl_idname = "wrlconv.select_in_mesh"
    bl_label = "Select in Mesh"
    bl_options = {"UNDO"}

    def act(self, context: Context, _saved: SavedFile, report: Report) -> None:
        assert report.chosen is not None
        message, is_whole = select_at_fault(context, report.problems, report.chosen, report.file_to_world)
        report.is_selected = True
        self.report({"INFO" if is_whole else "WARNING"}, message)


CLASSES = (Reload, Switch, Close, UseOverlay, Filter, Step, Frame, Ignore, SelectInMesh)
