import pytest
from conftest import assert_judge_passes, validate

from real_models import real


def outputs(lines):
    return [line["output"] for line in lines if line["status"] == "converted"]


@pytest.mark.parametrize("target", ["glb", "obj", "vrml2"])
def test_every_model_measures_as_coin_measures_it(target):
    real("corpus")
    assert_judge_passes("check_corpus.py", "--to", target)


def test_a_batch_has_a_line_for_each_model(converted):
    _, lines = converted()
    assert len(lines) == 589
    assert len(outputs(lines)) >= 578


def test_only_halo_files_get_the_halo_profile(converted):
    _, lines = converted()
    halo = real("corpus/halo")
    is_halo = {line["input"]: line["profile"] == "halo" for line in lines}
    assert is_halo == {path: path.startswith(str(halo)) for path in is_halo}


@pytest.mark.parametrize("target", ["glb", "gltf", "obj", "vrml2", "stl"])
def test_the_bytes_do_not_depend_on_the_threads(converted, target):
    def contents(jobs):
        folder, _ = converted("--to", target, "--jobs", jobs)
        return {path.relative_to(folder): hash(path.read_bytes()) for path in folder.rglob("*") if path.is_file()}

    assert contents(1) == contents(2) != {}


@pytest.mark.parametrize("target", ["glb", "gltf"])
def test_the_khronos_validator_finds_no_error(converted, target):
    _, lines = converted("--to", target, "--jobs", 2)
    findings = validate(outputs(lines))
    assert {path: found for path, found in findings.items() if any(level == "error" for level, *_ in found)} == {}


def test_coin_reads_every_vrml_output_without_complaint(converted, complaints_of_coin):
    _, lines = converted("--to", "vrml2", "--jobs", 2)
    assert complaints_of_coin(outputs(lines)) == {}
