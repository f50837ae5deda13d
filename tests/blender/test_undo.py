"""Undo and redo after reloads, in each version of Blender."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

# The Pythons that hold other versions of Blender's module.
OTHERS = [path for path in os.environ.get("WRLCONV_OTHER_BPY", "").split(os.pathsep) if path]


@pytest.mark.parametrize("python", [sys.executable, *OTHERS], ids=lambda path: Path(path).parts[-3])
@pytest.mark.parametrize("run", ["reload_in_edit_mode"])
def test_blender_survives(python, run, tmp_path):
    script = Path(__file__).with_name("undo_runs.py")
    result = subprocess.run([python, script, run, tmp_path], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
