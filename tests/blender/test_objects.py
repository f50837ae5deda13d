"""Halo errors as objects, which a script gets."""

import shutil

import pytest

from install import bpy
from scene import (
    PORTAL,
    let_timer_run,
    listed,
    load,
    load_objects,
    load_overlay,
    names,
    press,
    reload,
    summary,
    world_points,
)


def test_a_second_import_replaces_the_first(level):
    cube = bpy.data.objects["Cube"]
    before = world_points(cube), cube.data.materials[:]
    load(level.path, with_level=True)
    first = names()
    load(level.path, with_level=True)
    assert names() == first
    reload()
    assert names() == first
    assert (world_points(cube), cube.data.materials[:]) == before
    assert bpy.context.selected_objects == [cube] == [bpy.context.active_object]
    assert not bpy.data.collections["Collection"].is_property_set("wrlconv")


def test_what_the_user_made_of_the_errors_stays(level):
    collection = load_objects(level.path)
    objects = bpy.data.objects
    cube = objects["Cube"]
    copy = objects["open-edge 1"].copy()
    for each in (copy, cube):
        collection.objects.link(each)
    objects["overshared-edge 1"].name = "look at this later"
    objects["intersecting-triangles 1"].data.vertices.add(1)
    objects["Light"].parent = objects["nearly-coplanar 1"]
    cube.data.materials.append(bpy.data.materials["leaky-portal"])
    unused = bpy.data.meshes.new("unused"), bpy.data.materials.new("unused")
    level.path.unlink()
    reload()
    assert set(collection.objects.keys()) == {
        "Cube",
        "open-edge 1.001",
        "look at this later",
        "intersecting-triangles 1",
        "nearly-coplanar 1",
    }
    assert copy.data.polygons
    assert cube.data.materials[1].name == "leaky-portal"
    assert [block.name for block in unused] == ["unused", "unused"]


def test_an_error_that_is_being_edited_stays_until_it_is_not(level):
    load_objects(level.path).hide_select = False
    bpy.context.view_layer.objects.active = bpy.data.objects["open-edge 1"]
    bpy.ops.object.mode_set(mode="EDIT")
    level.path.unlink()
    reload()
    assert bpy.context.edit_object.name == "open-edge 1"
    bpy.ops.object.mode_set(mode="OBJECT")
    reload()
    assert "open-edge 1" not in bpy.data.objects


def test_the_users_names_are_not_taken_for_the_errors(level):
    cube = bpy.data.objects["Cube"]
    cube.name = cube.data.name = "open-edge 1"
    load(level.path)
    first = names()
    reload()
    assert names() == first
    assert bpy.data.objects["open-edge 1"] == cube


def test_errors_that_were_moved_or_deleted_leave_nothing(level):
    collection = load_objects(level.path)
    first = names()
    bpy.data.objects.remove(bpy.data.objects["open-edge 1"])
    bpy.context.scene.collection.objects.link(bpy.data.objects["leaky-portal 1"])
    bpy.data.collections.remove(collection)
    load(level.path)
    assert names() == first


def test_files_of_one_name_are_kept_apart(level, tmp_path):
    other = shutil.copytree(level.path.parent, tmp_path / "other") / level.path.name
    load(other)
    load(level.path)
    level.path.unlink()
    reload()
    assert [len(bpy.data.collections[name].objects) for name in (other.name, f"{other.name}.001")] == [7, 0]


def test_no_timer_touches_them(level):
    load(level.path)
    before = names()
    level.compile(without=PORTAL)
    let_timer_run()
    assert (names(), summary()) == (before, "7 problems")
    reload()
    assert summary() == "1 fixed, 0 new, 6 left"
    assert not [name for kind in names().values() for name in kind if "leaky-portal" in name]


@pytest.mark.parametrize("clean", [lambda level: level.path.unlink(), lambda level: level.write(level.HEADER)])
def test_a_clean_compile_leaves_only_the_empty_collection(level, clean):
    before = names()
    load(level.path)
    clean(level)
    load(level.path) if level.path.exists() else reload()
    assert names() == before | {"collections": ["Collection", level.path.name]}
    assert listed() == []


def test_a_failure_keeps_the_objects(level):
    load(level.path)
    before = names()
    level.write("junk")
    with pytest.raises(RuntimeError, match="arena_errors"):
        reload()
    assert (names(), len(listed())) == (before, 7)


def test_the_list_follows_undo(level):
    bpy.ops.ed.undo_push()
    press(bpy.ops.import_scene.wrlconv, filepath=str(level.path))
    level.compile(without=PORTAL)
    press(bpy.ops.wrlconv.reload)
    assert "leaky-portal 1" not in listed()
    bpy.ops.ed.undo()
    assert "leaky-portal 1" in listed()


def test_a_jms_file_gives_objects_too(level):
    assert "open-edge 1" in load_objects(level.source, up="Z", scale=0.01, with_level=True).objects


def test_an_overlay_takes_their_place(level):
    before = names()
    load(level.path)
    load_overlay(level.path)
    assert (names(), len(listed())) == (before, 7)
