"""The overlay's files: reloading them, by the button and by the timer, and remembering them in a .blend."""

import shutil

import pytest

from install import bpy, new_file
from levels import MIDDLE, bmesh, build, clear_scene, export_jms, room, room_with
from scene import (
    CLIPPED,
    PORTAL,
    choose,
    chosen,
    halo,
    let_timer_run,
    listed,
    load_overlay,
    names,
    press,
    reload,
    shown,
    summary,
    verdict,
    viewport,
)


def saved_file():
    (saved,) = bpy.context.scene.wrlconv_files
    return saved


def test_neither_an_import_nor_a_reload_adds_anything(level):
    before = names()
    load_overlay(level.path, with_level=True)
    properties = dict(saved_file().items())
    for without in [PORTAL, CLIPPED] * 5:
        level.compile(without)
        let_timer_run()
        assert len(listed()) == 6
    assert (names(), dict(saved_file().items())) == (before, properties)


def test_the_menu_and_a_dropped_file_give_an_overlay(extension):
    class Dialog:
        display = "OBJECTS"
        properties = bpy.context.window_manager.operator_properties_last("import_scene.wrlconv")

        def invoke_popup(self, _context):
            return self.display

    # Without a window, Blender skips `invoke`.
    assert extension.importing.Import.invoke(Dialog(), bpy.context, None) == "OVERLAY"


def test_shows_what_is_fixed_and_new(level):
    level.compile(without=CLIPPED)
    report = load_overlay(level.path)
    assert summary() == "6 problems"
    level.compile(without=PORTAL)
    # Reading the same compile again does not forget what it fixed.
    for _ in range(2):
        reload()
        problems = report.problems
        assert summary() == "1 fixed, 1 new, 5 left"
        assert [each["name"] for each in problems.changes["fixed"]] == ["leaky-portal 1"]
        new = [name for index, name in enumerate(problems.names) if problems.has_flag(index, halo().problems.NEW)]
        assert new == ["clipped-surface 1"]


def test_the_steps_of_a_compile_are_not_compared_with(level):
    report = load_overlay(level.path)
    choose("nearly-coplanar 1")
    level.path.unlink()
    reload()
    # The source still has its hole, so that is not called fixed.
    assert report.problems.is_check
    assert "open-edge 1" in listed()
    assert "Tool is running, or the compile was clean" in report.problems.notes[0]
    level.write(level.HEADER)
    reload()
    level.write(level.HEADER + level.blocks[0] + level.blocks[1][:60])
    reload()
    assert summary() == "1 problem"
    assert report.problems.warnings
    level.compile(without=PORTAL)
    reload()
    assert (summary(), report.problems.warnings, chosen()) == ("1 fixed, 0 new, 6 left", [], "nearly-coplanar 1")


def test_an_error_file_without_a_source_vanishes(level):
    level.source.unlink()
    load_overlay(level.path)
    level.path.unlink()
    let_timer_run()
    assert (listed(), summary(), verdict()) == ([], "0 problems", None)


@pytest.mark.parametrize("damage", [lambda level: level.write("junk"), lambda level: shutil.rmtree(level.path.parent)])
def test_a_failure_keeps_the_earlier_problems(level, damage):
    report = load_overlay(level.path)
    damage(level)
    with pytest.raises(RuntimeError, match="arena_errors"):
        reload()
    assert summary() == "7 problems"
    assert report.failure


def test_edit_mode_and_its_unsaved_work_stay(level):
    load_overlay(level.path)
    cube = bpy.data.objects["Cube"]
    bpy.ops.object.mode_set(mode="EDIT")
    mesh = bmesh.from_edit_mesh(cube.data)
    bpy.ops.mesh.select_all(action="DESELECT")
    added = mesh.verts.new((7, 8, 9))
    added.select = True
    for again in (reload, let_timer_run, lambda: load_overlay(level.path)):
        level.compile(without=PORTAL if "leaky-portal" in " ".join(listed()) else CLIPPED)
        before = listed()
        again()
        bpy.ops.wrlconv.step()
        assert listed() != before
        assert (bpy.context.mode, bpy.context.selected_objects) == ("EDIT_MESH", [cube])
        assert [vertex for vertex in mesh.verts if vertex.select] == [added]


def test_keeps_the_filter_the_choice_and_the_view(level):
    load_overlay(level.path, scale=0.01)
    bpy.ops.wrlconv.filter(name="nearly-coplanar")
    bpy.ops.wrlconv.step()
    viewport().region_3d.view_location = (1, 2, 3)
    level.compile(without=PORTAL)
    reload()
    assert listed() == [chosen()] == ["nearly-coplanar 1"]
    assert viewport().region_3d.view_location[:] == (1, 2, 3)


def test_the_timer_waits_until_tool_has_stopped_writing(level):
    load_overlay(level.path)
    for count in range(1, 4):
        level.write(level.HEADER + "".join(level.blocks[:count]))
        halo().watch.poll()
        assert summary() == "7 problems"
    level.compile(without=PORTAL)
    let_timer_run()
    assert summary() == "1 fixed, 0 new, 6 left"


def test_the_timer_can_be_turned_off(level):
    load_overlay(level.path)
    saved_file().auto_reload = False
    level.compile(without=PORTAL)
    let_timer_run()
    assert summary() == "7 problems"


