#!/usr/bin/env python3
"""Writes THIRD-PARTY-NOTICES with cargo-about, or checks without it that the file is still true."""

import argparse
import re
import subprocess
import sys
import tomllib
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
NOTICES = PROJECT / "THIRD-PARTY-NOTICES"
SETTINGS = PROJECT / ".ci/about.toml"
FONT_LICENCE = PROJECT / "LICENSE-DEJAVU"
TEMPLATE = PROJECT / ".ci/about.hbs"


def cargo(*arguments: str | Path) -> str:
    run = subprocess.run(["cargo", *arguments], cwd=PROJECT, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return run.stdout


def write() -> None:
    cargo("fetch", "--locked")
    text = cargo("about", "generate", "--workspace", "--frozen", "--fail", "--config", SETTINGS, TEMPLATE)
    text += f"{'=' * 80}\nLicence: Bitstream-Vera\n  * The DejaVu fonts\n\n{FONT_LICENCE.read_text(encoding='utf-8')}"
    lines = [line.rstrip() for line in text.strip().splitlines()]
    NOTICES.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


def crates_in_releases() -> set[str]:
    targets = [f"--target={target}" for target in tomllib.loads(SETTINGS.read_text(encoding="utf-8"))["targets"]]
    tree = cargo("tree", "--workspace", "--locked", "--edges=normal,no-proc-macro", "--prefix=none", *targets)
    crates = re.findall(r"^(\S+) v(\S+)", tree, re.MULTILINE)
    return {f"{name} {version}" for name, version in crates if not name.startswith("wrlconv")}


def faults() -> list[str]:
    text = NOTICES.read_text(encoding="utf-8")
    noted_crates = set(re.findall(r"^  \* (\S+ [^\s,]+)", text, re.MULTILINE))
    found = [f"{crate} has no notice; run `.ci/run notices`" for crate in sorted(crates_in_releases() - noted_crates)]

    expression = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["license"]
    licences = set(re.findall(r"^Licence: (\S+)", text, re.MULTILINE))
    for licence in sorted(licences - set(re.findall(r"[^\s()]+", expression))):
        found.append(f"the wheel's licence in pyproject.toml lacks {licence}")
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing")
    if not parser.parse_args().check:
        write()
    sys.exit("\n".join(faults()) or None)
