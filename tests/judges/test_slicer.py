"""The corpus's KiCad parts in PrusaSlicer, which goes by positions in STL, and by indices in 3MF and OBJ."""

import re
import shutil
import subprocess

import pytest
from conftest import wrlconv

from real_models import real

pytestmark = pytest.mark.skipif(not shutil.which("prusa-slicer"), reason="needs prusa-slicer")


def manifold_parts(folder, *options):
    lines = wrlconv(real("corpus/vrml2/kicad"), "-o", folder, "--units", "kicad", *options)
    assert len(lines) > 30
    return {line["input"] for line in lines if is_manifold(line["output"])}


def is_manifold(path):
    info = subprocess.run(["prusa-slicer", "--info", path], capture_output=True, text=True, check=True).stdout
    return set(re.findall(r"^manifold = (\w+)", info, re.M)) == {"yes"}


@pytest.fixture(scope="module")
def manifold_as_stl(tmp_path_factory):
    return manifold_parts(tmp_path_factory.mktemp("stl"), "--to", "stl")


@pytest.mark.parametrize("options", ["--to 3mf", "--to obj --triangulate"])
def test_what_is_manifold_as_stl_is_manifold(tmp_path, manifold_as_stl, options):
    manifold = manifold_parts(tmp_path, *options.split())
    print(f"manifold: {len(manifold)} with {options}, and {len(manifold_as_stl)} as STL")
    assert len(manifold_as_stl) > 30
    assert manifold_as_stl <= manifold
