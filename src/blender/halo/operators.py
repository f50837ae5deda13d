"""What the buttons of the Halo tab call."""

import os

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context

from ..program import ConversionError
from . import objects, view
from .loading import open_file, reload
from .matching import MismatchError
from .problems import HAS_REPAIR
from .repairs import can_repair, repair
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
        if not saved.is_overlay():
            bpy.ops.ed.undo_push(message=self.bl_label)
        self.report({"INFO"}, f"{report.path.name}: {report.problems.summary()}")
        for warning in report.problems.warnings:
            self.report({"WARNING"}, warning)


class Close(OnFile, bpy.types.Operator):
    """Stop showing this file. Its error objects are removed, unless you have edited them"""

    bl_idname = "wrlconv.close"
    bl_label = "Close File"
    bl_options = {"UNDO"}

    def act(self, context: Context, saved: SavedFile, _report: Report) -> None:
        if saved.is_overlay():
            context.scene.wrlconv_files.remove(context.scene.wrlconv_files.find(saved.name))
        else:
            objects.remove(saved)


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
        return saved is not None and not saved.is_overlay()

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        saved = shown_in(context.scene)
        if saved and os.path.exists(saved.path):
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def act(self, context: Context, saved: SavedFile, _report: Report) -> None:
        key = os.path.normcase(saved.path)
        open_file(context.scene, absolute(self.filepath or saved.path), saved, "OVERLAY", "halo")
        # Opening the overlay has removed the objects already, unless the file has moved.
        if moved := object_files().get(key):
            objects.remove(moved)


class Filter(OnFile, bpy.types.Operator):
    """List and draw only these problems"""

    bl_idname = "wrlconv.filter"
    bl_label = "Filter"

    name: StringProperty(description="A kind or a cause. Leave it empty for all", options={"SKIP_SAVE"})

    def act(self, _context: Context, _saved: SavedFile, report: Report) -> None:
        report.filter = self.name
        report.refresh_list()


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


class Fix(OnFile, bpy.types.Operator):
    """Repair the chosen problem in your mesh. This is offered only where there is one safe answer"""

    bl_idname = "wrlconv.fix"
    bl_label = "Fix"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        report = shown_report(context.scene)
        if report is None or report.chosen is None or report.chosen in report.repaired:
            return False
        return report.problems.has_flag(report.chosen, HAS_REPAIR)

    def act(self, context: Context, _saved: SavedFile, report: Report) -> None:
        assert report.chosen is not None
        problems = report.problems
        wanted = problems.detail(report.chosen)["repair"]
        repair(context, wanted["steps"], report.file_to_world)
        # The two sides of a gap may be two problems with one repair.
        candidates = problems.with_flag(HAS_REPAIR).nonzero()[0].tolist()
        report.repaired += [index for index in candidates if problems.detail(index)["repair"] == wanted]
        self.report({"INFO"}, f"Fixed {problems.names[report.chosen]}. Export the level to check it again")


def after_undo(_scene: bpy.types.Scene) -> None:
    """Takes the tick off each repair that was undone."""
    report = shown_report(bpy.context.scene)
    while report and report.repaired:
        steps = report.problems.detail(report.repaired[-1])["repair"]["steps"]
        if not can_repair(bpy.context.scene, steps, report.file_to_world):
            break
        report.repaired.pop()


CLASSES = (Reload, Close, UseOverlay, Filter, Step, Frame, Ignore, SelectInMesh, Fix)
