"""File > Import, and dropped files: converts each file, and hands it on as a model or as Halo errors."""

import inspect
import os
from pathlib import Path

import bpy
from bpy.props import CollectionProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Operator, OperatorFileListElement
from bpy_extras.io_utils import ImportHelper, poll_file_object_drop

from .halo.displays import DISPLAYS
from .halo.loading import HaloOptions, Opening, open_file
from .halo.report import Report
from .model import add_model
from .model.options import ModelOptions, draw_model_options
from .program import PATH_FOR_ONE_IMPORT, Conversion, ConversionError, Options, convert

# Blender knows a dropped file by its last extension alone, so .wrl.gz is listed as .gz.
EXTENSIONS = (".wrl", ".wrz", ".vrml", ".iv", ".gz")
LEVEL_EXTENSION = ".jms"
FILTER = ";".join(f"*{extension}" for extension in (*EXTENSIONS, LEVEL_EXTENSION))

NOT_AN_OPTION = {"HIDDEN", "SKIP_SAVE", "SKIP_PRESET"}


class Importer(HaloOptions, ModelOptions):
    """The options and the work of an import."""

    profile: EnumProperty(
        name="Read As",
        items=[
            ("AUTO", "Automatic", "Halo errors if Tool wrote the file, otherwise a model"),
            ("HALO", "Halo Errors", "Named problems, listed in the sidebar"),
            ("PLAIN", "Model", "As the VRML specification draws it"),
        ],
    )
    # A folder that was trusted for one model must not be remembered for the next.
    asset_root: StringProperty(
        name="Asset Folder",
        description="Read textures and inlines anywhere inside this folder. If empty, it is the model's own folder",
        subtype="DIR_PATH",
        options=PATH_FOR_ONE_IMPORT,
    )

    def import_files(self: Operator, context: Context, paths: list[Path], allowed: list[str]) -> set[str]:
        """`allowed` lists the files outside the asset folder that the user has agreed to."""
        waiting: list[Path] = []
        outside: set[str] = set()
        selected = []
        result = {"CANCELLED"}
        for path in paths:
            try:
                selected += self.import_file(context, path, allowed)
                result = {"FINISHED"}
            except ConversionError as error:
                if has_person(self) and not set(error.outside_files).issubset(allowed):
                    waiting.append(path)
                    outside.update(error.outside_files)
                else:
                    self.report({"ERROR"}, str(error))
        # Each model has replaced the selection of the one before it.
        for each in selected:
            each.select_set(True)
        if waiting:
            self.ask(waiting, sorted(outside.union(allowed)))
        return result

    def import_file(self: Operator, context: Context, path: Path, allowed: list[str]) -> list[bpy.types.Object]:
        """Returns the objects to select."""
        if os.path.isdir(path):
            raise ConversionError("Choose one or more files to import")
        opening = Opening(context.scene, path, DISPLAYS[self.display])
        arguments = [f"--profile={self.profile.lower()}", *self.arguments(), *self.model_arguments()]
        arguments += [f"--allow={file}" for file in allowed]
        if self.asset_root:
            arguments.append(f"--asset-root={bpy.path.abspath(self.asset_root)}")
        # A script that gives a scale means it. A person's dialog gives one whether or not they have looked at it.
        finds_scale = has_person(self) or not self.properties.is_property_set("scale")
        with convert(path, [*arguments, *opening.arguments()]) as conversion:
            if conversion.is_halo():
                announce(self, opening.finish(conversion, self, finds_scale))
                return []
            if self.profile == "AUTO" and opening.known and is_empty(conversion):
                announce(self, open_file(context.scene, path, self, opening.display, finds_scale))
                return []
            add_model(conversion, path, self)
        for warning in conversion.warnings():
            self.report({"WARNING"}, warning)
        return context.selected_objects

    def ask(self: Operator, models: list[Path], outside: list[str]) -> None:
        """Opens the dialog that imports the models with the same options, if the user allows the files."""
        names = [name for owner in Importer.__mro__ for name in inspect.get_annotations(owner)]
        bpy.ops.wrlconv.allow_files(
            "INVOKE_DEFAULT",
            True,
            models=[{"name": str(model)} for model in models],
            outside=[{"name": file} for file in outside],
            **{name: getattr(self, name) for name in names},
        )


def is_empty(conversion: Conversion) -> bool:
    """With no errors in it, nothing tells Tool's file from a model."""
    return not conversion.outcome["counts"]["objects"]


def announce(operator: Operator, report: Report) -> None:
    operator.report({"INFO"}, f"{report.path.name}: {report.found.summary()}. See the Halo tab of the sidebar (N)")
    for warning in report.found.warnings:
        operator.report({"WARNING"}, warning)


def has_person(operator: Operator) -> bool:
    """Whether a person started the operator, and not a script."""
    return operator.options.is_invoke and not bpy.app.background


