"""Real animated models: their poses beside Coin's, and whether other programs take the outputs."""

import json
import subprocess
import sys

import pytest
from conftest import SHARED, WRLCONV, validate, wrlconv

MOTION = SHARED / "motion"

# check-motion runs `BINARY INPUT -o OUTPUT --asset-root ROOT`.
THROUGH_VRML = f"""#!/bin/sh
"{WRLCONV}" "$1" -o "$3.wrl" --asset-root "$5" && exec "{WRLCONV}" "$3.wrl" -o "$3"
"""


def check_motion(binary):
    check = [sys.executable, SHARED / "tools/check-motion", binary]
    run = subprocess.run(check, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    def each_model(target):
        folder = tmp_path_factory.mktemp("motion")
        lines = wrlconv(MOTION, "-o", folder, "--to", target, check=False)
        models = {str(MOTION / name) for name in json.loads((MOTION / "motion.json").read_text())}
        animated = [line for line in lines if line["input"] in models and line["animations"]]
        assert len(animated) == len(models)
        return animated

    return each_model


def test_every_model_moves_as_in_coin():
    check_motion(WRLCONV)


def test_vrml_output_moves_as_its_input_does(tmp_path):
    wrapper = tmp_path / "through-vrml"
    wrapper.write_text(THROUGH_VRML)
    wrapper.chmod(0o755)
    check_motion(wrapper)


def test_the_khronos_validator_finds_no_error(convert):
    findings = validate([line["output"] for line in convert("glb")])
    assert {path: found for path, found in findings.items() if any(level == "error" for level, *_ in found)} == {}


def test_coin_reads_every_vrml_output_without_complaint(convert, complaints_of_coin):
    assert complaints_of_coin([line["output"] for line in convert("vrml2")]) == {}


def test_obj_says_that_it_loses_the_animation(convert):
    for line in convert("obj"):
        losses = [warning for warning in line["warnings"] if warning["code"] == "format-loss"]
        assert sum("animation" in loss["message"] for loss in losses) == 1, line["input"]
