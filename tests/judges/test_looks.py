"""What other programs make of the outputs: three.js in Chromium, and assimp."""

import json
import subprocess

from conftest import PROJECT, WRLCONV, wrlconv

from real_models import real


def test_three_js_draws_each_model_as_view3dscene_does():
    exceptions = PROJECT / "tests/judges/expected/looks-exceptions.tsv"
    assert len(exceptions.read_text().splitlines()) <= 6
    real("corpus/looks")
    check = ["node", PROJECT / "tests/judges/looks/check.mjs", WRLCONV, real("corpus")]
    run = subprocess.run(check, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr


def test_a_real_models_lights_are_there(tmp_path):
    """The comparison of pictures would barely notice if they were dropped."""
    wrlconv(real("corpus/vrml1/xite-library/Models/Vehicles/camaro3.wrl"), "-o", tmp_path / "car.gltf")
    root = json.loads((tmp_path / "car.gltf").read_text())
    lights = root["extensions"]["KHR_lights_punctual"]["lights"]
    assert [light["type"] for light in lights] == ["spot", "spot"]
    assert all(light["intensity"] > 1 for light in lights)
    assert sum("KHR_lights_punctual" in node.get("extensions", {}) for node in root["nodes"]) == 2


def test_assimp_exports_a_model_with_custom_properties_to_fbx(tmp_path):
    (line,) = wrlconv(real("corpus/halo/air-a") / "air_a_new_errors.wrl", "-o", tmp_path / "air.glb")
    assert line["problems"][0]["source"]["triangles"]
    subprocess.run(["assimp", "export", "air.glb", "air.fbx"], cwd=tmp_path, capture_output=True, check=True)
    assert line["problems"][0]["name"].encode() in (tmp_path / "air.fbx").read_bytes()
