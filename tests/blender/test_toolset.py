"""Working with the community's exporter. A stand-in has the names and the behaviour that the extension relies on."""

import pytest

from install import bpy
from levels import MIDDLE, build, export_jms, parent_to_frame, read_jms, room, room_with
from scene import halo, load_overlay, verdict

# This exists only once bpy is imported.
# isort: split
from bpy.props import BoolProperty, EnumProperty, PointerProperty, StringProperty

BANNER = [(200, 200, 200), (300, 200, 200), (200, 300, 200)]


class MaterialSettings(bpy.types.PropertyGroup):
    name_override: StringProperty()
    is_bm: BoolProperty()
    two_sided: BoolProperty()
    transparent_1_sided: BoolProperty()
    ladder: BoolProperty()


class ExportSettings:
    scale_enum: EnumProperty(items=[("0", "JMS", ""), ("1", "World Units", ""), ("2", "Custom", "")])
    permutation_ce: StringProperty()


class SceneSettings(bpy.types.PropertyGroup, ExportSettings):
    use_scene_properties: BoolProperty()


def name_of(material):
    settings = material.ass_jms
    flags = {"%": settings.two_sided, "#": settings.transparent_1_sided, "^": settings.ladder}
    name = settings.name_override or material.name
    if not settings.is_bm:
        return name
    return name.strip("%#^") + "".join(symbol for symbol, is_set in flags.items() if is_set or symbol in name)


class Exporter(bpy.types.Operator, ExportSettings):
    bl_idname = "export_scene.jms"
    bl_label = "Export JMS"

    filepath: StringProperty()

    def execute(self, _context):
        path = halo().saved.absolute(self.filepath)
        export_jms(path.with_stem(self.permutation_ce or path.stem), 0.01 if self.scale_enum == "1" else 1, name_of)
        return {"FINISHED"}


@pytest.fixture
def toolset(check):
    register, unregister = bpy.utils.register_classes_factory((MaterialSettings, SceneSettings, Exporter))
    register()
    bpy.types.Material.ass_jms = PointerProperty(type=MaterialSettings)
    bpy.types.Scene.jms = PointerProperty(type=SceneSettings)
    yield
    del bpy.types.Material.ass_jms
    del bpy.types.Scene.jms
    unregister()


def export_and_open(path, **settings):
    bpy.ops.export_scene.jms(filepath=str(path), **settings)
    return load_overlay(path)


def test_there_is_no_export_without_it(check):
    build(room_with())
    check()
    assert not bpy.ops.wrlconv.export_and_check.poll()


@pytest.mark.parametrize("known_from", ["last export", "scene", "the mesh"])
def test_export_and_check_keeps_the_settings(toolset, tmp_path, known_from):
    parent_to_frame(build([*room(), ("wall", BANNER)], scale=0.01))
    report = export_and_open(tmp_path / "room.JMS", scale_enum="1")
    if known_from == "last export":
        bpy.context.window_manager.operator_properties_last("export_scene.jms").scale_enum = "1"
    elif known_from == "scene":
        bpy.context.scene.jms.use_scene_properties = True
        bpy.context.scene.jms.scale_enum = "1"
    bpy.ops.wrlconv.fix_all()
    if known_from != "the mesh":
        bpy.context.scene.wrlconv_files[0].scale = 1
    assert bpy.ops.wrlconv.export_and_check() == {"FINISHED"}
    assert (verdict(), report.found.summary()) == ("Nothing stops the compile", "1 fixed, 0 new, 0 left")
    assert max(max(map(max, corners)) for _, corners in read_jms(tmp_path / "room.JMS")) == pytest.approx(1000)


def test_says_when_the_export_went_elsewhere(toolset, tmp_path):
    parent_to_frame(build(room_with()))
    export_and_open(tmp_path / "room.JMS")
    bpy.context.window_manager.operator_properties_last("export_scene.jms").permutation_ce = "base"
    with pytest.raises(RuntimeError, match=r"did not write room\.JMS"):
        bpy.ops.wrlconv.export_and_check()


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("glass", {"is_bm": True, "transparent_1_sided": True}),
        ("glass", {"is_bm": True, "transparent_1_sided": True, "ladder": True}),
        ("pane", {"name_override": "glass#"}),
        ("pane", {"name_override": "glass", "is_bm": True, "two_sided": True}),
    ],
)
def test_a_symbol_is_taken_from_the_settings_of_a_copy(toolset, tmp_path, name, settings):
    made = build([*room_with(), (name, MIDDLE), (name, BANNER)])
    parent_to_frame(made)
    original = bpy.data.materials[name]
    for key, value in settings.items():
        setattr(original.ass_jms, key, value)
    before = name_of(original)
    export_and_open(tmp_path / "room.JMS")
    bpy.ops.wrlconv.fix()
    bpy.ops.wrlconv.export_and_check()
    assert verdict() == "Nothing stops the compile"
    in_hole, banner = (made.data.materials[face.material_index] for face in made.data.polygons[-2:])
    assert name_of(in_hole) == ("glass^" if "ladder" in settings else "glass")
    assert (banner, banner.name, name_of(banner)) == (original, name, before)
