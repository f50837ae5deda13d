"""The problems that the program finds in one file. Positions are in the file's own units and axes."""

import json
from bisect import bisect_left
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..program import Conversion, Json
from .glb import Glb
from .text import counted

# The records of the files that the program writes.
PROBLEM = np.dtype(
    [("id", "<u8"), ("center", "<f4", 3), ("size", "<f4"), ("color", "<f4", 4), ("cause", "<u4"), ("flags", "<u4")]
)
VERTEX = np.dtype([("position", "<f4", 3), ("color", "u1", 4), ("problem", "<u4")])

# The bits of a problem's flags.
NEW = 1
HAS_REPAIR = 2
FIXED_IN_SOURCE = 4

Records = NDArray[Any]


@dataclass
class Plan:
    """The repairs that the program has tried on the level's JMS file."""

    changes: list[Json] = field(default_factory=list)
    refusal: Json | None = None
    stoppers: Json | None = None
    """How many problems stop the compile before and after. It is None if there is no level to repair."""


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
    plan: Plan = field(default_factory=Plan)
    glb: Glb | None = None
    """The problems as meshes, if those were asked for."""

    path: Path | None = None
    errors: Path | None = None
    """Where Tool writes the level's errors."""
    source: Path | None = None
    jms: Path | None = None
    """The source, if it is a JMS file."""
    stamp: str = ""
    export: str = ""
    """The stamp of the JMS file, which the plan is for."""

    is_check: bool = False
    """Whether they were found in the source, and not by Tool."""
    is_whole: bool = False
    """Whether they are all that a check or a finished compile found."""
    is_outdated: bool = False
    """Whether the level was exported after Tool found them."""

    @classmethod
    def of(cls, conversion: Conversion) -> "Problems":
        outcome = conversion.outcome
        folder = conversion.folder
        return cls(
            names=outcome["names"],
            records=np.fromfile(folder / "problems.bin", PROBLEM),
            causes=outcome["causes"],
            details=(folder / "details.jsonl").read_bytes().split(b"\n"),
            lines=np.fromfile(folder / "lines.bin", VERTEX),
            triangles=np.fromfile(folder / "triangles.bin", VERTEX),
            changes=outcome["changes"],
            notes=outcome["notes"],
            warnings=conversion.warnings(),
            plan=Plan(**json.loads((folder / "plan.json").read_bytes())),
            glb=Glb(conversion.glb) if conversion.glb.exists() else None,
            path=conversion.path,
            errors=Path(outcome["errors"]),
            source=Path(outcome["source"]) if outcome["source"] else None,
            jms=Path(outcome["jms"]) if outcome["jms"] else None,
            stamp=conversion.stamp,
            is_check=outcome["checked_as"] is not None,
            is_whole=outcome["is_whole"],
        )

    def cause(self, index: int) -> Json:
        return self.causes[self.records["cause"][index]]

    def detail(self, index: int) -> Json:
        return json.loads(self.details[index])

    def add_detail(self, detail: Json) -> None:
        self.details.append(json.dumps(detail).encode())

    def repair(self, index: int) -> Json:
        return self.detail(index)["repair"]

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
        return counted(len(self.names), "problem")

    def stoppers(self) -> int | None:
        """How many stop the compile, if that is known."""
        if not self.is_whole:
            return None
        return sum(cause["count"] for cause in self.causes if cause["stops_compile"])


def vertices_of(vertices: Records, index: int) -> Records:
    # NumPy's own search would copy the whole column first.
    start = bisect_left(vertices["problem"], index)
    end = bisect_left(vertices["problem"], index + 1)
    return vertices[start:end]