class ChosenFiles:
    """The files that were dropped, or chosen in the file browser."""

    directory: StringProperty(subtype="DIR_PATH", options=NOT_AN_OPTION)
    files: CollectionProperty(type=OperatorFileListElement, options=NOT_AN_OPTION)

    def paths(self: Operator) -> list[Path]:
        folder = self.directory or os.path.dirname(self.filepath)
        names = [os.path.join(folder, file.name) for file in self.files if file.name] or [self.filepath]
        return [Path(os.path.abspath(bpy.path.abspath(name))) for name in names]


class Import(Operator, ImportHelper, ChosenFiles, Importer):
    """Import VRML and Open Inventor models, or the error files of Halo's Tool"""

    bl_idname = "import_scene.wrlconv"
    bl_label = "Import VRML"
    bl_options = {"REGISTER", "UNDO", "PRESET"}

    filter_glob: StringProperty(default=FILTER, options={"HIDDEN"})

    def invoke(self, context: Context, _event: Event) -> set[str]:
        # A script that does not say gets objects.
        if not self.properties.is_property_set("display"):
            self.display = "OVERLAY"
        return self.invoke_popup(context)

    def draw(self, _context: Context) -> None:
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        for name in ("profile", "scale", "up"):
            self.layout.prop(self, name)
        header, model = self.layout.panel("wrlconv_model")
        header.label(text="Model")
        if model:
            model.active = self.profile != "HALO"
            draw_model_options(model, self)
        header, halo = self.layout.panel("wrlconv_halo")
        header.label(text="Halo")
        if halo:
            halo.active = self.profile != "PLAIN"
            self.draw_halo_options(halo)

    def execute(self, context: Context) -> set[str]:
        return self.import_files(context, self.paths(), allowed=[])


class CheckLevel(Operator, ChosenFiles, Options):
    """Find the problems of a Halo 1 level in its JMS file, and show them over your mesh"""

    bl_idname = "wrlconv.check_level"
    bl_label = "Check Halo Level for Problems"
    bl_options = {"UNDO", "INTERNAL"}

    filepath: StringProperty(subtype="FILE_PATH", options=NOT_AN_OPTION)

    def execute(self, context: Context) -> set[str]:
        result = {"CANCELLED"}
        for path in self.paths():
            try:
                announce(self, open_file(context.scene, path, self, DISPLAYS["OVERLAY"], finds_scale=True))
                result = {"FINISHED"}
            except ConversionError as error:
                self.report({"ERROR"}, str(error))
        return result


class AllowFiles(Operator, Importer):
    """Import the models, and let them read the listed files"""

    bl_idname = "wrlconv.allow_files"
    bl_label = "Allow Files Outside the Model's Folder?"
    bl_options = {"UNDO", "INTERNAL"}

    models: CollectionProperty(type=OperatorFileListElement, options=NOT_AN_OPTION)
    outside: CollectionProperty(type=OperatorFileListElement, options=NOT_AN_OPTION)
    active_row: IntProperty(name="File", default=-1, options=NOT_AN_OPTION)

    def invoke(self, context: Context, _event: Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(
            self, width=640, confirm_text="Allow These Files", cancel_default=True
        )

    def draw(self, _context: Context) -> None:
        who = f"{Path(self.models[0].name).name} refers" if len(self.models) == 1 else "The models refer"
        what = "this file" if len(self.outside) == 1 else f"these {len(self.outside)} files"
        self.layout.label(text=f"{who} to {what}:", icon="ERROR", translate=False)
        rows = min(len(self.outside), 12)
        self.layout.template_list("UI_UL_list", "wrlconv_outside", self, "outside", self, "active_row", rows=rows)
        self.layout.label(text="What you allow becomes part of your .blend, where anyone you send it to can see it.")

    def execute(self, context: Context) -> set[str]:
        paths = [Path(model.name) for model in self.models]
        return self.import_files(context, paths, allowed=[file.name for file in self.outside])


class Drop(bpy.types.FileHandler):
    bl_idname = "WRLCONV_FH_drop"
    bl_label = "VRML"
    bl_import_operator = Import.bl_idname
    bl_file_extensions = ";".join(EXTENSIONS)

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return poll_file_object_drop(context)


class DropLevel(bpy.types.FileHandler):
    """A level needs no options, so it gets no dialog. Blender's menu for a drop shows the operator's label."""

    bl_idname = "WRLCONV_FH_drop_level"
    bl_label = "Halo Level"
    bl_import_operator = CheckLevel.bl_idname
    bl_file_extensions = LEVEL_EXTENSION

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return poll_file_object_drop(context)


def draw_menu_entry(menu: bpy.types.Menu, _context: Context) -> None:
    menu.layout.operator(Import.bl_idname, text="VRML, Halo Errors (.wrl, .iv, .jms)")


CLASSES = (Import, CheckLevel, AllowFiles, Drop, DropLevel)
