"""The Halo tab of the 3D viewport's sidebar."""

import textwrap
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Context, UILayout

from .importing import Import
from .operators import Frame, Reload, Step
from .program import Json
from .report import Report, Row, reports_in, shown_in
from .view import TAB

# About how many pixels a character and the margins take, before the interface is scaled.
CHARACTER_WIDTH, MARGINS = 6.1, 60


def paragraph(layout: UILayout, text: str, icon: str = "NONE") -> None:
    """Labels do not wrap by themselves."""
    width = bpy.context.region.width / bpy.context.preferences.system.ui_scale - MARGINS - 20 * (icon != "NONE")
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in textwrap.wrap(text, max(int(width / CHARACTER_WIDTH), 10)):
        column.label(text=line, icon=icon, translate=False)
        icon = icon if icon == "NONE" else "BLANK1"


def icon_of(row: Row) -> str:
    return "CHECKMARK" if row.change == "FIXED" else "CANCEL" if row.severity == "error" else "ERROR"


def facts(problem: Json) -> list[str]:
    """What to say of a problem, a paragraph each."""
    lines = [f"Cause: {problem['cause']}", f"Fix: {problem['fix']}"]
    for key, label in (("materials", "Material"), ("objects", "Object"), ("triangles", "Triangle")):
        if values := problem.get("source", {}).get(key):
            rest = f" and {len(values) - 6} more" if len(values) > 6 else ""
            lines.append(f"{label}{'s' * (len(values) > 1)}: {', '.join(map(str, values[:6]))}{rest}")
    if hole := problem.get("hole"):
        lines.append(f"Hole: {hole['size']:,.1f} across, {hole['perimeter']:,.1f} round")
    return lines


class Problems(bpy.types.UIList):
    bl_idname = "WRLCONV_UL_problems"

    def draw_item(
        self, _context: Context, layout: UILayout, _report: Report, row: Row, _icon: int, _data: Any, _name: str
    ) -> None:
        layout.label(text=row.name, icon=icon_of(row), translate=False)
        if row.change == "NEW":
            note = layout.row()
            note.alignment = "RIGHT"
            note.label(text="new")

    def draw_filter(self, _context: Context, layout: UILayout) -> None:
        """Takes the place of Blender's search and sorting, which Next and Previous would not follow."""
        layout.label(text="Worst first")

    def filter_items(self, _context: Context, report: Report, _name: str) -> tuple[list[int], list[int]]:
        listed, flag = set(report.listed()), self.bitflag_filter_item
        if self.list_id == "fixed":
            return [flag * (row.change == "FIXED") for row in report.rows], []
        return [flag * (index in listed) for index in range(len(report.rows))], []


class Files(bpy.types.Menu):
    bl_idname = "WRLCONV_MT_files"
    bl_label = "Error Files"

    def draw(self, context: Context) -> None:
        for report in reports_in(context.scene):
            choice = self.layout.operator("wm.context_set_string", text=report.path, translate=False)
            choice.data_path, choice.value = "scene.wrlconv_shown", report.path
        self.layout.separator()
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator(Import.bl_idname, text="Import Another...", icon="IMPORT")


class Sidebar(bpy.types.Panel):
    bl_idname = "WRLCONV_PT_problems"
    bl_label = "Tool Errors"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = TAB

    def draw(self, context: Context) -> None:
        report = shown_in(context.scene)
        if not report:
            paragraph(self.layout, "Drop Tool's .wrl file on the viewport to see its problems here.")
            self.layout.operator(Import.bl_idname, text="Import Errors...", icon="IMPORT")
            return
        self.draw_file(report)
        if report.listed():
            self.draw_list(report)
        if row := report.chosen_row():
            self.draw_problem(row)
        fixed = sum(row.change == "FIXED" for row in report.rows)
        if fixed and (body := self.section("Fixed", is_closed=False)):
            body.template_list(Problems.bl_idname, "fixed", report, "rows", report, "index", rows=min(fixed, 3))
        if body := self.section("Options for Reload", is_closed=True):
            body.use_property_split, body.use_property_decorate = True, False
            for name in ("scale", "up", "markers", "with_level", "source"):
                body.prop(report, name)

    def section(self, title: str, is_closed: bool) -> UILayout | None:
        header, body = self.layout.panel(f"wrlconv {title}", default_closed=is_closed)
        header.label(text=title)
        return body

    def draw_file(self, report: Report) -> None:
        self.layout.menu(Files.bl_idname, text=Path(report.path).name, icon="FILE", translate=False)
        buttons = self.layout.row()
        buttons.operator(Reload.bl_idname, icon="FILE_REFRESH")
        buttons.prop(report, "auto_reload", text="Automatic")
        self.layout.label(text=report.summary)
        if report.failure:
            alert = self.layout.box()
            alert.alert = True
            paragraph(alert, f"Not reloaded. {report.failure}", "CANCEL")
        for warning in report.warnings.splitlines():
            paragraph(self.layout, warning, "INFO")

    def draw_list(self, report: Report) -> None:
        self.layout.prop(report, "kind", text="", icon="FILTER", translate=False)
        self.layout.template_list(Problems.bl_idname, "left", report, "rows", report, "index", rows=7)
        if unlisted := report.unlisted():
            paragraph(self.layout, f"{unlisted:,} more are drawn, and move up into the list as these are fixed.")
        buttons = self.layout.row(align=True)
        buttons.operator(Step.bl_idname, text="Previous", icon="TRIA_LEFT").forward = False
        buttons.operator(Frame.bl_idname, text="", icon="ZOOM_SELECTED")
        buttons.operator(Step.bl_idname, text="Next", icon="TRIA_RIGHT").forward = True

    def draw_problem(self, row: Row) -> None:
        box = self.layout.box()
        state = "fixed" if row.change == "FIXED" else row.severity
        paragraph(box, f"{row.name} ({state})", icon_of(row))
        for fact in facts(row.problem()):
            paragraph(box, fact)


CLASSES = (Problems, Files, Sidebar)
