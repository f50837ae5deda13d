"""Times the extension's import of error files, beside Coin3D only reading them.

    python tests/blender/benchmark.py --coin COIN_PEER [--profile] FILE...

The runs take turns, so that a busy machine slows all alike. Each figure is a median.
"""

import argparse
import cProfile
import pstats
import statistics
import subprocess
import time
from pathlib import Path

from install import PROFILE, PROGRAM, bpy, install, new_file


def import_file(path):
    assert bpy.ops.import_scene.wrlconv(filepath=str(path)) == {"FINISHED"}
    # Blender evaluates the new objects before it shows them.
    bpy.context.view_layer.update()


def measure(path, coin, runs):
    glb = PROFILE / "benchmark.glb"
    steps = {
        "Coin reads it": lambda: subprocess.run([coin, path], check=True, capture_output=True),
        "wrlconv alone": lambda: subprocess.run([PROGRAM, path, "-o", glb, "--json"], check=True, capture_output=True),
        "import": lambda: import_file(path),
        "import again": lambda: import_file(path),
    }
    seconds = {name: [] for name in steps}
    for _ in range(runs):
        new_file()
        for name, step in steps.items():
            start = time.perf_counter()
            step()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(times) for name, times in seconds.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--coin", required=True, type=Path, help="the program that reads a file with Coin3D")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--profile", action="store_true", help="also show where an import's time goes")
    arguments = parser.parse_args()
    install()
    for path in arguments.files:
        medians = measure(path, arguments.coin.resolve(), arguments.runs)
        print(f"\n{path.name}, {path.stat().st_size / 1e6:.1f} MB, in Blender {bpy.app.version_string}")
        for name, seconds in medians.items():
            print(f"  {name:14} {seconds:7.3f} s {seconds / medians['Coin reads it']:6.2f} x Coin")
        if arguments.profile:
            new_file()
            with cProfile.Profile() as profile:
                import_file(path)
            pstats.Stats(profile).strip_dirs().sort_stats("tottime").print_stats(12)


if __name__ == "__main__":
    main()
