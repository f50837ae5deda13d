"""Imports VRML through the bundled wrlconv program, and lists the problems in the error files of Halo's Tool."""

import bpy

from . import importing, operators, panel, report, watch

register_classes, unregister_classes = bpy.utils.register_classes_factory(
    (*report.CLASSES, *importing.CLASSES, *operators.CLASSES, *panel.CLASSES)
)


def register() -> None:
    register_classes()
    bpy.types.Collection.wrlconv = bpy.props.PointerProperty(type=report.Report)
    bpy.types.Scene.wrlconv_shown = bpy.props.StringProperty(description="The error file that the sidebar shows")
    bpy.types.TOPBAR_MT_file_import.append(importing.draw_menu_entry)
    bpy.app.timers.register(watch.poll, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(watch.poll):
        bpy.app.timers.unregister(watch.poll)
    bpy.types.TOPBAR_MT_file_import.remove(importing.draw_menu_entry)
    del bpy.types.Scene.wrlconv_shown
    del bpy.types.Collection.wrlconv
    unregister_classes()
