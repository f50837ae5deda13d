"""Runs the bundled program."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty

PROGRAM = Path(__file__).parent / "bin" / ("wrlconv.exe" if sys.platform == "win32" else "wrlconv")

Json = dict[str, Any]

# The options of a path that the dialog does not remember, and that may be relative to the .blend.
PATH_FOR_ONE_IMPORT = {"SKIP_SAVE", "PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else {"SKIP_SAVE"}

# The cure for each of the program's hints, in the words of the import dialog.
CURES = {
    "asset-root": "if you trust this model, set Asset Folder (asset_root in a script) to {asset_root}",
    "plain-profile": "set Read As to Model",
    "source": "name it in the Source option",
    "encoding": "name the file's encoding in the Encoding option, such as windows-1252 or shift_jis",
    "check": "give it the extension .JMS to find its problems",
}


class Options:
    """The properties that become the program's arguments."""

    scale: FloatProperty(
        name="Scale",
        description="Multiplies every length. For a Halo level it is found from your mesh, or is 0.01 for world units",
        default=1.0,
        min=1e-9,
        soft_min=0.001,
        soft_max=1000.0,
        precision=4,
    )
    up: EnumProperty(
        name="Up",
        description="The axis that points up in the file",
        items=[
            ("AUTO", "Automatic", "Z for Halo errors, otherwise Y"),
            ("Y", "Y", "As VRML specifies"),
            ("Z", "Z", "As Halo and most CAD programs have it"),
        ],
    )
    markers: BoolProperty(
        name="Markers", description="Add tubes and locators that make small problems visible", default=True
    )
    with_level: BoolProperty(name="Level", description="Add the level from the source file, as a see-through mesh")
    source: StringProperty(
        name="Source",
        description="The JMS or ASS file that Tool compiled, if it is not the one beside the error file",
        subtype="FILE_PATH",
        options=PATH_FOR_ONE_IMPORT,
    )

    def arguments(self) -> list[str]:
        arguments = [f"--scale={self.scale:.7g}", f"--markers={'on' if self.markers else 'off'}"]
        if self.up != "AUTO":
            arguments.append(f"--up={self.up}")
        if self.with_level:
            arguments.append("--with-level")
        if self.source:
            arguments.append(f"--source={bpy.path.abspath(self.source)}")
        return arguments


class ConversionError(Exception):
    def __init__(self, message: str, code: str = "", outside_files: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.code = code
        self.outside_files = outside_files


@dataclass
class Conversion:
    """What the program has made of one file: a model, or Halo problems."""

    path: Path
    stamp: str
    """The file's stamp just before it was read."""
    outcome: Json
    """The program's line of JSON."""
    folder: Path
    """It holds the files that the program wrote."""

    @property
    def glb(self) -> Path:
        return self.folder / "model.glb"

    def is_halo(self) -> bool:
        return self.outcome["profile"] == "halo"

    def warnings(self) -> list[str]:
        return [describe(warning, self.path) for warning in self.outcome["warnings"]]


def stamp_of(path: Path) -> str:
    """Text that changes whenever the file does. It is empty if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_mtime_ns} {status.st_size}"


@contextmanager
def convert(path: Path, arguments: list[str]) -> Iterator[Conversion]:
    """Converts into a temporary folder, so that nothing appears beside the input."""
    with tempfile.TemporaryDirectory(prefix="wrlconv-", ignore_cleanup_errors=True) as folder:
        stamp = stamp_of(path)
        outcome = run(["blender-import", str(path), f"--into={folder}", *arguments])
        if error := outcome.get("error"):
            raise ConversionError(describe(error, path), error["code"], error.get("files", ()))
        yield Conversion(path, stamp, outcome, Path(folder))


def run(arguments: list[str]) -> Json:
    finished = run_program(arguments)
    try:
        return json.loads(finished.stdout)
    except ValueError as cause:
        message = finished.stderr.decode(errors="replace").strip()
        raise ConversionError(f"wrlconv ended with status {finished.returncode}. {message}") from cause


def run_program(arguments: list[str]) -> subprocess.CompletedProcess[bytes]:
    try:
        # Blender drops the permission when it unpacks the extension.
        if not os.access(PROGRAM, os.X_OK):
            PROGRAM.chmod(0o755)
        return subprocess.run(
            [PROGRAM, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as cause:
        raise ConversionError(f"Cannot run {PROGRAM}: {cause.strerror}. Install the extension again") from cause


def describe(message: Json, path: Path) -> str:
    """A warning or an error, on one line."""
    text = Path(message.get("file") or path).name
    if "line" in message:
        text += f":{message['line']}:{message['column']}"
    text += f": {message['message']}"
    if message.get("hint") in CURES:
        text += "; " + CURES[message["hint"]].format(asset_root=message.get("asset_root"))
    if message.get("count", 1) > 1:
        text += f" ({message['count']} times)"
    return text
