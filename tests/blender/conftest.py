import os
import re
import shutil
import sys

import pytest

import install


@pytest.fixture(scope="session")
def archive():
    return install.install()


@pytest.fixture(autouse=True)
def extension(archive):
    """The installed package, with a new file open."""
    install.new_file()
    return sys.modules[install.MODULE]


@pytest.fixture
def corpus():
    if not install.CORPUS.is_dir():
        pytest.skip("set WRLCONV_CORPUS to the folder of real models")
    return install.CORPUS


class Level:
    """The arena in a folder of its own, with the part of Tool that writes its error file."""

    HEADER = "#VRML V1.0 ascii\n\n"

    def __init__(self, folder):
        folder.mkdir()
        for name in ("arena.JMS", "arena_errors.wrl"):
            shutil.copyfile(install.ROOT / "tests/fixtures/halo" / name, folder / name)
        self.path = folder / "arena_errors.wrl"
        self.blocks = re.split(r"(?=Separator)", self.path.read_text())[1:]

    def write(self, text):
        """Each file is later than the last, however coarse the clock."""
        self.time = getattr(self, "time", self.path.with_name("arena.JMS").stat().st_mtime) + 10
        self.path.write_text(text)
        os.utime(self.path, (self.time, self.time))

    def compile(self, without=None):
        """Writes the errors, but for those that hold the text `without`."""
        self.write(self.HEADER + "".join(block for block in self.blocks if not without or without not in block))


@pytest.fixture
def level(tmp_path):
    return Level(tmp_path / "my level é 関")
