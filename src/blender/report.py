"""What is known of one error file. It lives on the file's collection, so it is saved, undone and deleted with it."""

import functools
import json
import os
import re
from collections import Counter

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, StringProperty
from mathutils import Vector

from . import ownership, view
from .program import Json, Options

ALL = "*"

# Blender goes through every row on each redraw, and copies them for each undo step.
ROWS_OF_A_KIND = 1000

# How much of the level is framed around the smallest problem. The player is 70 of these units tall.
SMALLEST_FRAME = 35


class Row(bpy.types.PropertyGroup):
    kind: StringProperty()
    severity: StringProperty()
    change: EnumProperty(items=[(name, name.title(), "") for name in ("LEFT", "NEW", "FIXED")])
    json: StringProperty()

    def problem(self) -> Json:
        """The problem as the program describes it, with the `frame` that shows it."""
        return json.loads(self.json)


@functools.cache
def kind_items(counts: str) -> list[tuple[str, str, str]]:
    """Blender does not copy the text of these items, so the cache has to keep it alive."""
    kinds = json.loads(counts)
    entries = [(kind, f"{kind} ({count:,})", "") for kind, count in kinds.items()]
    return [(ALL, f"All kinds ({sum(kinds.values()):,})", ""), *entries]


def kind_of(problem: Json) -> str:
    """Tool may number each report of a kind, from Halo 2 on."""
    return without_number(problem["kind"])


@functools.lru_cache
def without_number(kind: str) -> str:
    return re.sub(r"\s*\(?#\d+\)?", "", kind) or "unknown"


class Report(bpy.types.PropertyGroup, Options):
    path: StringProperty()
    stamp: StringProperty()
    auto_reload: BoolProperty(
        name="Reload Automatically", description="Reload whenever Tool writes or deletes the file", default=True
    )
    warnings: StringProperty()
    failure: StringProperty()
    summary: StringProperty()

    # The last two compiles, as JSON: each problem's id, with the problem itself if it has a row.
    latest: StringProperty()
    earlier: StringProperty()
    is_whole: BoolProperty()

    rows: CollectionProperty(type=Row)
    counts: StringProperty(default="{}")
    chosen: IntProperty(default=-1)
    # The list sets this one, which also moves the view. A reload sets `chosen`, which does not.
    index: IntProperty(name="Problem", get=lambda self: self.chosen, set=lambda self, index: self.choose(index))
    kind: EnumProperty(
        name="Kind",
        description="List and draw only this kind",
        items=lambda self, _: kind_items(self.counts),
        update=lambda self, _: self.dress_objects(),
    )

    def chosen_row(self) -> Row | None:
        return self.rows[self.chosen] if 0 <= self.chosen < len(self.rows) else None

    def listed(self) -> list[int]:
        """The rows that pass the filter."""
        kind = self.kind
        return [index for index, row in enumerate(self.rows) if row.change != "FIXED" and kind in (ALL, row.kind)]

    def unlisted(self) -> int:
        """How many problems pass the filter, but have no row."""
        counts = json.loads(self.counts).items()
        return sum(max(count - ROWS_OF_A_KIND, 0) for kind, count in counts if self.kind in (ALL, kind))

    def choose(self, index: int) -> None:
        self.chosen = index
        self.dress_objects()
        if row := self.chosen_row():
            *center, size = row.problem()["frame"]
            view.frame(Vector(center), size)

    def step(self, forward: bool) -> None:
        """Chooses the next or the previous listed problem, and goes round at the ends."""
        listed, sign = self.listed(), 1 if forward else -1
        if listed:
            beyond = (index for index in listed[::sign] if index * sign > self.chosen * sign)
            self.choose(next(beyond, listed[::sign][0]))

    def dress_objects(self) -> None:
        """Hides the kinds that are filtered out, and names the chosen problem to tell it from its neighbours."""
        row, kind = self.chosen_row(), self.kind
        chosen = row.problem()["id"] if row else ""
        for each in ownership.claimed(self.id_data.objects, self.path):
            is_hidden = "kind" in each and kind not in (ALL, kind_of(each))
            # Each assignment makes Blender evaluate the object again.
            for name, wanted in (("hide_viewport", is_hidden), ("show_name", each.get("id") == chosen)):
                if getattr(each, name) != wanted:
                    setattr(each, name, wanted)

    def update(self, problems: list[Json], stamp: str, is_cut_off: bool) -> None:
        """Lists a compile's problems, and those that it fixed. The filter and the choice stay where they can."""
        # Tool deletes the file as it starts and writes it bit by bit, so only a whole one is kept for comparing.
        if self.is_whole and stamp != self.stamp:
            self.earlier = self.latest
        self.stamp, self.is_whole = stamp, bool(problems) and not is_cut_off
        counts: Counter[str] = Counter()
        latest: dict[str, Json | None] = {}
        for problem in problems:
            counts[kind := kind_of(problem)] += 1
            latest[problem["id"]] = self.with_frame(problem) if counts[kind] <= ROWS_OF_A_KIND else None
        is_compared = bool(self.earlier) and not is_cut_off
        earlier = json.loads(self.earlier) if is_compared else latest
        fixed = [problem for key, problem in earlier.items() if key not in latest]
        new = latest.keys() - earlier.keys()
        self.summary = f"{len(problems):,} problem{'' if len(problems) == 1 else 's'}"
        if is_compared:
            self.summary = f"{len(fixed):,} fixed, {len(new):,} new, {len(latest) - len(new):,} left"

        kind = self.kind
        self.latest, self.counts = json.dumps(latest), json.dumps(counts)
        self.kind = kind if kind in counts else ALL
        rows = [(problem, "NEW" if key in new else "LEFT") for key, problem in latest.items() if problem]
        self.fill(rows + [(problem, "FIXED") for problem in fixed if problem])

    def fill(self, rows: list[tuple[Json, str]]) -> None:
        chosen = row.problem()["id"] if (row := self.chosen_row()) else None
        self.rows.clear()
        for problem, change in rows:
            added = self.rows.add()
            added.name, added.kind, added.severity = problem["name"], kind_of(problem), problem["severity"]
            added.change, added.json = change, json.dumps(problem)
        self.chosen = next((index for index, (problem, _) in enumerate(rows) if problem["id"] == chosen), -1)
        self.dress_objects()

    def with_frame(self, problem: Json) -> Json:
        """The program gives places in the file's own units and axes."""
        x, y, z = problem["center"]
        frame = [x, *((-z, y) if self.up == "Y" else (y, z)), max(problem["size"], SMALLEST_FRAME)]
        return problem | {"frame": [number * self.scale for number in frame]}


def all_reports() -> dict[str, Report]:
    """The report of each file. Of a collection and its copy, it is the first by name."""
    # Merely reading the property would add it to each of the user's collections.
    found = [each.wrlconv for each in bpy.data.collections if each.is_property_set("wrlconv") and not each.library]
    return {os.path.normcase(report.path): report for report in reversed(found) if report.path}


def find(path: str) -> Report | None:
    return all_reports().get(os.path.normcase(path))


def reports_in(scene: bpy.types.Scene) -> list[Report]:
    collections = set(scene.collection.children_recursive)
    return [report for _, report in sorted(all_reports().items()) if report.id_data in collections]


def shown_in(scene: bpy.types.Scene) -> Report | None:
    return min(reports_in(scene), key=lambda report: report.path != scene.wrlconv_shown, default=None)


CLASSES = (Row, Report)
