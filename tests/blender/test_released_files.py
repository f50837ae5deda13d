"""The .blend files that released versions saved. Each must open whole in every later version."""

import shutil

import pytest

from install import ROOT, bpy
from scene import chosen, halo, let_timer_run, listed, names, shown, viewport, world_points

WITH_OBJECTS = ROOT / "tests/fixtures/blender/arena_errors_0.1.0.blend"
WITH_OVERLAY = ROOT / "tests/fixtures/blender/arena_overlay_0.2.0.blend"
ERRORS = [
    "open-edge 1",
    "overshared-edge 1",
    "intersecting-triangles 1",
    "leaky-portal 1",
    "nearly-coplanar 1",
    "unearthed-edge 1",
    "clipped-surface 1",
]


def contents():
    return names(), {
        each.name: (world_points(each), each.show_name) for each in bpy.data.objects if each.type == "MESH"
    }


def test_error_objects_open_whole():
    bpy.ops.wm.open_mainfile(filepath=str(WITH_OBJECTS))
    before = contents()
    assert before[0]["objects"] == sorted([*ERRORS, "Camera", "Cube", "Light"])
    let_timer_run()
    assert listed() == ERRORS
    bpy.ops.wrlconv.step()
    assert (chosen(), viewport().region_3d.view_location[:]) == ("open-edge 1", (200, 200, 0))
    cause, _, materials = halo().panel.facts(shown().problems, 0)
    assert (cause[:31], materials) == ("Cause: Only one collidable face", "Material floor tiles, wall panels")
    assert contents() == before
    assert bpy.data.collections["arena_errors.wrl"].wrlconv.path == "/levels/arena/models/arena_errors.wrl"


def test_untouched_objects_are_swapped_for_the_overlay(level):
    bpy.ops.wm.open_mainfile(filepath=str(WITH_OBJECTS))
    bpy.data.objects["open-edge 1"].name = "look at this later"
    before = names()
    with pytest.raises(RuntimeError, match="arena_errors"):
        bpy.ops.wrlconv.use_overlay()
    assert names() == before
    bpy.ops.wrlconv.use_overlay(filepath=str(level.path))
    assert names()["objects"] == ["Camera", "Cube", "Light", "look at this later"]
    assert sorted(listed()) == sorted(ERRORS)
    assert [saved.is_overlay() for saved in halo().saved.files_in(bpy.context.scene)] == [True]


def test_an_overlay_opens_whole(level):
    bpy.ops.wm.open_mainfile(filepath=str(shutil.copy(WITH_OVERLAY, level.path.parent)))
    assert names()["objects"] == ["Camera", "Cube", "Light"]
    (saved,) = bpy.context.scene.wrlconv_files
    assert (saved.path, saved.scale, saved.up, saved.auto_reload) == ("//arena_errors.wrl", 1, "AUTO", True)
    assert (shown().path, shown().failure) == (level.path, "")
    assert listed() == [name for name in ERRORS if name != "leaky-portal 1"]
    bpy.ops.wrlconv.filter(name=halo().report.IGNORED)
    assert listed() == ["leaky-portal 1"]
    bpy.ops.wrlconv.step()
    bpy.ops.wrlconv.ignore()
    bpy.ops.wrlconv.filter()
    assert sorted(listed()) == sorted(ERRORS)
