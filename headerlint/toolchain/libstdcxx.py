"""Finds the host's libstdc++ headers, the only part of its compiler that a check uses."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from headerlint.model.files import read_text
from headerlint.model.setup import Origin, SearchDir
from headerlint.toolchain.platforms import Platform

SUPPORTED = range(10, 17)
"""The releases that the bundled clang is known to read. It rejects release 9's `<valarray>`."""
SYSTEM_PREFIXES = (Path("/usr"), Path("/usr/local"))


@dataclass(frozen=True)
class Libstdcxx:
    folder: Path
    configured: Path
    """The folder that holds `bits/c++config.h`."""
    release: int
    musl: bool
    bits: int

    def suits(self, platform: Platform) -> bool:
        """Whether these headers serve the platform.

        The headers depend on the C library and the word size, but hardly on the CPU.
        """
        system = "musl" if self.musl else "linux"
        return platform.system.name == system and platform.arch.bits == self.bits

    @property
    def dirs(self) -> list[SearchDir]:
        folders = (
            (self.folder, "libstdc++"),
            (self.configured, "libstdc++-target"),
            (self.folder / "backward", "libstdc++-backward"),
        )
        return [SearchDir(path, Origin.SYSTEM, label, cxx_only=True) for path, label in folders]


def _inspect(folder: Path) -> Libstdcxx | None:
    if not (folder / "bits" / "stl_vector.h").is_file():
        return None
    # Debian keeps the configured part in include/TRIPLE/c++/VERSION, GCC itself in a subfolder.
    found = [
        *folder.glob("*linux*/bits/c++config.h"),
        *folder.parent.parent.glob(f"*linux*/c++/{folder.name}/bits/c++config.h"),
    ]
    machine = os.uname().machine
    for header in sorted(found, key=lambda path: (machine not in str(path), path)):
        text = read_text(header)
        if release := re.search(r"define _GLIBCXX_RELEASE (\d+)", text):
            configured = header.parent.parent
            bits = 64 if sys.maxsize > 2**32 else 32
            return Libstdcxx(folder, configured, int(release[1]), "musl" in str(configured), bits)
    return None


def _installed_under(prefix: Path) -> Iterator[Path]:
    for pattern in (
        "include/c++/*",
        "*-linux-*/include/c++/*",
        "lib/gcc/*linux*/*/include/c++",
        "lib/gcc/*linux*/*/include/g++-v*",
    ):
        yield from sorted(prefix.glob(pattern))


def _asked_of(compiler: str) -> Iterator[Path]:
    """The C++ folders on the compiler's search path, for unusual layouts such as Nix's."""
    try:
        result = subprocess.run(
            [compiler, "-x", "c++", "-E", "-v", "-"],
            input="",
            capture_output=True,
            text=True,
            errors="replace",
            timeout=20,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return
    for line in result.stderr.splitlines():
        if line.startswith(" /") and "c++" in line and os.path.isdir(line.strip()):
            yield Path(line.strip()).resolve()


def _best(folders: Iterator[Path], compiler: str | None, newest: int) -> Libstdcxx | None:
    usable = [each for each in map(_inspect, folders) if each and each.release >= SUPPORTED.start]
    own = re.search(r"-(\d+)$", Path(compiler).resolve().name) if compiler else None
    wanted = int(own[1]) if own else None
    return max(
        usable,
        key=lambda found: (found.release <= newest, found.release == wanted, found.release),
        default=None,
    )


@cache
def find_libstdcxx(any_release: bool = False) -> Libstdcxx | None:
    """The libstdc++ of the `g++` on PATH, or else the newest.

    One that is newer than `SUPPORTED` is the last resort, unless `any_release` is set.
    """
    if sys.platform != "linux":
        return None
    newest = sys.maxsize if any_release else SUPPORTED[-1]
    compiler = shutil.which("g++")
    prefixes = [Path(compiler).resolve().parent.parent] if compiler else []
    for prefix in (*prefixes, *SYSTEM_PREFIXES):
        if found := _best(_installed_under(prefix), compiler, newest):
            return found
    return _best(_asked_of(compiler), compiler, newest) if compiler else None
