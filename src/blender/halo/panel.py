"""The Halo tab of the 3D viewport's sidebar."""

from collections import Counter
from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, CollectionProperty, IntProperty
from bpy.types import Context, UILayout

from ..program import stamp_of
from . import toolset, view
from .displays import display_of
from .fixing import ExportAndCheck, Fix, FixAll, gives_symbol
from .operators import Close, Filter, Frame, Ignore, Reload, SelectInMesh, Step, Switch, UseOverlay, go_to_chosen
from .problems import FIXED_IN_SOURCE, HAS_REPAIR, NEW, Problems
from .report import ALL, CHANGES, FIXABLE, IGNORED, Report, report_of, shown_report
from .saved import SavedFile, files_in, shown_in
from .text import counted, paragraph, verdict_on

IMPORT = "import_scene.wrlconv"

FIXED_NAMES_SHOWN = 8

# Only a problem that stops the compile has this icon.
STOPS = "CANCEL"


def chosen_row(_state: "ListState") -> int:
    report = shown_report(bpy.context.scene)
    return report.chosen_row() if report else -1


def choose_row(_state: "ListState", row: int) -> None:
    report = shown_report(bpy.context.scene)
    if report and 0 <= row < len(report.listed):
        report.choose(int(report.listed[row]))
        go_to_chosen(report)


class Row(bpy.types.PropertyGroup):
    """Holds nothing. Blender's list needs an item for each row, and what a row says comes from the report."""


class ListState(bpy.types.PropertyGroup):
    """It belongs to the window manager, which undo leaves alone."""

    rows: CollectionProperty(type=Row)
    row: IntProperty(name="Problem", get=chosen_row, set=choose_row)
    solo: BoolProperty(
        name="Solo", description="Draw only the chosen problem", update=lambda _state, _context: view.redraw()
    )

    def resize(self, count: int) -> None:
        if len(self.rows) > count:
            self.rows.clear()
        for _ in range(count - len(self.rows)):
            self.rows.add()


def drop_rows(_blend: str) -> None:
    """Keeps the rows out of a saved file. The panel makes them again."""
    bpy.context.window_manager.wrlconv.rows.clear()


def is_fixed(report: Report, index: int) -> bool:
    return index in report.ticked() or report.problems.has_flag(index, FIXED_IN_SOURCE)


def state_of(report: Report, index: int) -> tuple[str, str]:
    """A word or two, and an icon."""
    cause = report.problems.cause(index)
    if report.shows_changes():
        return "made", "MODIFIER"
    if is_fixed(report, index):
        return "fixed", "CHECKMARK"
    if cause.get("stops_compile"):
        return "stops the compile", STOPS
    return cause["severity"], "ERROR" if cause["severity"] == "error" else "INFO"


def verdict(report: Report) -> tuple[str, str] | None:
    """Whether the level compiles, and an icon. Ignored problems count, since Tool does not ignore them."""
    latest = report.latest()
    stoppers = latest.stoppers()
    if stoppers is None:
        return None
    text = verdict_on(stoppers)
    if latest is not report.found:
        text += " in the last export"
    return text, STOPS if stoppers else "CHECKMARK"


def facts(problems: Problems, index: int) -> list[str]:
    """What to say of a problem, a paragraph each."""
    cause = problems.cause(index)
    detail = problems.detail(index)
    if "text" in detail:
        return [detail["text"]]
    advice = detail.get("advice", "")
    # The advice for a planned repair says all that the general one does.
    fix = advice if advice and "repair" in detail else f"{cause['fix']} {advice}".strip()
    lines = [f"Cause: {cause['cause']}", f"Fix: {fix}"]
    if follows := detail.get("follows"):
        lines.append(f"It follows from {follows}, so fix that first.")
    if note := detail.get("note"):
        lines.append(note[0].upper() + note[1:])
    if tool_says := cause.get("tool_says"):
        lines.append(f'Tool says "{tool_says}".')
    return lines


