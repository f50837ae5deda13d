#!/usr/bin/env python3
"""Times whole wrlconv processes beside Coin3D, and prints ratios and peak memory as Markdown tables.

Needs Linux, GNU time, g++ and Debian's libcoin-dev. The rows for real files need `tests/fetch_models.py corpus field`.
"""

import argparse
import gzip
import json
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import halo_workloads
import workloads
from timing import Bench, Command, MayFail, beside_coin, row, table

sys.path.append(str(Path(__file__).resolve().parents[1]))
from real_models import MODELS, PROJECT

CORPUS = MODELS / "corpus"
MONACO = CORPUS / "halo/monaco-holes/monaco_errors.wrl"


def main_inputs(bench: Bench, scale: float) -> None:
    beside_coin("Whole conversion to GLB, beside Coin's reading")
    for workload in workloads.LARGE:
        bench.compare(workload.__name__, bench.make(workload, scale), "--profile", "plain")
    bench.compare("halo, Halo profile", bench.make(workloads.halo, scale))
    if MONACO.exists():
        bench.compare("monaco-holes, Halo profile", Path(shutil.copy(MONACO, bench.folder)))
        bench.compare("monaco-holes, with its 3.8 MB source", MONACO)


def writers(bench: Bench, scale: float) -> None:
    beside_coin("Each writer, beside Coin's conversion to VRML 2.0")
    convert: Command = ["-o", bench.out / "coin.wrl"]
    for target in ("glb", "gltf", "obj", "vrml2", "stl", "3mf"):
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
    beside_coin("Large public models, to GLB, beside Coin's reading")
    models = sorted(CORPUS.glob("vrml*/**/*.wrl"), key=lambda path: -path.stat().st_size)
    error_files = [path for path in sorted(CORPUS.glob("halo/*/*.wrl")) if path.stat().st_size > 200_000]
    for model in [*sorted(MODELS.glob("field/large/*.wrl")), *models[:5], *error_files]:
        bench.compare(model.stem, model, "--profile", "plain")


def earlier_build(bench: Bench, scale: float) -> None:
    if bench.earlier:
        table("Beside the earlier build", "Input", "Now ms", "Earlier ms", "Share of its time")
        for workload in (workloads.tiny, *workloads.LARGE):
            bench.compare_builds(workload.__name__, bench.convert(bench.make(workload, scale), "--profile", "plain"))
        bench.compare_builds("tiny, among 20,000 models", bench.convert(in_crowded_folder(bench, 20_000)))
        bench.compare_builds("halo, Halo profile", bench.convert(bench.make(workloads.halo, scale)))
        for model in sorted(MODELS.glob("field/large/*.wrl")):
            bench.compare_builds(model.stem, bench.convert(model))


def in_crowded_folder(bench: Bench, count: int) -> Path:
    """An output's name depends on what lies beside the input, so the input's folder is listed."""
    folder = bench.folder / "crowded"
    folder.mkdir()
    for number in range(count):
        (folder / f"part{number}.wrl").touch()
    return Path(shutil.copy(bench.make(workloads.tiny, 1), folder))


