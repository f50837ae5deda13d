import os
import re
import shutil
from collections import Counter

import bpy
import numpy as np
import pytest
from conftest import PROJECT, validate, wrlconv

from real_models import listed, real


def errors_of(level):
    (path,) = real(f"corpus/halo/{level}").glob("*.wrl")
    return path


def lines_by_kind(problems):
    return dict(sum((Counter({problem["kind"]: problem["lines"]}) for problem in problems), Counter()))


@pytest.mark.parametrize(
    ("level", "red_lines", "kinds"),
    [
        ("monaco-holes", 766, {"bad-edge": 96, "degenerate-triangle": 1}),
        ("monaco-edges", 4, {"bad-edge": 1}),
        ("air-a", 255, {"bad-edge": 241, "nearly-coplanar": 12, "clipped-surface": 32}),
        ("air-b-new", 0, {"leaky-portal": 1, "clipped-surface": 26}),
        ("duet", 0, {"nearly-coplanar": 6, "leaky-portal": 5}),
        ("cairo-early", 7, {"bad-edge": 3, "nearly-coplanar": 67, "leaky-portal": 1, "clipped-surface": 4}),
        ("cairo-late", 18, {"bad-edge": 11, "nearly-coplanar": 125, "leaky-portal": 3, "clipped-surface": 4}),
    ],
)
def test_problems_without_a_source(level, red_lines, kinds, tmp_path):
    (report,) = wrlconv("inspect", shutil.copy(errors_of(level), tmp_path))
    assert Counter(problem["kind"] for problem in report["problems"]) == kinds
    assert sum(problem["lines"] for problem in report["problems"]) == red_lines
    assert report["warnings"] == []


@pytest.mark.parametrize(
    ("level", "lines"),
    [
        ("monaco-holes", {"open-edge": 766}),
        ("monaco-edges", {"overshared-edge": 3, "flipped-face": 1}),
        ("air-a", {"intersecting-triangles": 255}),
        ("air-b-new", {}),
        ("duet", {}),
    ],
)
def test_the_source_tells_red_lines_apart_and_names_every_triangle(level, lines):
    (report,) = wrlconv("inspect", errors_of(level))
    assert lines_by_kind(report["problems"]) == lines
    assert all(problem["source"]["triangles"] and problem["source"]["materials"] for problem in report["problems"])
    assert all(("hole" in problem) == (problem["kind"] == "open-edge") for problem in report["problems"])


@pytest.mark.parametrize("source", ["duet/duet.jms", "air-b-new/air_b_new.JMS", "halo2-sources/03_lockout.ASS"])
@pytest.mark.parametrize("level", ["monaco-holes", "air-a", "cairo-late"])
def test_the_wrong_source_gives_a_warning_and_no_diagnosis(level, source):
    (report,) = wrlconv("inspect", errors_of(level), "--source", real(f"corpus/halo/{source}"))
    assert "source-mismatch" in [warning["code"] for warning in report["warnings"]]
    assert not any("source" in problem for problem in report["problems"])


def with_the_mended_export(folder, older):
    files = [
        shutil.copy(path, folder) for path in (errors_of("monaco-holes"), real("corpus/halo/monaco-edges/monaco.JMS"))
    ]
    os.utime(folder / older, (0, 0))
    (report,) = wrlconv("inspect", files[0])
    return report


def test_a_newer_export_shows_what_is_fixed_in_the_source(tmp_path):
    report = with_the_mended_export(tmp_path, older="monaco_errors.wrl")
    assert [warning["code"] for warning in report["warnings"]] == ["source-newer"]
    assert sum(problem["lines"] for problem in report["problems"] if problem.get("fixed_in_source")) > 750


def test_an_older_export_that_does_not_fit_is_not_used(tmp_path):
    report = with_the_mended_export(tmp_path, older="monaco.JMS")
    assert "source-mismatch" in [warning["code"] for warning in report["warnings"]]
    assert lines_by_kind(report["problems"]) == {"bad-edge": 766}


