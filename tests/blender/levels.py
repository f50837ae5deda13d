"""Levels as Blender objects, and the JMS files that an exporter would make of them."""

from collections import Counter

import numpy as np

from install import bpy

# These exist only once bpy is imported.
# isort: split
import bmesh
from mathutils import Matrix, Vector


def read_jms(path):
    """The triangles of a JMS 8200 file, each as its material's name and its corners."""
    tokens = iter(token for token in path.read_text().replace("\t", "\n").splitlines() if token)

    def records(width):
        return [[next(tokens) for _ in range(width)] for _ in range(int(next(tokens)))]

    next(tokens), next(tokens)
    _nodes, materials, _markers, _regions, vertices, triangles = map(records, (10, 2, 11, 1, 12, 5))
    points = [tuple(map(float, vertex[1:4])) for vertex in vertices]
    return [(materials[int(each[1])][0], [points[int(corner)] for corner in each[2:]]) for each in triangles]


def export_jms(path, scale=1, name_of=lambda material: material.name):
    """Writes what is parented to the frame, or else the visible meshes. `scale` is the import's option."""
    triangles = []
    bpy.context.view_layer.update()
    frame = bpy.data.objects.get("frame")
    for each in frame.children if frame else bpy.context.visible_objects:
        if each.type == "MESH" and "kind" not in each:
            each.update_from_editmode()
            for triangle in each.data.loop_triangles:
                corners = [each.matrix_world @ each.data.vertices[at].co / scale for at in triangle.vertices]
                name = name_of(each.data.materials[triangle.material_index])
                triangles.append((name, corners[::-1] if each.matrix_world.is_negative else corners))
    names = list(dict.fromkeys(name for name, _ in triangles))
    lines = ["8200", "3251", "1", "frame", "-1", "-1", "0\t0\t0\t1", "0\t0\t0", len(names)]
    lines += [f"{name}\n<none>" for name in names]
    lines += ["0", "1", "unnamed", 3 * len(triangles)]
    lines += [f"0\n{x:f}\t{y:f}\t{z:f}\n0\t0\t1\n-1\n0\n0\n0\n0" for _, corners in triangles for x, y, z in corners]
    lines += [len(triangles)]
    lines += [f"0\n{names.index(name)}\n{3 * at}\t{3 * at + 1}\t{3 * at + 2}" for at, (name, _) in enumerate(triangles)]
    path.write_text("\n".join(map(str, lines)) + "\n")
    return path


def build(faces, name="level", matrix=None, scale=1):
    """An object with that transform, whose faces lie where they are given, times `scale`. Equal points are joined."""
    matrix = matrix or Matrix()
    index_of = {}
    polygons = []
    slots = {}
    seen = set()
    for number, (_, corners) in enumerate(faces):
        # Blender's faces cannot repeat a vertex or another face.
        is_apart = len(set(corners)) < len(corners) or frozenset(corners) in seen
        seen.add(frozenset(corners))
        keys = [(point, (number, at) if is_apart else None) for at, point in enumerate(corners)]
        polygon = [index_of.setdefault(key, len(index_of)) for key in keys]
        polygons.append(polygon[::-1] if matrix.is_negative else polygon)
    mesh = bpy.data.meshes.new(name)
    to_local = matrix.inverted()
    mesh.from_pydata([to_local @ (Vector(point) * scale) for point, _ in index_of], [], polygons)
    mesh.polygons.foreach_set("material_index", [slots.setdefault(material, len(slots)) for material, _ in faces])
    for material in slots:
        mesh.materials.append(bpy.data.materials.get(material) or bpy.data.materials.new(material))
    made = bpy.data.objects.new(name, mesh)
    made.matrix_world = matrix
    bpy.context.scene.collection.objects.link(made)
    return made


def room():
    """The quads of a sealed box from 100 to 1,000 on each axis, nine to a side, which face inwards."""
    faces = []
    for axis in range(3):
        for level in (100, 1000):
            for u in (100, 400, 700):
                for v in (100, 400, 700):
                    square = [(level, u, v), (level, u + 300, v), (level, u + 300, v + 300), (level, u, v + 300)]
                    corners = [point[3 - axis :] + point[: 3 - axis] for point in square]
                    material = "floor" if (axis, level) == (2, 100) else "wall"
                    faces.append((material, corners if level == 100 else corners[::-1]))
    return faces


# The quad in the middle of the room's floor.
MIDDLE = [(400, 400, 100), (700, 400, 100), (700, 700, 100), (400, 700, 100)]


def room_with(*replacements):
    """The room, with these faces in the place of its middle quad."""
    return [face for face in room() if face[1] != MIDDLE] + [("floor", corners) for corners in replacements]


A, B, C, D = MIDDLE
NEAR_A = (400.4, 400.3, 100)
ON_AB = (500, 400, 100)
FAULTS = {
    "hole": room_with(),
    "gap": room_with([NEAR_A, B, C, D]),
    "crack": room_with([A, ON_AB, D], [ON_AB, B, C, D]),
    "flipped": room_with(MIDDLE[::-1]),
    "doubled": room_with(MIDDLE, MIDDLE),
}


def parent_to_frame(*objects):
    frame = bpy.data.objects.new("frame", None)
    bpy.context.scene.collection.objects.link(frame)
    for each in objects:
        each.parent = frame


def normals_by_face(each):
    """The normals of each face's corners as an exporter gets them, by their places. Doubled faces are left out."""
    mesh = each.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    normals = np.array([normal.vector for normal in mesh.corner_normals])
    places = [tuple(mesh.vertices[at].co.to_tuple(3) for at in face.vertices) for face in mesh.polygons]
    counts = Counter(places)
    return {at: normals[face.loop_indices] for at, face in zip(places, mesh.polygons, strict=True) if counts[at] == 1}


def clear_scene():
    bpy.data.batch_remove(bpy.data.objects)


def selected(elements, scale=1):
    """The corners of each selected element of the objects in edit mode. `elements` is verts, edges or faces."""
    found = []
    for each in bpy.context.objects_in_mode:
        for element in getattr(bmesh.from_edit_mesh(each.data), elements):
            if element.select:
                corners = getattr(element, "verts", [element])
                found.append(sorted((each.matrix_world @ vertex.co / scale).to_tuple(2) for vertex in corners))
    return sorted(found)


def shape():
    """The corners of every face in the scene."""
    faces = []
    for each in (each for each in bpy.context.scene.objects if each.type == "MESH"):
        mesh = bmesh.from_edit_mesh(each.data) if each.mode == "EDIT" else bmesh.new()
        if each.mode != "EDIT":
            mesh.from_mesh(each.data)
        faces += [(each.name, [vertex.co.to_tuple(3) for vertex in face.verts]) for face in mesh.faces]
    return sorted(faces)
