"""Only what runs by itself plays, and Blender's poses are the GLB's."""

import importlib
import subprocess

import numpy as np
import pytest

from install import PROGRAM, bpy
from models import import_text, is_closed, values, world_triangles
from scene import load

SLIDE = """DEF Door Transform { translation 7 0 0 children Shape { geometry Box { } } }
DEF Clock TimeSensor { cycleInterval 20 loop %s }
DEF Path PositionInterpolator { key [ 0 1 ] keyValue [ 0 0 0, 10 0 0 ] }
ROUTE Clock.fraction_changed TO Path.set_fraction ROUTE Path.value_changed TO Door.translation
"""
LOOPING, WAITING = SLIDE % "TRUE", SLIDE % "FALSE"

LIFT = """DEF Lift Transform { children Shape { geometry Box { } } }
DEF Call TimeSensor { } DEF Rise PositionInterpolator { key [ 0 1 ] keyValue [ 0 1 0, 0 3 0 ] }
ROUTE Call.fraction_changed TO Rise.set_fraction ROUTE Rise.value_changed TO Lift.translation
"""

GROWING_PYRAMID = """Shape { geometry IndexedFaceSet {
    coord DEF Points Coordinate { point [ 0 0 0, 1 0 0, 1 0 1, 0 0 1, 0 1 0 ] }
    coordIndex [ 0 1 2 3 -1 1 0 4 -1 2 1 4 -1 3 2 4 -1 0 3 4 ] creaseAngle 0.5
} }
DEF Clock TimeSensor { cycleInterval 2 loop %s }
DEF Growth CoordinateInterpolator {
    key [ 0 1 ] keyValue [ 0 0 0, 1 0 0, 1 0 1, 0 0 1, 0 2 0,  0 0 0, 1 0 0, 1 0 1, 0 0 1, 0 6 0 ]
}
ROUTE Clock.fraction_changed TO Growth.set_fraction ROUTE Growth.value_changed TO Points.point
"""

FADE = """Shape { appearance Appearance { material DEF Paint Material { diffuseColor 0 1 0 } } geometry Box { } }
DEF Clock TimeSensor { cycleInterval 2 loop %s }
DEF Colors ColorInterpolator { key [ 0 0.4 0.6 1 ] keyValue [ 1 0 0, 0 0 1, 0 0 1, 1 0 0 ] }
ROUTE Clock.fraction_changed TO Colors.set_fraction ROUTE Colors.value_changed TO Paint.diffuseColor
"""


def go_to(seconds):
    frame, subframe = divmod(seconds * bpy.context.scene.render.fps, 1)
    bpy.context.scene.frame_set(int(frame), subframe=subframe)


def place_at(name, seconds):
    go_to(seconds)
    return pytest.approx(bpy.data.objects[name].matrix_world.translation[:], abs=1e-3)


def frame_range():
    return bpy.context.scene.frame_start, bpy.context.scene.frame_end


def test_a_clock_that_runs_by_itself_plays_and_loops(tmp_path):
    import_text(tmp_path, LOOPING + LIFT)
    assert [place_at("Door", seconds) for seconds in (5, 15, 45)] == [(2.5, 0, 0), (7.5, 0, 0), (2.5, 0, 0)]
    assert place_at("Lift", 0.5) == (0, 0, 0)
    assert frame_range() == (1, 480)


def test_a_clock_that_waits_leaves_the_model_at_rest_with_its_action_ready(tmp_path):
    import_text(tmp_path, WAITING)
    assert place_at("Door", 0) == (7, 0, 0)
    assert place_at("Door", 5) == (7, 0, 0)
    (track,) = bpy.data.objects["Door"].animation_data.nla_tracks
    assert track.name == "Clock"
    track.mute = False
    # Unmuting from Python leaves Blender's dependency graph as it was, in any scene. Setting the action rebuilds it.
    bpy.data.objects["Door"].animation_data.action = None
    assert place_at("Door", 30) == (10, 0, 0)


def test_a_frame_range_that_the_user_set_stays(tmp_path):
    bpy.context.scene.frame_end = 100
    import_text(tmp_path, LOOPING)
    assert frame_range() == (1, 100)


@pytest.mark.parametrize("fps", [24, 60])
def test_a_jump_stays_a_jump(tmp_path, fps):
    bpy.context.scene.render.fps = fps
    import_text(tmp_path, LOOPING.replace("[ 0 1 ]", "[ 0 0.5 0.5 1 ]").replace("10 0 0", "0 0 0, 10 0 0, 10 0 0"))
    assert [place_at("Door", seconds) for seconds in (9.9, 10.1)] == [(0, 0, 0), (10, 0, 0)]


