"""The zip, and its life in Blender."""

import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from install import MODULE, PROFILE, PROGRAM, bpy
from scene import load


def write(*arguments, **options):
    return subprocess.run([PROGRAM, "blender-addon", *arguments], capture_output=True, **options)


def test_passes_blenders_validation(archive):
    validator = Path(sys.modules["bl_pkg"].__file__).parent / "cli/blender_ext.py"
    result = subprocess.run([sys.executable, validator, "validate", archive], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Success" in result.stdout


def test_holds_the_program_and_its_licences(archive):
    with zipfile.ZipFile(archive) as content:
        assert {name for name in content.namelist() if not name.endswith(".py")} == {
            "blender_manifest.toml",
            f"bin/{PROGRAM.name}",
            "LICENSE-MIT",
            "LICENSE-APACHE",
            "LICENSE-DEJAVU",
            "THIRD-PARTY-NOTICES",
        }
        assert content.read(f"bin/{PROGRAM.name}") == PROGRAM.read_bytes()
        manifest = tomllib.loads(content.read("blender_manifest.toml").decode())
    assert manifest["version"] == subprocess.check_output([PROGRAM, "--version"], text=True).split()[1]


def test_is_the_same_bytes_by_every_way_out(archive, tmp_path):
    assert write(cwd=tmp_path).returncode == write("-o", f"{tmp_path}/new/").returncode == 0
    outputs = [(tmp_path / "wrlconv.zip").read_bytes(), (tmp_path / "new/wrlconv.zip").read_bytes()]
    assert {*outputs, write("-o", "-").stdout} == {archive.read_bytes()}


def test_replaces_only_its_own_zip(tmp_path):
    path = tmp_path / "mine.zip"
    with zipfile.ZipFile(path, "w") as mine:
        mine.writestr("notes.txt", "mine")
    before = path.read_bytes()
    refusal = write("-o", path)
    assert (refusal.returncode, path.read_bytes()) == (1, before)
    assert b"--force" in refusal.stderr
    assert write("-o", path, "--force").returncode == write("-o", path).returncode == 0
    assert os.listdir(tmp_path) == ["mine.zip"]


def test_runs_the_program_from_the_profile_without_its_permission(extension, level):
    assert extension.program.PROGRAM.is_relative_to(PROFILE)
    extension.program.PROGRAM.chmod(0o644)
    load(level.path)


def test_says_when_the_program_is_gone(extension, level, monkeypatch):
    monkeypatch.setattr(extension.program, "PROGRAM", PROFILE / "gone")
    with pytest.raises(RuntimeError, match=r"Cannot run .* Install the extension again"):
        load(level.path)


def test_asks_windows_for_no_console(extension, level, monkeypatch):
    flags = []
    run = subprocess.run

    def spy(*arguments, creationflags, **options):
        flags.append(creationflags)
        return run(*arguments, **options)

    monkeypatch.setattr(subprocess, "CREATE_NO_WINDOW", 0x08000000, raising=False)
    monkeypatch.setattr(subprocess, "run", spy)
    load(level.path)
    assert set(flags) == {0x08000000}


def test_disabling_leaves_nothing_registered(extension):
    def traces():
        return [
            bpy.app.timers.is_registered(extension.halo.watch.poll),
            extension.importing.draw_menu_entry in bpy.types.TOPBAR_MT_file_import.draw._draw_funcs,
            extension.importing.Drop.is_registered,
            hasattr(bpy.types, "WRLCONV_PT_problems"),
            hasattr(bpy.types.Collection, "wrlconv"),
        ]

    bpy.ops.preferences.addon_disable(module=MODULE)
    disabled = traces()
    bpy.ops.preferences.addon_enable(module=MODULE)
    assert not any(disabled)
    assert all(traces())
