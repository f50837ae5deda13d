#!/usr/bin/env python3
"""Times whole wrlconv processes beside Coin3D, and prints ratios and peak memory as Markdown tables.

Needs Linux, GNU time, g++ and Debian's libcoin-dev. The rows for real files need `tests/fetch_models.py corpus`.
"""

import argparse
import gzip
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import workloads

sys.path.append(str(Path(__file__).resolve().parents[1]))
from real_models import MODELS, PROJECT

CORPUS = MODELS / "corpus"
MONACO = CORPUS / "halo/monaco-holes/monaco_errors.wrl"

Command = list[str | Path]


@dataclass
class Bench:
    wrlconv: Path
    folder: Path
    runs: int
    seed: int

    def __post_init__(self) -> None:
        self.coin, self.out = self.folder / "coin_peer", self.folder / "out"
        subprocess.run(["g++", "-O2", Path(__file__).with_name("coin_peer.cpp"), "-lCoin", "-o", self.coin], check=True)

    def make(self, workload: workloads.Workload, scale: float) -> Path:
        path = self.folder / f"{workload.__name__}-{scale:g}.wrl"
        if not path.exists():
            random.seed(self.seed)
            with path.open("w") as file:
                file.writelines(workload(scale))
            os.sync()
        return path

    def convert(self, source: Path, *options: str | Path) -> Command:
        return [self.wrlconv, source, "-o", f"{self.out}/", "--quiet", *options]

    def run(self, command: Command) -> float:
        """Each run writes new files, since replacing one makes the file system flush it."""
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir()
        start = time.perf_counter()
        status = subprocess.call(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        # The corpus holds a few files that are broken on purpose, and so are the levels that are checked.
        if status and CORPUS not in command and "check" not in command:
            raise RuntimeError(f"{command} failed")
        return seconds

    def seconds(self, *commands: Command) -> list[float]:
        """The median of each command. They take turns, so that a busy moment slows them alike."""
        slowest = max(map(self.run, commands))
        rounds = [[self.run(command) for command in commands] for _ in range(self.runs * (10 if slowest < 0.1 else 1))]
        return [statistics.median(times) for times in zip(*rounds, strict=True)]

    def megabytes(self, command: Command) -> float:
        """Measured through GNU time, since a child of this process would inherit its peak."""
        report = self.folder / "peak"
        self.run(["/usr/bin/time", "-q", "-f", "%M", "-o", report, *command])
        return int(report.read_text()) * 1024 / 1e6

    def floor(self, source: Path, output_bytes: int) -> float:
        """The time that it takes only to read the input and write an output of that size."""
        block, times = bytearray(1 << 18), []
        for _ in range(self.runs):
            (self.out / "floor").unlink(missing_ok=True)
            start = time.perf_counter()
            with source.open("rb", buffering=0) as reader, (self.out / "floor").open("wb", buffering=0) as writer:
                while reader.readinto(block):
                    pass
                for written in range(0, output_bytes, len(block)):
                    writer.write(memoryview(block)[: output_bytes - written])
            times.append(time.perf_counter() - start)
        return statistics.median(times)

    def compare(self, label: str, source: Path, *options: str | Path, coin_mode: Sequence[str | Path] = ()) -> None:
        ours = self.convert(source, *options)
        own, peer = self.seconds(ours, [self.coin, *coin_mode, source])
        peak = self.megabytes(ours)
        output_bytes = sum(file.stat().st_size for file in self.out.iterdir())
        sizes = (f"{size / 1e6:.2f}" for size in (source.stat().st_size, output_bytes))
        times = (f"{seconds * 1e3:.1f}" for seconds in (self.floor(source, output_bytes), own, peer))
        row(label, *sizes, *times, f"{peer / own:.1f}", f"{peak:.0f}")

    def grow(self, label: str, small: Command, large: Command) -> None:
        before, after = self.seconds(small, large)
        memory = self.megabytes(large) / self.megabytes(small)
        row(label, f"{before * 1e3:.1f}", f"{after * 1e3:.1f}", f"{after / before:.1f}", f"{memory:.1f}")


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def beside_coin(title: str) -> None:
    table(title, "Input", "MB in", "MB out", "Only I/O ms", "wrlconv ms", "Coin ms", "Times as fast", "Peak MB")


def main_inputs(bench: Bench, scale: float) -> None:
    beside_coin("Whole conversion to GLB, beside Coin's reading")
    for workload in workloads.LARGE:
        bench.compare(workload.__name__, bench.make(workload, scale), "--profile", "plain")
    bench.compare("halo, Halo profile", bench.make(workloads.halo, scale))
    if MONACO.exists():
        bench.compare("monaco-holes", MONACO, "--profile", "plain")
        bench.compare("monaco-holes, Halo profile", Path(shutil.copy(MONACO, bench.folder)))
        bench.compare("monaco-holes, with its 3.8 MB source", MONACO)


def writers(bench: Bench, scale: float) -> None:
    beside_coin("Each writer, beside Coin's conversion to VRML 2.0")
    convert = ["-o", bench.out / "coin.wrl"]
    for target in ("glb", "gltf", "obj", "vrml2", "stl"):
        bench.compare(f"scan_v1 to {target}", bench.make(workloads.scan_v1, scale), "--to", target, coin_mode=convert)


def features(bench: Bench, scale: float) -> None:
    beside_coin("Other features, to GLB, beside Coin's reading")
    for workload in workloads.FEATURES:
        mode = ["-t"] if workload in workloads.GENERATED else []
        bench.compare(workload.__name__, bench.make(workload, scale), coin_mode=mode)
    zipped = bench.folder / "zipped.wrl.gz"
    zipped.write_bytes(gzip.compress(bench.make(workloads.scan_v2, scale).read_bytes(), 6))
    bench.compare("scan_v2, gzipped", zipped)


def real_models(bench: Bench, _scale: float) -> None:
    models = sorted(CORPUS.glob("vrml*/**/*.wrl"), key=lambda path: -path.stat().st_size)
    if models:
        beside_coin("The corpus's largest models, to GLB, beside Coin's reading")
        for model in models[:5]:
            bench.compare(model.stem, model)


def growth(bench: Bench, scale: float) -> None:
    table("Ten times the input", "Input", "Tenth ms", "Whole ms", "Time grows", "Memory grows")
    for workload in workloads.LARGE + workloads.FEATURES[:-1] + workloads.GROWING:
        sizes = (bench.make(workload, part) for part in (scale / 10, scale))
        bench.grow(workload.__name__, *(bench.convert(size, "--profile", "plain") for size in sizes))
    bench.grow("halo, Halo profile", *(bench.convert(bench.make(workloads.halo, part)) for part in (scale / 10, scale)))
    if MONACO.exists():
        larger = bench.folder / "larger.JMS"
        larger.write_text(workloads.repeated_level(MONACO.with_name("monaco.JMS").read_text(), 10))
        bench.grow("monaco-holes' source", bench.convert(MONACO), bench.convert(MONACO, "--source", larger))


def halo_levels(bench: Bench, scale: float) -> None:
    table("Halo levels", "Input", "First ms", "Second ms", "Time grows", "Memory grows")
    for make in (workloads.long_lines, workloads.one_block):
        commands = []
        for count in (int(1000 * scale), int(10000 * scale)):
            random.seed(bench.seed)
            errors, level = (bench.folder / f"{make.__name__}-{count}{end}" for end in ("_errors.wrl", ".JMS"))
            for path, text in zip((errors, level), make(count), strict=True):
                path.write_text(text)
            commands.append(bench.convert(errors))
        bench.grow(f"{make.__name__}, then ten times as many", *commands)
    if MONACO.exists():
        source, larger = MONACO.with_name("monaco.JMS"), bench.folder / "larger.JMS"
        larger.write_text(workloads.repeated_level(source.read_text(), 10))
        check: Command = [bench.wrlconv, "check", source]
        bench.grow("diagnosing monaco-holes, then checking its JMS", bench.convert(MONACO), check)
        bench.grow("checking monaco's JMS, then ten copies of it", check, [bench.wrlconv, "check", larger])


def library(bench: Bench, scale: float) -> None:
    table("The library, beside the command line", "Input", "Library ms", "Command line ms")
    for workload in (workloads.tiny, workloads.halo, workloads.scan_v1, workloads.assembly):
        source = bench.make(workload, scale)
        program: Command = [bench.wrlconv.parent / "examples/library", source, bench.out / "model.glb"]
        row(workload.__name__, *(f"{seconds * 1e3:.1f}" for seconds in bench.seconds(program, bench.convert(source))))


def batch(bench: Bench, _scale: float) -> None:
    if CORPUS.exists():
        table("The corpus as one batch", "1 job ms", "2 jobs ms", "Times as fast", "The machine's own", "Peak MB")
        commands = [bench.convert(CORPUS, "--jobs", jobs) for jobs in "12"]
        # Two whole batches at once show how much a second core can give here at all.
        script = 'for n in 1 2; do "$0" "$1" -o "$2/$n/" --quiet --jobs 1 & done; wait'
        one, two, pair = bench.seconds(*commands, ["sh", "-c", script, bench.wrlconv, CORPUS, bench.out])
        ratios = f"{one / two:.2f}", f"{2 * one / pair:.2f}"
        row(f"{one * 1e3:.0f}", f"{two * 1e3:.0f}", *ratios, f"{bench.megabytes(commands[1]):.0f}")


def main() -> None:
    every_part = main_inputs, writers, features, real_models, growth, halo_levels, library, batch
    parts = {part.__name__: part for part in every_part}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=11)
    options = parser.parse_args()
    subprocess.run(["cargo", "build", "--release", "--locked", "--bins", "--examples"], cwd=PROJECT, check=True)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(PROJECT / "target/release/wrlconv", Path(folder), options.runs, options.seed)
        for name in options.only:
            parts[name](bench, options.scale)


if __name__ == "__main__":
    main()
