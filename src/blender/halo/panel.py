"""The Halo tab of the 3D viewport's sidebar."""

import textwrap
from collections import Counter
from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, CollectionProperty, IntProperty
from bpy.types import Context, UILayout

from . import view
from .operators import Close, Filter, Fix, Frame, Ignore, Reload, SelectInMesh, Step, UseOverlay, go_to_chosen
from .problems import FIXED_IN_SOURCE, HAS_REPAIR, NEW, Problems
from .report import ALL, FIXABLE, IGNORED, Report, report_of, shown_report
from .saved import SavedFile, files_in, shown_in

IMPORT = "import_scene.wrlconv"

# About how many pixels a character and the margins take, before the interface is scaled.
CHARACTER_WIDTH, MARGINS = 6.1, 60

FIXED_NAMES_SHOWN = 8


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


def paragraph(layout: UILayout, text: str, icon: str = "NONE") -> None:
    """Labels do not wrap by themselves."""
    width = bpy.context.region.width / bpy.context.preferences.system.ui_scale - MARGINS - 20 * (icon != "NONE")
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in textwrap.wrap(text, max(int(width / CHARACTER_WIDTH), 10)):
        column.label(text=line, icon=icon, translate=False)
        icon = icon if icon == "NONE" else "BLANK1"


def is_fixed(report: Report, index: int) -> bool:
    return index in report.repaired or report.problems.has_flag(index, FIXED_IN_SOURCE)


def icon_of(report: Report, index: int) -> str:
    if is_fixed(report, index):
        return "CHECKMARK"
    return "CANCEL" if report.problems.cause(index)["severity"] == "error" else "ERROR"


def facts(problems: Problems, index: int) -> list[str]:
    """What to say of a problem, a paragraph each."""
    cause, detail = problems.cause(index), problems.detail(index)
    lines = [f"Cause: {cause['cause']}", f"Fix: {cause['fix']} {detail.get('advice', '')}".strip()]
    if follows := detail.get("follows"):
        lines.append(f"It follows from {follows}, so fix that first.")
    if note := detail.get("note"):
        lines.append(note[0].upper() + note[1:])
    if tool_says := cause.get("tool_says"):
        lines.append(f'Tool says "{tool_says}".')
    return lines


def filters(report: Report) -> dict[str, str]:
    """The text for each filter: all, each kind with its causes, what Fix can repair, and what is ignored."""
    problems = report.problems
    counts = np.bincount(problems.records["cause"][~report.ignored], minlength=len(problems.causes)).tolist()
    totals = Counter({ALL: sum(counts)})
    for cause, count in zip(problems.causes, counts, strict=True):
        totals.update(dict.fromkeys((cause["kind"], cause["label"]), count))
    names = {name: f"{name or 'All problems'} ({count:,})" for name, count in sorted(totals.items())}
    names[FIXABLE] = f"With a Fix button ({np.count_nonzero(problems.with_flag(HAS_REPAIR) & ~report.ignored):,})"
    return names | {IGNORED: f"Ignored ({np.count_nonzero(report.ignored):,})"}


class ProblemList(bpy.types.UIList):
    bl_idname = "WRLCONV_UL_problems"

    def draw_item(
        self, context: Context, layout: UILayout, _state: Any, _row: Row, _icon: int, _data: Any, _name: str, row: int
    ) -> None:
        report = shown_report(context.scene)
        assert report
        index, problems = int(report.listed[row]), report.problems
        layout.label(text=problems.names[index], icon=icon_of(report, index), translate=False)
        note = ", ".join(filter(None, [problems.cause(index).get("opening"), "new" * problems.has_flag(index, NEW)]))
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
            text, icon = str(report_of(saved).path), "OVERLAY" if saved.is_overlay() else "OUTLINER_COLLECTION"
            choice = self.layout.operator("wm.context_set_string", text=text, icon=icon, translate=False)
            choice.data_path, choice.value = "scene.wrlconv_shown", saved.key()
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
        if report.problems.names:
            self.draw_list(context.window_manager.wrlconv, report, has_solo=saved.is_overlay())
        if report.chosen is not None:
            self.draw_problem(report, report.chosen)
        for note in report.problems.notes:
            paragraph(self.layout, note, "INFO")
        self.draw_fixed(report.problems)
        if body := self.section("Options", is_closed=True):
            body.use_property_split, body.use_property_decorate = True, False
            for name in ("scale", "up", "source", *(() if saved.is_overlay() else ("markers", "with_level"))):
                body.prop(saved, name)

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
        if saved.is_overlay():
            buttons.prop(saved, "auto_reload", text="Automatic")
        else:
            self.layout.operator(UseOverlay.bl_idname, icon="OVERLAY")
        self.layout.label(text=f"{'Check' if report.problems.is_check else 'Tool'}: {report.problems.summary()}")
        if report.failure:
            alert = self.layout.box()
            alert.alert = True
            paragraph(alert, f"Not reloaded. {report.failure}", "CANCEL")
        for warning in report.problems.warnings:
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
        problems, box = report.problems, self.layout.box()
        cause = problems.cause(index)
        state = "stops the compile" if cause.get("stops_compile") else cause["severity"]
        paragraph(
            box, f"{problems.names[index]}: {'fixed' if is_fixed(report, index) else state}", icon_of(report, index)
        )
        buttons = box.column(align=True)
        if repair := problems.detail(index).get("repair"):
            buttons.operator(Fix.bl_idname, text=f"Fix: {repair['label']}", icon="MODIFIER", translate=False)
        row = buttons.split(factor=0.65, align=True)
        row.operator(SelectInMesh.bl_idname, icon="EDITMODE_HLT")
        row.operator(Ignore.bl_idname, text="Restore" if report.ignored[index] else "Ignore")
        for fact in facts(problems, index):
            paragraph(box, fact)

    def draw_fixed(self, problems: Problems) -> None:
        fixed = problems.changes["fixed"] if problems.changes else []
        if fixed and (body := self.section("Fixed", is_closed=False)):
            names = body.column(align=True)
            for problem in fixed[:FIXED_NAMES_SHOWN]:
                names.label(text=problem["name"], icon="CHECKMARK", translate=False)
            if len(fixed) > FIXED_NAMES_SHOWN:
                names.label(text=f"and {len(fixed) - FIXED_NAMES_SHOWN:,} more", icon="BLANK1")


CLASSES = (Row, ListState, ProblemList, Filters, Files, Sidebar)
