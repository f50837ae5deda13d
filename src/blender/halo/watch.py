"""Reloads an overlay once Tool or an exporter has finished with its files."""

from pathlib import Path

from ..program import ConversionError
from .loading import reload
from .report import report_of
from .saved import overlay_files

SECONDS_BETWEEN_LOOKS = 1.0

# The stamps of each overlay's files at the last look.
seen: dict[str, dict[Path, str]] = {}


def poll() -> float:
    """Blender's timer. It must change none of Blender's data: undo crashes on changes that have no undo step."""
    for saved in overlay_files():
        files = report_of(saved).files
        stamps = files.stamps_now()
        has_settled = seen.get(saved.key()) == stamps
        seen[saved.key()] = stamps
        has_changed = any(files.stamps.get(path) != stamp for path, stamp in stamps.items())
        if not files.stamps or (saved.auto_reload and has_changed and has_settled):
            try:
                reload(saved)
            except ConversionError as error:
                # The panel shows the failure. A file that Tool still has locked may become readable without changing.
                if error.code == "io" and stamps[files.opened]:
                    files.stamps[files.opened] = "locked"
    return SECONDS_BETWEEN_LOOKS
