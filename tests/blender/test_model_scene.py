"""Where a model arrives, its cameras, lights and sky, and the options of the dialog."""

import gzip

import numpy as np
import pytest

from install import bpy
from models import empty_the_scene, import_mesh, import_text, render, world_triangles
from scene import load, names

BOX = "Shape { geometry Box { } }"
BALL = "Shape { appearance Appearance { material Material { diffuseColor %s } } geometry Sphere { radius 0.5 } }"

# A white wall that fills the camera's picture.
WALL = """Viewpoint { position 0 0 5 fieldOfView 0.05 }
Shape { appearance Appearance { material Material { diffuseColor 1 1 1 } } geometry Box { size 4 4 0.01 } }"""


def test_arrives_selected_in_a_collection_of_its_name(tmp_path):
    path = tmp_path / "old.chair.wrl.gz"
    path.write_bytes(gzip.compress(f'#VRML V2.0 utf8\nWorldInfo {{ title "Chair" }} {BOX}'.encode()))
    active = bpy.context.collection
    load(path)
    (collection,) = active.children
    assert collection.name == "old.chair"
    assert list(collection.objects) == bpy.context.selected_objects == [bpy.context.active_object]
    assert not bpy.context.active_object.keys()
    assert bpy.context.collection == active
    assert collection["title"] == "Chair"
    assert "title" not in bpy.context.scene


def test_information_of_any_name_arrives(tmp_path):
    notes = " ".join(f'DEF {name} Info {{ string "text" }}' for name in ("x" * 80, "wrlconv", "background"))
    import_text(tmp_path, f"{notes} Cube {{ }}", header="#VRML V1.0 ascii", world=True)
    assert dict(bpy.data.collections["sample"]) == {"x" * 63: "text", "background": "text"}


def test_importing_from_edit_mode_leaves_the_edited_mesh_alone(tmp_path):
    bpy.ops.object.mode_set(mode="EDIT")
    (ball,) = import_text(tmp_path, BALL % "1 0 0")
    assert (bpy.context.mode, bpy.context.selected_objects) == ("OBJECT", [ball])
    assert len(bpy.data.meshes["Cube"].vertices) == 8


def test_leaves_nothing_unused_behind(tmp_path):
    before = names()
    import_text(tmp_path, BALL % "1 0 0")
    added = {kind: len(after) - len(before[kind]) for kind, after in names().items() if after != before[kind]}
    assert added == {"objects": 1, "meshes": 1, "materials": 1, "collections": 1}


def test_the_first_camera_is_the_scenes_only_if_that_has_none(tmp_path):
    text = f"DEF Zoom Viewpoint {{ }} DEF Aside Viewpoint {{ position 9 0 0 }} {BOX}"
    import_text(tmp_path, text)
    assert bpy.context.scene.camera.name == "Camera"
    empty_the_scene()
    import_text(tmp_path, text)
    assert bpy.context.scene.camera.name == "Zoom"


@pytest.mark.parametrize("scale_length", [1, 0.01])
@pytest.mark.parametrize("light", ["DirectionalLight { }", "PointLight { location 0 0 3 }"])
def test_a_full_light_shows_a_white_wall_white(tmp_path, light, scale_length):
    empty_the_scene()
    bpy.context.scene.unit_settings.scale_length = scale_length
    import_text(tmp_path, f"{light} {WALL}")
    assert render(tmp_path).mean() == pytest.approx(1, abs=0.1)


def test_a_light_shines_out_of_its_lamp(tmp_path):
    empty_the_scene()
    lamp = f"Transform {{ translation 1 0 3 children [ PointLight {{ }} {BALL % '1 1 1'} ] }}"
    import_text(tmp_path, f"{lamp} {WALL}")
    assert render(tmp_path).mean() > 0.2


def test_without_lights(tmp_path):
    assert [each.type for each in import_text(tmp_path, f"PointLight {{ }} {BOX}", lights=False)] == ["MESH"]


SKY = """Viewpoint { fieldOfView 2.6 }
Background { skyColor [ 0 0 1, 0 0 1, 1 0 0 ] skyAngle [ 1, 1.1 ] groundColor [ 0 0.5 0, 0 0.5 0 ] groundAngle 1.2 }"""


def test_the_background_becomes_the_world_on_request(tmp_path):
    own = bpy.context.scene.world
    import_text(tmp_path, SKY)
    assert bpy.context.scene.world == own
    bpy.data.batch_remove(bpy.data.objects)
    import_text(tmp_path, SKY, world=True)
    column = render(tmp_path, size=32)[:, 16]
    assert column[[2, 16, 29]] == pytest.approx(np.array([(0, 0.214, 0), (1, 0, 0), (0, 0, 1)]), abs=0.01)
    assert own.users


def test_a_background_of_one_colour_needs_no_picture(tmp_path):
    import_text(tmp_path, f"Background {{ skyColor 1 0.5 0 }} {BOX}", world=True)
    color = bpy.context.scene.world.node_tree.nodes["Background"].inputs["Color"]
    assert (color.is_linked, color.default_value[:3]) == (False, pytest.approx((1, 0.214, 0), abs=0.001))


