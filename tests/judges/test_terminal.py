"""The question about files outside the asset root, which only a person at a terminal is asked."""

import os
import pty
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import WRLCONV

QUESTION = "[y/N]"


@pytest.fixture
def folder(tmp_path):
    """The model inlines a file outside its folder, and that file inlines another."""
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.wrl").write_text('#VRML V2.0 utf8\nInline { url "../first.wrl" }')
    (tmp_path / "in/b.wrl").write_text("#VRML V1.0 ascii\nCube { }")
    (tmp_path / "first.wrl").write_text('#VRML V2.0 utf8\nInline { url "second.wrl" }')
    (tmp_path / "second.wrl").write_text("#VRML V1.0 ascii\nCube { }")
    return tmp_path


def at_terminal(folder, arguments, typed, **redirected):
    """The exit status, and all that the terminal showed."""
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed.encode())
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal, **redirected}
    status = subprocess.run([WRLCONV, *arguments.split()], cwd=folder, timeout=60, **streams).returncode
    os.write(terminal, b"THE END")
    shown = b""
    while b"THE END" not in shown:
        shown += os.read(keyboard, 1 << 16)
    os.close(keyboard)
    os.close(terminal)
    return status, shown.decode()


def test_yes_allows_the_listed_files_and_no_others(folder):
    status, shown = at_terminal(folder, "in/a.wrl", "y\nYes\n")
    first, second, _ = shown.split(QUESTION)
    assert str(folder / "first.wrl") in first and "second.wrl" not in first
    assert str(folder / "second.wrl") in second
    assert status == 0 and (folder / "in/a.glb").exists()


@pytest.mark.parametrize("typed", ["\n", "n\n", "\x04", "y\nno\n"])
def test_anything_else_fails_with_the_hint(folder, typed):
    status, shown = at_terminal(folder, "in/a.wrl", typed)
    assert status == 1 and QUESTION in shown and f"--asset-root {folder}" in shown
    assert not (folder / "in/a.glb").exists()


@pytest.mark.parametrize(
    ("arguments", "redirected"),
    [
        ("in/a.wrl --quiet", {}),
        ("in/a.wrl --json", {}),
        ("in/a.wrl in/b.wrl", {}),
        ("in", {}),
        ("in/a.wrl", {"stdin": subprocess.DEVNULL}),
        ("in/a.wrl", {"stderr": subprocess.DEVNULL}),
    ],
)
def test_a_script_or_a_batch_is_never_asked(folder, arguments, redirected):
    status, shown = at_terminal(folder, arguments, "y\ny\n", **redirected)
    assert status == 1 and QUESTION not in shown
    assert not (folder / "in/a.glb").exists()


@pytest.mark.parametrize("command", ["in/b.wrl", "check level.JMS"])
def test_only_text_formats_go_to_a_terminal(folder, command):
    shutil.copy(Path(__file__).parents[1] / "fixtures/halo/arena.JMS", folder / "level.JMS")
    assert "# Written by wrlconv" in at_terminal(folder, f"{command} -o - --to obj --quiet --markers off", "")[1]
    status, shown = at_terminal(folder, f"{command} -o - --to glb", "")
    assert status == 2 and "terminal" in shown
