#!/usr/bin/env python3
"""Converts real files, and compares each result with Coin3D's measurement of the input.

It compares bounds, area, centre, line length, point count and face colour. VRML 2.0 output is converted once more, to
GLB, and measured there. A file that Coin cannot measure must still give geometry, or, if it may hold none, end cleanly.
The exit status is 1 for any failure that is no listed exception, and for any exception that passes in GLB.
"""

import argparse
import sys
from pathlib import Path

import geometry
from judging import ConversionError, convert, folder_of, judge_all, parser_for

EXTENSIONS = {"glb": "glb", "obj": "obj", "vrml2": "wrl"}


def measure(options: argparse.Namespace, model: Path, scratch: Path) -> dict:
    output = scratch / f"model.{EXTENSIONS[options.to]}"
    convert(options.program, model, output, folder_of(options.set), "--profile", "plain")
    if options.to == "vrml2":
        output = convert(options.program, output, scratch / "model.glb", scratch, "--profile", "plain")
    read = geometry.read_obj if options.to == "obj" else geometry.read_glb
    return read(output).summary()


def judge(options: argparse.Namespace, model: Path, expected: dict, scratch: Path) -> list[str]:
    try:
        got = measure(options, model, scratch)
    except ConversionError as error:
        if expected.get("draws") is False and error.status == 1 and model.exists():
            return []
        raise
    if "unmeasured" in expected:
        return ["no geometry"] if expected["draws"] and "min" not in got else []
    return geometry.differences(got, expected)


if __name__ == "__main__":
    parser = parser_for(__doc__, ["corpus", "wild"])
    parser.add_argument("--to", choices=EXTENSIONS, default="glb")
    options = parser.parse_args()
    sys.exit(judge_all(judge, options, exceptions_must_fail=options.to == "glb"))
