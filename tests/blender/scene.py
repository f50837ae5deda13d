"""Short ways to act on Blender and to look at it."""

from install import bpy

# Colours in the arena's error file, each of one problem.
PORTAL = "diffuseColor[1.000000 1.000000 0.000000"
CLIPPED = "diffuseColor[0.000000 1.000000 1.000000"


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
