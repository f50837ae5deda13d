"""Words and paragraphs that the panel and its dialogs share."""

import textwrap

import bpy
from bpy.types import UILayout

# About how many pixels these take, before the interface is scaled.
CHARACTER_WIDTH = 6.1
MARGINS = 60
ICON_WIDTH = 20


def paragraph(layout: UILayout, text: str, icon: str = "NONE", width: float | None = None) -> None:
    """Labels do not wrap by themselves. The width is that of the sidebar unless it is given."""
    room = (width or bpy.context.region.width / bpy.context.preferences.system.ui_scale) - MARGINS
    if icon != "NONE":
        room -= ICON_WIDTH
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in textwrap.wrap(text, max(int(room / CHARACTER_WIDTH), 10)):
        column.label(text=line, icon=icon, translate=False)
        icon = icon if icon == "NONE" else "BLANK1"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def verdict_on(stoppers: int) -> str:
    if not stoppers:
        return "Nothing stops the compile"
    return f"{counted(stoppers, 'problem')} {'stops' if stoppers == 1 else 'stop'} the compile"
