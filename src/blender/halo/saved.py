"""What a .blend remembers of each Halo file. Only an operator changes this, so every change has an undo step."""

import math
import os
from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty
from mathutils import Matrix

from ..program import Options


class SavedFile(bpy.types.PropertyGroup, Options):
    """An overlay's file is in the scene's `wrlconv_files`. A file of objects is the `wrlconv` of their collection."""

    path: StringProperty()
    stamp: StringProperty(description="The state of the file that the objects were made from")
    ignored: StringProperty(description="The ids of the problems to ignore, with spaces between them")
    auto_reload: BoolProperty(
        name="Reload Automatically",
        description="Reload whenever the level is exported, and whenever Tool writes or deletes its errors",
        default=True,
    )

    def is_overlay(self) -> bool:
        return isinstance(self.id_data, bpy.types.Scene)

    def key(self) -> str:
        """An overlay has a random name, because its path changes with the place of the .blend."""
        return self.name if self.is_overlay() else self.path

    def file_to_world(self, scale: float | None = None) -> Matrix:
        """`scale` takes the place of the saved one."""
        turn = Matrix.Rotation(math.pi / 2 if self.up == "Y" else 0, 4, "X")
        return turn @ Matrix.Scale(scale or self.scale, 4)


def absolute(path: str, blend: str = "") -> Path:
    """A relative path starts at the folder of that .blend, or else of the open one."""
    return Path(os.path.abspath(bpy.path.abspath(path, start=os.path.dirname(blend or bpy.data.filepath))))


def relative(path: Path, blend: str) -> str:
    """The path in Blender's form, from the folder of that .blend."""
    try:
        return "//" + Path(os.path.relpath(path, Path(blend).parent)).as_posix() if blend else str(path)
    except ValueError:
        # On Windows, no relative path leads to another drive.
        return str(path)


def overlay_files() -> list[SavedFile]:
    return [saved for scene in bpy.data.scenes if not scene.library for saved in scene.wrlconv_files]


def object_files() -> dict[str, SavedFile]:
    """By path. Of a collection and its copy, this gives the first by name."""
    # Merely reading the property would add it to each of the user's collections.
    found = [each.wrlconv for each in bpy.data.collections if each.is_property_set("wrlconv") and not each.library]
    return {os.path.normcase(saved.path): saved for saved in reversed(found) if saved.path}


def object_file(path: Path) -> SavedFile | None:
    return object_files().get(os.path.normcase(path))


def files_in(scene: bpy.types.Scene) -> list[SavedFile]:
    collections = set(scene.collection.children_recursive)
    return [*scene.wrlconv_files, *(each for _, each in sorted(object_files().items()) if each.id_data in collections)]


def shown_in(scene: bpy.types.Scene) -> SavedFile | None:
    return min(files_in(scene), key=lambda saved: saved.key() != scene.wrlconv_shown, default=None)
