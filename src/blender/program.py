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

# The program's advice names its flags, and Blender's users know the options of the import dialog.
ADVICE = {
    "pass --asset-root": "set Asset Folder (asset_root in a script) to",
    "use --profile plain": "set Read As to Model",
    "with --source": "in the Source option",
    "with --encoding": "in the Encoding option",
    "'--encoding <LABEL>'": "Encoding",
}


class Options:
    """The properties that become the program's arguments."""

    scale: FloatProperty(
        name="Scale",
        description="Multiplies every length. Use 0.01 for a Halo level that was exported in world units",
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
        return [
            f"--scale={self.scale:.7g}",
            f"--markers={'on' if self.markers else 'off'}",
            *[f"--up={self.up}"] * (self.up != "AUTO"),
            *["--with-level"] * self.with_level,
            *[f"--source={bpy.path.abspath(self.source)}"] * bool(self.source),
        ]


class ConversionError(Exception):
    def __init__(self, message: str, code: str = "", outside_files: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.code = code
        self.outside_files = outside_files


@dataclass
class Conversion:
    outcome: Json
    """The program's line of JSON."""
    glb: Path

    def warnings(self) -> list[str]:
        return [describe(warning, self.outcome["input"]) for warning in self.outcome["warnings"]]


def stamp_of(path: Path) -> str:
    """Text that changes whenever the file does. It is empty if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_mtime_ns} {status.st_size}"


@contextmanager
def convert(path: Path, arguments: list[str]) -> Iterator[Conversion]:
    """Converts to a temporary file, so that nothing appears beside the input."""
    with tempfile.TemporaryDirectory(prefix="wrlconv-", ignore_cleanup_errors=True) as folder:
        glb = Path(folder, "model.glb")
        outcome = run([str(path), f"--output={glb}", *arguments])
        if error := outcome["error"]:
            raise ConversionError(describe(error, str(path)), error["code"], error.get("files", ()))
        yield Conversion(outcome, glb)


def run(arguments: list[str]) -> Json:
    finished = run_program([*arguments, "--json"])
    try:
        return json.loads(finished.stdout)
    except ValueError as cause:
        raise failure_of(finished) from cause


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


def failure_of(finished: subprocess.CompletedProcess[bytes]) -> ConversionError:
    # After a blank line comes only a pointer to the program's help.
    message = for_blender(finished.stderr.decode(errors="replace").strip().partition("\n\n")[0])
    return ConversionError(f"wrlconv ended with status {finished.returncode}. {message}")


def describe(message: Json, path: str) -> str:
    """A warning or an error, on one line."""
    place = Path(message.get("file") or path).name
    if "line" in message:
        place += f":{message['line']}:{message['column']}"
    repeats = f" ({message['count']} times)" if message.get("count", 1) > 1 else ""
    return f"{place}: {for_blender(message['message'])}{repeats}"


def for_blender(text: str) -> str:
    for with_flag, with_option in ADVICE.items():
        text = text.replace(with_flag, with_option)
    return text
