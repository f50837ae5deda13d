"""The problems of each open file, and the user's place among them.

This is kept outside Blender's data, so that a timer may change it without upsetting undo.
"""

import uuid
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from ..program import Json
from .changes import Journal, as_problems
from .displays import display_of
from .files import LevelFiles
from .problems import HAS_REPAIR, Problems, Records
from .saved import SavedFile, absolute, shown_in

# The filters that are not the name of a kind or of a cause.
ALL = ""
FIXABLE = "*fixable"
IGNORED = "*ignored"
CHANGES = "*changes"


class Report:
    def __init__(self, path: Path) -> None:
        self.files = LevelFiles(path)
        self.found = Problems()
        # The last check of the level's JMS file, which is `found` unless Tool's errors are shown.
        self.check: Problems | None = None
        self.failure = ""
        # The file in which the program keeps what it compares with. Blender deletes it when it quits.
        self.history = Path(bpy.app.tempdir, f"wrlconv-{uuid.uuid4().hex}.json")
        # The stamp that the error objects had when `found` was set.
        self.objects_stamp: str | None = None

        self.file_to_world = Matrix()
        # The scale that the level's mesh has turned out to fit, by the Scale that did not fit.
        self.better_scale: dict[float, float] = {}

        self.journal = Journal()
        self.changes = Problems()
        # The indices of the found problems whose changes have all been made.
        self.repaired: list[int] = []

        self.filter = ALL
        self.ignored_ids = ""
        # The id under which each name was ignored. A problem that shrinks keeps its name, but not its id.
        self.ignored_as: dict[str, int] = {}
        self.ignored: Records = np.zeros(0, bool)
        # The indices of the problems that pass the filter.
        self.listed: Records = np.zeros(0, int)

        self.chosen: int | None = None
        # Whether Select in Mesh was pressed for the chosen problem.
        self.is_selected = False
        # The name that the user chose last, and the names that followed it then.
        self.place: list[str] = []
        # The place among the problems, which is kept while the changes are shown.
        self.place_before_changes: list[str] = []

    @property
    def path(self) -> Path:
        return self.files.opened

    @property
    def problems(self) -> Problems:
        """What the list and the viewport show: the problems that were found, or the changes that were made."""
        return self.changes if self.shows_changes() else self.found

    def shows_changes(self) -> bool:
        return self.filter == CHANGES and bool(self.changes.names)

    def latest(self) -> Problems:
        """What speaks for the level as it was last exported."""
        return self.check if self.check and self.found.is_outdated else self.found

    def show(self, problems: Problems) -> None:
        """Replaces the problems. The filter and the place in the list stay, but a new export shows its problems."""
        if self.filter == CHANGES and problems.export != self.found.export:
            self.set_filter(ALL)
        self.found = problems
        self.failure = ""
        self.follow_journal()

    def set_filter(self, name: str) -> None:
        """The changes open at the first of them. Leaving them returns to the place among the problems."""
        if self.shows_changes():
            self.place = self.place_before_changes
        self.filter = name
        if self.shows_changes():
            self.place_before_changes = self.place
            self.choose(0)
        self.refresh_list()

    def follow_journal(self) -> None:
        made = self.journal.places_made(self.found.export)
        fixable = np.flatnonzero(self.found.with_flag(HAS_REPAIR)).tolist() if made else []
        self.repaired = [index for index in fixable if made.issuperset(self.found.repair(index)["changes"])]
        self.changes = as_problems(self.journal.all_made())
        self.refresh_list()

    def changes_to_make(self) -> dict[int, Json]:
        """The plan's changes that have not been made, by their places in it."""
        made = self.journal.places_made(self.found.export)
        return {place: change for place, change in enumerate(self.found.plan.changes) if place not in made}

    def refresh_list(self) -> None:
        """If the chosen problem has left the list, this chooses the first that followed it and is still there."""
        self.ignored = self.find_ignored()
        self.listed = np.flatnonzero(self.passes_filter())
        self.is_selected = False
        names = self.problems.names
        index_of = {names[index]: index for index in self.listed.tolist()} if self.place else {}
        self.chosen = next((index_of[name] for name in self.place if name in index_of), None)

    def passes_filter(self) -> Records:
        wanted = self.active_filter()
        if wanted == CHANGES:
            return np.ones(len(self.changes.names), bool)
        if wanted == IGNORED:
            return self.ignored
        if wanted == FIXABLE:
            return self.found.with_flag(HAS_REPAIR) & ~self.ignored
        passes = np.array([wanted in (ALL, each["kind"], each["label"]) for each in self.found.causes], bool)
        return passes[self.found.records["cause"]] & ~self.ignored

    def active_filter(self) -> str:
        """A kind or a cause that no problem has is set aside, until one has it again."""
        names = {FIXABLE, IGNORED, *(cause[key] for cause in self.found.causes for key in ("kind", "label"))}
        return self.filter if self.filter in names or self.shows_changes() else ALL

    def find_ignored(self) -> Records:
        ids = {int(each, 16) for each in self.ignored_ids.split()}
        if not ids:
            return np.zeros(len(self.found.names), bool)
        for name, problem_id in zip(self.found.names, self.found.records["id"].tolist(), strict=True):
            if problem_id in ids:
                self.ignored_as[name] = problem_id
        return np.array([self.ignored_as.get(name) in ids for name in self.found.names], bool)

    def ticked(self) -> list[int]:
        """The indices in `problems` of those that Fix has repaired."""
        return [] if self.shows_changes() else self.repaired

    def choose(self, index: int) -> None:
        self.chosen = index
        self.place = self.problems.names[index:]
        self.is_selected = False

    def chosen_row(self) -> int:
        """The chosen problem's place in the list, or -1."""
        return -1 if self.chosen is None else int(np.searchsorted(self.listed, self.chosen))

    def step(self, forward: bool) -> None:
        """Chooses the next or the previous listed problem, and goes round at the ends."""
        if not len(self.listed):
            return
        row = self.chosen_row()
        if not forward:
            row = max(row, 0) - 1
        # A problem that took the place of a fixed one has not been visited, so it is the next.
        elif self.chosen is None or self.problems.names[self.chosen] == self.place[0]:
            row += 1
        self.choose(int(self.listed[row % len(self.listed)]))


reports: dict[str, Report] = {}


def report_of(saved: SavedFile) -> Report:
    """The file's report, in step with what the .blend says of it now, which undo may have changed."""
    if saved.key() not in reports:
        reports[saved.key()] = Report(absolute(saved.path))
    report = reports[saved.key()]
    report.file_to_world = saved.file_to_world(report.better_scale.get(saved.scale))
    if saved.source:
        report.files.source = absolute(saved.source)
    if report.objects_stamp != saved.stamp:
        report.objects_stamp = saved.stamp
        report.show(display_of(saved).stored(saved))
    if report.ignored_ids != saved.ignored:
        report.ignored_ids = saved.ignored
        report.refresh_list()
    return report


def shown_report(scene: bpy.types.Scene) -> Report | None:
    saved = shown_in(scene)
    return report_of(saved) if saved else None
