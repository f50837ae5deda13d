"""Reloads an error file once Tool has finished with it."""

from pathlib import Path

import bpy

from .loading import reload
from .program import ConversionError, stamp_of
from .report import all_reports

SECONDS_BETWEEN_LOOKS = 1.0

# Tools that hold on to the scene's objects while they run, such as to snap to them.
INTERACTIVE = ("TRANSFORM_OT", "MESH_OT", "OBJECT_OT", "VIEW3D_OT", "SCULPT_OT", "PAINT_OT", "GIZMOGROUP_OT")

# Each file's stamp at the last look, and the last one that was read or refused.
seen: dict[str, str] = {}
handled: dict[str, str] = {}


def poll() -> float:
    """Blender's timer. It reads each state of a file once, so that undoing a reload does not bring on another."""
    for key, report in all_reports().items():
        if not (report.auto_reload and report.id_data.users):
            continue
        stamp = stamp_of(Path(report.path))
        is_settled, seen[key] = seen.get(key) == stamp, stamp
        if is_settled and stamp not in (report.stamp, handled.get(key)) and not is_busy():
            try:
                reload(report)
            except ConversionError as error:
                # The panel shows the failure. A file that Tool still has locked may become readable without changing.
                if error.code != "io" or not stamp:
                    handled[key] = stamp
            else:
                handled[key] = stamp
                # Undo crashes on objects that came or went without a step of their own.
                bpy.ops.ed.undo_push(message="Reload Halo Errors")
    return SECONDS_BETWEEN_LOOKS


def is_busy() -> bool:
    running = (each.bl_idname for window in bpy.context.window_manager.windows for each in window.modal_operators)
    return bpy.app.is_job_running("RENDER") or any(name.startswith(INTERACTIVE) for name in running)
