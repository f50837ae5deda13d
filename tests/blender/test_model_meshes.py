"""A model's meshes are fit to edit."""

import math
import random

import numpy as np
import pytest
from PIL import Image

from closed_solids import models_in, survey
from install import bpy
from models import CUBE_FACES, CUBE_POINTS, face_set, import_mesh, import_text, is_closed, values
from scene import load

SQUARE = "0 0 0, 1 0 0, 1 1 0, 0 1 0"
RED_AND_BLUE = "color Color { color [ 1 0 0, 0 0 1 ] } colorPerVertex FALSE colorIndex [ %s ]"


def sizes(mesh):
    return len(mesh.vertices), [len(face.vertices) for face in mesh.polygons]


def colors(mesh):
    return [mesh.materials[face.material_index].diffuse_color[:3] for face in mesh.polygons]


@pytest.mark.parametrize(
    ("solid", "points", "faces"), [("Box", 8, 6), ("Cylinder", 64, 34), ("Cone", 33, 33), ("Sphere", 482, 512)]
)
def test_a_solid_is_closed(tmp_path, solid, points, faces):
    mesh = import_mesh(tmp_path, f"Shape {{ geometry {solid} {{ }} }}")
    assert (len(mesh.vertices), len(mesh.polygons)) == (points, faces)
    assert is_closed(mesh)


def test_a_solid_of_two_colours_is_closed(tmp_path):
    mesh = import_mesh(tmp_path, face_set(CUBE_POINTS, CUBE_FACES, RED_AND_BLUE % "0 1 0 0 0 1"))
    assert sizes(mesh) == (8, [4] * 6)
    assert is_closed(mesh)
    assert sorted(colors(mesh)) == [(0, 0, 1)] * 2 + [(1, 0, 0)] * 4


@pytest.mark.parametrize("second_color", ["1 0 0", "0 0 1"])
def test_shapes_on_one_list_of_points_are_joined(tmp_path, second_color):
    text = f"""Separator {{
        Coordinate3 {{ point [ {CUBE_POINTS} ] }}
        Material {{ diffuseColor 1 0 0 }} IndexedFaceSet {{ coordIndex [ {CUBE_FACES[1]} ] }}
        Material {{ diffuseColor {second_color} }}
        IndexedFaceSet {{ coordIndex [ {" -1 ".join(CUBE_FACES[:1] + CUBE_FACES[2:])} ] }}
    }}"""
    mesh = import_mesh(tmp_path, text, header="#VRML V1.0 ascii")
    assert sizes(mesh) == (8, [4] * 6)
    assert is_closed(mesh)


def test_points_that_only_lie_together_stay_apart(tmp_path):
    mesh = import_mesh(tmp_path, face_set(f"{SQUARE}, 0 0 0, 1 1 0", ["0 1 2", "4 5 3"]))
    assert sizes(mesh) == (6, [3, 3])


@pytest.mark.parametrize(("gap", "points"), [(0, 8), (1e-6, 24)])
def test_faces_with_points_of_their_own_are_joined_only_if_that_closes_a_solid(tmp_path, gap, points):
    corners = [CUBE_POINTS.split(", ")[int(point)] for face in CUBE_FACES for point in face.split()]
    corners[0] = f"{gap} 0 0"
    faces = [" ".join(map(str, range(first, first + 4))) for first in range(0, 24, 4)]
    mesh = import_mesh(tmp_path, face_set(", ".join(corners), faces))
    assert sizes(mesh) == (points, [4] * 6)


def test_solids_that_touch_stay_closed(tmp_path):
    cube = face_set(CUBE_POINTS, CUBE_FACES, "solid FALSE")
    places = ("1 0 0", "-1 0 0", "0 1 0", "0 -1 0", "0 0 1", "0 0 -1", "0 0 0")
    mesh = import_mesh(tmp_path, " ".join(f"Transform {{ translation {place} children {cube} }}" for place in places))
    assert sizes(mesh) == (7 * 8, [4] * 7 * 6)
    assert is_closed(mesh)


