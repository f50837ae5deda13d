"""Short ways to write a model, import it, and measure what arrived."""

import numpy as np

from install import bpy
from scene import load

CUBE_POINTS = "0 0 0, 1 0 0, 1 1 0, 0 1 0, 0 0 1, 1 0 1, 1 1 1, 0 1 1"
CUBE_FACES = ["0 3 2 1", "4 5 6 7", "0 1 5 4", "2 3 7 6", "1 2 6 5", "0 4 7 3"]


def face_set(points, faces, fields="", color="1 0 0"):
    return f"""Shape {{
        appearance Appearance {{ material Material {{ diffuseColor {color} }} }}
        geometry IndexedFaceSet {{
            coord Coordinate {{ point [ {points} ] }} coordIndex [ {" -1 ".join(faces)} ] {fields}
        }}
    }}"""


def import_text(folder, text, header="#VRML V2.0 utf8", **options):
    """Returns the objects of the new collection."""
    path = folder / "sample.wrl"
    path.write_text(f"{header}\n{text}")
    load(path, **options)
    return list(bpy.data.collections["sample"].objects)


def import_mesh(folder, text, **options):
    """Of a model that is one object."""
    (made,) = import_text(folder, text, **options)
    assert not made.data.validate()
    return made.data


def values(items, field, width=1, kind=np.float32):
    found = np.empty(len(items) * width, kind)
    items.foreach_get(field, found)
    return found.reshape(-1, width) if width > 1 else found


def is_closed(mesh):
    """Whether two faces meet at every edge of a face."""
    faces_at_edge = np.bincount(values(mesh.loops, "edge_index", kind=np.int32))
    return set(faces_at_edge) - {0} == {2}


def world_triangles(collection):
    """The corners of every triangle that is drawn, instances and shape keys included, in glTF's axes."""
    triangles = [np.empty((0, 3, 3))]
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        owner = instance.parent if instance.is_instance else instance.object
        if instance.object.type == "MESH" and collection in owner.original.users_collection:
            mesh, matrix = instance.object.data, np.array(instance.matrix_world)
            points = values(mesh.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]
            triangles.append(points[values(mesh.loop_triangles, "vertices", 3, np.int32)])
    return np.concatenate(triangles)[..., [0, 2, 1]] * [1, 1, -1]


def render(folder, size=8):
    """The linear colours that Cycles sees through the scene's camera, bottom row first."""
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
    scene.render.resolution_x = scene.render.resolution_y = size
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.filepath = str(folder / "render.exr")
    bpy.ops.render.render(write_still=True)
    return np.reshape(bpy.data.images.load(scene.render.filepath).pixels, (size, size, 4))[..., :3]


def empty_the_scene():
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.worlds])
