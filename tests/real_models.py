"""Finds the public models that the tests use. They are other people's work, and so stay out of the repository.

models.tsv lists them, and fetch_models.py fetches them into the folder that WRLCONV_MODELS names. Without them a test
is skipped, unless WRLCONV_REQUIRE_MODELS is set. Run as a script, this fails if any model is missing.
"""

import csv
import os
import sys
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from unittest import SkipTest

PROJECT = Path(__file__).resolve().parents[1]
MODELS = Path(os.environ.get("WRLCONV_MODELS") or PROJECT / "target/models").resolve()
ARE_REQUIRED = bool(os.environ.get("WRLCONV_REQUIRE_MODELS"))
LIST = PROJECT / "tests/models.tsv"


@dataclass(frozen=True)
class Listing:
    """One file. If it has no commit, it cannot be fetched, and `repository` says where it came from."""

    name: str
    repository: str
    commit: str
    path: str
    sha256: str
    licence: str

    def is_under(self, name: str) -> bool:
        return f"{self.name}/".startswith(f"{name.rstrip('/')}/")


def read_list(path: Path) -> list[Listing]:
    with path.open(encoding="utf-8", newline="") as file:
        return [Listing(**row) for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)]


LISTINGS = read_list(LIST)


def listed(pattern: str) -> list[str]:
    """The names in the list that match, whether or not the files are here. A `*` also matches slashes."""
    return [listing.name for listing in LISTINGS if fnmatchcase(listing.name, pattern)]


def real(name: str) -> Path:
    """The path of a model or a folder of them, such as `corpus/halo`. Skips or fails the test if any is missing."""
    needed = [listing.name for listing in LISTINGS if listing.is_under(name) and (listing.commit or ARE_REQUIRED)]
    missing = [each for each in [name, *needed] if not (MODELS / each).exists()]
    if not missing:
        return MODELS / name
    advice = f"run `python tests/fetch_models.py {name}`" if needed else "it cannot be fetched"
    message = f"{MODELS / missing[0]} is missing; {advice}"
    raise FileNotFoundError(message) if ARE_REQUIRED else SkipTest(message)


def is_left_out(path: Path) -> bool:
    """Whether a file is one of the few that cannot be fetched, and is not at hand either."""
    if ARE_REQUIRED or path.exists():
        return False
    return any(MODELS / listing.name == path for listing in LISTINGS if not listing.commit)


if __name__ == "__main__":
    try:
        for model_set in sorted({listing.name.split("/")[0] for listing in LISTINGS}):
            real(model_set)
    except (FileNotFoundError, SkipTest) as error:
        sys.exit(f"error: {error}")