@pytest.mark.parametrize("back", ["2 1 0 3", "7 6 5 4"])
@pytest.mark.parametrize("solid", ["TRUE", "FALSE"])
def test_a_face_and_its_back_arrive_once_and_show_from_both_sides(tmp_path, back, solid):
    material_count = len(bpy.data.materials)
    mesh = import_mesh(tmp_path, face_set(f"{SQUARE}, {SQUARE}", ["0 1 2 3", back], f"solid {solid}"))
    assert sizes(mesh) == (4, [4])
    (material,) = mesh.materials
    assert (material.diffuse_color[:3], material.use_backface_culling) == ((1, 0, 0), False)
    assert len(bpy.data.materials) == material_count + 1


@pytest.mark.parametrize(("copy", "is_culled"), [(CUBE_FACES, True), ([face[::-1] for face in CUBE_FACES], False)])
def test_a_solid_that_is_there_twice_arrives_once(tmp_path, copy, is_culled):
    mesh = import_mesh(tmp_path, face_set(CUBE_POINTS, CUBE_FACES) + face_set(CUBE_POINTS, copy))
    assert sizes(mesh) == (8, [4] * 6)
    assert [material.use_backface_culling for material in mesh.materials] == [is_culled]


def test_a_face_without_a_back_stays_one_sided(tmp_path):
    mesh = import_mesh(tmp_path, face_set(CUBE_POINTS, ["0 1 2 3", "3 2 1 0", "4 5 6 7"]))
    assert [mesh.materials[face.material_index].use_backface_culling for face in mesh.polygons] == [False, True]


def test_a_back_of_another_colour_stays(tmp_path):
    mesh = import_mesh(tmp_path, face_set(SQUARE, ["0 1 2 3", "3 2 1 0"], RED_AND_BLUE % "0 1"))
    assert colors(mesh) == [(1, 0, 0), (0, 0, 1)]
    assert [round(face.normal.y) for face in mesh.polygons] == [-1, 1]


def test_a_face_that_reaches_round_a_hole_keeps_its_area(tmp_path):
    points = "0 0 0, 3 0 0, 3 3 0, 0 3 0, 1 1 0, 1 2 0, 2 2 0, 2 1 0"
    mesh = import_mesh(tmp_path, face_set(points, ["0 1 2 3 0 4 5 6 7 4"]))
    assert len(mesh.vertices) == 8
    assert sum(face.area for face in mesh.polygons) == pytest.approx(8)


def test_a_face_that_only_runs_to_and_fro_is_left_out(tmp_path):
    assert not import_mesh(tmp_path, face_set(SQUARE, ["0 1 0 1"], "creaseAngle 1")).polygons


def test_a_cylinder_is_round_with_sharp_rims_and_no_custom_normals(tmp_path):
    mesh = import_mesh(tmp_path, "Shape { geometry Cylinder { } }")
    assert not mesh.has_custom_normals
    assert sum(edge.use_edge_sharp for edge in mesh.edges) == 64
    for face in mesh.polygons:
        for corner in face.loop_indices:
            x, y, z = mesh.vertices[mesh.loops[corner].vertex_index].co
            expected = (x, y, 0) if len(face.vertices) == 4 else (0, 0, z)
            assert mesh.corner_normals[corner].vector[:] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("binding", "tilted"), [("0 0 0 -1 0 0 0", 6), ("0 0 0 -1 1 1 1", 3)])
def test_the_files_own_normals_are_kept(tmp_path, binding, tilted):
    normals = f"normal Normal {{ vector [ 0.6 0 0.8, 0 0 1 ] }} normalIndex [ {binding} ]"
    mesh = import_mesh(tmp_path, face_set(SQUARE, ["0 1 2", "0 2 3"], normals))
    assert len(mesh.vertices) == 4
    expected = [(0.6, -0.8, 0)] * tilted + [(0, -1, 0)] * (6 - tilted)
    assert values(mesh.corner_normals, "vector", 3) == pytest.approx(np.array(expected), abs=1e-3)


def test_a_face_without_area_does_not_spoil_its_neighbours_normals(tmp_path):
    normals = "normal Normal { vector [ 0.6 0 0.8 ] } normalPerVertex FALSE normalIndex [ 0 0 0 ]"
    mesh = import_mesh(tmp_path, face_set("0 0 0, 1 0 0, 2 0 0, 1 1 0", ["0 1 3", "1 2 3", "0 2 1"], normals))
    assert values(mesh.corner_normals, "vector", 3)[:6] == pytest.approx(np.array([(0.6, -0.8, 0)] * 6), abs=1e-3)


