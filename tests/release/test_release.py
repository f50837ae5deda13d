"""Uses the files that .ci/release.py built, as someone without Rust would."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from real_models import MODELS, PROJECT

DIST = Path(os.environ.get("WRLCONV_DIST", PROJECT / "target/dist"))
SAMPLE = PROJECT / "tests/fixtures/halo/arena_errors.wrl"
SYSTEM = {"linux": "linux", "win32": "windows", "darwin": "macos"}[sys.platform]
PROGRAM = "wrlconv.exe" if SYSTEM == "windows" else "wrlconv"

INSTALL_AND_IMPORT = """
import os, sys, bpy
bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
assert "bl_ext.user_default.wrlconv" in bpy.context.preferences.addons
before = len(bpy.data.objects)
assert bpy.ops.import_scene.wrlconv(filepath=sys.argv[2]) == {"FINISHED"}
assert len(bpy.data.objects) > before
os._exit(0)
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs a command in a new virtual environment that has the wheel, and nothing else on its PATH."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=True)
    scripts = folder / ("Scripts" if SYSTEM == "windows" else "bin")

    def run(command, *arguments):
        command = [shutil.which(command, path=scripts), *arguments]
        return subprocess.run(command, env={**os.environ, "PATH": str(scripts)}, stdout=subprocess.PIPE, check=True)

    run("pip", "install", "--no-index", "--only-binary", ":all:", "--find-links", DIST, "wrlconv")
    return run


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    [archive] = DIST.glob(f"wrlconv-[0-9]*-{SYSTEM}-*")
    shutil.unpack_archive(archive, folder)
    return next(folder.iterdir())


def test_the_archive_has_the_level_of_the_manual(unpacked):
    checked = subprocess.run([unpacked / PROGRAM, "check", unpacked / "samples/arena.JMS"], capture_output=True)
    assert checked.returncode == 1
    assert b"hole" in checked.stdout


def test_every_file_has_its_checksum():
    listed = dict(line.split("  ")[::-1] for line in (DIST / "SHA256SUMS").read_text().splitlines())
    assert listed == {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in DIST.glob("wrlconv-*")}
    assert len(listed) >= 3


def test_the_wheel_converts_halo_errors(installed, tmp_path):
    for errors in [SAMPLE, *sorted(MODELS.glob("corpus/halo/*/*.wrl"))]:
        line = json.loads(installed("wrlconv", errors, "-o", tmp_path / "errors.glb", "--json").stdout)
        assert (line["profile"], line["status"]) == ("halo", "converted")
        assert line["problems"]
        assert (tmp_path / "errors.glb").read_bytes().startswith(b"glTF")


def test_the_wheel_writes_the_released_extension_and_blender_installs_it(installed, tmp_path):
    extension = tmp_path / "wrlconv.zip"
    installed("wrlconv", "blender-addon", "-o", extension)
    [released] = DIST.glob(f"wrlconv-blender-*-{SYSTEM}-*.zip")
    assert extension.read_bytes() == released.read_bytes()
    empty_profile = {**os.environ, "BLENDER_USER_RESOURCES": str(tmp_path)}
    model = PROJECT / "tests/fixtures/models/park_v2.wrl"
    subprocess.run([sys.executable, "-c", INSTALL_AND_IMPORT, extension, model], env=empty_profile, check=True)


def test_an_edited_extension_is_not_replaced(unpacked, tmp_path):
    extension = tmp_path / "wrlconv.zip"
    write = [unpacked / PROGRAM, "blender-addon", "-o", extension]
    subprocess.run(write, check=True)
    subprocess.run(write, check=True)
    with zipfile.ZipFile(extension, "a") as archive:
        archive.writestr("mine.py", "")
    assert b"has been edited" in subprocess.run(write, capture_output=True).stderr
    assert "mine.py" in zipfile.ZipFile(extension).namelist()


def test_the_archive_has_the_same_program_and_its_licences(unpacked):
    [extension] = DIST.glob(f"wrlconv-blender-*-{SYSTEM}-*.zip")
    assert (unpacked / PROGRAM).read_bytes() == zipfile.ZipFile(extension).read(f"bin/{PROGRAM}")
    assert subprocess.run([unpacked / PROGRAM, "--version"], capture_output=True).stdout.startswith(b"wrlconv ")
    assert {file.name for file in unpacked.glob("LICENSE-*")} == {file.name for file in PROJECT.glob("LICENSE-*")}


def test_every_file_has_the_notices_of_the_crates(tmp_path):
    for file in DIST.glob("wrlconv-*"):
        shutil.unpack_archive(file, tmp_path / file.name, "gztar" if file.suffix == ".gz" else "zip")
        [notices] = (tmp_path / file.name).rglob("THIRD-PARTY-NOTICES")
        assert notices.read_bytes() == (PROJECT / "THIRD-PARTY-NOTICES").read_bytes()


if SYSTEM == "linux":

    def test_the_linux_program_needs_only_glibc_2_17(unpacked):
        headers = subprocess.run(["objdump", "-p", unpacked / PROGRAM], capture_output=True, text=True).stdout
        assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", headers)) <= 17
        assert all(
            re.match(r"lib(c|m|dl|pthread|rt|util)\.|ld-", name) for name in re.findall(r"NEEDED +(.+)", headers)
        )
        assert (unpacked / "wrlconv.1").read_text().count(".TH wrlconv 1") == 1