@pytest.mark.parametrize(
    ("source", "triangle", "objects"),
    [
        ("03_lockout.ASS", "-1 -1 1, -1 1 -1, -1 -1 -1", ["frame_root"]),
        ("elev_back_wworks_collision.JMS", "40 -50 -20, -40 -50 -20, -40 50 -20", None),
    ],
)
def test_later_sources_load(source, triangle, objects, tmp_path):
    errors = tmp_path / "errors.wrl"
    faces = f"IndexedFaceSet {{ coord Coordinate {{ point [ {triangle} ] }} coordIndex [ 0 1 2 -1 ] }}"
    errors.write_text(f'#VRML V2.0 utf8\nShape {{ geometry DEF "degenerate triangle" {faces} }}')
    (report,) = wrlconv("inspect", errors, "--source", real(f"corpus/halo/halo2-sources/{source}"))
    assert report["problems"][0]["source"]["triangles"] == [0]
    assert report["problems"][0]["source"].get("objects") == objects


@pytest.mark.parametrize("target", ["glb", "gltf"])
def test_the_khronos_validator_has_nothing_to_say(target, tmp_path):
    lines = wrlconv(real("corpus/halo"), "-o", tmp_path, "--to", target)
    assert len(lines) == 7
    assert validate([line["output"] for line in lines]) == {}


def imported(path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    (bpy.ops.import_scene.gltf if path.suffix == ".glb" else bpy.ops.wm.obj_import)(filepath=str(path))
    return bpy.context.scene.objects


@pytest.mark.parametrize("markers", ["on", "off"])
@pytest.mark.parametrize("suffix", [".glb", ".obj"])
@pytest.mark.parametrize("level", [name.split("/")[2] for name in listed("corpus/halo/*.wrl")])
def test_blender_has_a_vertex_at_every_source_point(level, suffix, markers, tmp_path):
    errors = errors_of(level)
    output = tmp_path / f"errors{suffix}"
    wrlconv(errors, "-o", output, "--markers", markers)
    vertices = np.array([each.matrix_world @ vertex.co for each in imported(output) for vertex in each.data.vertices])
    lists = " ".join(re.findall(r"point\s*\[([^\]]*)\]", errors.read_text()))
    points = np.unique(np.array(lists.replace(",", " ").split(), float).reshape(-1, 3), axis=0)
    assert max(np.linalg.norm(vertices - point, axis=1).min() for point in points) < 0.02


def test_blender_shows_each_problem_under_its_name_in_its_colour(tmp_path):
    (line,) = wrlconv(PROJECT / "tests/fixtures/halo/arena_errors.wrl", "-o", tmp_path / "arena.glb")
    objects = imported(tmp_path / "arena.glb")
    assert sorted(objects.keys()) == sorted(problem["name"] for problem in line["problems"])
    for problem in line["problems"]:
        each = objects[problem["name"]]
        assert [each[key] for key in ("kind", "cause", "fix")] == [problem[key] for key in ("kind", "cause", "fix")]
        assert list(each.location) == pytest.approx(problem["center"])
        assert each.data.polygons, "a problem without faces has no colour in the viewport"
    assert list(objects["leaky-portal 1"].active_material.diffuse_color) == [1, 1, 0, 1]


@pytest.mark.parametrize("suffix", [".glb", ".obj"])
def test_degenerate_and_duplicate_faces_survive_the_import(suffix, tmp_path):
    errors = tmp_path / "errors.wrl"
    errors.write_text(
        "#VRML V1.0 ascii\nSeparator { Coordinate3 { point [0 0 0, 9 0 0, 0 9 0] } MaterialBinding { value PER_FACE }"
        " Material { diffuseColor [1 0.5 0] transparency [0] }"
        " IndexedFaceSet { coordIndex [0,1,2,-1, 0,1,2,-1, 0,0,1,-1, 2,2,2,-1] } }"
    )
    wrlconv(errors, "-o", errors.with_suffix(suffix), "--markers", "off")
    assert [len(each.data.polygons) for each in imported(errors.with_suffix(suffix))] == [4]
