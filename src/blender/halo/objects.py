"""Halo errors as real objects, in a collection for each file."""

from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

from . import ownership, view
from .glb import Glb
from .problems import PROBLEM, Problems
from .saved import SavedFile


def new_collection(path: Path) -> SavedFile:
    collection = bpy.data.collections.new(path.name)
    # The errors lie over the level, where they would catch its clicks and end up in its renders.
    collection.hide_select = collection.hide_render = True
    collection.color_tag = "COLOR_01"
    collection.wrlconv.path = str(path)
    return collection.wrlconv


def replace(saved: SavedFile, glb: Glb) -> None:
    """Uses no operator, so that the mode, the selection and the active object stay as they are."""
    ownership.remove_all(saved.path)
    objects = glb.make_objects()
    ownership.claim(objects, saved.path)
    for each in objects:
        # All but the level itself.
        each.show_in_front = "kind" in each
        saved.id_data.objects.link(each)
    view.add_to_local_views(objects)
    view.fit_clipping(max((each.location.length + radius(each) for each in objects), default=0))


def remove(saved: SavedFile) -> None:
    """Removes the file's untouched objects, and their collection if that empties it."""
    collection = saved.id_data
    ownership.remove_all(saved.path)
    if collection.objects or collection.children:
        collection.property_unset("wrlconv")
    else:
        bpy.data.collections.remove(collection)


def radius(made: bpy.types.Object) -> float:
    return max(Vector(corner).length for corner in made.bound_box)


def problems_of(saved: SavedFile) -> Problems:
    """The problems as the objects' custom properties tell them. A .blend can thus be read without the error file."""
    objects = [
        each for each in saved.id_data.objects if all(key in each for key in ("kind", "severity", "cause", "fix"))
    ]
    problems = Problems(names=[each.name for each in objects], records=np.zeros(len(objects), PROBLEM))
    world_to_file = saved.file_to_world().inverted()
    for each, record in zip(objects, problems.records, strict=True):
        cause = {key: each[key] for key in ("kind", "severity", "cause", "fix")} | {"label": each["kind"]}
        if cause not in problems.causes:
            problems.causes.append(cause)
        record["id"] = int(each.get("id", "0"), 16)
        record["cause"] = problems.causes.index(cause)
        record["center"] = world_to_file @ each.location
        record["size"] = 2 * radius(each) / saved.scale
        materials = ", ".join(each.get("source", {}).get("materials", []))
        problems.add_detail({"note": f"material {materials}"} if materials else {})
    return problems
