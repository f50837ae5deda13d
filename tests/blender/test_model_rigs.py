"""Joints, billboards and a Background's pictures, as they arrive in Blender."""

import math
import re

import numpy as np
import pytest
from PIL import Image

from install import bpy
from models import empty_the_scene, import_text, render, values
from real_models import real
from scene import load

ARM = """DEF Shoulder Transform { center 0.2 1.4 0 children [
  Transform { translation 0.2 1.25 0 children Shape { geometry Box { size .1 .3 .1 } } }
  DEF Elbow Transform { center 0.2 1.1 0 children
    Transform { translation 0.2 0.95 0 children Shape { geometry Box { size .08 .3 .08 } } } } ] }"""

BOX = "Shape { geometry Box { } }"


def points_of(name):
    """Of the first mesh in an object, in the world and in Blender's axes."""
    bpy.context.view_layer.update()
    named = bpy.data.objects[name]
    made = next(each for each in [named, *named.children_recursive] if each.data)
    matrix = np.array(made.matrix_world)
    return values(made.data.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]


def turn_about_x(name, degrees):
    joint = bpy.data.objects[name]
    joint.rotation_mode = "XYZ"
    joint.rotation_euler.rotate_axis("X", math.radians(degrees))


def assert_bends(joint, centre, limb, trunk):
    """A quarter turn swings the limb about the joint's centre, and leaves the trunk."""
    limb_before = points_of(limb) - centre
    trunk_before = points_of(trunk)
    turn_about_x(joint, 90)
    assert points_of(limb) - centre == pytest.approx(limb_before[:, [0, 2, 1]] * [1, -1, 1], abs=1e-5)
    assert points_of(trunk) == pytest.approx(trunk_before)


@pytest.mark.parametrize(("up", "centre"), [("Y", (0.2, 0, 1.1)), ("Z", (0.2, 1.1, 0))])
def test_an_arm_bends_at_its_elbow(tmp_path, up, centre):
    assert len(import_text(tmp_path, ARM, up=up)) == 2
    assert_bends("Elbow", centre, limb="Elbow", trunk="Shoulder")


def test_a_real_figure_bends_at_its_elbow():
    load(real("field/rigs/nancy.wrl"))
    assert_bends("hanim_l_elbow", (0.196, 0.0518, 1.07), limb="hanim_l_hand", trunk="hanim_l_upperarm")
    assert bpy.data.objects["hanim_l_elbow"]["name"] == "l_elbow"


def test_a_bare_skeleton_arrives_with_its_joints():
    path = real("field/rigs/sample.wrl")
    joints = re.findall(r"DEF (\w+) Joint", path.read_text())
    load(path)
    objects = bpy.data.collections["sample"].objects
    assert len(joints) == 30
    assert sorted(each.name for each in objects if "jointAxis" in each) == sorted(joints)
    assert (objects["RLEG_KNEE"]["jointAxis"], objects["RLEG_KNEE"]["jointId"]) == ("Y", 3)


def test_a_billboard_and_a_viewpoint_keep_what_describes_them(tmp_path):
    import_text(tmp_path, f'DEF Door Viewpoint {{ description "Front door" }} DEF Tree Billboard {{ children {BOX} }}')
    assert bpy.data.objects["Door"]["description"] == "Front door"
    assert bpy.data.objects["Tree"]["billboard_axis"] == "[0.0, 1.0, 0.0]"


@pytest.mark.parametrize(
    ("side", "orientation"),
    [
        ("front", "0 1 0 0"),
        ("back", "0 1 0 3.1416"),
        ("left", "0 1 0 1.5708"),
        ("right", "0 1 0 -1.5708"),
        ("top", "1 0 0 1.5708"),
        ("bottom", "1 0 0 -1.5708"),
    ],
)
def test_each_picture_of_a_background_is_seen_upright_on_its_side(tmp_path, side, orientation):
    """The picture has red and green above blue and a clear quarter, through which the yellow sky shows."""
    quarters = np.array([[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (0, 0, 0, 0)]], np.uint8)
    Image.fromarray(quarters.repeat(8, 0).repeat(8, 1)).save(tmp_path / "quarters.png")
    Image.new("RGB", (2, 2), "white").save(tmp_path / "white.png")
    sides = dict.fromkeys(["front", "back", "left", "right", "top", "bottom"], "white") | {side: "quarters"}
    urls = " ".join(f'{each}Url "{name}.png"' for each, name in sides.items())
    empty_the_scene()
    view = f"Viewpoint {{ orientation {orientation} fieldOfView 2.2143 }}"
    import_text(tmp_path, f"Background {{ skyColor 1 1 0 {urls} }} {view}", world=True)
    # The view is twice as wide as the picture.
    seen = render(tmp_path, size=32)[::-1]
    expected = [[(1, 0, 0), (0, 1, 0)], [(0, 0, 1), (1, 1, 0)]]
    assert seen[np.ix_([10, 21], [10, 21])] == pytest.approx(np.array(expected), abs=0.02)
    assert seen[np.ix_([5, 26], [5, 16, 26])] == pytest.approx(1, abs=0.01)
    assert bpy.data.images["quarters"].packed_file
