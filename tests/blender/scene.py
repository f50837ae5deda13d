"""Short ways to act on Blender and to look at it."""

import os
import re
import shutil
import sys

from install import MODULE, ROOT, bpy

# Colours in the arena's error file, each of one problem.
PORTAL = "diffuseColor[1.000000 1.000000 0.000000"
CLIPPED = "diffuseColor[0.000000 1.000000 1.000000"


class Level:
    """The arena in a folder of its own, with the part of Tool that writes its error file."""

    HEADER = "#VRML V1.0 ascii\n\n"

    def __init__(self, folder):
        folder.mkdir()
        for name in ("arena.JMS", "arena_errors.wrl"):
            shutil.copyfile(ROOT / "tests/fixtures/halo" / name, folder / name)
        self.path = folder / "arena_errors.wrl"
        self.blocks = re.split(r"(?=Separator)", self.path.read_text())[1:]
        self.source = folder / "arena.JMS"
        self.time = self.path.stat().st_mtime

    def touch(self, path):
        """Makes the file later than the last, however coarse the clock."""
        self.time += 10
        os.utime(path, (self.time, self.time))

    def write(self, text):
        self.path.write_text(text)
        self.touch(self.path)

    def compile(self, without=None):
        """Writes the errors, but for those that hold the text `without`."""
        self.write(self.HEADER + "".join(block for block in self.blocks if not without or without not in block))


def load(path, **options):
    assert bpy.ops.import_scene.wrlconv(filepath=str(path), **options) == {"FINISHED"}


def halo():
    return sys.modules[MODULE].halo


def shown():
    """The report that the Halo tab shows."""
    return halo().report.shown_report(bpy.context.scene)


def load_objects(path, **options):
    """Imports errors as a script does, and gives their collection."""
    load(path, **options)
    return bpy.data.collections[path.name]


def load_overlay(path, **options):
    load(path, display="OVERLAY", **options)
    return shown()


def press(operator, **options):
    """As a button does, with an undo step."""
    return operator("EXEC_DEFAULT", True, **options)


def reload():
    assert bpy.ops.wrlconv.reload() == {"FINISHED"}


def let_timer_run():
    """Blender runs no timers without a window. A file has settled once two looks agree."""
    for _ in range(2):
        halo().watch.poll()


def listed():
    report = shown()
    return [report.problems.names[index] for index in report.listed]


def chosen():
    report = shown()
    return None if report.chosen is None else report.problems.names[report.chosen]


def choose(name):
    """Clicks the problem's row."""
    bpy.context.window_manager.wrlconv.row = listed().index(name)


def summary():
    return shown().problems.summary()


def verdict():
    said = halo().panel.verdict(shown())
    return said and said[0]


def names():
    """Of everything that an import could leave behind."""
    kinds = ("objects", "meshes", "materials", "images", "collections", "node_groups")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}


def viewport():
    screen = bpy.context.window_manager.windows[0].screen
    return next(area.spaces.active for area in screen.areas if area.type == "VIEW_3D")


def world_points(each):
    bpy.context.view_layer.update()
    return [each.matrix_world @ vertex.co for vertex in each.data.vertices]
