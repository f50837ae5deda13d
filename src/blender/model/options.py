"""The import dialog's options for plain models."""

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

DEFAULT_SEGMENTS = 32


class ModelOptions:
    units: EnumProperty(
        name="Units",
        description="What a length of 1 means in the file",
        items=[
            ("AUTO", "As in the File", "Metres, unless the file says otherwise"),
            ("MM", "Millimetres", "As most CAD programs write"),
            ("CM", "Centimetres", ""),
            ("M", "Metres", "As VRML specifies"),
            ("IN", "Inches", ""),
            ("KICAD", "KiCad", "2.54 millimetres"),
        ],
    )
    encoding: StringProperty(
        name="Encoding",
        description="The encoding of names and text, such as windows-1252 or shift_jis. If empty, it is UTF-8",
    )
    segments: IntProperty(
        name="Segments",
        description="How many sides go round a sphere, cone or cylinder",
        default=DEFAULT_SEGMENTS,
        min=3,
        max=512,
        soft_max=128,
    )
    split: BoolProperty(name="Split Shapes", description="Make an object of each shape, even if it has no name")
    lights: BoolProperty(name="Lights", description="Import the model's lights", default=True)
    animation: BoolProperty(name="Animation", description="Import the model's animations", default=True)
    world: BoolProperty(name="Background", description="Make the model's sky and ground the scene's world")

    def model_arguments(self) -> list[str]:
        arguments = [f"--lights={'physical' if self.lights else 'off'}"]
        if self.units != "AUTO":
            arguments.append(f"--units={self.units.lower()}")
        if encoding := self.encoding.strip():
            arguments.append(f"--encoding-label={encoding}")
        if self.segments != DEFAULT_SEGMENTS:
            arguments.append(f"--segments={self.segments}")
        if self.split:
            arguments.append("--split")
        if not self.animation:
            arguments.append("--animation=off")
        return arguments


def draw_model_options(layout: bpy.types.UILayout, options: ModelOptions) -> None:
    for name in ("units", "encoding", "asset_root", "segments", "split"):
        layout.prop(options, name)
    included = layout.column(heading="Include")
    for name in ("lights", "animation", "world"):
        included.prop(options, name)
