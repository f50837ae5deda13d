"""Outside judges of the built program, which WRLCONV names. They need the corpus in ../shared."""

import json
import os
import subprocess
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
SHARED = PROJECT.parent / "shared"
CORPUS = SHARED / "corpus"
WRLCONV = Path(os.environ.get("WRLCONV", PROJECT / "target/release/wrlconv")).resolve()
HALO_FILES = sorted(CORPUS.glob("halo/*/*.wrl"))


def wrlconv(*arguments, check=True):
    """Runs the program with --json, and gives its lines."""
    run = subprocess.run([WRLCONV, *map(str, arguments), "--json"], capture_output=True, text=True, check=check)
    return [json.loads(line) for line in run.stdout.splitlines()]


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
            batches[options] = folder, wrlconv(CORPUS, "-o", folder, *options, check=False)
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
