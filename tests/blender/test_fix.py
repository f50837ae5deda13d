"""Select in Mesh and Fix, on a room with one fault at a time."""

import pytest

from install import bpy
from levels import (
    FAULTS,
    MIDDLE,
    NEAR_A,
    A,
    B,
    C,
    D,
    Matrix,
    bmesh,
    build,
    clear_scene,
    room,
    selected,
    shape,
)
from scene import chosen, halo, listed, load, press, shown

TURNED = Matrix.Translation((50, -20, 7)) @ Matrix.Rotation(0.7, 4, "Z") @ Matrix.Diagonal((2, 3, 0.5, 1))
MIRRORED = Matrix.Translation((-9, 0, 0)) @ Matrix.Diagonal((-1, 1, 1, 1))
RIM = sorted(sorted(pair) for pair in zip(MIDDLE, [B, C, D, A], strict=True))


def one_object(faces):
    build(faces)
    return 1


def two_objects_in_world_units(faces):
    """The seam between them runs along the middle quad."""
    build([face for face in faces if face[1][0][0] + face[1][2][0] < 800], "west", TURNED, scale=0.01)
    build([face for face in faces if face[1][0][0] + face[1][2][0] >= 800], "east", MIRRORED, scale=0.01)
    return 0.01


def loose_faces(faces):
    made = build(faces)
    mesh = bmesh.new()
    mesh.from_mesh(made.data)
    bmesh.ops.split_edges(mesh, edges=mesh.edges)
    mesh.to_mesh(made.data)
    return 1


def select():
    assert bpy.ops.wrlconv.select_in_mesh() == {"FINISHED"}
    assert bpy.context.mode == "EDIT_MESH"


@pytest.mark.parametrize("layout", [one_object, two_objects_in_world_units, loose_faces])
def test_selects_the_rim_of_a_hole(check, layout):
    scale = layout(FAULTS["hole"])
    bystander = build([("wall", corners) for _, corners in room()], "elsewhere", scale=scale)
    bystander.location.x += 2000 * scale
    bystander.select_set(True)
    check(scale)
    select()
    assert selected("edges", scale) == RIM
    assert bystander.mode == "OBJECT"


def test_leaves_out_the_edges_of_faces_that_tool_does_not_count(check):
    build(FAULTS["hole"])
    build([("banner!", [A, B, (500, 500, 600)])], "banner")
    check()
    select()
    assert (selected("edges"), bpy.context.objects_in_mode) == (RIM, [bpy.data.objects["level"]])


def test_does_not_miss_the_diagonal_of_a_quad(check):
    build(FAULTS["doubled"])
    report = check()
    assert halo().selecting.select_at_fault(bpy.context, report.problems, 0, Matrix()) == (
        "Selected edges: 8, in level",
        True,
    )


def test_selects_a_flipped_quad_even_if_it_is_hidden(check):
    made = build(FAULTS["flipped"])
    check()
    bpy.context.view_layer.objects.active = made
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.hide()
    select()
    assert selected("faces") == [sorted(MIDDLE)]


@pytest.mark.parametrize("place", [A, NEAR_A, (400.2, 400.15, 100)])
def test_follows_vertices_that_were_merged_since(check, place):
    made = build(FAULTS["gap"])
    check()
    mesh = bmesh.new()
    mesh.from_mesh(made.data)
    bmesh.ops.pointmerge(
        mesh, verts=[each for each in mesh.verts if each.co.to_tuple(1) in (A, NEAR_A)], merge_co=place
    )
    mesh.to_mesh(made.data)
    select()
    assert selected("edges") == sorted([sorted([place, B]), sorted([place, D])])


def test_works_with_error_objects_and_without_a_source(level):
    clear_scene()
    build([("floor", [(0, 0, 0), (400, 0, 0), (400, 400, 0), (0, 400, 0)])])
    level.source.unlink()
    load(level.path)
    bpy.context.window_manager.wrlconv.row = shown().problems.records["center"].tolist().index([200, 200, 0])
    select()
    assert (len(selected("edges")), bpy.context.objects_in_mode) == (4, [bpy.data.objects["level"]])


def by_modifier(made):
    made.data.transform(Matrix.Translation((-5000, 0, 0)))
    array = made.modifiers.new("array", "ARRAY")
    array.use_relative_offset = False
    array.use_constant_offset = True
    array.constant_offset_displace = (5000, 0, 0)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda made: made.hide_set(True), '"level", which is hidden'),
        (lambda made: setattr(made, "hide_select", True), "cannot be selected"),
        (lambda made: setattr(made, "location", (3, 1, 4)), "moved or edited since the export"),
        (lambda made: setattr(made, "scale", (0.04, 0.04, 0.04)), "at Scale 0.04"),
        (by_modifier, 'modifiers of "level"'),
        (lambda made: bpy.data.objects.remove(made), "no mesh"),
    ],
)
def test_says_why_nothing_matches(check, change, reason):
    made = build(FAULTS["hole"])
    check()
    change(made)
    with pytest.raises(RuntimeError, match=reason):
        bpy.ops.wrlconv.select_in_mesh()
    assert bpy.context.mode == "OBJECT"


