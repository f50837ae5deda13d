"""Open Inventor, and models from many producers, against Coin3D."""

import json
import subprocess

import pytest
from conftest import PROJECT, WRLCONV, assert_judge_passes

from real_models import real

FIXTURES = PROJECT / "tests/fixtures/inventor"


@pytest.fixture(scope="module")
def coin(tmp_path_factory):
    path = tmp_path_factory.mktemp("coin") / "coin_measure"
    subprocess.run(["g++", "-std=c++17", PROJECT / "tests/judges/coin_measure.cpp", "-lCoin", "-o", path], check=True)
    return path


def test_coin_confirms_the_values_that_each_inventor_node_is_tested_against(coin):
    expected = json.loads((FIXTURES / "coin.json").read_text())
    assert set(expected) == {path.name for path in FIXTURES.iterdir() if path.suffix in {".iv", ".wrl"}}
    for name, measures in expected.items():
        found = json.loads(subprocess.run([coin, FIXTURES / name], capture_output=True, check=True).stdout)
        assert found == {what: pytest.approx(numbers, abs=1e-3) for what, numbers in measures.items()}, name


@pytest.mark.parametrize("target", ["glb", "obj", "vrml2"])
def test_every_wild_model_measures_as_coin_measures_it(target):
    real("wild")
    assert_judge_passes("check_corpus.py", "--set", "wild", "--to", target)


def test_text3_is_as_deep_as_in_coin(tmp_path, coin):
    """Coin has other fonts, so the depth is the only length that can be compared."""
    model = tmp_path / "text.iv"
    model.write_text('#Inventor V2.1 ascii\nFont { size 3 } Text3 { string "I" parts ALL }')
    theirs = json.loads(subprocess.run([coin, model], capture_output=True, check=True).stdout)
    ours = json.loads(subprocess.run([WRLCONV, "inspect", model, "--json"], capture_output=True, check=True).stdout)
    assert [ours["bounds"][end][2] for end in ("min", "max")] == pytest.approx([theirs["min"][2], theirs["max"][2]])
