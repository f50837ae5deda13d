"""File > Import, and dropped files: converts each file, and hands it on as a model or as Halo errors."""

import os
from pathlib import Path

import bpy
from bpy.props import CollectionProperty, EnumProperty, StringProperty
from bpy.types import Context
from bpy_extras.io_utils import ImportHelper, poll_file_object_drop

from .loading import draw_halo_options, holds_errors, show_errors
from .model import add_model
from .model.options import ModelOptions
from .program import ConversionError, Options, convert

# Blender knows a dropped file by its last extension alone, so .wrl.gz is listed as .gz.
EXTENSIONS = (".wrl", ".wrz", ".vrml", ".gz")


class Import(bpy.types.Operator, ImportHelper, Options, ModelOptions):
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
        draw_halo_options(halo, self)

    def execute(self, context: Context) -> set[str]:
        folder = self.directory or os.path.dirname(self.filepath)
        names = [os.path.join(folder, file.name) for file in self.files if file.name] or [self.filepath]
        selected, result = [], {"CANCELLED"}
        for name in names:
            try:
                selected += self.import_file(context, Path(os.path.abspath(bpy.path.abspath(name))))
            except ConversionError as error:
                self.report({"ERROR"}, str(error))
            else:
                result = {"FINISHED"}
        # Each model has replaced the selection of the one before it.
        for each in selected:
            each.select_set(True)
        return result

    def import_file(self, context: Context, path: Path) -> list[bpy.types.Object]:
        """Returns the objects to select."""
        if os.path.isdir(path):
            raise ConversionError("Choose one or more files to import")
        profile, selected = self.profile.lower(), []
        with convert(path, [f"--profile={profile}", *self.arguments(), *self.model_arguments()]) as conversion:
            if holds_errors(conversion, path, profile):
                self.report({"INFO"}, show_errors(context.scene, conversion, path, self))
            else:
                add_model(conversion, path, self)
                selected = context.selected_objects
        for warning in conversion.warnings():
            self.report({"WARNING"}, warning)
        return selected


class Drop(bpy.types.FileHandler):
    bl_idname = "WRLCONV_FH_drop"
    bl_label = "VRML"
    bl_import_operator = Import.bl_idname
    bl_file_extensions = ";".join(EXTENSIONS)

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return poll_file_object_drop(context)


def draw_menu_entry(menu: bpy.types.Menu, _context: Context) -> None:
    menu.layout.operator(Import.bl_idname, text="VRML, Halo Errors (.wrl)")


CLASSES = (Import, Drop)
