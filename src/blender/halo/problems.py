"""The problems that the program finds in one file. Positions are in the file's own units and axes."""

import json
from bisect import bisect_left
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..program import ConversionError, Json, describe, run

# The records of the files that `--overlay` writes.
PROBLEM = np.dtype(
    [("id", "<u8"), ("center", "<f4", 3), ("size", "<f4"), ("color", "<f4", 4), ("cause", "<u4"), ("flags", "<u4")]
)
VERTEX = np.dtype([("position", "<f4", 3), ("color", "u1", 4), ("problem", "<u4")])

# The bits of a problem's flags.
NEW, HAS_REPAIR, FIXED_IN_SOURCE = 1, 2, 4

NOT_HALO = "not-halo"

Records = NDArray[Any]


@dataclass(eq=False)
class Problems:
    """A problem is known by its index, which is the same in `names`, `records` and `details`. The worst is first."""

    names: list[str] = field(default_factory=list)
    records: Records = field(default_factory=lambda: np.zeros(0, PROBLEM))
    causes: list[Json] = field(default_factory=list)
    details: list[bytes] = field(default_factory=list)
    """JSON, which is read only for the problems that the user comes to."""
    lines: Records = field(default_factory=lambda: np.zeros(0, VERTEX))
    triangles: Records = field(default_factory=lambda: np.zeros(0, VERTEX))
    changes: Json | None = None
    """What is new, fixed and left, if there was an earlier file to compare with."""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    source: Path | None = None
    is_empty: bool = False
    """Whether Tool has written only the header."""
    is_check: bool = False
    """Whether they were found in the source, and not by Tool."""

    def cause(self, index: int) -> Json:
        return self.causes[self.records["cause"][index]]

    def detail(self, index: int) -> Json:
        return json.loads(self.details[index])

    def has_flag(self, index: int, flag: int) -> bool:
        return bool(self.records["flags"][index] & flag)

    def with_flag(self, flag: int) -> Records:
        """True or False for each problem."""
        return self.records["flags"] & flag != 0

    def at_fault(self, index: int) -> Json:
        """The vertices, edges or faces to select. Without a source file, they are what Tool drew."""
        if known := self.detail(index).get("at_fault"):
            return known
        if len(corners := vertices_of(self.triangles, index)):
            return {"faces": corners["position"].reshape(-1, 3, 3).tolist()}
        return {"edges": vertices_of(self.lines, index)["position"].reshape(-1, 2, 3).tolist()}

    def summary(self) -> str:
        if changes := self.changes:
            return f"{len(changes['fixed']):,} fixed, {changes['new']:,} new, {changes['left']:,} left"
        return f"{len(self.names):,} problem{'' if len(self.names) == 1 else 's'}"


def vertices_of(vertices: Records, index: int) -> Records:
    # NumPy's own search would copy the whole column first.
    start, end = (bisect_left(vertices["problem"], each) for each in (index, index + 1))
    return vertices[start:end]


def is_jms(path: Path) -> bool:
    return path.suffix.lower() == ".jms"


def read(path: Path, history: Path, arguments: list[str]) -> Problems:
    """Checks a JMS file, or diagnoses an error file. The program compares it with what it left in `history`."""
    history.mkdir(parents=True, exist_ok=True)
    command = ["check", str(path)] if is_jms(path) else ["inspect", str(path), *arguments]
    outcome = run([*command, f"--overlay={history}"])
    if error := outcome["error"]:
        raise ConversionError(describe(error, str(path)), error["code"])
    if outcome["profile"] != "halo":
        raise ConversionError(f"{path.name} was not written by Tool", NOT_HALO)
    return Problems(
        names=outcome["names"],
        records=np.fromfile(history / "problems.bin", PROBLEM),
        causes=outcome["causes"],
        details=(history / "details.jsonl").read_bytes().split(b"\n"),
        lines=np.fromfile(history / "lines.bin", VERTEX),
        triangles=np.fromfile(history / "triangles.bin", VERTEX),
        changes=outcome["changes"],
        notes=outcome["notes"],
        warnings=[describe(warning, str(path)) for warning in outcome["warnings"]],
        source=Path(outcome["source"]) if outcome["source"] else None,
        is_empty=outcome["is_empty"],
        is_check=is_jms(path),
    )
