"""Installs the extension as a user would, into a Blender profile that is empty."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("WRLCONV", ROOT / "target/release/wrlconv")).resolve()

sys.path.append(str(ROOT / "tests"))
from real_models import MODELS  # noqa: E402

CORPUS = MODELS / "corpus"

# Blender reads this as it is imported.
PROFILE = Path(tempfile.mkdtemp(prefix="wrlconv profile é ")).resolve()
os.environ["BLENDER_USER_RESOURCES"] = str(PROFILE)
atexit.register(shutil.rmtree, PROFILE, ignore_errors=True)

import bpy  # noqa: E402

MODULE = "bl_ext.user_default.wrlconv"


def install():
    if os.environ.get("WRLCONV_FROM_TREE"):
        return install_from_tree()
    archive = PROFILE / "wrlconv.zip"
    subprocess.run([PROGRAM, "blender-addon", "-o", archive], check=True)
    bpy.ops.extensions.package_install_files(filepath=str(archive), repo="user_default", enable_on_install=True)
    assert MODULE in bpy.context.preferences.addons
    return archive


def install_from_tree():
    """Takes the Python from src/blender, so that an edit needs no build. There is then no zip for test_package.py."""
    folder = shutil.copytree(ROOT / "src/blender", PROFILE / "extensions/user_default/wrlconv")
    manifest = folder / "blender_manifest.toml"
    manifest.write_text(f'version = "0.0.0"\n{manifest.read_text()}')
    (folder / "bin").mkdir()
    shutil.copy(PROGRAM, folder / f"bin/wrlconv{PROGRAM.suffix}")
    bpy.ops.preferences.addon_enable(module=MODULE)


def new_file():
    """Blender's cube, camera and light."""
    bpy.ops.wm.read_homefile(use_factory_startup=True)


def quit_blender():
    """Blender 4.2's module crashes as Python shuts down, whatever it was used for."""
    sys.stdout.flush()
    shutil.rmtree(PROFILE, ignore_errors=True)
    os._exit(0)
