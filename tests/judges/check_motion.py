#!/usr/bin/env python3
"""Converts animated files, plays each GLB, and compares its poses with Coin3D's of the input.

With no animation playing, the GLB must show the file as written. Its first animation must show the clocks that run by
themselves, and last as long as the longest of their cycles. For each other clock, some animation must last one cycle
and show it. A pose is judged by how its bounds, area, centre and spread (second moment) differ from rest.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

import geometry
import motion
from judging import convert, folder_of, judge_all, parser_for


def faults_in(model: motion.Model, expected: dict) -> list[str]:
    rest = expected["rest"]
    still = model.pose()
    if faults := geometry.differences(still, rest):
        return [f"at rest: {fault}" for fault in faults]
    if not model.animations:
        return ["no animation"]

    def mismatch(number: int, poses: list[dict]) -> tuple[float, str]:
        """The worst figure of all the poses: its error, where more than 1 fails, and its description."""
        found = []
        for pose in poses:
            got = model.pose(model.animations[number], pose["time"])
            for key, error in motion.errors(got, still, pose, rest).items():
                change = np.round(got[key] - still[key], 4) if key in got else "nothing"
                wanted = np.round(np.subtract(pose[key], rest[key]), 4)
                text = f"animation {number} at {pose['time']} s changes {key} by {change}, expected {wanted}"
                found.append((error, text))
        return max(found)

    lengths = [model.length(animation) for animation in model.animations]
    if running := expected.get("running"):
        error, text = mismatch(0, running["poses"])
        if lengths[0] < 0.999 * running["cycle"]:
            faults.append(f"running clocks: animation 0 lasts {lengths[0]:g} s, expected {running['cycle']:g} or more")
        elif error > 1:
            faults.append(f"running clocks: {text}")
    for clock in expected["others"]:
        numbers = [number for number, length in enumerate(lengths) if abs(length / clock["cycle"] - 1) < 0.01]
        none_fits = (np.inf, f"no animation lasts {clock['cycle']:g} s")
        error, text = min((mismatch(number, clock["poses"]) for number in numbers), default=none_fits)
        if error > 1:
            faults.append(f"clock {clock['name']}: {text}")
    return faults


def judge(options: argparse.Namespace, model: Path, expected: dict, scratch: Path) -> list[str]:
    root = folder_of(options.set)
    if options.through_vrml:
        model = convert(options.program, model, scratch / "model.wrl", root)
        root = scratch
    glb = convert(options.program, model, scratch / "model.glb", root)
    with np.printoptions(linewidth=999):
        return faults_in(motion.Model(glb), expected)


if __name__ == "__main__":
    parser = parser_for(__doc__, ["motion", "moving"])
    parser.add_argument("--through-vrml", action="store_true", help="convert to VRML 2.0 first, and that to GLB")
    sys.exit(judge_all(judge, parser.parse_args(), exceptions_must_fail=True))
