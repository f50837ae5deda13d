"""A real level with 96 openings, as its maker would meet it. `pytest -s` prints the figures."""

import json
import shutil
import subprocess

import numpy as np
import pytest

from install import PROGRAM, bpy
from levels import Vector, build, clear_scene, export_jms, normals_by_face, parent_to_frame, read_jms, selected
from scene import choose, halo, let_timer_run, load_overlay, shown, verdict, viewport


@pytest.fixture
def monaco(corpus):
    clear_scene()
    build(read_jms(corpus / "halo/monaco-holes/monaco.JMS"))
    return load_overlay(corpus / "halo/monaco-holes/monaco_errors.wrl").problems


def open_edges(problems):
    """Goes to each open edge, and gives the corners that Tool drew for it."""
    for index, name in enumerate(problems.names):
        if problems.cause(index)["kind"] == "open-edge":
            choose(name)
            yield np.unique(halo().problems.vertices_of(problems.lines, index)["position"], axis=0)


def test_select_in_mesh_gets_each_problems_corners(monaco):
    exact = []
    for corners in open_edges(monaco):
        bpy.ops.wrlconv.select_in_mesh()
        at_fault = monaco.at_fault(shown().chosen)
        if "edges" in at_fault:
            is_at = np.abs(np.array(selected("verts")) - corners).max(axis=2) <= 0.11
            exact.append(is_at.any(axis=0).all() and is_at.any(axis=1).all())
        else:
            # The advice names these faces. The level has some of its faces twice.
            exact.append(places(selected("faces")) == places(at_fault["faces"]))
    print(f"\nSelect in Mesh got just the corners of {sum(exact)} of {len(exact)} open edges")
    assert len(exact) >= 90
    assert sum(exact) >= len(exact) - 1


def places(faces):
    return {frozenset(Vector(corner).to_tuple(2) for corner in face) for face in faces}


def check(path):
    return json.loads(subprocess.run([PROGRAM, "check", path, "--json"], capture_output=True).stdout)["problems"]


def stoppers(path):
    return {each["id"] for each in check(path) if each["stops_compile"]}


@pytest.mark.parametrize("opened", ["errors", "source"])
def test_fix_closes_one_problem_after_another(monaco, opened, tmp_path):
    before = stoppers(export_jms(tmp_path / "before.JMS"))
    if opened == "source":
        monaco = load_overlay(tmp_path / "before.JMS").problems
    for name in monaco.names:
        choose(name)
        if bpy.ops.wrlconv.fix.poll():
            bpy.ops.wrlconv.fix()
    after = stoppers(export_jms(tmp_path / "after.JMS"))
    print(f"\nOf {len(before)} that stop the compile, {len(after)} are left")
    assert len(shown().repaired) >= len(before) == 96
    assert not after


@pytest.mark.parametrize(("large", "most_left"), [(False, 5), (True, 0)])
def test_fix_all_seals_the_level(corpus, tmp_path, large, most_left):
    clear_scene()
    made = build(read_jms(corpus / "halo/monaco-holes/monaco.JMS"))
    parent_to_frame(made)
    made.data.shade_smooth()
    made.data.set_sharp_from_angle(angle=0.5)
    normals = normals_by_face(made)
    path = export_jms(tmp_path / "monaco.JMS")
    harms = count_harms(path)

    assert bpy.ops.wrlconv.check_level(filepath=str(path)) == {"FINISHED"}
    assert verdict() == "96 problems stop the compile"
    promised = shown().found.plan.stoppers["after_large" if large else "after_small"]
    assert bpy.ops.wrlconv.fix_all(large=large) == {"FINISHED"}
    export_jms(path)
    let_timer_run()
    assert shown().found.stoppers() == promised <= most_left
    assert most_left or verdict() == "Nothing stops the compile"
    assert count_harms(path) <= harms
    assert not made.data.validate()

    # The faces around a vertex that has moved lean a little differently.
    after = normals_by_face(made)
    cosines = np.array([(normals[face] * after[face]).sum(axis=1).min() for face in normals if face in after])
    turned = np.degrees(np.arccos(cosines.clip(-1, 1)))
    print(f"\nOf {len(turned)} untouched faces, {(turned > 1).sum()} turned by over 1 degree, at most {turned.max()}")
    assert (turned > 1).sum() == 0


def count_harms(path):
    kinds = ("intersecting-triangles", "overlapping-surfaces")
    return sum(each["lines"] + each["faces"] for each in check(path) if each["kind"] in kinds)


def test_an_export_shows_new_damage_when_tools_errors_were_opened(corpus, tmp_path):
    folder = shutil.copytree(corpus / "halo/air-a", tmp_path / "air", copy_function=shutil.copyfile)
    folder.chmod(0o755)
    clear_scene()
    build(read_jms(folder / "air_a_new.JMS"))
    load_overlay(folder / "air_a_new_errors.wrl")
    assert verdict().startswith("Nothing stops the compile")
    bpy.data.materials["metal flat generic"].name = "metal flat generic!"
    export_jms(folder / "air_a_new.JMS")
    let_timer_run()
    assert verdict() == "53 problems stop the compile"
    assert shown().found.changes["new"] >= 53


def test_going_to_a_problem_shows_its_corners(monaco):
    graph = bpy.context.evaluated_depsgraph_get()
    view = viewport().region_3d
    hidden = []
    cut_off = []
    for corners in open_edges(monaco):
        eye = view.view_location + view.view_rotation @ Vector((0, 0, view.view_distance))
        rays = [Vector(corner) - eye for corner in corners]
        # A corner lies on the level, so a ray stops just short of it.
        hits = [bpy.context.scene.ray_cast(graph, eye, ray.normalized(), distance=0.997 * ray.length) for ray in rays]
        hidden.append(np.mean([hit[0] for hit in hits]))
        seen = [view.view_rotation.inverted() @ ray for ray in rays]
        # A viewport with its sidebar open is about square, and half of its side is 0.4 of the distance.
        cut_off.append(any(max(abs(x), abs(y)) > -0.4 * z * 50 / viewport().lens for x, y, z in seen))
    print(f"\nOf {len(hidden)}, {np.count_nonzero(hidden)} have corners behind the level, at most {max(hidden):.0%}")
    assert not any(cut_off)
    assert np.count_nonzero(hidden) <= len(hidden) / 6
    assert max(hidden) <= 0.5
