"""Draws the overlay, and looks at the pixels. test_processes.py runs this in each version of Blender.

python tests/blender/drawing_runs.py FOLDER
"""

import cProfile
import pstats
import sys
from pathlib import Path

import numpy as np

from install import bpy, install, new_file, quit_blender
from levels import Matrix
from scene import Level, choose, halo, load_overlay, shown

# This exists only once bpy is imported.
# isort: split
import gpu
from gpu_extras.batch import batch_for_shader

SIDE = 200


class Engine(bpy.types.RenderEngine):
    """Without a window, only a render engine is given the graphics card."""

    bl_idname = bl_label = "TEST"
    bl_use_gpu_context = True

    def render(self, _graph):
        Engine.results.append(Engine.work())


def on_graphics_card(work):
    Engine.work = work
    Engine.results = []
    bpy.context.scene.render.engine = Engine.bl_idname
    bpy.context.scene.render.resolution_percentage = 1
    bpy.ops.render.render()
    return Engine.results[0]


def picture(zoom=1):
    return on_graphics_card(lambda: draw(zoom))


def draw(zoom=1):
    """Looks down on x and y from -100 to 100, a pixel to a unit. A wall at z = 5 hides all that is above y = 50."""
    buffer = gpu.types.GPUOffScreen(SIDE, SIDE)
    with buffer.bind(), gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
        target = gpu.state.active_framebuffer_get()
        target.clear(color=(0, 0, 0.2, 1), depth=1)
        gpu.matrix.load_identity()
        gpu.matrix.load_projection_matrix(Matrix.Diagonal((zoom / 100, zoom / 100, -0.01, 1)))
        gpu.state.depth_test_set("ALWAYS")
        gpu.state.depth_mask_set(True)
        shader = gpu.shader.from_builtin("UNIFORM_COLOR")
        shader.uniform_float("color", (0, 0, 0.2, 1))
        batch_for_shader(shader, "TRIS", {"pos": [(-999, 50, 5), (999, 50, 5), (0, 999, 5)]}).draw(shader)
        halo().overlay.draw_scene(bpy.context.scene, view_distance=1)
        pixels = target.read_color(0, 0, SIDE, SIDE, 4, 0, "UBYTE")
    buffer.free()
    return np.array(pixels.to_list(), int).reshape(SIDE, SIDE, 4)


def across(pixels, x, y):
    """The 21 pixels of a row around the place."""
    return pixels[y + 100, x + 90 : x + 111]


def open_lines(level, lines):
    block = (
        "Separator { Coordinate3 { point[%f %f 0, %f %f 0] } MaterialBinding { value PER_VERTEX } "
        "Material { diffuseColor[1 0 0, 1 0 0] transparency[0, 0] } IndexedLineSet { coordIndex[0,1,-1] } }\n"
    )
    level.write(level.HEADER + "".join(block % line for line in lines))
    new_file()
    problems = load_overlay(level.path).problems
    choose(problems.names[problems.records["center"][:, 0].argmin()])


def calls_in_a_frame():
    draw()
    with cProfile.Profile() as profile:
        draw()
    return pstats.Stats(profile).total_calls


def look(level):
    open_lines(level, [(-20, -90, -20, 90), (20, -90, 20, 90), (40, 0, 40.01, 0)])
    pixels = picture()
    chosen = across(pixels, -20, 0)
    other = across(pixels, 20, 0)
    hidden = across(pixels, 20, 70)
    assert chosen[10, :3].tolist() == [255, 0, 0]
    assert (chosen[:, :3].min(axis=1) > 240).sum() >= 2, "the chosen problem has a white border"
    assert not other[:, 1].any()
    assert chosen[:, 0].sum() > 4 * other[:, 0].sum() > 8 * hidden[:, 0].sum() > 0
    assert 4 <= np.count_nonzero(across(pixels, 40, 0)[:, 0]) <= 8, "a tiny problem has a dot"
    assert np.array_equal(across(picture(zoom=2), -40, 0), chosen), "a line's width does not depend on the zoom"

    bpy.context.window_manager.wrlconv.solo = True
    pixels = picture()
    assert across(pixels, -20, 0)[:, 0].any()
    assert not pixels[:, 100:, 0].any()
    bpy.context.window_manager.wrlconv.solo = False

    few = on_graphics_card(calls_in_a_frame)
    open_lines(level, [(x, 0, x, 1) for x in range(3000)])
    assert len(shown().listed) == 3000
    assert on_graphics_card(calls_in_a_frame) == few


if __name__ == "__main__":
    install()
    bpy.utils.register_class(Engine)
    level = Level(Path(sys.argv[1], "level"))
    level.source.unlink()
    look(level)
    quit_blender()