def test_flat_faces_beside_round_ones_stay_flat(tmp_path):
    mesh = import_mesh(tmp_path, face_set(CUBE_POINTS, CUBE_FACES) + " Shape { geometry Sphere { } }")
    sides = [face for face in mesh.polygons if face.area == 1]
    assert len(sides) == 6
    assert all(mesh.corner_normals[at].vector.dot(face.normal) > 0.9999 for face in sides for at in face.loop_indices)


def test_corners_keep_their_texture_coordinates_and_colours(tmp_path):
    Image.new("L", (2, 2), 200).save(tmp_path / "grey.png")
    mesh = import_mesh(
        tmp_path,
        f"""Shape {{
            appearance Appearance {{ material Material {{ }} texture ImageTexture {{ url "grey.png" }} }}
            geometry IndexedFaceSet {{
                coord Coordinate {{ point [ {SQUARE} ] }} coordIndex [ 0 1 2 3 ]
                texCoord TextureCoordinate {{ point [ 0 0, 2 0, 2 0.25, 0 0.25 ] }}
                color Color {{ color [ 1 0 0, 0 1 0, 0 0 1, 1 1 0 ] }}
            }}
        }}""",
    )
    assert [each.vector[:] for each in mesh.uv_layers[0].uv] == [(0, 0), (2, 0), (2, 0.25), (0, 0.25)]
    (layer,) = mesh.color_attributes
    assert [each.color[:3] for each in layer.data] == [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0)]
    # Newer glTF importers read the colours with an Attribute node, which needs the layer's name.
    (reader,) = (node for node in mesh.materials[0].node_tree.nodes if node.type in ("VERTEX_COLOR", "ATTRIBUTE"))
    if reader.type == "ATTRIBUTE":
        assert reader.attribute_name == layer.name
    else:
        assert reader.layer_name in ("", layer.name)


def test_lines_and_points_beside_faces(tmp_path):
    coord = f"coord Coordinate {{ point [ {SQUARE} ] }}"
    lines = f"Shape {{ geometry IndexedLineSet {{ {coord} coordIndex [ 0 1 2 -1 1 0 -1 3 3 ] }} }}"
    mesh = import_mesh(tmp_path, f"{lines} Shape {{ geometry PointSet {{ {coord} }} }} Shape {{ geometry Box {{ }} }}")
    assert (len(mesh.vertices), len(mesh.polygons)) == (16, 6)
    loose = [edge.vertices for edge in mesh.edges if edge.is_loose]
    assert [math.dist(*(mesh.vertices[end].co for end in edge)) for edge in loose] == [1, 1]


def test_a_shape_that_is_used_again_shares_its_mesh(tmp_path):
    text = "DEF Leg Shape { geometry Box { } } Transform { translation 5 0 0 children USE Leg }"
    legs = [each for each in import_text(tmp_path, text) if each.type == "MESH"]
    assert len(legs) == 2
    assert legs[0].data == legs[1].data
    assert set(bpy.data.meshes.keys()) == {"Cube", "Leg"}


@pytest.mark.parametrize("seed", range(10))
def test_any_tangle_of_faces_is_a_valid_mesh(tmp_path, seed):
    """With so few points, faces repeat, touch themselves and have no area."""
    pick = random.Random(seed)
    shapes = []
    for color in ("1 0 0", "0 0 1", "1 0 0"):
        faces = [" ".join(map(str, pick.choices(range(8), k=pick.randint(3, 6)))) for _ in range(30)]
        fields = f"creaseAngle {pick.choice([0, 1])} solid {pick.choice(['TRUE', 'FALSE'])}"
        shapes.append(face_set(f"{SQUARE}, 0 0 1, 0 0 0, 1 0 0, 2 0 0", faces, fields, color))
    assert import_mesh(tmp_path, " ".join(shapes)).polygons


def test_real_roof_that_is_there_twice(corpus):
    load(corpus / "vrml1/xite-library/Models/Vehicles/camaro3.wrl")
    # The file has 2,453 triangles here, of which 239 lie on another.
    assert len(bpy.data.objects["BODY"].data.polygons) == 2453 - 239


def test_real_solids_stay_closed(corpus):
    """A sample. closed_solids.py measures them all."""
    results = survey(models_in(corpus)[::8], corpus)
    assert len(results) >= 15
    assert sum(results.values()) >= 0.95 * len(results)