@pytest.mark.parametrize("layout", [one_object, two_objects_in_world_units, loose_faces])
@pytest.mark.parametrize("fault", FAULTS)
def test_fix_seals_the_room(check, fault, layout):
    scale = layout(FAULTS[fault])
    check(scale)
    assert bpy.ops.wrlconv.fix() == {"FINISHED"}
    assert not bpy.ops.wrlconv.fix.poll()
    assert not any(each.data.validate() for each in bpy.data.objects)
    assert bpy.context.mode == "OBJECT"
    check(scale)
    assert listed() == []


@pytest.mark.parametrize("fault", FAULTS)
def test_a_room_in_one_piece_is_closed_in_blender_too(check, fault):
    build(FAULTS[fault])
    check()
    select()
    bpy.ops.wrlconv.fix()
    mesh = bmesh.from_edit_mesh(bpy.context.edit_object.data)
    assert all(edge.is_contiguous for edge in mesh.edges)
    assert all(vertex.is_manifold for vertex in mesh.verts)
    assert sum(face.calc_area() for face in mesh.faces) == pytest.approx(6 * 900 * 900)


def test_a_filled_hole_carries_on_its_neighbours_material_and_texture(check):
    mesh = build(FAULTS["hole"]).data
    for loop, uv in zip(mesh.loops, mesh.uv_layers.new().data, strict=True):
        uv.uv = mesh.vertices[loop.vertex_index].co.xy / 100
    check()
    count = len(mesh.polygons)
    bpy.ops.wrlconv.fix()
    assert {mesh.materials[face.material_index].name for face in mesh.polygons[count:]} == {"floor"}
    for loop, uv in zip(mesh.loops, mesh.uv_layers[0].data, strict=True):
        assert uv.uv[:] == pytest.approx((mesh.vertices[loop.vertex_index].co.xy / 100)[:], abs=1e-4)


@pytest.mark.parametrize("editing", [None, "level", "other"])
@pytest.mark.parametrize("fault", FAULTS)
def test_fix_is_one_undo_step(check, fault, editing):
    build(FAULTS[fault])
    build([("banner!", [(200, 200, 200), (300, 200, 200), (200, 300, 200)])], "other")
    check()
    bpy.ops.ed.undo_push()
    if editing:
        bpy.context.view_layer.objects.active = bpy.data.objects[editing]
        press(bpy.ops.object.editmode_toggle)
    before = shape()
    press(bpy.ops.wrlconv.fix)
    after = shape()
    bpy.ops.ed.undo()
    assert shape() == before != after
    assert bpy.ops.wrlconv.fix.poll()
    bpy.ops.ed.redo()
    assert shape() == after
    assert not bpy.ops.wrlconv.fix.poll()


@pytest.mark.parametrize("fault", FAULTS)
def test_fix_leaves_alone_what_was_fixed_by_hand(check, fault):
    made = build(FAULTS[fault])
    check()
    bpy.data.objects.remove(made)
    build(room())
    before = shape()
    with pytest.raises(RuntimeError, match="no longer as it was exported"):
        bpy.ops.wrlconv.fix()
    assert shape() == before


def test_fix_never_collapses_an_edge(check):
    made = build(FAULTS["gap"])
    check()
    mesh = bmesh.new()
    mesh.from_mesh(made.data)
    mesh.edges.new([each for each in mesh.verts if each.co.to_tuple(1) in (A, NEAR_A)])
    mesh.to_mesh(made.data)
    before = shape()
    with pytest.raises(RuntimeError, match="would collapse an edge"):
        bpy.ops.wrlconv.fix()
    assert shape() == before


def test_fix_does_not_change_other_users_of_the_mesh(check):
    made = build(FAULTS["hole"])
    check()
    made.copy()
    with pytest.raises(RuntimeError, match="shares its mesh"):
        bpy.ops.wrlconv.fix()


def test_the_filter_lists_what_fix_can_repair(check):
    crossing = [("banner%", [(200, 200, 50), (300, 200, 200), (200, 300, 200)])]
    build([*FAULTS["hole"], *crossing])
    check()
    for name, has_fix in (("intersecting-triangles", False), (halo().report.FIXABLE, True)):
        bpy.ops.wrlconv.filter(name=name)
        bpy.ops.wrlconv.step()
        assert (listed(), bpy.ops.wrlconv.fix.poll()) == ([chosen()], has_fix)
