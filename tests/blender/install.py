"""Installs the extension as a user would, into a Blender profile that is empty."""

import atexit
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("WRLCONV", ROOT / "target/release/wrlconv")).resolve()
CORPUS = Path(os.environ.get("WRLCONV_CORPUS", ROOT.parent / "shared/corpus"))

# Blender reads this as it is imported.
PROFILE = Path(tempfile.mkdtemp(prefix="wrlconv profile é "))
os.environ["BLENDER_USER_RESOURCES"] = str(PROFILE)
atexit.register(shutil.rmtree, PROFILE, ignore_errors=True)

import bpy  # noqa: E402

MODULE = "bl_ext.user_default.wrlconv"


def install():
    archive = PROFILE / "wrlconv.zip"
    subprocess.run([PROGRAM, "blender-addon", "-o", archive], check=True)
    bpy.ops.extensions.package_install_files(filepath=str(archive), repo="user_default", enable_on_install=True)
    assert MODULE in bpy.context.preferences.addons
    return archive


def new_file():
    """Blender's cube, camera and light."""
    bpy.ops.wm.read_homefile(use_factory_startup=True)
