"""Times the extension's import of plain models, beside converting them and using Blender's own glTF importer.

    python tests/blender/benchmark_models.py [--runs N] [FILE...]

Without a file, it makes three of the benchmark's workloads. The runs take turns, so that a busy machine slows all
alike. Each figure is a median. CPU time counts Blender and the program together.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

from install import PROFILE, PROGRAM, bpy, install, new_file, quit_blender

sys.path.append(str(Path(__file__).parents[1] / "bench"))
import workloads


def through_the_extension(path):
    bpy.ops.import_scene.wrlconv(filepath=str(path))


def through_the_gltf_importer(path):
    glb = PROFILE / "model.glb"
    subprocess.run([PROGRAM, path, "-o", glb, "--quiet"], check=True)
    bpy.ops.import_scene.gltf(filepath=str(glb))


def seconds_for(route, path):
    """Wall time and CPU time."""
    new_file()
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    route(path)
    # Blender evaluates new objects before it shows them.
    bpy.context.view_layer.update()
    return time.perf_counter() - wall, sum(os.times()[:4]) - cpu


def measure(path, runs):
    routes = {"glTF importer": through_the_gltf_importer, "extension": through_the_extension}
    seconds = {name: [] for name in routes}
    for _ in range(runs):
        for name, route in routes.items():
            seconds[name].append(seconds_for(route, path))
    medians = {name: [statistics.median(each) for each in zip(*times, strict=True)] for name, times in seconds.items()}
    baseline_wall, baseline_cpu = medians["glTF importer"]
    lines = [f"{path.name}, {path.stat().st_size / 1e6:.1f} MB"]
    for name, (wall, cpu) in medians.items():
        lines.append(
            f"  {name:14} {wall:6.2f} s {wall / baseline_wall:6.3f} x   CPU {cpu:6.2f} s {cpu / baseline_cpu:6.3f} x"
        )
    return "\n".join(lines)


def write_workload(workload):
    random.seed(1)
    path = PROFILE / f"{workload.__name__}.wrl"
    path.write_text("".join(workload(1)))
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    install()
    paths = arguments.files or map(write_workload, (workloads.scan_v2, workloads.cad_faces, workloads.molecule))
    # The table comes last, as the importer prints much.
    tables = [measure(path.resolve(), arguments.runs) for path in paths]
    print("", *tables, sep="\n\n")
    quit_blender()


if __name__ == "__main__":
    main()
