"""Fix in scenes that hold more than the level: it changes only what was exported, and only what it must."""

import numpy as np
import pytest

from install import bpy
from levels import FAULTS, MIDDLE, bmesh, build, export_jms, normals_by_face, parent_to_frame, read_jms, room, shape
from scene import listed


def shape_of(name):
    return [face for owner, face in shape() if owner == name]


@pytest.mark.parametrize("backup_name", ["a backup", "the backup"])
@pytest.mark.parametrize("fault", FAULTS)
def test_takes_the_object_that_is_parented_to_the_frame(check, fault, backup_name):
    backup = build(FAULTS[fault], backup_name)
    parent_to_frame(build(FAULTS[fault]))
    before = shape_of(backup.name)
    check()
    bpy.ops.wrlconv.select_in_mesh()
    assert [each.name for each in bpy.context.objects_in_mode] == ["level"]
    bpy.ops.wrlconv.fix()
    check()
    assert (listed(), shape_of(backup.name)) == ([], before)


@pytest.mark.parametrize("are_parented", [False, True])
@pytest.mark.parametrize("fault", FAULTS)
def test_names_both_objects_that_fit(check, fault, are_parented):
    made = build(FAULTS[fault])
    check()
    backup = build(FAULTS[fault], "backup")
    if are_parented:
        parent_to_frame(made, backup)
    before = shape()
    with pytest.raises(RuntimeError, match='"level" and "backup"'):
        bpy.ops.wrlconv.fix()
    assert shape() == before


def test_does_not_take_the_backup_of_a_level_that_has_moved(check):
    build(FAULTS["hole"], "backup")
    made = build(FAULTS["hole"])
    parent_to_frame(made)
    check()
    made.location = (3, 1, 4)
    with pytest.raises(RuntimeError, match=r'"backup" .* not parented to the frame'):
        bpy.ops.wrlconv.fix()


def test_names_the_hidden_object_that_it_needs(check):
    """A fence stands on the hole's rim, and must not be taken for the floor."""
    floor = build([face for face in FAULTS["hole"] if face[0] == "floor"], "tiles")
    fence = ("fence%", [MIDDLE[0], MIDDLE[1], (500, 400, 300)])
    parent_to_frame(floor, build([fence, *(face for face in FAULTS["hole"] if face[0] != "floor")]))
    floor.hide_set(True)
    check()
    before = shape()
    with pytest.raises(RuntimeError, match='"tiles", which is hidden'):
        bpy.ops.wrlconv.fix()
    assert shape() == before


def test_names_a_wrong_scale(check):
    made = build(FAULTS["hole"])
    check()
    made.scale = (0.04, 0.04, 0.04)
    with pytest.raises(RuntimeError, match=r"at Scale 0\.04"):
        bpy.ops.wrlconv.fix()


def test_names_the_modifier_that_makes_the_faces(check):
    made = build(FAULTS["hole"])
    check()
    made.location.x = -5000
    array = made.modifiers.new("array", "ARRAY")
    array.use_relative_offset = False
    array.use_constant_offset = True
    array.constant_offset_displace = (5000, 0, 0)
    with pytest.raises(RuntimeError, match='modifiers of "level"'):
        bpy.ops.wrlconv.fix()


def with_custom_normals(made):
    made.data.shade_smooth()
    tilts = np.random.default_rng(3).uniform(-0.3, 0.3, (len(made.data.loops), 3))
    normals = [each.normal for each in made.data.polygons for _ in each.loop_indices] + tilts
    made.data.normals_split_custom_set(normals / np.linalg.norm(normals, axis=1)[:, None])


def smooth_by_angle(made):
    made.data.shade_smooth()
    made.data.set_sharp_from_angle(angle=1)


def smooth_all_over(made):
    made.data.shade_smooth()


@pytest.mark.parametrize("shade", [with_custom_normals, smooth_by_angle, smooth_all_over])
@pytest.mark.parametrize("in_edit_mode", [False, True])
@pytest.mark.parametrize("fault", FAULTS)
def test_the_other_faces_keep_their_normals_and_attributes(check, fault, in_edit_mode, shade):
    """The floor rises towards its middle, so that smoothing over the repair would show."""

    def raised(point):
        return (*point[:2], 160) if point[2] == 100 and 399 < min(point[:2]) <= max(point[:2]) < 701 else point

    made = build([(material, [raised(point) for point in corners]) for material, corners in FAULTS[fault]])
    shade(made)
    mesh = made.data
    mesh.attributes.new("region", "INT", "FACE").data.foreach_set("value", range(len(mesh.polygons)))
    check()
    before = normals_by_face(made)
    attributes = {name for name in mesh.attributes.keys() if not name.startswith(".")}  # noqa: SIM118
    if in_edit_mode:
        bpy.ops.wrlconv.select_in_mesh()
    bpy.ops.wrlconv.fix()
    bpy.context.view_layer.objects.active = made
    bpy.ops.object.mode_set(mode="OBJECT")
    after = normals_by_face(made)
    untouched = [face for face in before if face in after]
    assert len(untouched) >= len(room()) - 2
    assert max(np.abs(before[face] - after[face]).max() for face in untouched) < 0.01
    regions = dict(zip(after, (each.value for each in mesh.attributes["region"].data), strict=True))
    assert [regions[face] for face in untouched] == [list(before).index(face) for face in untouched]
    assert attributes <= set(mesh.attributes.keys())
    assert not [name for name in mesh.attributes.keys() if "wrlconv" in name]  # noqa: SIM118


def test_a_split_leaves_the_other_faces_of_its_edge(check, tmp_path):
    fence = ("fence%", [MIDDLE[0], MIDDLE[1], (500, 400, 300)])
    made = build([*FAULTS["crack"], fence])
    check()
    bpy.ops.wrlconv.fix()
    check()
    assert listed() == []
    assert [face for face in read_jms(export_jms(tmp_path / "after.JMS")) if face[0] == "fence%"] == [fence]
    mesh = bmesh.new()
    mesh.from_mesh(made.data)
    assert not any(edge.is_wire for edge in mesh.edges)
