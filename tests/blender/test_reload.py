"""Reloading, by the button and by the timer."""

import shutil

import pytest

from install import bpy, new_file
from scene import CLIPPED, PORTAL, load, load_errors, names, rows, viewport, world_points


def reload():
    assert bpy.ops.wrlconv.reload() == {"FINISHED"}


@pytest.fixture
def wait(extension):
    """Blender runs no timers without a window. A file has settled once two looks agree."""
    return lambda: [extension.watch.poll() for _ in range(2)]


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


def test_shows_what_is_fixed_and_new(level):
    level.compile(without=CLIPPED)
    report = load_errors(level.path)
    assert report.summary == "6 problems"
    level.compile(without=PORTAL)
    # Reading the same compile again does not forget what it fixed.
    for _ in range(2):
        reload()
        assert report.summary == "1 fixed, 1 new, 5 left"
        assert (rows(report, "FIXED"), rows(report, "NEW")) == (["leaky-portal 1"], ["clipped-surface 1"])
    assert not [name for kind in names().values() for name in kind if "leaky-portal" in name]


def test_a_clean_compile_leaves_only_the_empty_collection(level):
    before = names()
    report = load_errors(level.path)
    level.path.unlink()
    reload()
    assert names() == before | {"collections": ["Collection", level.path.name]}
    assert report.summary == "7 fixed, 0 new, 0 left"


def test_a_file_with_only_its_header(level):
    report = load_errors(level.path)
    level.write(level.HEADER)
    load(level.path)
    assert (report.summary, len(report.id_data.objects)) == ("7 fixed, 0 new, 0 left", 0)


def test_the_steps_of_a_compile_are_not_compared_with(level):
    report = load_errors(level.path)
    level.path.unlink()
    reload()
    level.write(level.HEADER)
    reload()
    level.write(level.HEADER + level.blocks[0] + level.blocks[1][:60])
    reload()
    assert (report.summary, rows(report, "FIXED")) == ("1 problem", [])
    assert report.warnings
    level.compile(without=PORTAL)
    reload()
    assert (report.summary, report.warnings) == ("1 fixed, 0 new, 6 left", "")


@pytest.mark.parametrize("damage", [lambda level: level.write("junk"), lambda level: shutil.rmtree(level.path.parent)])
def test_a_failure_keeps_the_earlier_import(level, damage):
    report = load_errors(level.path)
    before = names()
    damage(level)
    with pytest.raises(RuntimeError, match="arena_errors"):
        reload()
    assert (names(), report.summary) == (before, "7 problems")
    assert report.failure


def test_edit_mode_and_its_unsaved_work_stay(level, wait):
    import bmesh  # It exists only once bpy is imported.

    report = load_errors(level.path)
    cube = bpy.data.objects["Cube"]
    bpy.ops.object.mode_set(mode="EDIT")
    mesh = bmesh.from_edit_mesh(cube.data)
    bpy.ops.mesh.select_all(action="DESELECT")
    added = mesh.verts.new((7, 8, 9))
    added.select = True
    for again in (reload, wait, lambda: load(level.path)):
        level.compile(without=PORTAL if "leaky-portal 1" in bpy.data.objects else None)
        summary = report.summary
        again()
        bpy.ops.wrlconv.step()
        assert report.summary != summary
        assert (bpy.context.mode, bpy.context.selected_objects) == ("EDIT_MESH", [cube])
        assert [vertex for vertex in mesh.verts if vertex.select] == [added]
    bpy.ops.object.mode_set(mode="OBJECT")
    assert cube.data.vertices[8].co[:] == (7, 8, 9)


def test_what_the_user_made_of_the_errors_stays(level):
    collection = load_errors(level.path).id_data
    objects, cube = bpy.data.objects, bpy.data.objects["Cube"]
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
    load_errors(level.path).id_data.hide_select = False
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
    collection = load_errors(level.path).id_data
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


def test_keeps_the_options_the_choice_and_the_view(level):
    report = load_errors(level.path, scale=0.01)
    report.kind = "nearly-coplanar"
    bpy.ops.wrlconv.step()
    place = bpy.data.objects["nearly-coplanar 1"].location.copy()
    viewport().region_3d.view_location = (1, 2, 3)
    level.compile(without=PORTAL)
    reload()
    assert (report.kind, report.chosen_row().name) == ("nearly-coplanar", "nearly-coplanar 1")
    assert bpy.data.objects["nearly-coplanar 1"].location == place
    assert viewport().region_3d.view_location[:] == (1, 2, 3)


def test_the_timer_waits_until_tool_has_stopped_writing(level, extension):
    report = load_errors(level.path)
    for count in range(1, 4):
        level.write(level.HEADER + "".join(level.blocks[:count]))
        extension.watch.poll()
        assert report.summary == "7 problems"
    level.compile(without=PORTAL)
    extension.watch.poll()
    extension.watch.poll()
    assert report.summary == "1 fixed, 0 new, 6 left"


def test_the_timer_can_be_turned_off(level, wait):
    report = load_errors(level.path)
    report.auto_reload = False
    level.path.unlink()
    wait()
    assert report.summary == "7 problems"


def test_the_timer_outlives_a_failure(level, wait):
    report = load_errors(level.path)
    level.write("junk")
    wait()
    assert "arena_errors.wrl" in report.failure
    level.compile(without=PORTAL)
    wait()
    assert (report.failure, report.summary) == ("", "1 fixed, 0 new, 6 left")


def test_a_saved_file_carries_on(level, tmp_path, wait, extension):
    load(level.path)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    new_file()
    level.compile(without=PORTAL)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    assert bpy.app.timers.is_registered(extension.watch.poll)
    wait()
    collection = bpy.data.collections[level.path.name]
    assert (collection.wrlconv.summary, len(collection.objects)) == ("1 fixed, 0 new, 6 left", 6)
