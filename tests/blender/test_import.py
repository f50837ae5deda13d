"""File > Import."""

import ctypes
import gzip
import os
import subprocess

import pytest
from PIL import Image

from install import PROGRAM, bpy
from scene import load, load_objects, names, shown, viewport, world_points

BOX = "#VRML V2.0 utf8\nDEF %s Transform { children Shape { geometry Box { size 2 4 6 } } }"


def box(folder, name):
    path = folder / f"{name}.wrl"
    path.write_text(BOX % name)
    return path


def extent(name):
    return [round(max(axis) - min(axis), 5) for axis in zip(*world_points(bpy.data.objects[name]), strict=True)]


def textures():
    return [image for image in bpy.data.images if image.packed_file]


@pytest.mark.parametrize(
    ("options", "expected"), [({}, [2, 6, 4]), ({"up": "Z"}, [2, 4, 6]), ({"scale": 0.5}, [1, 3, 2])]
)
def test_vrml2_model(tmp_path, options, expected):
    load(box(tmp_path, "crate"), **options)
    assert extent("crate") == expected
    assert os.listdir(tmp_path) == ["crate.wrl"]


def test_vrml1_model_with_a_texture_outside_its_folder(tmp_path):
    Image.new("RGB", (4, 2), "red").save(tmp_path / "red.png")
    (tmp_path / "models").mkdir()
    path = tmp_path / "models/-cube.wrz"
    path.write_bytes(gzip.compress(b'#VRML V1.0 ascii\nSeparator { Texture2 { filename "../red.png" } Cube { } }'))
    load(path, asset_root=str(tmp_path))
    (image,) = textures()
    assert (list(image.size), image.pixels[:4]) == ([4, 2], (1, 0, 0, 1))


def test_many_files_of_which_one_is_broken(tmp_path, level):
    (tmp_path / "broken.wrl").write_text("#VRML V2.0 utf8\nShape { geometry ] }")
    paths = [box(tmp_path, "first"), tmp_path / "broken.wrl", level.path, box(tmp_path, "last")]
    files = [{"name": str(path.relative_to(tmp_path))} for path in paths]
    # Blender raises an operator's error reports in a script.
    with pytest.raises(RuntimeError, match=r"broken\.wrl:2:18: "):
        bpy.ops.import_scene.wrlconv(directory=str(tmp_path), files=files)
    assert {each.name for each in bpy.context.selected_objects} == {"first", "last"}
    assert "open-edge 1" in bpy.context.scene.objects


@pytest.mark.parametrize(("name", "message"), [("missing.wrl", "cannot read"), ("", "Choose one or more files")])
def test_a_failure_changes_nothing(tmp_path, name, message):
    before = names()
    with pytest.raises(RuntimeError, match=message):
        load(tmp_path / name)
    assert names() == before


def test_an_empty_model(tmp_path, capfd):
    before = names()
    (tmp_path / "empty.wrl").write_text("#VRML V2.0 utf8\n")
    load(tmp_path / "empty.wrl")
    assert names() == before
    assert any("Warning: empty.wrl" in line for line in printed(capfd))


def test_the_deepest_model(tmp_path):
    groups = "".join(f"DEF n{depth} Group {{ children " for depth in range(995))
    (tmp_path / "deep.wrl").write_text("#VRML V2.0 utf8\n" + groups + "Shape { geometry Box { } }" + "}" * 995)
    load(tmp_path / "deep.wrl")
    assert extent("n994") == [2, 2, 2]


def test_warnings_are_reported(tmp_path, capfd):
    path = tmp_path / "bare.wrl"
    path.write_text('#VRML V1.0 ascii\nTexture2 { filename "100%s.png" } Cube { }')
    load(path)
    assert any("Warning" in line and "bare.wrl:2:" in line and "100%s.png" in line for line in printed(capfd))


def printed(capfd):
    ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)
    return "".join(capfd.readouterr()).splitlines()


def test_undo(tmp_path, level):
    before = names()
    bpy.ops.ed.undo_push()
    for path in (box(tmp_path, "crate"), level.path):
        bpy.ops.import_scene.wrlconv("EXEC_DEFAULT", True, filepath=str(path))
    assert {"crate", "open-edge 1"} < set(bpy.data.objects.keys())
    bpy.ops.ed.undo()
    assert "crate" in bpy.data.objects
    assert "open-edge 1" not in bpy.data.objects
    bpy.ops.ed.undo()
    assert names() == before


