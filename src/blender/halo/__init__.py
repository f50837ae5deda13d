"""The Halo tab: shows the problems of a level over the viewport, and helps to fix them."""

import bpy

from . import fixing, loading, operators, overlay, panel, saved, shortcuts, watch

register_classes, unregister_classes = bpy.utils.register_classes_factory(
    (saved.SavedFile, *operators.CLASSES, *fixing.CLASSES, *panel.CLASSES, shortcuts.Preferences)
)

HANDLERS = (
    (bpy.app.handlers.load_post, loading.after_opening),
    (bpy.app.handlers.save_pre, loading.before_saving),
    (bpy.app.handlers.save_pre, panel.drop_rows),
    (bpy.app.handlers.save_post, loading.after_saving),
    (bpy.app.handlers.save_post_fail, loading.after_saving),
    (bpy.app.handlers.undo_post, fixing.after_undo),
    (bpy.app.handlers.redo_post, fixing.after_redo),
)


def register() -> None:
    register_classes()
    bpy.types.Collection.wrlconv = bpy.props.PointerProperty(type=saved.SavedFile)
    bpy.types.Scene.wrlconv_files = bpy.props.CollectionProperty(type=saved.SavedFile)
    bpy.types.Scene.wrlconv_shown = bpy.props.StringProperty(description="The file that the Halo tab shows")
    bpy.types.WindowManager.wrlconv = bpy.props.PointerProperty(type=panel.ListState)
    for handlers, handler in HANDLERS:
        handlers.append(bpy.app.handlers.persistent(handler))
    bpy.app.timers.register(watch.poll, persistent=True)
    overlay.register()
    shortcuts.register()


def unregister() -> None:
    shortcuts.unregister()
    overlay.unregister()
    if bpy.app.timers.is_registered(watch.poll):
        bpy.app.timers.unregister(watch.poll)
    for handlers, handler in HANDLERS:
        handlers.remove(handler)
    del bpy.types.WindowManager.wrlconv
    del bpy.types.Scene.wrlconv_shown
    del bpy.types.Scene.wrlconv_files
    del bpy.types.Collection.wrlconv
    unregister_classes()
