"""Times the extension's import of Halo errors, beside an earlier release's.

    python tests/blender/benchmark.py --earlier EARLIER_WRLCONV [FILE...]

Without a file, it makes the large Halo workload. The runs take turns, so that a busy machine slows all alike.
Each figure is a median. CPU time counts Blender and the program together.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "bench"))
import workloads


def time_import(path, options):
    """Runs in a process of its own, since Blender can hold only one version of the extension."""
    from install import bpy, install, new_file, quit_blender

    install()
    for _ in range(2):  # The first import also loads Python's modules.
        new_file()
        wall, cpu = time.perf_counter(), sum(os.times()[:4])
        assert bpy.ops.import_scene.wrlconv(filepath=path, **options) == {"FINISHED"}
        # Blender evaluates new objects before it shows them.
        bpy.context.view_layer.update()
        seconds = [time.perf_counter() - wall, sum(os.times()[:4]) - cpu]
    print("\nseconds", *seconds)
    quit_blender()


def measure(path, earlier, runs):
    earlier_environment = os.environ | {"WRLCONV": str(earlier), "WRLCONV_FROM_TREE": ""}
    cases = {
        "earlier": (earlier_environment, {}),
        "overlay": (os.environ, {"display": "OVERLAY"}),
        "objects": (os.environ, {"display": "OBJECTS"}),
    }
    seconds = {name: [] for name in cases}
    for _ in range(runs):
        for name, (environment, options) in cases.items():
            command = [sys.executable, __file__, "--one", json.dumps(options), path]
            output = subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout
            seconds[name].append([float(each) for each in output.split("\nseconds")[1].split()[:2]])
    return {name: [statistics.median(each) for each in zip(*times, strict=True)] for name, times in seconds.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--earlier", required=True, type=Path, help="the program of the release to compare with")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not arguments.files:
            random.seed(1)
            arguments.files = [Path(folder, "halo.wrl")]
            arguments.files[0].write_text("".join(workloads.halo(1)))
        for path in arguments.files:
            medians = measure(path.resolve(), arguments.earlier.resolve(), arguments.runs)
            print(f"\n{path.name}, {path.stat().st_size / 1e6:.1f} MB")
            for name, (wall, cpu) in medians.items():
                print(f"  {name:8} {wall:6.3f} s {wall / medians['earlier'][0]:5.2f} x", end="")
                print(f"   CPU {cpu:6.2f} s {cpu / medians['earlier'][1]:5.2f} x")


if __name__ == "__main__":
    time_import(sys.argv[3], json.loads(sys.argv[2])) if sys.argv[1:2] == ["--one"] else main()
