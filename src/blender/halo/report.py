"""The problems of each open file, and the user's place among them.

This is kept outside Blender's data, so that a timer may change it without upsetting undo.
"""

import uuid
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from . import objects
from .problems import HAS_REPAIR, Problems, Records
from .saved import SavedFile, absolute, shown_in

# The filters that are not the name of a kind or of a cause.
ALL, FIXABLE, IGNORED = "", "*fixable", "*ignored"


class Report:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.file_to_world = Matrix()
        self.problems = Problems()
        self.failure = ""

        # The folder in which the program keeps what it compares with. Blender deletes it when it quits.
        self.history = Path(bpy.app.tempdir, f"wrlconv-{uuid.uuid4().hex}")
        self.source: Path | None = None
        # The stamp of each watched file when it was last read. It is empty until the first reading.
        self.stamps: dict[Path, str] = {}
        # The stamp of the error file that was already there when the user asked for a check of its JMS.
        self.outdated_errors = ""
        # The stamp that the error objects had when `problems` was set.
        self.objects_stamp: str | None = None

        self.filter = ALL
        self.ignored_ids = ""
        # The id under which each name was ignored. A problem that shrinks keeps its name, but not its id.
        self.ignored_as: dict[str, int] = {}
        self.ignored: Records = np.zeros(0, bool)
        self.repaired: list[int] = []
        # The indices of the problems that pass the filter.
        self.listed: Records = np.zeros(0, int)

        self.chosen: int | None = None
        # Whether Select in Mesh was pressed for the chosen problem.
        self.is_selected = False
        # The name that the user chose last, and the names that followed it then.
        self.place: list[str] = []

    def show(self, problems: Problems) -> None:
        """Replaces the problems. The filter and the place in the list stay."""
        self.problems, self.failure, self.repaired = problems, "", []
        self.source = problems.source or self.source
        self.refresh_list()

    def refresh_list(self) -> None:
        """If the chosen problem has left the list, this chooses the first that followed it and is still there."""
        problems, wanted = self.problems, self.active_filter()
        self.ignored = self.find_ignored()
        if wanted == IGNORED:
            is_listed = self.ignored
        elif wanted == FIXABLE:
            is_listed = problems.with_flag(HAS_REPAIR) & ~self.ignored
        else:
            passes = np.array([wanted in (ALL, each["kind"], each["label"]) for each in problems.causes], bool)
            is_listed = passes[problems.records["cause"]] & ~self.ignored
        self.listed, self.is_selected = np.flatnonzero(is_listed), False
        index_of = {problems.names[index]: index for index in self.listed.tolist()} if self.place else {}
        self.chosen = next((index_of[name] for name in self.place if name in index_of), None)

    def active_filter(self) -> str:
        """A kind or a cause that no problem has is set aside, until one has it again."""
        names = {FIXABLE, IGNORED, *(cause[key] for cause in self.problems.causes for key in ("kind", "label"))}
        return self.filter if self.filter in names else ALL

    def find_ignored(self) -> Records:
        ids = {int(each, 16) for each in self.ignored_ids.split()}
        if not ids:
            return np.zeros(len(self.problems.names), bool)
        for name, problem_id in zip(self.problems.names, self.problems.records["id"].tolist(), strict=True):
            if problem_id in ids:
                self.ignored_as[name] = problem_id
        return np.array([self.ignored_as.get(name) in ids for name in self.problems.names], bool)

    def choose(self, index: int) -> None:
        self.chosen, self.place = index, self.problems.names[index:]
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
    report.file_to_world = saved.file_to_world()
    if not saved.is_overlay() and report.objects_stamp != saved.stamp:
        report.objects_stamp = saved.stamp
        report.show(objects.problems_of(saved))
    if report.ignored_ids != saved.ignored:
        report.ignored_ids = saved.ignored
        report.refresh_list()
    return report


def shown_report(scene: bpy.types.Scene) -> Report | None:
    saved = shown_in(scene)
    return report_of(saved) if saved else None
