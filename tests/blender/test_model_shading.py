"""Flat faces need no custom normals, and a large scan gets the file's by the quickest way."""

import numpy as np

from install import bpy
from models import CUBE_FACES, CUBE_POINTS, face_set, import_mesh, values


def test_flat_faces_are_joined_and_have_no_custom_normals(tmp_path):
    mesh = import_mesh(tmp_path, face_set(CUBE_POINTS, CUBE_FACES))
    assert len(mesh.vertices) == 8
    assert not mesh.has_custom_normals
    assert not any(face.use_smooth for face in mesh.polygons)


def test_a_large_mesh_has_the_files_normals_and_turns_with_them(tmp_path):
    side = 320
    grid = f"xDimension {side} zDimension {side} height [ {'0 ' * side**2} ]"
    normals = f"normal Normal {{ vector [ {'0.6 0.8 0, 0 1 0, ' * (side**2 // 2)} ] }}"
    shape = f"appearance Appearance {{ material Material {{ }} }} geometry ElevationGrid {{ {grid} {normals} }}"
    mesh = import_mesh(tmp_path, f"Shape {{ {shape} }}")
    assert len(mesh.vertices) == side**2
    x = values(mesh.vertices, "co", 3)[values(mesh.loops, "vertex_index", kind=np.int32), :1]
    expected = np.where(x % 2 == 0, (0.6, 0, 0.8), (0, 0, 1))
    assert np.allclose(values(mesh.corner_normals, "vector", 3), expected, atol=1e-3)

    bpy.context.selected_objects[0].rotation_quaternion = (0, 0, 0, 1)
    bpy.ops.object.transform_apply(rotation=True)
    assert np.allclose(values(mesh.corner_normals, "vector", 3), expected * (-1, -1, 1), atol=1e-3)
