"""The keys for Next and Previous, and their list in the preferences."""

from typing import Any

import bpy
import rna_keymap_ui

from .operators import Step

KEYMAP = "3D View"

added: list[tuple[Any, Any]] = []


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__.removesuffix(".halo")

    def draw(self, context: bpy.types.Context) -> None:
        keys = context.window_manager.keyconfigs.user
        keymap = keys.keymaps[KEYMAP]
        self.layout.label(text="Shortcuts for Halo problems, in the 3D viewport:")
        self.layout.context_pointer_set("keymap", keymap)
        for item in keymap.keymap_items:
            if item.idname == Step.bl_idname:
                row = self.layout.split(factor=0.2)
                row.label(text="Next" if item.properties.forward else "Previous")
                rna_keymap_ui.draw_kmi([], keys, keymap, item, row.column(), 0)


def register() -> None:
    # Blender may have no keys when it has no window.
    if keys := bpy.context.window_manager.keyconfigs.addon:
        keymap = keys.keymaps.new(name=KEYMAP, space_type="VIEW_3D")
        for key, forward in (("PAGE_UP", False), ("PAGE_DOWN", True)):
            item = keymap.keymap_items.new(Step.bl_idname, key, "PRESS", alt=True)
            item.properties.forward = forward
            added.append((keymap, item))


def unregister() -> None:
    while added:
        keymap, item = added.pop()
        keymap.keymap_items.remove(item)
