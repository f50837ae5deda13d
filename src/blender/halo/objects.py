"""Halo errors as real objects, in a collection for each file."""

import json
import tempfile
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

from ..program import failure_of, run_program
from . import ownership, view
from .glb import Glb
from .problems import PROBLEM, Problems, is_jms
from .saved import SavedFile


def new_collection(path: Path) -> SavedFile:
    collection = bpy.data.collections.new(path.name)
    # The errors lie over the level, where they would catch its clicks and end up in its renders.
    collection.hide_select = collection.hide_render = True
    collection.color_tag = "COLOR_01"
    collection.wrlconv.path = str(path)
    return collection.wrlconv


def draw_as_glb(path: Path, arguments: list[str]) -> Glb:
    """`arguments` are those of an error file, of which a JMS file needs only some."""
    if is_jms(path):
        command, arguments = ["check"], [each for each in arguments if not each.startswith("--source=")]
    else:
        command, arguments = [], ["--profile=halo", *arguments]
    # The problems are known already, and reading their JSON again would take a large part of the import's time.
    with tempfile.TemporaryDirectory(prefix="wrlconv-", ignore_cleanup_errors=True) as folder:
        glb = Path(folder, "errors.glb")
        finished = run_program([*command, str(path), f"--output={glb}", *arguments])
        # A check's status also says whether the level would compile.
        if not glb.exists():
            raise failure_of(finished)
        return Glb(glb)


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


def remove(saved: SavedFile) -> int:
    """Removes the file's untouched objects, and their collection if that empties it. Returns how many objects stay."""
    collection = saved.id_data
    ownership.remove_all(saved.path)
    kept = len(collection.objects)
    if kept or collection.children:
        collection.property_unset("wrlconv")
    else:
        bpy.data.collections.remove(collection)
    return kept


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
        record["id"], record["cause"] = int(each.get("id", "0"), 16), problems.causes.index(cause)
        record["center"], record["size"] = world_to_file @ each.location, 2 * radius(each) / saved.scale
        materials = ", ".join(each.get("source", {}).get("materials", []))
        problems.details.append(json.dumps({"note": f"material {materials}"} if materials else {}).encode())
    return problems
