"""What the menus, the buttons and a dropped file call."""

import os
from pathlib import Path

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, StringProperty
from bpy.types import Context
from bpy_extras.io_utils import ImportHelper, poll_file_object_drop

from .loading import load, reload
from .program import ConversionError, Options
from .report import shown_in

# Blender knows a dropped file by its last extension alone, so .wrl.gz is listed as .gz.
EXTENSIONS = (".wrl", ".wrz", ".vrml", ".gz")


class Import(bpy.types.Operator, ImportHelper, Options):
    """Import VRML 1.0 or 2.0 models, or the error files of Halo's Tool"""

    bl_idname = "import_scene.wrlconv"
    bl_label = "Import VRML"
    bl_options = {"REGISTER", "UNDO", "PRESET"}

    filter_glob: StringProperty(default=";".join(f"*{extension}" for extension in EXTENSIONS), options={"HIDDEN"})
    directory: StringProperty(subtype="DIR_PATH", options={"HIDDEN", "SKIP_SAVE", "SKIP_PRESET"})
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE", "SKIP_PRESET"})
    profile: EnumProperty(
        name="Read As",
        items=[
            ("AUTO", "Automatic", "Halo errors if Tool wrote the file, otherwise a model"),
            ("HALO", "Halo Errors", "Named problems, listed in the sidebar"),
            ("PLAIN", "Model", "As the VRML specification draws it"),
        ],
    )

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        return self.invoke_popup(context)

    def draw(self, _context: Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        for name in ("profile", "scale", "up"):
            self.layout.prop(self, name)
        halo = self.layout.column(heading="Halo")
        halo.active = self.profile != "PLAIN"
        for name in ("markers", "with_level", "source"):
            halo.prop(self, name)

    def execute(self, context: Context) -> set[str]:
        folder = self.directory or os.path.dirname(self.filepath)
        names = [os.path.join(folder, file.name) for file in self.files if file.name] or [self.filepath]
        selected, result = [], {"CANCELLED"}
        for name in names:
            path = Path(os.path.abspath(bpy.path.abspath(name)))
            try:
                if os.path.isdir(path):
                    raise ConversionError("Choose one or more files to import")
                report, warnings = load(context.scene, path, self, self.profile.lower())
            except ConversionError as error:
                self.report({"ERROR"}, str(error))
                continue
            result = {"FINISHED"}
            if report:
                self.report({"INFO"}, f"{path.name}: {report.summary}. See the Halo tab of the sidebar (N)")
            else:
                selected += context.selected_objects
            for warning in warnings:
                self.report({"WARNING"}, warning)
        # Each model has replaced the selection of the one before it.
        for each in selected:
            each.select_set(True)
        return result


class Drop(bpy.types.FileHandler):
    bl_idname = "WRLCONV_FH_drop"
    bl_label = "VRML"
    bl_import_operator = Import.bl_idname
    bl_file_extensions = ";".join(EXTENSIONS)

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return poll_file_object_drop(context)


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


def draw_menu_entry(menu: bpy.types.Menu, _context: Context) -> None:
    menu.layout.operator(Import.bl_idname, text="VRML, Halo Errors (.wrl)")


CLASSES = (Import, Drop, Reload, Step, Frame)
