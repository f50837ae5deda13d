"""The two ways to show a file's problems: drawn over the viewport, or as objects in the scene."""

import uuid
from pathlib import Path
from typing import Protocol

import bpy

from . import objects, view
from .problems import Problems
from .saved import SavedFile, object_file, object_files, relative


class Display(Protocol):
    icon: str
    options: tuple[str, ...]
    """The options that make a difference to it."""
    arguments: tuple[str, ...]
    is_live: bool
    """Whether the extension draws it and keeps it up to date. That changes none of Blender's data."""

    def files(self, scene: bpy.types.Scene) -> list[SavedFile]:
        """Those that opening a file again would replace."""

    def add(self, scene: bpy.types.Scene, path: Path) -> SavedFile: ...

    def open(self, scene: bpy.types.Scene, saved: SavedFile, path: Path, found: Problems) -> None:
        """Shows a file that the user has chosen."""

    def update(self, saved: SavedFile, found: Problems) -> None:
        """Shows what a reload has found."""

    def stored(self, saved: SavedFile) -> Problems:
        """The problems that the .blend itself holds."""

    def close(self, saved: SavedFile) -> None: ...


class Overlay:
    icon = "OVERLAY"
    options: tuple[str, ...] = ("scale", "up", "source")
    arguments: tuple[str, ...] = ()
    is_live = True

    def files(self, scene: bpy.types.Scene) -> list[SavedFile]:
        return list(scene.wrlconv_files)

    def add(self, scene: bpy.types.Scene, path: Path) -> SavedFile:
        saved = scene.wrlconv_files.add()
        saved.name = uuid.uuid4().hex
        return saved

    def open(self, scene: bpy.types.Scene, saved: SavedFile, path: Path, found: Problems) -> None:
        saved.path = relative(path, bpy.data.filepath)
        view.fit_problems(found, saved.file_to_world())
        if replaced := object_file(path):
            objects.remove(replaced)

    def update(self, saved: SavedFile, found: Problems) -> None:
        """The viewport draws straight from the problems."""

    def stored(self, saved: SavedFile) -> Problems:
        return Problems()

    def close(self, saved: SavedFile) -> None:
        files = saved.id_data.wrlconv_files
        files.remove(files.find(saved.name))


class Objects:
    icon = "OUTLINER_COLLECTION"
    options: tuple[str, ...] = ("scale", "up", "source", "markers", "with_level")
    arguments: tuple[str, ...] = ("--objects",)
    is_live = False

    def files(self, scene: bpy.types.Scene) -> list[SavedFile]:
        return list(object_files().values())

    def add(self, scene: bpy.types.Scene, path: Path) -> SavedFile:
        return objects.new_collection(path)

    def open(self, scene: bpy.types.Scene, saved: SavedFile, path: Path, found: Problems) -> None:
        if saved.id_data not in scene.collection.children_recursive:
            scene.collection.children.link(saved.id_data)
        self.update(saved, found)

    def update(self, saved: SavedFile, found: Problems) -> None:
        assert found.glb
        objects.replace(saved, found.glb)
        saved.stamp = found.stamp

    def stored(self, saved: SavedFile) -> Problems:
        return objects.problems_of(saved)

    def close(self, saved: SavedFile) -> None:
        objects.remove(saved)


DISPLAYS: dict[str, Display] = {"OVERLAY": Overlay(), "OBJECTS": Objects()}


def display_of(saved: SavedFile) -> Display:
    return DISPLAYS["OVERLAY" if saved.is_overlay() else "OBJECTS"]
