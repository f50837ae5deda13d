"""Runs wrlconv.exe under Wine, and holds it against the program for this system. `build` makes the first."""

import json
import os
import pty
import re
import select
import shutil
import struct
import subprocess
import tomllib
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from real_models import real

ROOT = Path(__file__).resolve().parents[2]
NATIVE = Path(os.environ.get("WRLCONV", ROOT / "target/release/wrlconv")).resolve()
EXE = Path(os.environ.get("WRLCONV_EXE", ROOT / "target/windows/wrlconv.exe")).resolve()
ARENA = ROOT / "tests/fixtures/halo"

# The script `run` says why the addresses are fixed.
WINE = ["setarch", "--addr-no-randomize", "wine"]

# Only so that a program that waits for ever fails its test.
PATIENCE = 300
PROMPT = b"PressEnter"


@pytest.fixture(scope="session", autouse=True)
def wine(tmp_path_factory):
    """A Windows of its own, which keeps running between the tests."""
    prefix = tmp_path_factory.mktemp("wine")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"WINEPREFIX": str(prefix), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}.items():
            patch.setenv(name, value)
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(["wineserver", "--persistent"], check=True, **quiet)
        try:
            subprocess.run([ROOT / "tests/windows/prepare-wine"], check=True)
            yield
        finally:
            subprocess.run(["wineserver", "--kill"], **quiet)
    shutil.rmtree(prefix, ignore_errors=True)


@pytest.fixture
def folder(tmp_path):
    """Holds the program too, and has letters from more than one code page."""
    folder = tmp_path / "Zoë's levels Уровни 関卡"
    folder.mkdir()
    shutil.copy(EXE, folder / "wrlconv.exe")
    return folder


def dos(argument):
    return "Z:" + str(argument).replace("/", "\\") if isinstance(argument, Path) else argument


def windows(folder, *arguments):
    command = [*WINE, folder / "wrlconv.exe", *map(dos, arguments)]
    return subprocess.run(command, cwd=folder, input=b"", capture_output=True, timeout=PATIENCE)


def native(*arguments):
    return subprocess.run([NATIVE, *arguments], capture_output=True)


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "name", ["arena", "air-a", "air-b-new", "cairo-early", "cairo-late", "duet", "monaco-edges", "monaco-holes"]
)
def test_a_dropped_file_is_converted_as_on_this_system(folder, name):
    level = shutil.copytree(
        ARENA if name == "arena" else real(f"corpus/halo/{name}"), folder / "é", copy_function=shutil.copy
    )
    level.chmod(0o755)
    errors = min(level.glob("*.wrl"))
    result = windows(folder, errors)
    assert result.returncode == 0, result.stderr
    assert b"halo profile" in result.stderr
    assert errors.with_suffix(".glb").read_bytes() == native(errors, "-o", "-").stdout


@pytest.mark.parametrize("to", ["glb", "gltf", "obj", "vrml2"])
def test_a_directory(folder, to):
    models = folder / "modèles"
    shutil.copytree(ARENA, models / "sub dir/ü", ignore=shutil.ignore_patterns("later_*"))
    (models / "größe.WRL").write_text('#VRML V2.0 utf8\nInline { url "sub dir\\\\BOX.wrl" }')
    (models / "sub dir/box.wrl").write_text("#VRML V1.0 ascii\nCube { }")
    # The second run replaces what the first wrote.
    for _ in range(2):
        result = windows(folder, models, "-o", folder / "out é", "--to", to, "--json")
        assert [json.loads(line)["status"] for line in result.stdout.splitlines()] == ["converted"] * 3
    native(models, "-o", folder / "expected", "--to", to)
    assert files_in(folder / "out é") == files_in(folder / "expected")


