"""Runs of edits, reloads and undos. A fault in one ends Blender, so test_undo.py gives each a process of its own.

python tests/blender/undo_runs.py RUN FOLDER
"""

import os
import shutil
import sys
from pathlib import Path

from install import MODULE, PROFILE, bpy, install, new_file
from scene import PORTAL, Level


def press(operator, **options):
    """As a button does, with an undo step."""
    return operator("EXEC_DEFAULT", True, **options)


def let_timer_run():
    """Blender runs no timers without a window. A file has settled once two looks agree."""
    for _ in range(2):
        sys.modules[MODULE].watch.poll()


def redraw():
    """Touches all that drawing the scene would."""
    bpy.context.evaluated_depsgraph_get()
    return [(each.name, each.data.name) for each in bpy.context.scene.objects]


def move_vertex():
    import bmesh  # It exists only once bpy is imported.

    mesh = bpy.context.edit_object.data
    next(iter(bmesh.from_edit_mesh(mesh).verts)).co.x += 1
    bmesh.update_edit_mesh(mesh)
    bpy.ops.ed.undo_push(message="Move")


def reload_in_edit_mode(level):
    press(bpy.ops.import_scene.wrlconv, filepath=str(level.path))
    press(bpy.ops.object.editmode_toggle)
    move_vertex()
    level.compile(without=PORTAL)
    let_timer_run()
    for step in [bpy.ops.ed.undo] * 3 + [bpy.ops.ed.redo] * 3:
        redraw()
        step()
    assert redraw()


if __name__ == "__main__":
    install()
    new_file()
    bpy.ops.ed.undo_push()
    globals()[sys.argv[1]](Level(Path(sys.argv[2], "level")))
    shutil.rmtree(PROFILE)
    # Blender 4.2's module crashes as Python shuts down, whatever it was used for.
    os._exit(0)