def filters(report: Report) -> dict[str, str]:
    """The text for each filter: all, each kind with its causes, what Fix can repair, what is ignored, and changes."""
    problems = report.found
    counts = np.bincount(problems.records["cause"][~report.ignored], minlength=len(problems.causes)).tolist()
    totals = Counter({ALL: sum(counts)})
    for cause, count in zip(problems.causes, counts, strict=True):
        totals.update(dict.fromkeys((cause["kind"], cause["label"]), count))
    names = {name: f"{name or 'All problems'} ({count:,})" for name, count in sorted(totals.items())}
    names[FIXABLE] = f"With a Fix button ({np.count_nonzero(problems.with_flag(HAS_REPAIR) & ~report.ignored):,})"
    names[IGNORED] = f"Ignored ({np.count_nonzero(report.ignored):,})"
    if report.changes.names:
        names[CHANGES] = f"Changes made ({len(report.changes.names):,})"
    return names


class ProblemList(bpy.types.UIList):
    bl_idname = "WRLCONV_UL_problems"

    def draw_item(
        self, context: Context, layout: UILayout, _state: Any, _row: Row, _icon: int, _data: Any, _name: str, row: int
    ) -> None:
        report = shown_report(context.scene)
        assert report
        index = int(report.listed[row])
        problems = report.problems
        _, icon = state_of(report, index)
        layout.label(text=problems.names[index], icon=icon, translate=False)
        words = [problems.cause(index).get("opening"), "new" if problems.has_flag(index, NEW) else None]
        note = ", ".join(filter(None, words))
        has_repair = problems.has_flag(index, HAS_REPAIR)
        # An empty label would take room from the name.
        if note or has_repair:
            right = layout.row(align=True)
            right.alignment = "RIGHT"
            right.label(text=note, translate=False)
            right.label(icon="MODIFIER" if has_repair else "BLANK1")

    def draw_filter(self, _context: Context, layout: UILayout) -> None:
        """Takes the place of Blender's search and sorting, which Next and Previous would not follow."""
        layout.label(text="Worst first")


class Filters(bpy.types.Menu):
    bl_idname = "WRLCONV_MT_filters"
    bl_label = "Filter"

    def draw(self, context: Context) -> None:
        if report := shown_report(context.scene):
            for name, text in filters(report).items():
                self.layout.operator(Filter.bl_idname, text=text, translate=False).name = name


class Files(bpy.types.Menu):
    bl_idname = "WRLCONV_MT_files"
    bl_label = "Files"

    def draw(self, context: Context) -> None:
        for saved in files_in(context.scene):
            text = str(report_of(saved).path)
            icon = display_of(saved).icon
            choice = self.layout.operator("wm.context_set_string", text=text, icon=icon, translate=False)
            choice.data_path = "scene.wrlconv_shown"
            choice.value = saved.key()
        self.layout.separator()
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator(IMPORT, text="Open Another...", icon="IMPORT")


