#!/usr/bin/env python3
"""Builds a release into one folder: for each system the program, the Blender extension and a wheel, and checksums.

On Linux this builds for Linux and Windows. Anywhere else it builds for that system alone. docs/install.md lists what
it needs.
"""

import argparse
import hashlib
import os
import platform
import shutil
import subprocess
import tempfile
import tomllib
import zipfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
VERSION = tomllib.loads((PROJECT / "Cargo.toml").read_text(encoding="utf-8"))["package"]["version"]
CHECKSUMS = "SHA256SUMS"

SYSTEM = {"Linux": "linux", "Windows": "windows", "Darwin": "macos"}[platform.system()]
PROCESSOR = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64", "arm64": "arm64"}[platform.machine().lower()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=PROJECT / "target/dist", help="the folder to fill")
    parser.add_argument("--profile", default="release", help="Cargo's profile, such as dev for a quick trial")
    parser.add_argument("--native", action="store_true", help="build only for this system")
    arguments = parser.parse_args()

    out = arguments.out.resolve()
    programs = out / "programs"
    programs.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="wrlconv-release-") as scratch:
        wheel = build_native(arguments.profile, Path(scratch, "native"))
        files = pack(wheel, f"{SYSTEM}-{PROCESSOR}", [], programs)
        if SYSTEM == "linux" and not arguments.native:
            wheel = build_for_windows(arguments.profile, Path(scratch, "windows"))
            files += pack(wheel, "windows-x64", [PROJECT / "tests/windows/run"], programs)
        for file in files:
            shutil.copy(file, out)
        lines = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files]
    (out / CHECKSUMS).write_text("".join(lines), encoding="utf-8", newline="\n")
    print(f"The release is in {out}")


def build_native(profile: str, folder: Path) -> Path:
    """Builds the wheel for this system, and gives its path."""
    command: list[str | Path] = ["maturin", "build", "--locked", "--profile", profile, "--out", folder]
    environment = dict(os.environ)
    if SYSTEM == "linux":
        # Zig links against glibc 2.17, however new this machine's own is.
        command += ["--zig", "--compatibility", "manylinux2014"]
    elif SYSTEM == "windows":
        # Without this, the program needs the Visual C++ runtime to be installed.
        environment["RUSTFLAGS"] = "-C target-feature=+crt-static"
    subprocess.run(command, cwd=PROJECT, env=environment, check=True)
    return next(folder.glob("*.whl"))


def build_for_windows(profile: str, folder: Path) -> Path:
    """Builds the wheel for Windows on Linux, and gives its path."""
    cross = PROJECT / "tests/windows/cross"
    subprocess.run([cross, "maturin", "build", "--profile", profile, "--out", folder], check=True)
    return next(folder.glob("*.whl"))


def pack(wheel: Path, system: str, launcher: list[Path], programs: Path) -> list[Path]:
    """Makes the archive and the extension from the program in the wheel, so that all three hold the same one.

    A copy of the program goes into `programs`, for the judges.
    """
    is_windows = system.startswith("windows")
    folder = wheel.with_name(f"wrlconv-{VERSION}-{system}")
    folder.mkdir()
    program = folder / ("wrlconv.exe" if is_windows else "wrlconv")
    with zipfile.ZipFile(wheel) as content:
        program.write_bytes(content.read(f"wrlconv-{VERSION}.data/scripts/{program.name}"))
    program.chmod(0o755)
    shutil.copy(program, programs)

    def output_of(*arguments: str) -> bytes:
        return subprocess.run([*launcher, program, *arguments], stdout=subprocess.PIPE, check=True).stdout

    extension = wheel.with_name(f"wrlconv-blender-{VERSION}-{system}.zip")
    extension.write_bytes(output_of("blender-addon", "-o", "-"))
    if not is_windows:
        (folder / "wrlconv.1").write_bytes(output_of("man-page"))
    for pattern in ["README.md", "CHANGELOG.md", "LICENSE-*", "THIRD-PARTY-NOTICES"]:
        for document in PROJECT.glob(pattern):
            shutil.copy(document, folder)
    shutil.copytree(PROJECT / "docs", folder / "docs")
    (folder / "samples").mkdir()
    for sample in ["arena.JMS", "arena_errors.wrl"]:
        shutil.copy(PROJECT / "tests/fixtures/halo" / sample, folder / "samples")
    archive = shutil.make_archive(str(folder), "zip" if is_windows else "gztar", folder.parent, folder.name)
    return [Path(archive), extension, wheel]


if __name__ == "__main__":
    main()
