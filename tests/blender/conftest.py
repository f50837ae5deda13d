import sys

import pytest

import install
from levels import clear_scene, export_jms
from real_models import real
from scene import Level, load_overlay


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
    return real("corpus")


@pytest.fixture
def level(tmp_path):
    return Level(tmp_path / "my level é 関")


@pytest.fixture
def check(tmp_path):
    """Exports the scene, and opens the JMS file in the Halo tab."""
    clear_scene()
    return lambda scale=1: load_overlay(export_jms(tmp_path / "room.JMS", scale), scale=scale)