@pytest.mark.parametrize(("units", "width"), [("AUTO", 2), ("MM", 0.002), ("IN", 0.0508), ("KICAD", 0.00508)])
def test_units(tmp_path, units, width):
    (box,) = import_text(tmp_path, BOX, units=units)
    assert box.dimensions.x == pytest.approx(width)


def test_segments(tmp_path):
    assert len(import_mesh(tmp_path, "Shape { geometry Cylinder { } }", segments=6).vertices) == 12


def test_split(tmp_path):
    made = import_text(tmp_path, BOX + BALL % "1 0 0", split=True)
    assert sorted(len(each.data.polygons) for each in made if each.type == "MESH") == [6, 512]


def test_encoding(tmp_path):
    path = tmp_path / "cyrillic.wrl"
    path.write_bytes(f"#VRML V2.0 utf8\nDEF Стол {BOX} DEF Стул {BOX} USE Стол".encode("cp1251"))
    with pytest.raises(RuntimeError, match="in the Encoding option"):
        load(path)
    with pytest.raises(RuntimeError, match=r"klingon") as refusal:
        load(path, encoding="klingon")
    assert "--" not in str(refusal.value)
    load(path, encoding="windows-1251")
    assert {"Стол", "Стул"} < set(bpy.data.objects.keys())


def test_open_inventor(extension, tmp_path):
    (tmp_path / "part.iv").write_text("#Inventor V2.1 ascii\nSeparator { Cube { width 5 } }")
    load(tmp_path / "part.iv")
    assert bpy.context.active_object.dimensions.x == 5
    assert ".iv" in extension.importing.Drop.bl_file_extensions.split(";")


def test_a_molecule_is_instances_on_a_few_objects(tmp_path):
    atoms = [
        f"Transform {{ translation {n % 100} {n // 100} 0 children {BALL % ('1 0 0' if n % 2 else '0 0 1')} }}"
        for n in range(5000)
    ]
    assert len(import_text(tmp_path, "\n".join(atoms))) < 10
    drawn = {}
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if each.object.type == "MESH" and each.object.data.polygons and each.object.name != "Cube":
            mesh = each.object.data
            drawn.setdefault(mesh.materials[0].diffuse_color[:3], []).append(len(mesh.polygons))
    assert {color: sum(faces) for color, faces in drawn.items()} == {(1, 0, 0): 2500 * 512, (0, 0, 1): 2500 * 512}


def test_instances_lie_where_objects_would(extension, tmp_path, monkeypatch):
    text = "DEF Brick Shape { geometry Box { size 1 2 3 } }" + "".join(
        f"Transform {{ translation {n} 2 3 rotation 1 2 3 {n} scale 1 2 {n} children USE Brick }}" for n in range(1, 12)
    )
    text = f"DEF Wall Transform {{ rotation 0 0 1 1 children [ {text} ] }}"
    bpy.context.scene.unit_settings.scale_length = 0.5
    corners = []
    for many_nodes, object_count in ((100, 13), (5, 2)):
        monkeypatch.setattr(extension.model.instances, "MANY_NODES", many_nodes)
        assert len(import_text(tmp_path, text)) == object_count
        corners.append(np.sort(world_triangles(bpy.data.collections["sample"]).reshape(-1, 3), axis=0))
        bpy.data.collections["sample"].name = "earlier"
    assert corners[1] == pytest.approx(corners[0], abs=1e-4)


def test_instances_are_rendered_and_their_original_is_not(extension, tmp_path, monkeypatch):
    monkeypatch.setattr(extension.model.instances, "MANY_NODES", 5)
    empty_the_scene()
    glowing = "Shape { appearance Appearance { material Material { diffuseColor 0 0 0 emissiveColor 0 1 0 } }"
    tiles = "".join(f"Transform {{ translation {4 + n} 0 0 children USE Tile }}" for n in range(12))
    hidden = f"Switch {{ choice DEF Tile {glowing} geometry Box {{ }} }} }}"
    import_text(tmp_path, f"Viewpoint {{ fieldOfView 1.5 }} {hidden} {tiles}")
    assert any(each.modifiers for each in bpy.data.objects)
    row = render(tmp_path, size=33)[16]
    assert row[[16, 27]] == pytest.approx(np.array([(0, 0, 0), (0, 1, 0)]), abs=0.01)


def test_instances_can_be_made_real(extension, tmp_path, monkeypatch):
    monkeypatch.setattr(extension.model.instances, "MANY_NODES", 5)
    empty_the_scene()
    copies = "".join(f"Transform {{ translation {n} 0 0 children USE Brick }}" for n in range(1, 12))
    import_text(tmp_path, f"DEF Brick {BOX} {copies}")
    bpy.ops.object.duplicates_make_real()
    bricks = [each for each in bpy.context.visible_objects if each.type == "MESH" and each.data.polygons]
    assert sorted(each.location.x for each in bricks if not each.hide_render) == list(range(12))
