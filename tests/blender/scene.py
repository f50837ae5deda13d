"""Short ways to act on Blender and to look at it."""

import os
import re
import shutil

from install import ROOT, bpy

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

    def write(self, text):
        """Each file is later than the last, however coarse the clock."""
        self.time = getattr(self, "time", self.path.with_name("arena.JMS").stat().st_mtime) + 10
        self.path.write_text(text)
        os.utime(self.path, (self.time, self.time))

    def compile(self, without=None):
        """Writes the errors, but for those that hold the text `without`."""
        self.write(self.HEADER + "".join(block for block in self.blocks if not without or without not in block))


def load(path, **options):
    assert bpy.ops.import_scene.wrlconv(filepath=str(path), **options) == {"FINISHED"}


def load_errors(path, **options):
    load(path, **options)
    return bpy.data.collections[path.name].wrlconv


def names():
    """Of everything that an import could leave behind."""
    kinds = ("objects", "meshes", "materials", "images", "collections", "node_groups")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}


def rows(report, change):
    return [row.name for row in report.rows if row.change == change]


def viewport():
    screen = bpy.context.window_manager.windows[0].screen
    return next(area.spaces.active for area in screen.areas if area.type == "VIEW_3D")


def world_points(each):
    bpy.context.view_layer.update()
    return [each.matrix_world @ vertex.co for vertex in each.data.vertices]
