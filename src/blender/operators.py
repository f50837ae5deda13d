"""What the buttons of the Halo tab call."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty
from bpy.types import Context

from .loading import reload
from .program import ConversionError
from .report import shown_in


class OnReport:
    """Acts on the error file that the sidebar shows."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return shown_in(context.scene) is not None


class Reload(OnReport, bpy.types.Operator):
    """Read the error file again, replace the earlier errors, and show what was fixed"""

    bl_idname = "wrlconv.reload"
    bl_label = "Reload"
    bl_options = {"REGISTER", "UNDO"}

    def execute(self, context: Context) -> set[str]:
        report = shown_in(context.scene)
        assert report
        try:
            reload(report)
        except ConversionError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self.report({"INFO"}, f"{Path(report.path).name}: {report.summary}")
        for warning in report.warnings.splitlines():
            self.report({"WARNING"}, warning)
        return {"FINISHED"}


class Step(OnReport, bpy.types.Operator):
    bl_idname = "wrlconv.step"
    bl_label = "Go to Problem"

    forward: BoolProperty(default=True, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: Context, properties: "Step") -> str:
        return f"Frame the {'next' if properties.forward else 'previous'} problem in the list"

    def execute(self, context: Context) -> set[str]:
        report = shown_in(context.scene)
        assert report
        report.step(self.forward)
        return {"FINISHED"}


class Frame(OnReport, bpy.types.Operator):
    """Frame the chosen problem again"""

    bl_idname = "wrlconv.frame"
    bl_label = "Frame Problem"

    def execute(self, context: Context) -> set[str]:
        report = shown_in(context.scene)
        assert report
        report.choose(report.chosen)
        return {"FINISHED"}


CLASSES = (Reload, Step, Frame)