def test_wildcards_are_expanded_but_brackets_are_part_of_a_name(folder):
    for name in ("map1.wrl", "map[1].wrl"):
        (folder / name).write_text("#VRML V1.0 ascii\nCube { }")
    windows(folder, "map[1].wrl")
    assert [path.name for path in folder.glob("*.glb")] == ["map[1].glb"]
    windows(folder, "*.wrl")
    assert len(list(folder.glob("*.glb"))) == 2


def test_the_whole_drive_as_asset_root(folder):
    (folder / "inner").mkdir()
    (folder / "inner/outer.wrl").write_text('#VRML V2.0 utf8\nInline { url "../box.wrl" }')
    (folder / "box.wrl").write_text("#VRML V1.0 ascii\nCube { }")
    assert windows(folder, folder / "inner/outer.wrl").returncode == 1
    result = windows(folder, folder / "inner/outer.wrl", "--asset-root=Z:\\", "--json")
    assert json.loads(result.stdout)["counts"]["triangles"] == 12


def nested(header, opening, middle, closing):
    return lambda depth: header + "".join(opening.replace("$", str(n)) for n in range(depth)) + middle + closing * depth


def chained(first, link, last):
    """Each link holds the one before it, so the depth is not in the text."""
    return lambda depth: first + "".join(link % (n + 1, n) for n in range(depth)) + last % depth


V1, V2, BOX = "#VRML V1.0 ascii\n", "#VRML V2.0 utf8\n", "Shape { geometry Box { } }"
NESTINGS = {
    "separators": nested(V1, "DEF n$ Separator { Translation { translation 1 0 0 } Cube { } ", "", "}"),
    "transforms": nested(V2, "DEF n$ Transform { translation 1 0 0 children [ " + BOX, "", "] }"),
    "sheared": nested(V2, "DEF n$ Transform { scale 1 1.001 1 scaleOrientation 1 1 1 1 children ", BOX, "}"),
    "declarations": nested(V2 + BOX, "PROTO P$ [ ] { ", "", "Group { } }"),
    "uses": chained(V2 + "Switch { choice [ DEF n0 " + BOX, "DEF n%d Group { children USE n%d }", "] } USE n%d"),
    "prototypes": chained(V2 + "PROTO P0 [ ] { " + BOX + "}", "PROTO P%d [ ] { P%d { } }", "P%d { }"),
}


def shrink_stack(exe):
    """MinGW's linker gives the main thread 2 MiB, but a build on Windows with Microsoft's gets only one."""
    content = bytearray(exe.read_bytes())
    (header,) = struct.unpack_from("<I", content, 0x3C)
    struct.pack_into("<Q", content, header + 96, 1 << 20)
    exe.write_bytes(content)


@pytest.mark.parametrize("name", NESTINGS)
def test_the_deepest_nesting(folder, name):
    shrink_stack(folder / "wrlconv.exe")
    path = folder / "deep.wrl"

    def write(depth):
        path.write_text(NESTINGS[name](depth))
        return path

    allowed, refused = 1, 20_000
    assert b"the limit is" in windows(folder, write(refused)).stderr
    while refused - allowed > 1:
        middle = (allowed + refused) // 2
        allowed, refused = (allowed, middle) if native("inspect", write(middle)).returncode else (middle, refused)
    assert allowed >= 490
    assert b"the limit is" in windows(folder, write(refused)).stderr
    # One file goes to the main thread and one to another, and their stacks differ.
    twin = shutil.copy(write(allowed), folder / "twin.wrl")
    for to in ("glb", "gltf", "obj", "vrml2"):
        result = windows(folder, path, twin, "--to", to, "--jobs", "2")
        assert result.returncode == 0, result.stderr
    assert windows(folder, "inspect", path).returncode == 0


