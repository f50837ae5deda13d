"""Tells what an import made from what is the user's, so that a reload removes only the first."""

import os

import bpy

TAG = "wrlconv_made"


def tag_for(block: bpy.types.ID, path: str) -> str:
    """Blender copies custom properties with a duplicate, but not the name. So a copy does not fit its tag, and nor
    does an object that was renamed, or that something was joined to."""
    is_mesh_object = isinstance(block, bpy.types.Object) and block.type == "MESH"
    return f"{os.path.normcase(path)}|{block.name}|{len(block.data.vertices) if is_mesh_object else ''}"


def claim(objects: list[bpy.types.Object], path: str) -> None:
    for made in objects:
        for block in (made, made.data, *made.data.materials):
            block[TAG] = tag_for(block, path)


def claimed(blocks: bpy.types.bpy_prop_collection, path: str) -> list[bpy.types.ID]:
    """The tag may have been made on another system, which spells a path in another way."""
    tagged = [block for block in blocks if TAG in block and not block.library]
    return [block for block in tagged if os.path.normcase(block[TAG]) == os.path.normcase(tag_for(block, path))]


def remove_all(path: str) -> None:
    """Removes what came from the file, unless the user is editing it or has something that depends on it."""
    parents = {each.parent for each in bpy.data.objects}
    objects = claimed(bpy.data.objects, path)
    bpy.data.batch_remove([each for each in objects if each.mode == "OBJECT" and each not in parents])
    for blocks in (bpy.data.meshes, bpy.data.materials):
        bpy.data.batch_remove([block for block in claimed(blocks, path) if not block.users])
