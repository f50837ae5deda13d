"""What the judges of geometry and of motion share: their options, running the program, and the verdict."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))
from real_models import MODELS, is_left_out

EXPECTED = Path(__file__).with_name("expected")

# A judge converts one model in a scratch folder, and lists how the result differs from what is expected.
Judge = Callable[[argparse.Namespace, Path, dict, Path], list[str]]


class ConversionError(Exception):
    def __init__(self, run: subprocess.CompletedProcess) -> None:
        super().__init__(f"exit {run.returncode}: {' '.join(run.stderr.split())[:200]}")
        self.status = run.returncode


def convert(program: Path, source: Path, target: Path, root: Path, *options: str) -> Path:
    command = [program, source, "-o", target, "--asset-root", root, *options]
    run = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=120)
    if run.returncode:
        raise ConversionError(run)
    return target


def parser_for(description: str, sets: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("program", type=lambda text: Path(text).resolve())
    parser.add_argument("--set", choices=sets, default=sets[0], help="which models to judge")
    parser.add_argument("--only", default="", help="only those whose names start so, such as vrml1/coin")
    return parser


def folder_of(model_set: str) -> Path:
    """The set `moving` was made for the project. The others are public models."""
    return Path(__file__).with_name(model_set) if model_set == "moving" else MODELS / model_set


def exceptions_for(model_set: str) -> set[str]:
    """The models that the judge is wrong about. Each line of the file has a name, a tab and the reason."""
    path = EXPECTED / f"{model_set}-exceptions.tsv"
    return {line.split("\t")[0] for line in path.read_text().splitlines()} if path.exists() else set()


def faults_of(judge: Judge, options: argparse.Namespace, name: str, expected: dict) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return "; ".join(judge(options, folder_of(options.set) / name, expected, Path(scratch)))
        except (ConversionError, ValueError, LookupError, TypeError, OSError, subprocess.TimeoutExpired) as error:
            return f"{type(error).__name__}: {error}"


def judge_all(judge: Judge, options: argparse.Namespace, *, exceptions_must_fail: bool) -> int:
    """Prints each fault and a count, and gives the exit status."""
    rows = json.loads((EXPECTED / f"{options.set}.json").read_text())
    chosen = [name for name in rows if name.startswith(options.only)]
    names = [name for name in chosen if not is_left_out(folder_of(options.set) / name)]
    with ProcessPoolExecutor() as pool:
        results = pool.map(partial(faults_of, judge, options), names, [rows[name] for name in names])
        faults = {name: fault for name, fault in zip(names, results, strict=True) if fault}

    excepted = exceptions_for(options.set)
    for name, fault in faults.items():
        print("excepted" if name in excepted else "FAILED", name, fault, sep="\t")
    stale = [name for name in names if exceptions_must_fail and name in excepted and name not in faults]
    for name in stale:
        print("STALE", name, "passes: drop its exception", sep="\t")
    failed = len(faults.keys() - excepted)
    print(
        f"{options.set}: {len(names) - len(faults)} passed, {failed} failed, {len(faults) - failed} excepted, "
        f"{len(chosen) - len(names)} not at hand"
    )
    return 1 if failed or stale or not names else 0
