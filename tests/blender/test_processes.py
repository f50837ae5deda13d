"""Undo and drawing, in each version of Blender. Each runs in a process of its own, which a fault would end."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

# The Pythons that hold other versions of Blender's module.
OTHERS = [path for path in os.environ.get("WRLCONV_OTHER_BPY", "").split(os.pathsep) if path]


@pytest.mark.parametrize("python", [sys.executable, *OTHERS], ids=lambda path: Path(path).parts[-3])
@pytest.mark.parametrize("script", ["undo_runs.py", "drawing_runs.py"])
def test_in_its_own_process(python, script, tmp_path):
    if script == "drawing_runs.py" and sys.platform != "linux":
        pytest.skip("drawing without a window or a graphics card needs Mesa's EGL")
    result = subprocess.run([python, Path(__file__).with_name(script), tmp_path], capture_output=True)
    assert result.returncode == 0, result.stderr.decode(errors="replace")
