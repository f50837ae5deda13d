"""The changes that the program plans for a level, and those of them that were made in the user's meshes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ..program import Json
from .matching import Point, points_in, sides_of
from .problems import PROBLEM, VERTEX, Problems, Records

GREEN = (0.1, 0.9, 0.3, 1.0)

Trial = Callable[[list[Json]], bool]
"""Tells whether some steps could be carried out in the meshes as they are now."""


@dataclass
class Batch:
    """The changes that one press of Fix or Fix All made, by their places in the plan."""

    export: str
    """The stamp of the JMS file that the plan was made for."""
    changes: dict[int, Json]

    def first_steps(self) -> list[Json]:
        return next(iter(self.changes.values()))["steps"]


@dataclass
class Journal:
    """The batches in the order in which they were made, and those that redo can bring back."""

    made: list[Batch] = field(default_factory=list)
    undone: list[Batch] = field(default_factory=list)

    def add(self, batch: Batch) -> None:
        self.made.append(batch)
        self.undone.clear()

    def places_made(self, export: str) -> set[int]:
        return {place for batch in self.made if batch.export == export for place in batch.changes}

    def all_made(self) -> list[Json]:
        """The large ones come first, since they most need a look."""
        changes = [change for batch in self.made for change in batch.changes.values()]
        return sorted(changes, key=lambda change: not change["large"])

    def follow_undo(self, can_be_made: Trial) -> None:
        """Blender does not say what it has undone, but a batch that could be made again must have been."""
        while self.made and can_be_made(self.made[-1].first_steps()):
            self.undone.append(self.made.pop())

    def follow_redo(self, can_be_made: Trial) -> None:
        while self.undone and not can_be_made(self.undone[-1].first_steps()):
            self.made.append(self.undone.pop())
        # The mesh may have been missing at an earlier step, which looked like a redone batch.
        self.follow_undo(can_be_made)


def drawn_on_both_sides(change: Json) -> Json:
    """A change that gives faces `#`, with `%` in its place. Collision is the same with either."""
    steps = [step | {"to": step["to"].removesuffix("#") + "%"} for step in change["steps"]]
    names = ", ".join(f'"{step["to"]}"' for step in steps)
    return change | {"steps": steps, "text": f"Give these faces {names}, which is drawn on both sides."}


def as_problems(changes: list[Json]) -> Problems:
    """The changes in the form that the list, the overlay and Select in Mesh work with."""
    problems = Problems(records=np.zeros(len(changes), PROBLEM), causes=[{"kind": "change", "label": "change"}])
    lines = [np.zeros(0, VERTEX)]
    triangles = [np.zeros(0, VERTEX)]
    for index, change in enumerate(changes):
        faces = [face for step in change["steps"] for face in faces_of(step)]
        sides = [side for face in faces for side in sides_of(face)]
        sides += [(step["from"], step["to"]) for step in change["steps"] if step["op"] == "weld"]
        lines.append(vertices(sides, index))
        triangles.append(vertices(faces, index))
        at_fault = {"faces": faces} if faces else {"vertices": points_in(change["steps"][0])[-1:]}
        problems.names.append(f"{index + 1}. {change['label']}")
        problems.add_detail({"text": change["text"], "view": change.get("view"), "at_fault": at_fault})
        problems.records[index] = (index, change["center"], change["size"], GREEN, 0, 0)
    problems.lines = np.concatenate(lines)
    problems.triangles = np.concatenate(triangles)
    return problems


def faces_of(step: Json) -> list[list[Point]]:
    """The triangles that the step makes, changes or deletes, as far as it names them."""
    if step["op"] == "split":
        path = [step["edge"][0], *step["at"], step["edge"][1]]
        return [[start, end, step["apex"]] for start, end in pairwise(path)]
    if step["op"] == "fill":
        return step["triangles"]
    return [] if step["op"] == "weld" else step["faces"]


def vertices(shapes: Sequence[Sequence[Point]], index: int) -> Records:
    positions = np.reshape(shapes, (-1, 3))
    records = np.zeros(len(positions), VERTEX)
    records["position"] = positions
    records["color"] = np.multiply(GREEN, 255)
    records["problem"] = index
    return records
