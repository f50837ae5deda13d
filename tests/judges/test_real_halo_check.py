"""`wrlconv check` against what Tool drew for real levels. docs/halo.md gives the rates that are counted here."""

import re
import subprocess
from collections import Counter

import numpy as np
import pytest
from conftest import PROJECT, WRLCONV, wrlconv

from real_models import listed, real

HALO = "corpus/halo"
PAIRS = [f"{HALO}/{name}" for name in ("monaco-holes", "monaco-edges", "air-a", "air-b-new", "duet")]
PAIRS.append("levels/pairs/dusk")
COMPILED = listed("levels/*.[jJ][mM][sS]")


def files_of(name):
    folder = real(name)
    (source,), (errors,) = folder.glob("*.[jJ][mM][sS]"), folder.glob("*.wrl")
    return source, errors


def check(source, *options):
    (report,) = wrlconv("check", source, *options, check=False)
    return report


def of_kind(report, kind):
    return [problem for problem in report["problems"] if problem["kind"] == kind]


def tools_lines(errors):
    """The distinct lines in Tool's file, read without wrlconv."""
    lists = re.findall(r"point\[([^\]]*)\] \}\s*MaterialBinding \{ value PER_VERTEX", errors.read_text())
    distinct = {tuple(sorted(end.strip() for end in ends.split(","))) for ends in lists}
    return np.array([[end.split() for end in ends] for ends in distinct], float)


def checked_lines(source, kinds, folder):
    """The lines that the check draws for some kinds, read back from an OBJ file."""
    check(source, "-o", folder / "lines.obj", "--markers", "off", "--up", "y")
    points, lines, is_wanted = [], [], False
    for word, *rest in filter(None, map(str.split, (folder / "lines.obj").read_text().splitlines())):
        if word == "o":
            is_wanted = rest[0].startswith(kinds)
        elif word == "v":
            points.append(rest[:3])
        elif word == "l" and is_wanted:
            lines.append([int(index) - 1 for index in rest])
    return np.array(points, float)[np.array(lines)]


def found(wanted, lines):
    """How many of the wanted lines lie on the others from end to end, within Tool's weld distance.

    Their ends need not match, since Tool merges flat neighbours and so draws one line where two triangles are crossed.
    """
    starts, runs = lines[:, 0], lines[:, 1] - lines[:, 0]

    def is_on_a_line(point):
        along = np.clip(((point - starts) * runs).sum(axis=1) / (runs * runs).sum(axis=1), 0, 1)
        return np.linalg.norm(starts + along[:, None] * runs - point, axis=1).min() <= 0.1

    return sum(all(map(is_on_a_line, np.linspace(*line, 5))) for line in wanted)


def documented(kind):
    """The three counts in a row of the guide's table."""
    (row,) = re.findall(rf"^\| {kind} \| (\d+) \| (\d+) \| (\d+)", (PROJECT / "docs/halo.md").read_text(), re.M)
    return tuple(map(int, row))


@pytest.mark.parametrize(
    ("row", "level", "kinds", "at_least"),
    [
        ("Open edges", "monaco-holes", ("open-edge",), 766),
        ("Overshared and flipped edges", "monaco-edges", ("overshared-edge", "flipped-face"), 4),
        ("Lines where faces cross", "air-a", ("intersecting-triangles",), 250),
    ],
)
def test_the_check_finds_tools_lines(row, level, kinds, at_least, tmp_path):
    source, errors = files_of(f"{HALO}/{level}")
    wanted, lines = tools_lines(errors), checked_lines(source, kinds, tmp_path)
    assert found(wanted, lines) >= at_least
    assert (len(wanted), found(wanted, lines), len(lines) - found(lines, wanted)) == documented(row)


@pytest.mark.parametrize(
    ("row", "kind", "levels"),
    [
        ("Collapsed triangles", "degenerate-triangle", PAIRS),
        # The others failed at an earlier stage, and the first of these has crossings.
        ("Nearly coplanar faces", "nearly-coplanar", PAIRS[2:]),
        ("Faces outside the level", "clipped-surface", PAIRS[3:]),
    ],
)
def test_the_check_finds_tools_faces(row, kind, levels):
    counts = np.zeros(3, int)
    for source, errors in map(files_of, levels):
        reports = *wrlconv("inspect", errors), check(source)
        drawn, own = ([set(each["source"]["triangles"]) for each in of_kind(report, kind)] for report in reports)
        hits = sum(any(faces <= tools for faces in own) for tools in drawn)
        counts += len(drawn), hits, sum(not any(faces <= tools for tools in drawn) for faces in own)
    assert tuple(counts) == documented(row)


@pytest.mark.parametrize("name", COMPILED)
def test_nothing_stops_a_file_that_compiled(name):
    source = real(name)
    assert len(COMPILED) == 22
    assert not any(problem["stops_compile"] for problem in check(source)["problems"])
    assert subprocess.run([WRLCONV, "check", source], capture_output=True, check=False).returncode == 0


def test_openings_are_told_apart():
    source, errors = files_of(f"{HALO}/monaco-holes")
    for report in (*wrlconv("inspect", errors), check(source)):
        openings = Counter(problem["opening"] for problem in of_kind(report, "open-edge"))
        assert openings == {"hole": 65, "loose": 16, "crack": 14, "gap": 1}
        (in_a_line,) = (problem for problem in report["problems"] if round(problem["size"]) == 2584)
        assert in_a_line["opening"] == "crack"


def test_crossings_are_pairs_of_pieces_and_the_buried_faces_follow_from_them():
    (report,) = wrlconv("inspect", files_of(f"{HALO}/air-a")[1])
    crossings = {problem["name"] for problem in of_kind(report, "intersecting-triangles")}
    assert len(crossings) == 7
    assert {problem["follows"] for problem in of_kind(report, "clipped-surface")} <= crossings


@pytest.mark.parametrize("source", ["03_lockout.ASS", "elev_back_wworks_collision.JMS"])
def test_later_games_are_refused(source):
    assert check(real(f"{HALO}/halo2-sources/{source}"))["error"]["code"] == "not-halo"
