"""The corpus as STL, read by trimesh."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import trimesh
from conftest import as_printed

import geometry


@pytest.fixture(scope="module")
def models(converted):
    """The line of JSON for each model's STL, with the paths of its GLB and its VRML 2.0."""
    batches = [converted("--to", target, "--jobs", 2)[1] for target in ("stl", "glb", "vrml2")]
    stl, glb, vrml = ({line["input"]: line for line in lines if line["status"] == "converted"} for lines in batches)
    assert stl.keys() == glb.keys()
    return [(line, Path(glb[name]["output"]), Path(vrml[name]["output"])) for name, line in stl.items()]


def test_each_stl_has_the_area_and_bounds_of_the_glbs_triangles(models):
    with_faces = [(line, glb) for line, glb, _ in models if line["counts"]["triangles"]]
    assert len(with_faces) > 500
    wrong = []
    for line, glb in with_faces:
        stl = line["output"]
        mesh = trimesh.load_mesh(stl, process=False)
        read = geometry.read_glb(glb)
        triangles = [as_printed(each, line) for each in read.triangles]
        expected = geometry.Geometry(triangles=triangles, colours=read.colours).summary()
        bounds = np.array([expected["min"], expected["max"]])
        same_bounds = len(mesh.faces) and np.allclose(mesh.bounds, bounds, rtol=0, atol=1e-5 * np.abs(bounds).max())
        if not (same_bounds and mesh.area == pytest.approx(expected["area"], rel=1e-3)):
            wrong.append(stl)
    assert wrong == []


def test_lines_and_points_are_a_loss(models):
    for line, _, _ in models:
        losses = {
            warning["message"]: warning["count"] for warning in line["warnings"] if warning["code"] == "format-loss"
        }
        for kind in ("lines", "points"):
            assert losses.get(f"STL has no {kind}; they were left out", 0) == line["counts"][kind], line["input"]


def faces_at_each_edge(part):
    """For the polygons of one Transform of a VRML output, which are still as the input has them."""
    counts = Counter()
    for points, polygons in re.findall(
        r"IndexedFaceSet.*?coord Coordinate { point \[\n(.*?)\].*?coordIndex \[\n(.*?)\]", part, re.S
    ):
        points = points.splitlines()
        for polygon in polygons.splitlines():
            corners = [points[int(index)] for index in polygon.split()[:-1]]
            counts.update(frozenset(edge) for edge in zip(corners, corners[1:] + corners[:1], strict=True))
    return {count for edge, count in counts.items() if len(edge) == 2}


def test_closed_solids_stay_closed(models):
    opened, closed = [], 0
    for line, _, vrml in models:
        if set().union(*map(faces_at_each_edge, vrml.read_text().split("Transform {"))) == {2}:
            closed += 1
            mesh = trimesh.load_mesh(line["output"], process=False)
            _, vertex_of = np.unique(mesh.vertices, axis=0, return_inverse=True)
            edges = np.sort(vertex_of[mesh.edges], axis=1)
            # Where two solids touch, an edge has four faces.
            if (np.unique(edges, axis=0, return_counts=True)[1] % 2).any():
                opened.append(line["input"])
    print(f"{closed - len(opened)} of {closed} closed models are closed as STL")
    assert closed > 100
    assert opened == []
