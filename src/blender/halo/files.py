"""The files of one level, as the program has named them, and which of them is the one to show now."""

import os
from contextlib import suppress
from pathlib import Path

from ..program import stamp_of
from .problems import Problems


class LevelFiles:
    def __init__(self, opened: Path) -> None:
        self.opened = opened
        # Where Tool writes the level's errors, whether or not it has.
        self.errors = opened
        # The level's JMS or ASS file, and the same if it is one that can be checked.
        self.source: Path | None = None
        self.jms: Path | None = None
        # The stamp of each file when it was last read. It is empty until the first reading.
        self.stamps: dict[Path, str] = {}
        # The stamp that the other file had when the user asked for one of them. It is shown once it changes.
        self.passed_over: dict[Path, str] = {}

    def learn(self, found: Problems) -> None:
        if found.path == self.opened and found.errors:
            self.errors = found.errors
        # A level keeps its source while that is away, as during an export.
        if found.source:
            self.source = found.source
            self.jms = found.jms

    def was_opened_as(self, path: Path) -> bool:
        return os.path.normcase(path) == os.path.normcase(self.opened)

    def has(self, path: Path) -> bool:
        return os.path.normcase(path) in [os.path.normcase(each) for each in self.watched()]

    def watched(self) -> list[Path]:
        return list(dict.fromkeys([self.opened, as_spelled(self.errors), *filter(None, [self.source, self.jms])]))

    def stamps_now(self) -> dict[Path, str]:
        return {path: stamp_of(path) for path in self.watched()}

    def prefer(self, path: Path) -> None:
        self.passed_over = {each: stamp for each, stamp in self.stamps_now().items() if each != as_spelled(path)}

    def current(self) -> Path:
        """Tool's errors or the JMS file, whichever was written last."""
        candidates = [as_spelled(self.errors), *filter(None, [self.jms])]
        fresh = [path for path in candidates if stamp_of(path) not in ("", self.passed_over.get(path))]
        return max(fresh, key=time_of, default=self.opened)


def as_spelled(path: Path) -> Path:
    """Tool may run under Wine, where it spells a name as it was typed."""
    if not os.path.exists(path):
        with suppress(OSError):
            return next((each for each in path.parent.iterdir() if each.name.lower() == path.name.lower()), path)
    return path


def time_of(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return 0
