"""Real models that have old image formats, moved textures, a Background's pictures or joints lose none of them."""

import io
import re

import numpy as np
import pytest
from conftest import validate, wrlconv
from PIL import Image

from geometry import glb_json, local_matrix
from real_models import real

TREE = "castle-model-viewer/example_models/shadow_maps/castle_with_trees"
ICONS = "covise/share/covise/icons"
SHIP = "3d/2005/ship"
MARKET = "vrml-super-market/BuiNgocMinh_1141360038/hang"
SIDES = ["front", "back", "left", "right", "top", "bottom"]


def convert(name, tmp_path):
    """The report, and the JSON and the buffer of a GLB that the validator passes."""
    output = tmp_path / "model.glb"
    (report,) = wrlconv(real(f"field/{name}"), "-o", output)
    assert not [finding for finding in validate([output]).get(str(output), []) if finding[0] == "error"]
    return report, *glb_json(output)


def pixels(file):
    return np.array(Image.open(file).convert("RGBA"))


def embedded(root, buffer, image):
    view = root["bufferViews"][image["bufferView"]]
    return pixels(io.BytesIO(buffer[view.get("byteOffset", 0) :][: view["byteLength"]]))


@pytest.mark.parametrize(
    ("model", "texture"),
    [
        (f"{TREE}/oaktree.wrl", f"{TREE}/opengameart.org/jkm_oaktree/models/oakleaf_fall.tga"),
        (f"{ICONS}/direct_a.iv", f"{ICONS}/direct_a.rgb"),
        (f"{ICONS}/portfolio_f.iv", f"{ICONS}/portfolio_f.rgb"),
        (f"{ICONS}/hand.iv", f"{ICONS}/transparency.rgb"),
        (f"{MARKET}/~VPTMP1.wrl", f"{MARKET}/anh/duahau.jpg"),
    ],
)
def test_a_texture_has_the_pixels_that_pillow_reads(tmp_path, model, texture):
    report, root, buffer = convert(model, tmp_path)
    path = real(f"field/{texture}")
    (image,) = [image for image in root["images"] if image["name"] == path.stem]
    assert np.array_equal(embedded(root, buffer, image), pixels(path))
    assert not {"bad-texture", "missing-file"} & {warning["code"] for warning in report["warnings"]}


@pytest.mark.parametrize(
    ("model", "files"),
    [
        (f"{SHIP}/scene.wrl", dict.fromkeys(SIDES[:4], "sky scape bent frount.jpg") | {"top": "star scape.gif"}),
        ("realworld/insel2.wrl", {"front": "toilet_centered.jpg"}),
        ("white_dune/docs/rendering_bugs/background_pure_white.wrl", dict.fromkeys(SIDES, "textures/pure_white.png")),
    ],
)
def test_a_background_keeps_its_pictures(tmp_path, model, files):
    _, root, buffer = convert(model, tmp_path)
    pictures = root["scenes"][0]["extras"]["background"]["pictures"]
    assert pictures.keys() == files.keys()
    for side, file in files.items():
        found = embedded(root, buffer, root["images"][pictures[side]["image"]])
        assert np.array_equal(found, pixels(real(f"field/{model}").parent / file))


def origins(root):
    """Where each node stands in the world, by its name."""
    found = {}
    pending = [(index, np.eye(4)) for index in root["scenes"][0]["nodes"]]
    while pending:
        index, parent = pending.pop()
        node = root["nodes"][index]
        world = parent @ local_matrix(node)
        found[node["name"]] = world[:3, 3]
        pending += [(child, world) for child in node.get("children", [])]
    return found


def test_each_joint_of_a_figure_stands_at_its_centre(tmp_path):
    _, root, _ = convert("rigs/nancy.wrl", tmp_path)
    centres = re.findall(r"DEF (\w+) Joint \{[^{]*?center (.*)", real("field/rigs/nancy.wrl").read_text())
    found = origins(root)
    assert len(centres) == 17
    for name, centre in centres:
        assert found[name] == pytest.approx([float(number) for number in centre.split()], abs=1e-6), name
    assert not [name for name in found if name.startswith("Group")]


def test_a_skeleton_keeps_each_named_frame_and_gains_no_other(tmp_path):
    _, root, _ = convert("rigs/sample.wrl", tmp_path)
    text = real("field/rigs/sample.wrl").read_text()
    frames = re.findall(r"DEF (\w+) (?:Humanoid|Joint|Segment|Gyro|AccelerationSensor)", text)
    assert sorted(origins(root)) == sorted([*frames, "Camera"])
