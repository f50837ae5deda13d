"""Runs commands in turns, and prints their times as rows of Markdown tables."""

import os
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import workloads

Command = list[str | Path]


class MayFail(list[str | Path]):
    """A command whose input is broken on purpose, so that its status may be 1."""


@dataclass
class Bench:
    wrlconv: Path
    earlier: Path | None
    """Another build of the program, to compare with."""
    folder: Path
    runs: int
    seed: int

    def __post_init__(self) -> None:
        self.coin = self.folder / "coin_peer"
        self.out = self.folder / "out"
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
        if status and not (status == 1 and isinstance(command, MayFail)):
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
        self.run(type(command)(["/usr/bin/time", "-q", "-f", "%M", "-o", report, *command]))
        return int(report.read_text()) * 1024 / 1e6

    def floor(self, source: Path, output_bytes: int) -> float:
        """The time that it takes only to read the input and write an output of that size."""
        block = bytearray(1 << 18)
        times = []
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

    def compare_builds(self, label: str, command: Command) -> None:
        """The command, beside the same with the earlier program."""
        assert self.earlier
        now, before = self.seconds(command, type(command)([self.earlier, *command[1:]]))
        row(label, f"{now * 1e3:.2f}", f"{before * 1e3:.2f}", f"{now / before:.2f}")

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
