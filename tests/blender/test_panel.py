"""The list of problems. Without a window Blender draws no panel, so this tests what the drawing reads and calls."""

import numpy as np
import pytest

from install import bpy
from levels import build, clear_scene, export_jms, room_with
from scene import (
    PORTAL,
    choose,
    chosen,
    halo,
    let_timer_run,
    listed,
    load,
    load_overlay,
    shown,
    summary,
    verdict,
    viewport,
)


def walk(steps, forward=True):
    for _ in range(steps):
        bpy.ops.wrlconv.step(forward=forward)
        yield chosen()


def test_opens_on_the_worst_problem(level):
    problems = load_overlay(level.path).problems
    assert chosen() == listed()[0]
    assert problems.cause(0)["stops_compile"]
    text = " ".join(halo().panel.facts(problems, listed().index("open-edge 1")))
    assert all(part in text for part in ("Cause: ", "Fix: ", "floor tiles", "Tool says"))


def test_next_and_previous_go_round(level):
    load_overlay(level.path)
    names = listed()
    assert list(walk(7)) == names[1:] + names[:1]
    assert list(walk(7, forward=False)) == names[::-1]


def test_the_next_problem_takes_the_place_of_a_fixed_one(level):
    load_overlay(level.path)
    names = listed()
    after = names[names.index("leaky-portal 1") + 1 :]
    choose("leaky-portal 1")
    level.compile(without=PORTAL)
    bpy.ops.wrlconv.reload()
    assert chosen() == after[0]
    assert list(walk(2)) == after[:2]


@pytest.mark.parametrize("options", [{}, {"scale": 0.01}, {"up": "Y"}])
def test_choosing_frames_the_problem(level, options):
    report = load_overlay(level.path, **options)
    view = viewport().region_3d
    for index, name in enumerate(listed()):
        view.view_perspective = "CAMERA"
        choose(name)
        x, y, z = report.problems.records["center"][index] * options.get("scale", 1)
        assert view.view_location[:] == pytest.approx((x, -z, y) if "up" in options else (x, y, z), abs=1e-3)
        radius = report.problems.records["size"][index] / 2 * options.get("scale", 1)
        assert viewport().clip_start < view.view_distance / 10
        assert radius < view.view_distance < viewport().clip_end - radius
        assert view.view_perspective == "PERSP"


def lines(level, colors, first=0):
    """Writes a separate line in each colour."""
    block = (
        "Separator { Coordinate3 { point[%d 0 9000, %d 50 9000] } MaterialBinding { value PER_VERTEX } "
        "Material { diffuseColor[%s, %s] transparency[0, 0] } IndexedLineSet { coordIndex[0,1,-1] } }\n"
    )
    level.write(level.HEADER + "".join(block % (x, x, each, each) for x, each in list(enumerate(colors))[first:]))


def test_the_filter(level):
    lines(level, ["1 0 1", "1 0 0", "1 0 1", "1 0 0"])
    report = load_overlay(level.path)
    assert list(halo().panel.filters(report).values()) == [
        "All problems (4)",
        "bad-edge (2)",
        "unearthed-edge (2)",
        "With a Fix button (0)",
        "Ignored (0)",
    ]
    bpy.ops.wrlconv.filter(name="unearthed-edge")
    assert list(walk(3)) == ["unearthed-edge 1", "unearthed-edge 2", "unearthed-edge 1"]
    lines(level, ["1 0 1", "1 0 0"], first=1)
    bpy.ops.wrlconv.reload()
    assert listed() == ["bad-edge 1"]


def test_names_last_from_one_compile_to_the_next(level):
    lines(level, ["1 0 0"] * 3)
    load_overlay(level.path)
    name = listed()[np.argmax(shown().problems.records["center"][:, 0])]
    choose(name)
    lines(level, ["1 0 0"] * 3, first=2)
    bpy.ops.wrlconv.reload()
    assert listed() == [chosen()] == [name]


def test_ignoring(level):
    load_overlay(level.path)
    names = listed()
    bpy.ops.wrlconv.ignore()
    assert (listed(), chosen()) == (names[1:], names[1])
    bpy.ops.wrlconv.reload()
    assert names[0] not in walk(7)
    bpy.ops.wrlconv.filter(name=halo().report.IGNORED)
    assert list(walk(2)) == [names[0]] * 2
    bpy.ops.wrlconv.ignore()
    bpy.ops.wrlconv.filter()
    assert listed() == names


