"""Fills the attributes of a mesh from arrays."""

import bpy

from .gltf import Array


def set_attribute(mesh: bpy.types.Mesh, name: str, kind: str, domain: str, values: Array) -> None:
    """An attribute is filled by one copy, where the properties of vertices and loops take a call for each."""
    if len(values):
        attribute = mesh.attributes.get(name) or mesh.attributes.new(name, kind, domain)
        field = {"FLOAT_VECTOR": "vector", "BYTE_COLOR": "color"}.get(kind, "value")
        attribute.data.foreach_set(field, values.ravel())
