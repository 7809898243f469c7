"""The conventions of install prefixes: their kinds, their folders, and paths into them."""

import os
import re
from pathlib import Path

from headerlint.model.target import MULTIARCH, TargetKind

SOURCE_MARKS = frozenset({"CMakeLists.txt", "CMakeCache.txt", "meson.build", "configure"})
_ABSOLUTE = re.compile(r"/|[A-Za-z]:[/\\]")
_STANDARD_FOLDER = re.compile(r"lib(?:32|64)?|share")
_PACKAGE_FOLDERS = (
    *("cmake", "lib*/cmake/*", "lib/*/cmake/*", "share/cmake/*", "share/*/cmake", "share/*"),
    *("lib*/*/cmake", "lib*/pkgconfig", "lib/*/pkgconfig", "share/pkgconfig"),
)


def is_absolute(written: str) -> bool:
    """Whether it is absolute on any system."""
    return bool(_ABSOLUTE.match(written))


def prefix_around(folder: Path) -> Path:
    """The prefix of which `folder` is `include` or a folder just below it; else `folder` itself."""
    around = (folder, *folder.parents[:2])
    return next((each.parent for each in around if each.name.lower() == "include"), folder)


def is_in_install_prefix(folder: Path) -> bool:
    """Whether it is one project's folder under the `include` of an install prefix."""
    prefix = prefix_around(folder)
    if prefix in (folder, folder.parent) or os.path.isfile(prefix / "__init__.py"):
        return False
    is_source = any(os.path.exists(prefix / mark) for mark in SOURCE_MARKS)
    return not is_source and any(os.path.isdir(prefix / name) for name in ("lib", "lib64", "share"))


def prefix_of(package_file: Path) -> Path:
    """The folder above `lib/pkgconfig`, `share/cmake/acme`, `lib/x86_64-linux-gnu/pkgconfig`..."""
    parents = package_file.parents
    standard = (folder for folder in parents[:4] if _STANDARD_FOLDER.fullmatch(folder.name))
    is_on_top = package_file.parent.name.lower() == "cmake"
    return next(standard, package_file.parent if is_on_top else package_file.parent.parent).parent


def kind_of_prefix(prefix: Path) -> TargetKind:
    if os.path.isdir(prefix / "conda-meta") or os.path.isfile(prefix / "info/index.json"):
        return TargetKind.CONDA
    marks = ("usr/include", "DEBIAN/control")
    if prefix.name == "usr" or any(os.path.exists(prefix / mark) for mark in marks):
        return TargetKind.SYSTEM
    return TargetKind.PREFIX


def multiarch_folders(parent: Path) -> list[Path]:
    """Finds folders such as `include/x86_64-linux-gnu`, which Debian's compilers search unasked."""
    return sorted(path for path in parent.glob("*-linux-*") if MULTIARCH.fullmatch(path.name))


def package_files_of(prefix: Path) -> list[Path]:
    """The files in the folders where CMake and pkg-config look."""
    patterns = (f"{f}/*.{'pc' if f.endswith('pkgconfig') else 'cmake'}" for f in _PACKAGE_FOLDERS)
    found = {file for pattern in patterns for file in prefix.glob(pattern)}
    return sorted(file for file in found if not file.name.startswith("."))