def test_the_timer_outlives_a_failure(level):
    report = load_overlay(level.path)
    level.write("junk")
    let_timer_run()
    assert "arena_errors.wrl" in report.failure
    level.compile(without=PORTAL)
    let_timer_run()
    assert (report.failure, summary()) == ("", "1 fixed, 0 new, 6 left")


def test_a_jms_file_is_checked_at_each_export_until_tool_writes_its_errors(level):
    report = load_overlay(level.source)
    # The errors that were there before are not what was asked for.
    let_timer_run()
    assert report.problems.is_check
    assert "open-edge 1" in listed()
    assert "leaky-portal 1" not in listed()

    level.compile()
    let_timer_run()
    assert not report.problems.is_check
    assert {"open-edge 1", "leaky-portal 1"} < set(listed())

    clear_scene()
    build(room())
    level.touch(export_jms(level.source))
    let_timer_run()
    assert (report.problems.is_check, listed()) == (True, [])


def test_a_jms_file_and_its_errors_are_one_entry(level):
    assert load_overlay(level.source) is load_overlay(level.path)
    assert saved_file().path == str(level.path)


def test_a_hole_that_shrinks_keeps_its_name_and_stays_ignored(level):
    clear_scene()
    made = build(room_with())
    load_overlay(export_jms(level.source))
    bpy.ops.wrlconv.ignore()
    bpy.data.objects.remove(made)
    build(room_with(MIDDLE[:3]))
    level.touch(export_jms(level.source))
    let_timer_run()
    assert (summary(), listed()) == ("0 fixed, 0 new, 1 left", [])


def test_a_saved_file_finds_its_errors_after_a_move(level, tmp_path):
    load_overlay(level.path, scale=0.01, source=str(level.source))
    choose("leaky-portal 1")
    bpy.ops.wrlconv.ignore()
    (level.path.parent / "blender").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(level.path.parent / "first.blend"))
    blend = level.path.parent / "blender/level.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(blend), compress=False)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "copy.blend"), copy=True)
    assert (saved_file().path, saved_file().source) == ("//../arena_errors.wrl", "//../arena.JMS")
    assert str(level.path).encode() not in blend.read_bytes()
    new_file()
    assert shown() is None

    moved = level.path.parent.rename(tmp_path / "moved")
    bpy.ops.wm.open_mainfile(filepath=str(moved / "blender/level.blend"))
    assert len(listed()) == 6
    assert "leaky-portal 1" not in listed()
    assert (shown().path, shown().file_to_world.median_scale) == (moved / level.path.name, pytest.approx(0.01))
    assert bpy.app.timers.is_registered(halo().watch.poll)


def test_undo_of_opening_and_closing(level):
    bpy.ops.ed.undo_push()
    press(bpy.ops.import_scene.wrlconv, filepath=str(level.path), display="OVERLAY")
    press(bpy.ops.wrlconv.close)
    assert not bpy.ops.wrlconv.reload.poll()
    bpy.ops.ed.undo()
    assert len(listed()) == 7
    bpy.ops.ed.undo()
    assert shown() is None


def test_messages_name_no_flag(level):
    level.touch(level.source)
    messages = load_overlay(level.path).problems.warnings
    for text in ("junk", "8200\n1\n0\n0\n0\n0\n0\n0\n"):
        level.source.write_text(text)
        messages += load_overlay(level.path).problems.warnings
    assert len(messages) >= 2
    assert not [message for message in messages if "--" in message]


def test_an_export_is_checked_although_tools_errors_were_opened(level):
    clear_scene()
    report = load_overlay(level.path)
    build(room_with())
    level.touch(export_jms(level.source))
    let_timer_run()
    assert (report.found.is_check, verdict()) == (True, "1 problem stops the compile")
    assert report.found.changes["new"] == 1

    bpy.ops.wrlconv.switch(to_check=False)
    assert not report.found.is_check
    assert verdict() == "1 problem stops the compile in the last export"
    let_timer_run()
    assert not report.found.is_check
    bpy.ops.wrlconv.switch(to_check=True)
    assert report.found.is_check


def test_errors_are_found_under_each_name_that_tool_gives_them(level):
    errors = level.path.read_text()
    level.path.unlink()
    report = load_overlay(level.source)
    level.path = level.path.with_name("ARENA_errors.wrl")
    level.write(errors)
    let_timer_run()
    assert "leaky-portal 1" in listed()
    level.path = level.path.rename(level.path.with_name("arena.wrl"))
    reload()
    assert load_overlay(level.path) is report


def test_a_model_with_the_name_of_the_level_is_not_taken_for_its_errors(level):
    level.path.unlink()
    level.path = level.path.with_name("arena.wrl")
    level.write("#VRML V2.0 utf8\nShape { geometry Box { } }")
    report = load_overlay(level.source)
    level.touch(level.path)
    let_timer_run()
    assert (report.found.is_check, report.failure) == (True, "")


def test_a_saved_file_follows_the_level_after_a_clean_compile(level):
    load_overlay(level.path)
    bpy.ops.wm.save_as_mainfile(filepath=str(level.path.with_name("level.blend")))
    level.path.unlink()
    bpy.ops.wm.revert_mainfile()
    assert shown().found.is_check
    assert "open-edge 1" in listed()
