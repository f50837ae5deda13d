"""Counts the real models that are closed in the file, and those of them that are closed after an import.

    python tests/blender/closed_solids.py [FOLDER]

The file's own joins are read from the program's VRML output, which keeps each shape's points and polygons.
"""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from install import CORPUS, PROFILE, PROGRAM, bpy, install
from models import is_closed
from scene import load


def is_closed_in_file(path, root):
    vrml = PROFILE / "solid.wrl"
    if subprocess.run([PROGRAM, path, "-o", vrml, "--asset-root", root, "--quiet"], capture_output=True).returncode:
        return False
    faces_at_edge = Counter()
    for shape, polygons in enumerate(re.findall(r"IndexedFaceSet.*?coordIndex \[\n(.*?)\]", vrml.read_text(), re.S)):
        for polygon in polygons.splitlines():
            points = [(shape, point) for point in polygon.split()[:-1]]
            faces_at_edge.update(map(frozenset, zip(points, points[1:] + points[:1], strict=True)))
    return set(faces_at_edge.values()) == {2}


def is_closed_in_blender(path, root):
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials, *bpy.data.images])
    load(path, asset_root=str(root), profile="PLAIN")
    return all(is_closed(mesh) for mesh in bpy.data.meshes if mesh.polygons)


def survey(paths, root):
    """Whether each model that is closed in its file is closed in Blender."""
    return {path: is_closed_in_blender(path, root) for path in paths if is_closed_in_file(path, root)}


def models_in(folder):
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".wrl", ".wrz", ".vrml", ".gz", ".iv"))


if __name__ == "__main__":
    install()
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else CORPUS
    results = survey(models_in(folder), folder)
    for path, stayed_closed in results.items():
        if not stayed_closed:
            print(f"Open: {path}")
    print(f"{sum(results.values())} of {len(results)} closed models are closed in Blender")
