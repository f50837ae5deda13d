"""A real level with 96 openings, as its maker would meet it. `pytest -s` prints the figures."""

import json
import subprocess
from collections import Counter

import numpy as np
import pytest

from install import PROGRAM, bpy
from levels import Vector, build, clear_scene, export_jms, read_jms, selected
from scene import choose, halo, load_overlay, viewport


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
        is_at = np.abs(np.array(selected("verts")) - corners).max(axis=2) <= 0.11
        exact.append(is_at.any(axis=0).all() and is_at.any(axis=1).all())
    print(f"\nSelect in Mesh got just the corners of {sum(exact)} of {len(exact)} open edges")
    assert len(exact) >= 90
    assert sum(exact) >= len(exact) - 1


def check(path):
    return json.loads(subprocess.run([PROGRAM, "check", path, "--json"], capture_output=True).stdout)["problems"]


@pytest.mark.parametrize("opened", ["errors", "source"])
def test_fix_removes_its_problems_and_adds_none_that_stops_a_compile(monaco, opened, tmp_path):
    before = check(export_jms(tmp_path / "before.JMS"))
    if opened == "source":
        monaco = load_overlay(tmp_path / "before.JMS").problems
    offered, fixed = Counter(), []
    for index, name in enumerate(monaco.names):
        choose(name)
        if bpy.ops.wrlconv.fix.poll():
            bpy.ops.wrlconv.fix()
        if monaco.has_flag(index, halo().problems.HAS_REPAIR):
            offered[monaco.cause(index)["label"]] += 1
            fixed.append((monaco.cause(index)["kind"], monaco.records["center"][index]))
    after = check(export_jms(tmp_path / "after.JMS"))
    print(f"\nFix was offered for {len(fixed)} of {len(monaco.names)} problems: {dict(offered)}")

    stoppers = [{each["id"]: each for each in found if each["stops_compile"]} for found in (before, after)]
    print(f"Problems that stop a compile: {len(stoppers[0])} before, {len(stoppers[1])} after")
    assert stoppers[1].keys() <= stoppers[0].keys()
    for kind, center in fixed:
        assert not [each for each in after if each["kind"] == kind and np.allclose(each["center"], center, atol=0.2)]
    assert len(fixed) >= 20


def test_going_to_a_problem_shows_its_corners(monaco):
    graph, view, hidden, cut_off = bpy.context.evaluated_depsgraph_get(), viewport().region_3d, [], []
    for corners in open_edges(monaco):
        eye = view.view_location + view.view_rotation @ Vector((0, 0, view.view_distance))
        rays = [Vector(corner) - eye for corner in corners]
        # A corner lies on the level, so a ray stops just short of it.
        hits = [bpy.context.scene.ray_cast(graph, eye, ray.normalized(), distance=0.997 * ray.length) for ray in rays]
        hidden.append(any(hit[0] for hit in hits))
        seen = [view.view_rotation.inverted() @ ray for ray in rays]
        # A viewport with its sidebar open is about square, and half of its side is 0.4 of the distance.
        cut_off.append(any(max(abs(x), abs(y)) > -0.4 * z * 50 / viewport().lens for x, y, z in seen))
    print(f"\nOf {len(hidden)}, {sum(hidden)} have a corner behind the level, and {sum(cut_off)} one out of view")
    assert sum(hidden) <= len(hidden) / 8
    assert sum(cut_off) <= len(hidden) / 8
