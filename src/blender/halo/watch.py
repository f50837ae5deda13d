"""Reloads an overlay once Tool or an exporter has finished with its files."""

from pathlib import Path

from ..program import ConversionError
from .loading import reload, stamps_of, watched_files
from .report import report_of
from .saved import overlay_files

SECONDS_BETWEEN_LOOKS = 1.0

# The stamps of each overlay's files at the last look.
seen: dict[str, dict[Path, str]] = {}


def poll() -> float:
    """Blender's timer. It must change none of Blender's data: undo crashes on changes that have no undo step."""
    for saved in overlay_files():
        report, stamps = report_of(saved), stamps_of(watched_files(saved))
        has_settled, seen[saved.key()] = seen.get(saved.key()) == stamps, stamps
        has_changed = any(report.stamps.get(path) != stamp for path, stamp in stamps.items())
        if not report.stamps or (saved.auto_reload and has_changed and has_settled):
            try:
                reload(saved)
            except ConversionError as error:
                # The panel shows the failure. A file that Tool still has locked may become readable without changing.
                if error.code == "io" and stamps[report.path]:
                    report.stamps[report.path] = "locked"
    return SECONDS_BETWEEN_LOOKS
