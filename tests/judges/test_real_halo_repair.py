"""`wrlconv repair` on real levels: two that their maker had to mend, and others in which faults are planted."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from conftest import wrlconv
from damage_level import Level

from real_models import listed, real

HOLES = "corpus/halo/monaco-holes/monaco.JMS"
EDGES = "corpus/halo/monaco-edges/monaco.JMS"
# The box has too few faces to keep faults apart.
ROOMY = [name for name in listed("levels/compiled/*.[jJ][mM][sS]") if "/box/" not in name]
SEEDS = 4
FAULTS = 14


def run(*arguments):
    (report,) = wrlconv(*arguments, check=False)
    return report


def stoppers(report):
    return sum(problem["stops_compile"] for problem in report["problems"])


def clashes(report):
    """Joining pieces regroups crossings, so their lines are counted and not the problems."""
    counts = Counter()
    for problem in report["problems"]:
        if problem["kind"] in ("intersecting-triangles", "overlapping-surfaces", "degenerate-triangle"):
            counts[problem["kind"]] += problem["lines"] + problem["faces"]
    return counts


def area(path):
    level = Level(path)
    a, b, c = np.array([level.corners(face) for face in level.faces]).transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


@pytest.mark.parametrize(("name", "options", "most_left"), [(HOLES, [], 5), (HOLES, ["--large"], 0), (EDGES, [], 0)])
def test_a_real_level_is_sealed_and_gains_no_clash(name, options, most_left, tmp_path):
    repaired = run("repair", real(name), "-o", tmp_path / "out.JMS", *options)
    before, after = run("check", real(name)), run("check", tmp_path / "out.JMS")
    assert repaired["problems"] == after["problems"]
    assert stoppers(after) <= most_left < stoppers(before)
    assert clashes(after) <= clashes(before)


def test_most_holes_of_the_real_level_are_covered_and_no_advice_renames_a_material():
    problems = run("check", real(HOLES))["problems"]
    openings = Counter(problem["opening"] for problem in problems if "opening" in problem)
    covered = Counter(problem["opening"] for problem in problems if problem.get("covered"))
    assert (openings["hole"], openings["loose"]) == (65, 16)
    assert covered["hole"] >= 57 and covered["loose"] == 8
    assert all("advice" in problem for problem in problems if problem["stops_compile"])
    assert not any("rename" in f"{problem['fix']} {problem.get('advice')}".lower() for problem in problems)


@pytest.mark.parametrize("name", listed("levels/*.[jJ][mM][sS]"))
def test_a_sound_file_comes_out_the_same_bytes(name, tmp_path):
    assert run("repair", real(name), "-o", tmp_path / "out.JMS", "--large")["changes"] == []
    assert (tmp_path / "out.JMS").read_bytes() == real(name).read_bytes()


@pytest.mark.parametrize("name", ROOMY)
def test_planted_faults_are_closed_and_the_area_is_back(name, tmp_path):
    damaged, mended = tmp_path / "damaged.JMS", tmp_path / "mended.JMS"
    sound_area = area(real(name))
    for seed in range(SEEDS):
        options = [f"--seed={seed}", f"--count={FAULTS}"]
        command = [sys.executable, Path(__file__).with_name("damage_level.py"), real(name), damaged, *options]
        planted = [json.loads(line) for line in subprocess.check_output(command, text=True).splitlines()]
        report = run("repair", damaged, "-o", mended, "--large", "--force")
        assert report["stoppers_before"] >= len(planted) == FAULTS
        assert stoppers(report) == 0, seed
        assert area(mended) == pytest.approx(sound_area, rel=0.002), seed