class Sidebar(bpy.types.Panel):
    bl_idname = "WRLCONV_PT_problems"
    bl_label = "Level Problems"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = view.TAB

    def draw(self, context: Context) -> None:
        saved = shown_in(context.scene)
        if not saved:
            paragraph(
                self.layout, "Drop the level's JMS file, or Tool's .wrl file, on the viewport to see its problems."
            )
            self.layout.operator(IMPORT, text="Open JMS or Errors...", icon="IMPORT")
            return
        report = report_of(saved)
        self.draw_file(saved, report)
        self.draw_verdict(report)
        if report.found.names or report.changes.names:
            self.draw_list(context.window_manager.wrlconv, report, has_solo=display_of(saved).is_live)
        if report.chosen is not None:
            self.draw_problem(report, report.chosen)
        # The first note repeats a refusal, which stands under the verdict.
        for note in report.found.notes[1 if report.found.plan.refusal else 0 :]:
            paragraph(self.layout, note, "INFO")
        self.draw_fixed(report.found)
        if body := self.section("Options", is_closed=True):
            self.draw_options(body, saved, report)

    def section(self, title: str, is_closed: bool) -> UILayout | None:
        header, body = self.layout.panel(f"wrlconv {title}", default_closed=is_closed)
        header.label(text=title)
        return body

    def draw_file(self, saved: SavedFile, report: Report) -> None:
        top = self.layout.row(align=True)
        top.menu(Files.bl_idname, text=report.path.name, icon="FILE", translate=False)
        top.operator(Close.bl_idname, text="", icon="X")
        buttons = self.layout.row()
        buttons.operator(Reload.bl_idname, icon="FILE_REFRESH")
        if not display_of(saved).is_live:
            self.layout.operator(UseOverlay.bl_idname, icon="OVERLAY")
            return
        buttons.prop(saved, "auto_reload", text="Automatic")
        if report.files.jms and stamp_of(report.files.errors):
            is_check = report.found.is_check
            tabs = self.layout.row(align=True)
            tabs.operator(Switch.bl_idname, text="Check", depress=is_check).to_check = True
            tabs.operator(Switch.bl_idname, text="Tool's Errors", depress=not is_check).to_check = False

    def draw_verdict(self, report: Report) -> None:
        found = report.found
        box = self.layout.box()
        if said := verdict(report):
            paragraph(box, *said)
        paragraph(box, f"{'Check' if found.is_check else 'Tool'}: {found.summary()}", "BLANK1")
        if made := len(report.journal.places_made(found.export)):
            paragraph(box, f"{counted(made, 'change')} made since. Export to check them.", "MODIFIER")
        buttons = box.column(align=True)
        if report.changes_to_make():
            buttons.operator(FixAll.bl_idname, text="Fix All...", icon="MODIFIER")
        if report.files.jms and toolset.is_installed():
            buttons.operator(ExportAndCheck.bl_idname, icon="EXPORT")
        if report.changes.names:
            review = buttons.operator(
                Filter.bl_idname, text="Review Changes", icon="VIEWZOOM", depress=report.shows_changes()
            )
            review.name = ALL if report.shows_changes() else CHANGES
        if report.failure:
            alert = self.layout.box()
            alert.alert = True
            paragraph(alert, f"Not reloaded. {report.failure}", "ERROR")
        if refusal := found.plan.refusal:
            paragraph(box, refusal["message"], "ERROR")
        for warning in found.warnings:
            paragraph(self.layout, warning, "INFO")

    def draw_list(self, state: ListState, report: Report, has_solo: bool) -> None:
        top = self.layout.row()
        top.menu(Filters.bl_idname, text=filters(report)[report.active_filter()], icon="FILTER", translate=False)
        if has_solo:
            top.prop(state, "solo", text="", icon="SOLO_ON" if state.solo else "SOLO_OFF")
        state.resize(len(report.listed))
        self.layout.template_list(ProblemList.bl_idname, "", state, "rows", state, "row", rows=6)
        buttons = self.layout.row(align=True)
        buttons.operator(Step.bl_idname, text="Previous", icon="TRIA_LEFT").forward = False
        buttons.operator(Frame.bl_idname, text="", icon="ZOOM_SELECTED")
        buttons.operator(Step.bl_idname, text="Next", icon="TRIA_RIGHT").forward = True

    def draw_problem(self, report: Report, index: int) -> None:
        problems = report.problems
        box = self.layout.box()
        state, icon = state_of(report, index)
        paragraph(box, f"{problems.names[index]}: {state}", icon)
        buttons = box.column(align=True)
        if repair := problems.detail(index).get("repair"):
            buttons.operator(Fix.bl_idname, text=f"Fix: {repair['label']}", icon="MODIFIER", translate=False)
            if gives_symbol(report):
                buttons.operator(Fix.bl_idname, text="Fix, and Draw Both Sides (%)", icon="BLANK1").both_sides = True
        row = buttons.split(factor=0.65, align=True)
        row.operator(SelectInMesh.bl_idname, icon="EDITMODE_HLT")
        is_ignored = not report.shows_changes() and report.ignored[index]
        row.operator(Ignore.bl_idname, text="Restore" if is_ignored else "Ignore")
        for fact in facts(problems, index):
            paragraph(box, fact)

    def draw_options(self, layout: UILayout, saved: SavedFile, report: Report) -> None:
        layout.use_property_split = True
        layout.use_property_decorate = False
        for name in display_of(saved).options:
            layout.prop(saved, name)
        if scale := report.better_scale.get(saved.scale):
            paragraph(layout, f"Scale {scale:.4g} is in use, since that fits your mesh.", "INFO")

    def draw_fixed(self, problems: Problems) -> None:
        fixed = problems.changes["fixed"] if problems.changes else []
        if fixed and (body := self.section("Fixed", is_closed=False)):
            names = body.column(align=True)
            for problem in fixed[:FIXED_NAMES_SHOWN]:
                names.label(text=problem["name"], icon="CHECKMARK", translate=False)
            if len(fixed) > FIXED_NAMES_SHOWN:
                names.label(text=f"and {len(fixed) - FIXED_NAMES_SHOWN:,} more", icon="BLANK1")


CLASSES = (Row, ListState, ProblemList, Filters, Files, Sidebar)
