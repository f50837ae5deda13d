"""Runs every example in the README and the pipeline guide that calls wrlconv."""

import json
import os
import re
import shutil
import struct
import subprocess
import sys

import pytest
from conftest import PROJECT, WRLCONV, validate
from PIL import Image

GUIDE = (PROJECT / "docs/pipelines.md").read_text()
README = (PROJECT / "README.md").read_text()

HOUSE = """#VRML V2.0 utf8
Shape { appearance Appearance { texture ImageTexture { url "../textures/red brick.png" } } geometry Sphere { } }
"""


def examples(page):
    """Each fenced block, and each indented line, that runs the program."""
    fence = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
    found = fence.findall(page) + [("sh", line) for line in re.findall(r"^    (\S.*)", fence.sub("", page), re.M)]
    found = [(language, re.sub(r"cargo run (--release )?-- ", "wrlconv ", code)) for language, code in found]
    calls = re.compile(r'(^\s*|[|=] |" |\[")wrlconv[ "]', re.M)
    return [(language, code) for language, code in found if language not in ("text", "toml") and calls.search(code)]


def example_with(words):
    [example] = [(language, code) for language, code in examples(GUIDE) if words in code]
    return example


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A folder with the files that the examples name."""
    fixtures = PROJECT / "tests/fixtures"
    shutil.copytree(fixtures, tmp_path / "tests/fixtures")
    for folder in ["models", "textures", "bin", "target"]:
        (tmp_path / folder).mkdir()
    for name in ["model.wrl", "part.wrl", "models/park.wrl"]:
        (tmp_path / name).write_text("#VRML V2.0 utf8\nDEF Ball Shape { geometry Sphere { } }")
    shutil.copy(fixtures / "halo/arena_errors.wrl", tmp_path / "level_errors.wrl")
    shutil.copy(fixtures / "halo/arena.JMS", tmp_path / "level.JMS")
    (tmp_path / "models/house.wrl").write_text(HOUSE)
    (tmp_path / "hosts.txt").write_text(":\n")
    paint(tmp_path, "red")
    (tmp_path / "bin/wrlconv").symlink_to(WRLCONV)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PARALLEL_HOME", str(tmp_path / "cache"))
    return tmp_path


def paint(project, color):
    texture = project / "textures/red brick.png"
    Image.new("RGB", (2, 2), color).save(texture)
    return texture.read_bytes()


def run(project, language, code):
    if language in ("make", "ninja"):
        (project / "recipe").write_text(code)
    command = {
        "sh": ["bash", "-e", "-o", "pipefail", "-c", code],
        "python": [sys.executable, "-c", code],
        "make": ["make", "-f", "recipe"],
        "ninja": ["ninja", "-f", "recipe"],
    }[language]
    return subprocess.run(command, cwd=project, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)


def test_the_examples_are_found():
    assert len(examples(README)) >= 3
    assert {language for language, _ in examples(GUIDE)} == {"sh", "python", "make", "ninja"}
    assert len(examples(GUIDE)) == len(re.findall(r"^```(sh|python|make|ninja)$", GUIDE, re.M))


@pytest.mark.parametrize(("language", "code"), examples(README) + examples(GUIDE))
def test_the_example_works(project, language, code):
    if (language, code) not in examples(GUIDE):
        # Only the guide has to cope with a model whose texture lies outside `models`.
        (project / "models/house.wrl").unlink()
    before = set(project.rglob("*"))
    finished = run(project, language, code)
    # These fail if anything stops the compile, and the sample level has a hole that only a large repair fills.
    leaves_problems = code.startswith(("wrlconv check", "wrlconv repair"))
    assert finished.returncode == (1 if leaves_problems else 0), finished.stderr
    assert "failed:" not in finished.stdout
    assert finished.stdout or "(dry run)" in finished.stderr or set(project.rglob("*")) > before


@pytest.mark.parametrize("words", ["-include", "deps = gcc", "for file in", "out/ --asset-root . --update\n"])
def test_a_model_is_converted_again_only_when_its_texture_changes(project, words):
    def build():
        finished = run(project, *example_with(words))
        assert finished.returncode == 0, finished.stderr
        return (project / "out/house.glb").stat().st_mtime_ns

    first = build()
    assert build() == first
    blue = paint(project, "blue")
    build()
    assert blue in (project / "out/house.glb").read_bytes()
    (project / "textures/red brick.png").unlink()
    build()
    assert blue not in (project / "out/house.glb").read_bytes()


def test_the_web_recipe_keeps_the_model_and_makes_it_smaller(project):
    def summary(glb):
        content = glb.read_bytes()
        gltf = json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])
        corners = [
            gltf["accessors"][each["indices"]]["count"] for mesh in gltf["meshes"] for each in mesh["primitives"]
        ]
        return sum(corners), "Ball" in [node.get("name") for node in gltf["nodes"]]

    assert run(project, *example_with("gltfpack")).returncode == 0
    plain, packed = project / "model.glb", project / "web.glb"
    assert summary(packed) == summary(plain)
    assert packed.stat().st_size < plain.stat().st_size / 2
    assert not any(level == "error" for found in validate([packed]).values() for level, *_ in found)