def test_without_animation(tmp_path):
    import_text(tmp_path, LOOPING, animation=False)
    assert place_at("Door", 5) == (7, 0, 0)
    assert (len(bpy.data.actions), frame_range()) == (0, (1, 250))


@pytest.mark.parametrize(("loop", "heights"), [("TRUE", [3, 5, 3]), ("FALSE", [1, 1, 1])])
def test_shape_keys_move_a_mesh_that_is_still_joined(tmp_path, loop, heights):
    (mesh,) = [each.data for each in import_text(tmp_path, GROWING_PYRAMID % loop) if each.type == "MESH"]
    assert sorted(values(mesh.polygons, "loop_total", kind=np.int32)) == [3, 3, 3, 3, 4]
    assert is_closed(mesh)
    for seconds, height in zip((0.5, 1.5, 2.5), heights, strict=True):
        go_to(seconds)
        assert world_triangles(bpy.data.collections["sample"])[..., 1].max() == pytest.approx(height, abs=0.01)


@pytest.mark.parametrize(("loop", "color"), [("TRUE", (0, 0, 1)), ("FALSE", (0, 1, 0))])
def test_a_colour_changes_only_if_its_clock_runs(tmp_path, loop, color):
    import_text(tmp_path, FADE % loop)
    go_to(5)
    (shader,) = (node for node in bpy.data.materials["Paint"].node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    assert shader.inputs["Base Color"].default_value[:3] == pytest.approx(color, abs=1e-3)


@pytest.mark.parametrize("kind", ["PointLight", "SpotLight", "DirectionalLight"])
def test_a_dimmed_light_is_as_strong_as_a_still_one(tmp_path, kind):
    import_text(
        tmp_path,
        f"""DEF Still {kind} {{ intensity 0.5 }} DEF Dimmed {kind} {{ }} Shape {{ geometry Box {{ }} }}
        DEF Clock TimeSensor {{ loop TRUE }} DEF Dimmer ScalarInterpolator {{ key [ 0 1 ] keyValue [ 1 0 ] }}
        ROUTE Clock.fraction_changed TO Dimmer.set_fraction ROUTE Dimmer.value_changed TO Dimmed.intensity""",
    )
    go_to(2.5)
    assert bpy.data.objects["Dimmed"].data.energy == pytest.approx(bpy.data.objects["Still"].data.energy, rel=0.01)


REAL_MODELS = [
    "btl-vrml/nguoi.wrl",
    "castle-demo/vrml_engine_doc_simple_examples/moving.wrl",
    "cybergarage/examples/applet/vrmlApplet/ball.wrl",
    "whitedune/typical_vrml_examples/transform_human_motioncapture_run.wrl.gz",
    "xite-library/Examples/Chomp/seaweed.wrl",
    "xite-library/Examples/Chomp/skeleton.wrl",
    "xite-library/Examples/ICTSpace/stage/drehad.wrl",
    "xj3d/xj3d/parsetest/events/coordmorph_ifs.wrl",
    "xxxsg/airfun.wrl",
    "xxxsg/t.wrl",
]


@pytest.fixture
def motion(corpus, monkeypatch):
    """The module that poses a GLB by glTF's own rules."""
    monkeypatch.syspath_prepend(corpus.parent / "tools")
    return importlib.import_module("motion")


@pytest.mark.parametrize("name", REAL_MODELS)
def test_real_poses_are_the_glbs(corpus, motion, tmp_path, name):
    root = corpus.parent / "motion/animated"
    subprocess.run([PROGRAM, root / name, "-o", tmp_path / "model.glb", "--asset-root", root], check=True)
    model = motion.Model(tmp_path / "model.glb")
    load(root / name, asset_root=str(root))
    (collection,) = bpy.context.collection.children
    first, rest = model.animations[0], model.pose()
    size = np.linalg.norm(np.subtract(rest["max"], rest["min"]))
    moves = []
    for share in (0.137, 0.419, 0.771):
        go_to(seconds := share * model.length(first))
        drawn = motion.geometry.Geometry()
        drawn.triangles.append(world_triangles(collection))
        drawn.colours.append(np.ones_like(drawn.triangles[0]))
        pose, expected = motion.summary(drawn), model.pose(first, seconds)
        for figure in ("min", "max", "centre"):
            assert pose[figure] == pytest.approx(expected[figure], abs=0.002 * size), (figure, seconds)
            moves.append(np.abs(np.subtract(expected[figure], rest[figure])).max())
        assert pose["spread"] == pytest.approx(expected["spread"], abs=0.0005 * size**2), seconds
    assert max(moves) > 0.01 * size
