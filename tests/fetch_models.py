#!/usr/bin/env python3
"""Fetches the public models in models.tsv into the folder that WRLCONV_MODELS names, or else into target/models.

Each comes from its own repository and under its own licence, which the list gives. A file that is already there is
kept if it has the right hash, so a second run fetches only what the first one missed.
"""

import argparse
import hashlib
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from real_models import LIST, MODELS, Listing, read_list

DOWNLOADS_AT_ONCE = 4
PATIENCE_IN_SECONDS = 60


def is_right(listing: Listing, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == listing.sha256


def fetch(server: str, listing: Listing) -> str | None:
    """Puts one file in its place, or says why that failed."""
    target = MODELS / listing.name
    url = f"{server.rstrip('/')}/{listing.repository}/{listing.commit}/{quote(listing.path)}"
    try:
        if target.is_file() and is_right(listing, target.read_bytes()):
            return None
        with urlopen(url, timeout=PATIENCE_IN_SECONDS) as response:
            content = response.read()
        if not is_right(listing, content):
            return f"{url}: the content does not have the listed hash"
        target.parent.mkdir(parents=True, exist_ok=True)
        unfinished = target.with_name(f"{target.name}.part")
        unfinished.write_bytes(content)
        unfinished.replace(target)
    except (OSError, HTTPException) as error:
        return f"{url}: {error}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="files or folders, such as corpus/halo [default: all]")
    parser.add_argument(
        "--server", default="https://raw.githubusercontent.com", help="what serves SERVER/REPOSITORY/COMMIT/PATH"
    )
    parser.add_argument("--list", type=Path, default=LIST, help="another list in the form of models.tsv")
    arguments = parser.parse_args()

    listings = read_list(arguments.list)
    for name in arguments.names:
        if not any(listing.is_under(name) for listing in listings):
            parser.error(f"the list has nothing named {name}")
    if arguments.names:
        listings = [listing for listing in listings if any(map(listing.is_under, arguments.names))]
    wanted = [listing for listing in listings if listing.commit]

    with ThreadPoolExecutor(DOWNLOADS_AT_ONCE) as pool:
        failures = [failure for failure in pool.map(partial(fetch, arguments.server), wanted) if failure]
    for failure in failures:
        print(failure, file=sys.stderr)
    print(f"{len(wanted) - len(failures)} of {len(wanted)} files are in {MODELS}.")
    if len(wanted) < len(listings):
        print(f"{len(listings) - len(wanted)} more have no repository. The tests do without them.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
