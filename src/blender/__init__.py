"""Imports VRML through the bundled wrlconv program, and helps to fix the problems of Halo levels."""

import bpy

from . import halo, importing

register_classes, unregister_classes = bpy.utils.register_classes_factory(importing.CLASSES)


def register() -> None:
    register_classes()
    halo.register()
    bpy.types.TOPBAR_MT_file_import.append(importing.draw_menu_entry)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_import.remove(importing.draw_menu_entry)
    halo.unregister()
    unregister_classes()
