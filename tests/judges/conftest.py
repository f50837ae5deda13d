"""Outside judges of the built program, which WRLCONV names. tests/real_models.py finds the models."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from real_models import PROJECT, real

WRLCONV = Path(os.environ.get("WRLCONV", PROJECT / "target/release/wrlconv")).resolve()


def wrlconv(*arguments, check=True):
    """Runs the program with --json, and gives its lines."""
    run = subprocess.run([WRLCONV, *map(str, arguments), "--json"], capture_output=True, text=True, check=check)
    return [json.loads(line) for line in run.stdout.splitlines()]


def as_printed(triangles, line):
    """A GLB's triangles in the axes of STL and 3MF, which have Z up for a Halo file. `line` is the file's JSON."""
    return triangles[..., [0, 2, 1]] * [1, -1, 1] if line["profile"] == "halo" else triangles


def assert_judge_passes(script, *options):
    """Runs one of the scripts that judge a whole set of models."""
    command = [sys.executable, Path(__file__).with_name(script), WRLCONV, *options]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    print(run.stdout)
    assert run.returncode == 0, run.stderr


def validate(paths):
    """The Khronos validator's errors and warnings for each file that has any."""
    script = Path(__file__).with_name("validate.mjs")
    run = subprocess.run(["node", script], input="\n".join(map(str, paths)), capture_output=True, text=True, check=True)
    findings = json.loads(run.stdout)
    assert len(findings) == len(paths) > 0
    return {path: found for path, found in findings.items() if found}


@pytest.fixture(scope="session")
def converted(tmp_path_factory):
    """Converts the whole corpus as one batch, once for each set of options."""
    batches = {}

    def convert(*options):
        if options not in batches:
            folder = tmp_path_factory.mktemp("corpus")
            batches[options] = folder, wrlconv(real("corpus"), "-o", folder, *options, check=False)
        return batches[options]

    return convert


@pytest.fixture(scope="session")
def complaints_of_coin(tmp_path_factory):
    """Has Coin read each file, and gives what it says about any."""
    coin = tmp_path_factory.mktemp("coin") / "coin_peer"
    subprocess.run(["g++", "-O2", PROJECT / "tests/bench/coin_peer.cpp", "-lCoin", "-o", coin], check=True)

    def read(paths):
        runs = {path: subprocess.run([coin, path], capture_output=True, check=False) for path in paths}
        assert runs
        return {path: run.stderr for path, run in runs.items() if run.returncode or run.stderr or run.stdout}

    return read
