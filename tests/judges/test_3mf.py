"""The corpus as 3MF, read by the 3MF Consortium's lib3mf in its strict mode."""

import functools
from pathlib import Path

import lib3mf
import numpy as np
import pytest
from conftest import as_printed

import geometry

WHITE = np.ones(3)


class Printed:
    """The triangles of a file's build, and the colours of their corners. Textures count as white, as for the GLB."""

    def __init__(self, path):
        self.model = lib3mf.get_wrapper().CreateModel()
        reader = self.model.QueryReader("3mf")
        reader.SetStrictModeActive(True)
        reader.ReadFromFile(str(path))
        assert reader.GetWarningCount() == 0, path
        self.color = functools.cache(self.color)
        self.mesh = functools.cache(self.mesh)
        self.triangles = [np.empty((0, 3, 3))]
        self.colors = [np.empty((0, 3, 3))]
        items = self.model.GetBuildItems()
        while items.MoveNext():
            item = items.GetCurrent()
            self.place(item.GetObjectResource(), matrix(item.GetObjectTransform()))

    def place(self, resource, world):
        if resource.IsMeshObject():
            triangles, colors = self.mesh(resource.GetUniqueResourceID())
            self.triangles.append(triangles @ world[:3, :3] + world[3, :3])
            self.colors.append(colors)
            return
        assembly = self.model.GetComponentsObjectByID(resource.GetUniqueResourceID())
        for component in map(assembly.GetComponent, range(assembly.GetComponentCount())):
            self.place(component.GetObjectResource(), matrix(component.GetTransform()) @ world)

    def mesh(self, resource):
        mesh = self.model.GetMeshObjectByID(resource)
        vertices = np.array([vertex.Coordinates[:] for vertex in mesh.GetVertices()])
        indices = np.array([triangle.Indices[:] for triangle in mesh.GetTriangleIndices()])
        paints = mesh.GetAllTriangleProperties()
        colors = [[self.color(paint.ResourceID, entry) for entry in paint.PropertyIDs] for paint in paints]
        return vertices[indices], np.array(colors)

    def color(self, group, entry):
        kind = self.model.GetPropertyTypeByID(group)
        if kind == lib3mf.PropertyType.Colors:
            color = self.model.GetColorGroupByID(group).GetColor(entry)
            return np.array([color.Red, color.Green, color.Blue]) / 255
        if kind == lib3mf.PropertyType.TexCoord:
            assert self.model.GetTexture2DGroupByID(group).GetTexture2D().GetAttachment().GetStreamSize() > 0
            return WHITE
        layers = self.model.GetMultiPropertyGroupByID(group)
        # The binding needs a list as long as its answer.
        entries = enumerate(layers.GetMultiProperty(entry, [0] * layers.GetLayerCount()))
        return np.prod([self.color(layers.GetLayer(layer).ResourceID, inner) for layer, inner in entries], axis=0)


def matrix(transform):
    return np.column_stack([[row[:] for row in transform.Fields], [0, 0, 0, 1]])


def measure(triangles, colors):
    """The area, the mean colour, and how far each channel lies to each side, in units of the model's size."""
    triangles = np.concatenate(triangles)
    colors = np.concatenate(colors).mean(axis=1)
    areas = np.linalg.norm(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]), axis=1) / 2
    if not areas.any():
        return 0, np.zeros((4, 3))
    shares = areas / areas.sum()
    centers = triangles.mean(axis=1)
    offsets = (centers - shares @ centers) / np.ptp(triangles[areas > 0], axis=(0, 1)).max()
    return areas.sum(), np.vstack([shares @ colors, (offsets.T * shares) @ colors])


def test_each_3mf_has_the_area_and_colours_of_the_glb(converted):
    batches = [converted("--to", target, "--jobs", 2)[1] for target in ("3mf", "glb")]
    printed, glbs = ({line["input"]: line for line in lines if line["status"] == "converted"} for lines in batches)
    assert printed.keys() == glbs.keys()
    with_faces = [name for name, line in glbs.items() if line["counts"]["triangles"]]
    assert len(with_faces) > 500
    wrong = []
    for name in with_faces:
        found = Printed(printed[name]["output"])
        expected = geometry.read_glb(Path(glbs[name]["output"]))
        area, colors = measure(found.triangles, found.colors)
        triangles = [as_printed(each, glbs[name]) for each in expected.triangles]
        expected_area, expected_colors = measure(triangles, expected.colours)
        if area != pytest.approx(expected_area, rel=1e-3) or not np.allclose(colors, expected_colors, atol=1 / 255):
            wrong.append(name)
    print(f"lib3mf reads {len(with_faces) - len(wrong)} of {len(with_faces)} models as their GLBs are")
    assert wrong == []