@contextmanager
def console(folder, *command, prompt=PROMPT, **streams):
    """Gives a process in a console of its own, what it has shown as it ends or shows the prompt, and its keyboard."""
    keyboard, terminal = pty.openpty()
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal} | streams
    with subprocess.Popen([*WINE, *command], cwd=folder, start_new_session=True, **streams) as process:
        try:
            shown = b""
            for _ in range(PATIENCE * 10):
                if select.select([keyboard], [], [], 0.1)[0]:
                    # Wine draws spaces by moving the cursor.
                    shown = re.sub(rb"\x1b\[[0-9;?]*[A-Za-z]|\s", b"", shown + os.read(keyboard, 65536))
                elif prompt in shown or process.poll() is not None:
                    break
            yield process, shown, keyboard
        finally:
            process.kill()
            os.close(keyboard)
            os.close(terminal)


@pytest.mark.parametrize(
    ("arguments", "message", "status"),
    [(["missing.wrl"], b"cannotread", 1), ([], b"Usage", 2), (["a.wrl", "-o", "a.xyz"], b"mustendin", 2)],
)
def test_the_window_stays_after_a_failure(folder, arguments, message, status):
    with console(folder, "wrlconv.exe", *arguments) as (process, shown, keyboard):
        assert message in shown
        assert PROMPT in shown
        assert process.poll() is None
        os.write(keyboard, b"\r")
        assert process.wait(PATIENCE) == status


@pytest.mark.parametrize(
    ("command", "streams", "status"),
    [
        pytest.param(["wrlconv.exe", "box.wrl"], {}, 0, id="success"),
        pytest.param(["cmd", "/c", "wrlconv.exe", "missing.wrl"], {}, 1, id="from a shell"),
        pytest.param(["wrlconv.exe", "missing.wrl"], {"stderr": subprocess.PIPE}, 1, id="from a program"),
    ],
)
def test_nothing_else_waits(folder, command, streams, status):
    (folder / "box.wrl").write_text("#VRML V1.0 ascii\nCube { }")
    with console(folder, *command, **streams) as (process, shown, _):
        assert (process.poll(), PROMPT in shown) == (status, False)


def test_a_dropped_file_asks_before_it_reads_outside_its_folder(folder):
    (folder / "inner").mkdir()
    (folder / "inner/outer.wrl").write_text('#VRML V2.0 utf8\nInline { url "../box.wrl" }')
    (folder / "box.wrl").write_text("#VRML V1.0 ascii\nCube { }")
    with console(folder, "wrlconv.exe", dos(folder / "inner/outer.wrl"), prompt=b"[y/N]") as (process, shown, keyboard):
        assert b"box.wrl" in shown
        assert b"\\?\\" not in shown
        os.write(keyboard, b"y\r")
        assert process.wait(PATIENCE) == 0
    assert (folder / "inner/outer.glb").exists()


def test_a_read_only_output_is_replaced_only_by_force(folder):
    (folder / "a.wrl").write_text("#VRML V1.0 ascii\nCube { }")
    windows(folder, "a.wrl", "--to", "gltf")
    (folder / "a.gltf").chmod(0o444)
    (folder / "a.wrl").write_text("#VRML V1.0 ascii\nCone { }")
    assert b"read-only" in windows(folder, "a.wrl", "--to", "gltf").stderr
    assert windows(folder, "a.wrl", "--to", "gltf", "--force").returncode == 0
    native(folder / "a.wrl", "-o", folder / "expected/a.gltf")
    assert (folder / "a.gltf").read_bytes() == (folder / "expected/a.gltf").read_bytes()
    assert not list(folder.glob(".wrlconv-*"))


def test_the_extension_for_windows(folder):
    assert windows(folder, "blender-addon").returncode == 0
    with zipfile.ZipFile(folder / "wrlconv.zip") as archive:
        assert archive.read("bin/wrlconv.exe") == EXE.read_bytes()
        assert "windows-x64" in tomllib.loads(archive.read("blender_manifest.toml").decode())["platforms"]


def test_needs_only_the_libraries_of_windows():
    """Wine may find MinGW's libraries, which a user does not have."""
    headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", EXE], text=True)
    libraries = re.findall(r"DLL Name: (\S+)", headers)
    assert libraries
    assert not [name for name in libraries if name.startswith("lib")]
