"""The buttons that change the user's level: Fix, Fix All, and Export and Check."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import bpy
from bpy.props import BoolProperty
from bpy.types import Context, Event, UILayout

from ..program import ConversionError, Json, stamp_of
from . import toolset
from .changes import Batch, Journal, Trial, drawn_on_both_sides
from .loading import reload
from .matching import MismatchError
from .operators import OnFile
from .problems import HAS_REPAIR
from .repairs import can_repair, repair
from .report import Report, shown_report
from .saved import SavedFile
from .text import counted, paragraph, verdict_on

DIALOG_WIDTH = 520
LARGE_CHANGES_SHOWN = 12


def make(context: Context, report: Report, changes: dict[int, Json]) -> None:
    repair(context, [step for change in changes.values() for step in change["steps"]], report.file_to_world)
    report.journal.add(Batch(report.found.export, changes))
    report.follow_journal()


def changes_of_chosen(report: Report) -> dict[int, Json]:
    """Two problems may share changes, so some may have been made already."""
    assert report.chosen is not None
    places = report.found.repair(report.chosen)["changes"]
    return {place: change for place, change in report.changes_to_make().items() if place in places}


def gives_symbol(report: Report) -> bool:
    return any(change["action"] == "give-symbol" for change in changes_of_chosen(report).values())


def draw_large(layout: UILayout, changes: list[Json]) -> None:
    for change in changes[:LARGE_CHANGES_SHOWN]:
        place = ", ".join(f"{value:.0f}" for value in change["center"])
        paragraph(layout, f"{change['text']} It is {change['size']:,.0f} across, at {place}.", "DOT", DIALOG_WIDTH)
    if len(changes) > LARGE_CHANGES_SHOWN:
        layout.label(text=f"and {len(changes) - LARGE_CHANGES_SHOWN:,} more", icon="BLANK1")


class Fix(OnFile, bpy.types.Operator):
    bl_idname = "wrlconv.fix"
    bl_label = "Fix"
    bl_options = {"UNDO"}

    both_sides: BoolProperty(
        name="Both Sides", description="Give a loose sheet % in place of #", options={"SKIP_SAVE", "HIDDEN"}
    )

    @classmethod
    def description(cls, _context: Context, properties: "Fix") -> str:
        if properties.both_sides:
            return "Give the sheet % in place of #, so that its back is drawn too"
        return "Repair the chosen problem in your mesh, in a way that has been tried on the exported level"

    @classmethod
    def poll(cls, context: Context) -> bool:
        report = shown_report(context.scene)
        if report is None or report.chosen is None or report.chosen in report.ticked():
            return False
        return report.problems.has_flag(report.chosen, HAS_REPAIR)

    def large_changes(self, context: Context) -> list[Json]:
        report = shown_report(context.scene)
        return [change for change in changes_of_chosen(report).values() if change["large"]] if report else []

    def invoke(self, context: Context, _event: Event) -> set[str]:
        if not self.large_changes(context):
            return self.execute(context)
        return context.window_manager.invoke_props_dialog(
            self, width=DIALOG_WIDTH, title="Make a Large Repair?", confirm_text="Fix"
        )

    def draw(self, context: Context) -> None:
        draw_large(self.layout, self.large_changes(context))

    def act(self, context: Context, _saved: SavedFile, report: Report) -> None:
        assert report.chosen is not None
        changes = changes_of_chosen(report)
        for place, change in changes.items():
            if self.both_sides and change["action"] == "give-symbol":
                changes[place] = drawn_on_both_sides(change)
        make(context, report, changes)
        self.report({"INFO"}, f"Fixed {report.found.names[report.chosen]}. Export the level to check it again")


class FixAll(OnFile, bpy.types.Operator):
    """Make every repair that helps, in your meshes. You are shown the list first, and one undo takes it all back"""

    bl_idname = "wrlconv.fix_all"
    bl_label = "Fix All"
    bl_options = {"UNDO"}

    large: BoolProperty(
        name="Large Repairs",
        description="Also fill wide holes, and cut away faces to fill their place anew. These change what players see",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, _event: Event) -> set[str]:
        report = shown_report(context.scene)
        if not report or not report.changes_to_make():
            return self.execute(context)
        return context.window_manager.invoke_props_dialog(self, width=DIALOG_WIDTH, confirm_text="Fix All")

    def draw(self, context: Context) -> None:
        # A reload may change the plan while the dialog is open.
        report = shown_report(context.scene)
        if not report or not (stoppers := report.found.plan.stoppers):
            return
        changes = report.changes_to_make().values()
        counts = Counter(change["label"] for change in changes if not change["large"])
        small = self.layout.column(align=True)
        for label, count in counts.most_common():
            small.label(text=f"{label}: {counted(count, 'place')}", icon="MODIFIER", translate=False)
        if large := [change for change in changes if change["large"]]:
            box = self.layout.box()
            box.prop(self, "large", text=f"Also make {counted(len(large), 'large repair')}, which players may see")
            draw_large(box, large)
        left = stoppers["after_large" if self.large else "after_small"]
        self.layout.label(text=f"Afterwards: {verdict_on(left).lower()}", icon="INFO", translate=False)

    def act(self, context: Context, _saved: SavedFile, report: Report) -> None:
        plan = report.found.plan
        if plan.refusal:
            raise MismatchError(plan.refusal["message"])
        if not plan.stoppers:
            raise MismatchError("Repairs need the level's JMS file, of Halo 1. Choose it as Source in Options")
        left = report.changes_to_make()
        if changes := {place: change for place, change in left.items() if self.large or not change["large"]}:
            make(context, report, changes)
            self.report({"INFO"}, f"Made {counted(len(changes), 'change')}. Export the level to check it again")
        else:
            self.report({"INFO"}, "Only large repairs are left" if left else "There is nothing that Fix All can repair")


class ExportAndCheck(OnFile, bpy.types.Operator):
    """Export the level with the Halo Toolset and the settings that you last used, and check the new file"""

    bl_idname = "wrlconv.export_and_check"
    bl_label = "Export and Check"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        report = shown_report(context.scene)
        return report is not None and report.files.jms is not None and toolset.is_installed()

    def invoke(self, context: Context, _event: Event) -> set[str]:
        report = shown_report(context.scene)
        assert report and report.files.jms
        if toolset.has_exported(context, report.files.jms):
            return self.execute(context)
        # The file may not be this scene's, and the settings may be another model's. So the user sees both first.
        toolset.export(context, report.files.jms, 1 / report.file_to_world.median_scale, with_dialog=True)
        return {"CANCELLED"}

    def act(self, context: Context, saved: SavedFile, report: Report) -> None:
        level = report.files.jms
        assert level
        stamp = stamp_of(level)
        try:
            toolset.export(context, level, 1 / report.file_to_world.median_scale, with_dialog=False)
        except RuntimeError as cause:
            raise ConversionError(f"The Toolset could not export. {cause}") from cause
        if stamp_of(level) == stamp:
            raise ConversionError(
                f"The Toolset did not write {level.name}. Its Permutation, LOD and subdirectory settings change a "
                "file's name and place"
            )
        reload(saved)
        self.report({"INFO"}, f"{level.name}: {verdict_on(report.latest().stoppers() or 0).lower()}")


def after_undo(scene: bpy.types.Scene) -> None:
    update_ticks(scene, Journal.follow_undo)


def after_redo(scene: bpy.types.Scene) -> None:
    update_ticks(scene, Journal.follow_redo)


def update_ticks(scene: bpy.types.Scene, follow: Callable[[Journal, Trial], None]) -> None:
    if report := shown_report(scene):
        count = len(report.journal.made)
        follow(report.journal, partial(can_repair, scene, file_to_world=report.file_to_world))
        if len(report.journal.made) != count:
            report.follow_journal()


CLASSES = (Fix, FixAll, ExportAndCheck)