def test_errors_lie_on_the_level_whatever_the_scenes_units(level):
    bpy.context.scene.unit_settings.scale_length = 0.03
    load(level.path, markers=False)
    corners = {point[:] for point in world_points(bpy.data.objects["open-edge 1"])}
    assert corners == {(0, 0, 0), (400, 0, 0), (400, 400, 0), (0, 400, 0)}


def test_errors_are_in_front_and_in_sight(level):
    collection = load_objects(level.path, with_level=True)
    assert [each.name for each in collection.objects if not each.show_in_front] == ["level"]
    assert viewport().clip_end > 2 * max(point.length for point in world_points(bpy.data.objects["level"]))
    hole = bpy.data.objects["open-edge 1"]
    assert {material.diffuse_color[:] for material in hole.data.materials} == {(1, 0, 0, 1)}
    assert list(hole["source"]["materials"]) == ["floor tiles", "wall panels"]


def test_a_longer_clip_distance_stays(level):
    viewport().clip_end = 1e7
    load(level.path)
    assert viewport().clip_end == 1e7


def test_a_source_elsewhere(level, tmp_path):
    source = level.path.with_name("arena.JMS").rename(tmp_path / "moved.JMS")
    assert "open-edge 1" not in load_objects(level.path).objects
    assert "open-edge 1" in load_objects(level.path, source=str(source)).objects


def test_errors_as_a_plain_model(level):
    load(level.path, profile="PLAIN")
    assert level.path.name not in bpy.data.collections
    assert any(each.data.polygons for each in bpy.context.selected_objects if each.type == "MESH")


def shapes(objects):
    """Each object's faces with their colours, and its edges, by where their corners are."""

    def shape(each):
        points, mesh = [point.to_tuple(2) for point in world_points(each)], each.data
        colors = [material.diffuse_color[:] for material in mesh.materials]
        faces = sorted(([points[at] for at in face.vertices], colors[face.material_index]) for face in mesh.polygons)
        return faces, sorted(sorted(points[at] for at in edge.vertices) for edge in mesh.edges)

    return {each.name: shape(each) for each in objects}


def expect_as_from_the_gltf_importer(path, folder):
    objects = load_objects(path).objects
    assert not any(each.data.validate() for each in objects)
    ours = shapes(objects)
    bpy.data.batch_remove(objects)
    subprocess.run([PROGRAM, path, "-o", folder / "errors.glb"], check=True)
    bpy.ops.import_scene.gltf(filepath=str(folder / "errors.glb"))
    assert ours == shapes(bpy.context.selected_objects)


def test_errors_are_as_from_the_gltf_importer(level, tmp_path):
    expect_as_from_the_gltf_importer(level.path, tmp_path)


@pytest.mark.parametrize(
    "name", ["air-a", "air-b-new", "cairo-early", "cairo-late", "duet", "monaco-edges", "monaco-holes"]
)
def test_real_errors_are_as_from_the_gltf_importer(corpus, name, tmp_path):
    expect_as_from_the_gltf_importer(next((corpus / "halo" / name).glob("*.wrl")), tmp_path)


def test_real_holes(corpus):
    path = corpus / "halo/monaco-holes/monaco_errors.wrl"
    load(path)
    assert [name.split()[0] for name in shown().problems.names] == ["open-edge"] * 96 + ["degenerate-triangle"]
    first = names()
    load(path)
    assert names() == first


def test_real_vrml1_model_with_a_texture(corpus):
    load(corpus / "vrml1/virtualgeoff/vrml/_dev/early_work/vrml1_worlds/MY.WRL")
    assert textures()
    assert all(image.size[0] for image in textures())


def test_real_vrml2_model(corpus):
    load(corpus / "vrml2/kicad/Connectors_JST.3dshapes/JST_EH_B04B-EH-A_04x2.50mm_Straight.wrl")
    assert sum(len(each.data.polygons) for each in bpy.context.selected_objects if each.type == "MESH") > 100


@pytest.mark.parametrize("name", ["crate.wrl", "arena_errors.wrl", "arena.JMS"])
def test_a_file_is_read_once(level, name, monkeypatch):
    box(level.path.parent, "crate")
    commands = []
    run = subprocess.run

    def spy(command, **options):
        commands.append(command)
        return run(command, **options)

    monkeypatch.setattr(subprocess, "run", spy)
    load(level.path.with_name(name))
    assert len(commands) == 1
