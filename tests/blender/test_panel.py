"""The list of problems. Without a window Blender draws nothing, so this tests what the drawing reads and calls."""

import pytest

from install import bpy
from scene import PORTAL, load_errors, viewport, world_points


def walk(report, steps, forward=True):
    for _ in range(steps):
        bpy.ops.wrlconv.step(forward=forward)
        yield report.chosen_row().name


def test_opens_on_the_worst_problem(level, extension):
    report = load_errors(level.path)
    assert [row.severity for row in report.rows] == ["error"] * 4 + ["warning"] * 3
    cause, fix, materials, triangles, hole = extension.panel.facts(report.chosen_row().problem())
    assert cause.startswith("Cause: Only one collidable face")
    assert fix.startswith("Fix: Merge the vertices")
    assert (materials, triangles) == ("Materials: floor tiles, wall panels", "Triangles: 2, 7, 22, 40")
    assert hole == "Hole: 565.7 across, 1,600.0 round"


def test_next_and_previous_go_round_and_skip_what_is_fixed(level):
    report = load_errors(level.path)
    level.compile(without=PORTAL)
    bpy.ops.wrlconv.reload()
    left = [row.name for row in report.rows[:6]]
    assert list(walk(report, 6)) == left[1:] + left[:1]
    assert list(walk(report, 6, forward=False)) == left[::-1]


@pytest.mark.parametrize("options", [{}, {"scale": 0.01}, {"up": "Y"}])
def test_choosing_frames_the_problem(level, options):
    report, view = load_errors(level.path, markers=False, **options), viewport().region_3d
    for index, row in enumerate(report.rows):
        view.view_perspective = "CAMERA"
        report.index = index
        chosen = bpy.data.objects[row.name]
        radius = max((point - view.view_location).length for point in world_points(chosen))
        assert view.view_location[:] == pytest.approx(chosen.location[:], abs=1e-3)
        assert viewport().clip_start + radius < view.view_distance < min(10 * radius, viewport().clip_end - radius)
        assert view.view_perspective == "PERSP"
        assert [each for each in bpy.data.objects if each.show_name] == [chosen]


def lines(level, colors):
    """Writes a separate line in each colour."""
    block = (
        "Separator { Coordinate3 { point[%d 0 9000, %d 50 9000] } MaterialBinding { value PER_VERTEX } "
        "Material { diffuseColor[%s, %s] transparency[0, 0] } IndexedLineSet { coordIndex[0,1,-1] } }\n"
    )
    level.write(level.HEADER + "".join(block % (x, x, color, color) for x, color in enumerate(colors)))


def test_the_filter(level):
    lines(level, ["1 0 1", "1 0 0", "1 0 1", "1 0 0"])
    report = load_errors(level.path)
    report.kind = "unearthed-edge"
    assert list(walk(report, 3)) == ["unearthed-edge 1", "unearthed-edge 2", "unearthed-edge 1"]
    bpy.ops.wrlconv.reload()
    assert [each["kind"] for each in report.id_data.objects if each.visible_get()] == ["unearthed-edge"] * 2
    lines(level, ["1 0 0"])
    bpy.ops.wrlconv.reload()
    assert [report.rows[index].name for index in report.listed()] == ["bad-edge 1"]
    assert bpy.data.objects["bad-edge 1"].visible_get()


def test_more_problems_than_objects_or_rows(level):
    lines(level, ["1 0 0"] * 1200 + ["1 0 1"])
    report = load_errors(level.path)
    assert (len(report.listed()), report.unlisted()) == (1001, 200)
    assert list(walk(report, 1, forward=False)) == ["unearthed-edge 1"]
    assert viewport().region_3d.view_location[:] == (1200, 25, 9000)
    lines(level, ["1 0 0"] * 1100)
    bpy.ops.wrlconv.reload()
    assert report.summary == "101 fixed, 0 new, 1,100 left"


def test_numbered_reports_of_a_later_tool_are_one_kind(level):
    shape = (
        'Shape { geometry DEF "open edge (#%d)" IndexedLineSet { colorPerVertex FALSE color Color { color [1 0 0] } '
        "coord Coordinate { point [%d 0 0, %d 9 0] } coordIndex [0 1 -1] } }\n"
    )
    level.write("#VRML V2.0 utf8\n" + "".join(shape % (x, x, x) for x in (5, 969)))
    assert [row.kind for row in load_errors(level.path).rows] == ["open edge", "open edge"]


def test_the_buttons_need_a_file(level):
    assert not bpy.ops.wrlconv.reload.poll()
    collection = load_errors(level.path).id_data
    assert bpy.ops.wrlconv.reload.poll()
    bpy.data.collections.remove(collection)
    assert not bpy.ops.wrlconv.reload.poll()