def growth(bench: Bench, scale: float) -> None:
    table("Ten times the input", "Input", "Tenth ms", "Whole ms", "Time grows", "Memory grows")
    for workload in workloads.LARGE + workloads.FEATURES[:-1] + workloads.GROWING:
        sizes = (bench.make(workload, part) for part in (scale / 10, scale))
        bench.grow(workload.__name__, *(bench.convert(size, "--profile", "plain") for size in sizes))
    for workload in (workloads.scan_v2, workloads.assembly):
        sizes = (bench.make(workload, part) for part in (scale / 10, scale))
        bench.grow(f"{workload.__name__} to 3MF", *(bench.convert(size, "--to", "3mf") for size in sizes))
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
        source = MONACO.with_name("monaco.JMS")
        larger = bench.folder / "larger.JMS"
        larger.write_text(workloads.repeated_level(source.read_text(), 10))
        check = MayFail([bench.wrlconv, "check", source])
        bench.grow("diagnosing monaco-holes, then checking its JMS", bench.convert(MONACO), check)
        bench.grow("checking monaco's JMS, then ten copies of it", check, MayFail([bench.wrlconv, "check", larger]))
        bench.grow("repairing monaco's JMS, then ten copies of it", repair(bench, source), repair(bench, larger))
    for level, triangles in halo_workloads.GROWING:
        paths = [bench.folder / f"{level.__name__}-{part}.JMS" for part in ("tenth", "whole")]
        for path, share in zip(paths, (0.1, 1), strict=True):
            random.seed(bench.seed)
            path.write_text(level(int(triangles * scale * share)))
        checks = (MayFail([bench.wrlconv, "check", path]) for path in paths)
        bench.grow(f"checking {level.__name__}, then ten times as large", *checks)
        bench.grow(f"repairing {level.__name__}, then ten times as large", *(repair(bench, path) for path in paths))
    if bench.earlier and MONACO.exists():
        table("Halo levels, beside the earlier build's check", "Input", "Now ms", "Earlier ms", "Share of its time")
        source = MONACO.with_name("monaco.JMS")
        bench.compare_builds("checking monaco-holes", MayFail([bench.wrlconv, "check", source]))
        now, before = bench.seconds(repair(bench, source), MayFail([bench.earlier, "check", source]))
        row("repairing monaco-holes", f"{now * 1e3:.2f}", f"{before * 1e3:.2f}", f"{now / before:.2f}")
        for sound in sorted(MODELS.glob("levels/compiled/*/models/*")):
            bench.compare_builds(f"checking {sound.stem}", [bench.wrlconv, "check", sound])


def repair(bench: Bench, level: Path) -> Command:
    return MayFail([bench.wrlconv, "repair", level, "--large", "-o", bench.out / "repaired.JMS"])


def library(bench: Bench, scale: float) -> None:
    example = bench.wrlconv.parent / "examples/library"
    if not example.exists():
        return
    table("The library, beside the command line", "Input", "Library ms", "Command line ms")
    for workload in (workloads.tiny, workloads.halo, workloads.scan_v1, workloads.assembly):
        source = bench.make(workload, scale)
        program: Command = [example, source, bench.out / "model.glb"]
        row(workload.__name__, *(f"{seconds * 1e3:.1f}" for seconds in bench.seconds(program, bench.convert(source))))


def batch(bench: Bench, _scale: float) -> None:
    expected = json.loads((PROJECT / "tests/judges/expected/corpus.json").read_text(encoding="utf-8"))
    models = [CORPUS / name for name in expected]
    models = [model for model in models if subprocess.run([bench.coin, model], capture_output=True).returncode == 0]
    if not models:
        return
    title = f"The {len(models)} corpus models that Coin reads, as one batch"
    table(title, "Jobs", "wrlconv ms", "Coin ms", "Times as fast", "Peak MB")
    listing = bench.folder / "models.txt"
    listing.write_text("".join(f"{model}\n" for model in models))
    options: Command = ["--asset-root", CORPUS, "--profile", "plain", "-o", f"{bench.out}/", "--quiet"]
    for jobs in "12":
        ours = MayFail([bench.wrlconv, "--files-from", listing, "--jobs", jobs, *options])
        own, peer = bench.seconds(ours, [bench.coin, *models])
        row(jobs, f"{own * 1e3:.0f}", f"{peer * 1e3:.0f}", f"{peer / own:.1f}", f"{bench.megabytes(ours):.0f}")


def main() -> None:
    every_part = main_inputs, writers, features, real_models, earlier_build, growth, halo_levels, library, batch
    parts = {part.__name__: part for part in every_part}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("--program", type=Path, help="time this program, and build none")
    parser.add_argument("--earlier", type=Path, help="another build of the program, to time beside it")
    options = parser.parse_args()
    if not options.program:
        subprocess.run(["cargo", "build", "--release", "--locked", "--bins", "--examples"], cwd=PROJECT, check=True)
    program = options.program or PROJECT / "target/release/wrlconv"
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(program, options.earlier, Path(folder), options.runs, options.seed)
        for name in options.only:
            parts[name](bench, options.scale)


if __name__ == "__main__":
    main()
