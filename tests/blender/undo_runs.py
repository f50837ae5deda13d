"""Runs of edits, reloads and undos. A fault in one ends Blender, so test_processes.py gives them their own process.

python tests/blender/undo_runs.py FOLDER
"""

import random
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

from install import bpy, install, new_file, quit_blender
from levels import bmesh, build, read_jms
from scene import CLIPPED, PORTAL, Level, halo, let_timer_run, listed, names, press, shown


def redraw():
    """Touches all that drawing the scene would."""
    bpy.context.evaluated_depsgraph_get()
    if shown():
        listed()
    return [(each.name, each.data.name) for each in bpy.context.scene.objects]


def move_vertex():
    mesh = bpy.context.edit_object.data
    next(iter(bmesh.from_edit_mesh(mesh).verts)).co.x += 1
    bmesh.update_edit_mesh(mesh)
    bpy.ops.ed.undo_push(message="Move")


def reload_in_edit_mode(level, display):
    press(bpy.ops.import_scene.wrlconv, filepath=str(level.path), display=display)
    press(bpy.ops.object.editmode_toggle)
    move_vertex()
    level.compile(without=PORTAL)
    let_timer_run()
    for step in [bpy.ops.ed.undo] * 3 + [bpy.ops.ed.redo] * 3:
        redraw()
        step()
    assert redraw()


def seeded(level, display):
    """Ten reloads of an overlay add nothing. Then 400 actions follow in a random order."""
    build(read_jms(level.source))
    bpy.ops.ed.undo_push()
    before = names()
    press(bpy.ops.import_scene.wrlconv, filepath=str(level.path), display=display)
    for without in [PORTAL, CLIPPED] * 5:
        level.compile(without)
        let_timer_run()
        assert display == "OBJECTS" or (names(), len(listed())) == (before, 6)

    chance = random.Random(14)
    operators = bpy.ops.wrlconv

    def compile_again():
        level.compile(chance.choice([None, PORTAL, CLIPPED]))
        if chance.random() < 0.2:
            level.path.unlink()
        let_timer_run()

    def edit():
        if bpy.context.edit_object:
            move_vertex()

    buttons = [operators.reload, operators.step, operators.select_in_mesh, operators.ignore]
    buttons += [operators.fix, operators.fix_all]
    actions = [compile_again, edit, *buttons, bpy.ops.object.editmode_toggle, bpy.ops.ed.undo, bpy.ops.ed.undo]
    done = Counter()
    for action in chance.choices([*actions, bpy.ops.ed.redo, bpy.ops.ed.redo], k=400):
        if not hasattr(action, "poll"):
            action()
        elif action.poll():
            # An edit may have moved the mesh away from a problem.
            with suppress(RuntimeError):
                action() if "ED_OT" in action.idname() else press(action)
                done[action.idname()] += 1
        if not shown():
            level.compile()
            press(bpy.ops.import_scene.wrlconv, filepath=str(level.path), display=display)
        # With every problem ignored, the buttons would have nothing to act on.
        if not listed():
            operators.filter(name="" if shown().filter else halo().report.IGNORED)
        redraw()
    assert min(done[name] for name in ("ED_OT_undo", "ED_OT_redo", "WRLCONV_OT_select_in_mesh")) >= 5, done


if __name__ == "__main__":
    install()
    for run in (reload_in_edit_mode, seeded):
        for display in ("OBJECTS", "OVERLAY"):
            new_file()
            bpy.ops.ed.undo_push()
            run(Level(Path(sys.argv[1], f"{run.__name__} {display}")), display)
    quit_blender()
