"""Real animated models: their poses beside Coin's, and whether other programs take the outputs."""

import json

import pytest
from conftest import assert_judge_passes, validate, wrlconv

from judging import EXPECTED, folder_of
from real_models import is_left_out, real


@pytest.fixture(scope="module", params=["motion", "moving"])
def model_set(request):
    if request.param == "motion":
        real("motion")
    return request.param


@pytest.fixture(scope="module")
def convert(tmp_path_factory, model_set):
    def each_model(target):
        folder = folder_of(model_set)
        lines = wrlconv(folder, "-o", tmp_path_factory.mktemp("motion"), "--to", target, check=False)
        names = json.loads((EXPECTED / f"{model_set}.json").read_text())
        models = {str(folder / name) for name in names if not is_left_out(folder / name)}
        animated = [line for line in lines if line["input"] in models and line["animations"]]
        assert len(animated) == len(models)
        return animated

    return each_model


def test_every_model_moves_as_in_coin(model_set):
    assert_judge_passes("check_motion.py", "--set", model_set)


def test_vrml_output_moves_as_its_input_does(model_set):
    assert_judge_passes("check_motion.py", "--set", model_set, "--through-vrml")


def test_the_khronos_validator_finds_no_error(convert):
    findings = validate([line["output"] for line in convert("glb")])
    assert {path: found for path, found in findings.items() if any(level == "error" for level, *_ in found)} == {}


def test_coin_reads_every_vrml_output_without_complaint(convert, complaints_of_coin):
    assert complaints_of_coin([line["output"] for line in convert("vrml2")]) == {}


def test_obj_says_that_it_loses_the_animation(convert):
    for line in convert("obj"):
        losses = [warning for warning in line["warnings"] if warning["code"] == "format-loss"]
        assert sum("animation" in loss["message"] for loss in losses) == 1, line["input"]