def test_every_one_of_many_problems_is_listed(level):
    lines(level, ["1 0 0"] * 2200 + ["1 0 1"])
    load_overlay(level.path)
    assert len(listed()) == 2201
    assert list(walk(1, forward=False)) == ["unearthed-edge 1"]
    assert viewport().region_3d.view_location[:] == (2200, 25, 9000)
    lines(level, ["1 0 0"] * 2100)
    bpy.ops.wrlconv.reload()
    assert summary() == "101 fixed, 0 new, 2,100 left"


def test_numbered_reports_of_a_later_tool_are_one_kind(level):
    shape = (
        'Shape { geometry DEF "open edge (#%d)" IndexedLineSet { colorPerVertex FALSE color Color { color [1 0 0] } '
        "coord Coordinate { point [%d 0 0, %d 9 0] } coordIndex [0 1 -1] } }\n"
    )
    level.write("#VRML V2.0 utf8\n" + "".join(shape % (x, x, x) for x in (5, 969)))
    assert halo().panel.filters(load_overlay(level.path))["open edge"] == "open edge (2)"


def test_next_and_previous_have_keys():
    items = bpy.context.window_manager.keyconfigs.addon.keymaps["3D View"].keymap_items
    keys = {(item.type, bool(item.alt), item.properties.forward) for item in items if item.idname == "wrlconv.step"}
    assert keys == {("PAGE_DOWN", True, True), ("PAGE_UP", True, False)}


def test_only_what_stops_the_compile_has_the_verdicts_icon(level):
    report = load_overlay(level.path)
    text, icon = halo().panel.verdict(report)
    stoppers = [index for index in report.listed if report.problems.cause(index)["stops_compile"]]
    assert 1 < len(stoppers) < len(listed())
    assert text == f"{len(stoppers)} problems stop the compile"
    assert [index for index in report.listed if halo().panel.state_of(report, index)[1] == icon] == stoppers
    bpy.ops.wrlconv.ignore()
    assert verdict() == text


def test_a_compile_that_is_under_way_gets_no_verdict(level):
    load_overlay(level.path)
    for text in (level.HEADER, level.HEADER + level.blocks[0] + level.blocks[1][:60]):
        level.write(text)
        bpy.ops.wrlconv.reload()
        assert verdict() is None


@pytest.mark.parametrize("display", ["OVERLAY", "OBJECTS"])
@pytest.mark.parametrize("scale", [1, 0.01, 1 / 3, 40])
def test_scale_is_found_from_the_mesh(tmp_path, scale, display):
    clear_scene()
    build(room_with(), scale=scale)
    load(export_jms(tmp_path / "room.JMS", scale), display=display)
    assert halo().saved.shown_in(bpy.context.scene).scale == pytest.approx(scale)
    assert viewport().region_3d.view_location[:] == pytest.approx((550 * scale, 550 * scale, 100 * scale))
    if display == "OBJECTS":
        assert bpy.data.objects["open-edge 1"].location.x == pytest.approx(550 * scale)
    bpy.ops.wrlconv.fix()


def test_scale_follows_an_export_at_another(level):
    clear_scene()
    build(room_with())
    report = load_overlay(export_jms(level.source))
    level.touch(export_jms(level.source, scale=0.5))
    let_timer_run()
    assert shown().file_to_world.median_scale == pytest.approx(0.5)
    bpy.ops.wrlconv.step()
    bpy.ops.wrlconv.fix()
    assert report.repaired == [0]


def test_a_dropped_level_needs_no_dialog(extension, level):
    handlers = [each for each in extension.importing.CLASSES if ".jms" in getattr(each, "bl_file_extensions", "")]
    assert [each.bl_import_operator for each in handlers] == ["wrlconv.check_level"]
    bpy.ops.wrlconv.check_level(directory=str(level.source.parent), files=[{"name": level.source.name}])
    assert "open-edge 1" in listed()
    assert "open-edge 1" not in bpy.data.objects
