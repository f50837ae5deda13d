"""Fix All, and the repairs that change a material's symbols."""

import pytest

from install import bpy
from levels import FAULTS, MIDDLE, A, B, C, D, build, export_jms, read_jms, room, room_with, selected, shape
from scene import choose, chosen, halo, listed, names, press, shown, verdict, viewport

SEALED = "Nothing stops the compile"
BANNER = [(200, 200, 200), (300, 200, 200), (200, 300, 200)]
FENCE = ("floor#", [(800, 200, 200), (900, 200, 200), (800, 300, 200)])


def covered_hole():
    """The room with a `#` on its middle quad, and a fence that rightly has the same material."""
    return [*room_with(), ("floor#", MIDDLE), FENCE]


def with_three_faults():
    """A covered hole, a loose sheet and a flipped wall."""
    first, *others = covered_hole()
    return [(first[0], first[1][::-1]), *others, ("wall", BANNER)]


def materials_of(made):
    made.update_from_editmode()
    return [made.data.materials[face.material_index].name for face in made.data.polygons]


def test_makes_every_small_repair(check):
    made = build(with_three_faults())
    check()
    assert verdict() == "3 problems stop the compile"
    assert bpy.ops.wrlconv.fix_all() == {"FINISHED"}
    assert shown().repaired == [0, 1, 2]
    assert materials_of(made)[-3:] == ["floor", "floor#", "wall#"]
    assert materials_of(made).count("wall") == 45
    check()
    assert verdict() == SEALED


def test_a_wide_hole_is_filled_only_when_asked(check):
    build(FAULTS["hole"])
    check()
    before = shape()
    bpy.ops.wrlconv.fix_all()
    assert shape() == before
    bpy.ops.wrlconv.fix_all(large=True)
    check()
    assert verdict() == SEALED


def test_goes_on_from_what_was_fixed_without_an_export(check):
    build(with_three_faults())
    check()
    bpy.ops.wrlconv.fix()
    bpy.ops.wrlconv.fix_all()
    bpy.ops.wrlconv.fix_all(large=True)
    check()
    assert verdict() == SEALED


def test_changes_nothing_if_one_change_cannot_be_made(check):
    made = build(with_three_faults())
    check()
    made.data.vertices[-1].co.z += 50
    before = shape(), names(), materials_of(made)
    with pytest.raises(RuntimeError, match="no longer as it was exported"):
        bpy.ops.wrlconv.fix_all()
    assert (shape(), names(), materials_of(made)) == before


@pytest.mark.parametrize("in_edit_mode", [False, True])
@pytest.mark.parametrize("has_material", [False, True])
def test_is_one_undo_step(check, in_edit_mode, has_material):
    build(with_three_faults())
    if has_material:
        bpy.data.materials.new("wall#").use_fake_user = True
    check()
    bpy.context.view_layer.objects.active = bpy.data.objects["level"]
    bpy.ops.ed.undo_push()
    if in_edit_mode:
        press(bpy.ops.object.editmode_toggle)

    def state():
        return shape(), materials_of(bpy.data.objects["level"]), names()["materials"], shown().repaired

    before = state()
    press(bpy.ops.wrlconv.fix_all)
    after = state()
    assert after[-1] == [0, 1, 2]
    bpy.ops.ed.undo()
    assert state() == before
    if in_edit_mode:
        bpy.ops.ed.undo()
        bpy.ops.ed.redo()
    bpy.ops.ed.redo()
    assert state() == after


def test_each_change_can_be_visited_also_after_the_export(check):
    build(with_three_faults())
    check()
    bpy.ops.wrlconv.fix_all()
    check()
    bpy.ops.wrlconv.filter(name=halo().report.CHANGES)
    numbers, labels = zip(*(name.split(". ") for name in listed()), strict=True)
    assert numbers == ("1", "2", "3")
    assert sorted(labels) == ["Flip the faces", "Let the faces stand free", "Take the symbol off"]
    choose(listed()[labels.index("Let the faces stand free")])
    assert '"wall#"' in halo().panel.facts(shown().problems, shown().chosen)[0]
    assert not bpy.ops.wrlconv.fix.poll()
    bpy.ops.wrlconv.select_in_mesh()
    assert selected("faces") == [sorted(BANNER)]


def test_review_changes_goes_to_the_first_change(check):
    build(with_three_faults())
    check()
    bpy.ops.wrlconv.fix_all()
    check()
    view = viewport().region_3d
    for _ in range(2):
        view.view_location = (-1, -1, -1)
        bpy.ops.wrlconv.filter(name=halo().report.CHANGES)
        assert chosen() == listed()[0]
        assert view.view_location[:] == pytest.approx(shown().changes.records["center"][0])
        bpy.ops.wrlconv.step()
        assert chosen() == listed()[1]
        bpy.ops.wrlconv.filter()


def test_leaving_the_changes_returns_to_the_chosen_problem(check):
    build(with_three_faults())
    check()
    bpy.ops.wrlconv.fix()
    last = listed()[-1]
    choose(last)
    bpy.ops.wrlconv.filter(name=halo().report.CHANGES)
    assert listed() == [chosen()]
    bpy.ops.wrlconv.filter()
    assert chosen() == last


def test_gives_the_cause_for_a_level_that_is_broken_as_a_whole(check):
    build(FAULTS["hole"], scale=0.01)
    check()
    refusal = shown().found.plan.refusal["message"]
    with pytest.raises(RuntimeError) as error:
        bpy.ops.wrlconv.fix_all()
    assert refusal in str(error.value)


def test_select_in_mesh_takes_the_faces_that_stand_in_a_hole(check):
    build(covered_hole())
    check()
    bpy.ops.wrlconv.select_in_mesh()
    assert selected("faces") == [sorted(MIDDLE)]


def test_a_symbol_is_changed_on_a_copy_of_the_material(check):
    made = build([*room(), ("wall", BANNER)])
    bpy.data.materials["wall"].diffuse_color = (0.25, 0.5, 0.75, 1)
    check()
    bpy.ops.wrlconv.fix()
    assert materials_of(made)[-1] == "wall#"
    assert materials_of(made).count("wall") == 45
    assert bpy.data.materials["wall#"].diffuse_color[:] == (0.25, 0.5, 0.75, 1)


def test_a_material_that_has_the_name_is_used_again(check):
    made = build([*room(), ("wall", BANNER)])
    bpy.data.materials.new("wall#")
    check()
    before = names()
    bpy.ops.wrlconv.fix()
    assert (materials_of(made)[-1], names()) == ("wall#", before)


def test_a_loose_sheet_can_be_drawn_on_both_sides(check):
    made = build([*room(), ("wall", BANNER)])
    check()
    bpy.ops.wrlconv.fix(both_sides=True)
    assert materials_of(made)[-1] == "wall%"


def test_a_quad_is_cut_where_only_a_part_of_it_changes(check, tmp_path):
    made = build(room())
    step = {"op": "material", "faces": [[A, B, C]], "from": "floor", "to": "floor#"}
    halo().repairs.repair(bpy.context, [step], made.matrix_world)
    faces = read_jms(export_jms(tmp_path / "room.JMS"))
    assert [sorted(corners) for material, corners in faces if material == "floor#"] == [sorted([A, B, C])]
    assert sorted([A, C, D]) in [sorted(corners) for material, corners in faces if material == "floor"]
