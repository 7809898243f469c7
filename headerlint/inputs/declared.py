"""Gathers the flags that a library's build files declare, and those that its profile infers."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from headerlint.catalog.profiles import Clue, Profile
from headerlint.inputs.cmake import read_cmake
from headerlint.inputs.kinds import is_build_file, is_library
from headerlint.inputs.pkgconfig import read_pkgconfig
from headerlint.inputs.shipment import Shipment
from headerlint.inputs.usage import Usage
from headerlint.model.text import read_text

_BUILD_FOLDERS = (
    *("cmake", "lib*/cmake/*", "lib/*/cmake/*", "share/cmake/*", "share/*/cmake", "share/*"),
    *("lib*/pkgconfig", "lib/*/pkgconfig", "share/pkgconfig"),
)


def build_files_in(shipment: Shipment) -> list[Path]:
    found = (shipment.folder / path for path in shipment.files if is_build_file(path))
    return [Path(os.path.normpath(path)) for path in found]


def build_files_beside(root: Path, project: str) -> list[Path]:
    """The build files of the prefix whose include folder is `root`, or only `project`'s."""
    if root.name.lower() != "include":
        return []
    folders = {folder for pattern in _BUILD_FOLDERS for folder in root.parent.glob(pattern)}
    files = sorted(file for folder in folders for file in folder.glob("*"))
    own = project.rstrip("0123456789.-").lower()
    return [
        file
        for file in files
        if is_build_file(file.name) and own in file.relative_to(root.parent).as_posix().lower()
    ]


def read_usage(files: Sequence[Path], shipment: Shipment) -> Usage:
    usage = Usage()
    read_cmake([file for file in files if file.suffix == ".cmake"], _system_of(shipment), usage)
    for file in files:
        if file.suffix == ".pc":
            read_pkgconfig(file, usage)
    return usage


def folders_within(usage: Usage, parents: Sequence[Path]) -> list[Path]:
    """The declared include folders that exist inside one of `parents`."""
    folders = dict.fromkeys(Path(os.path.normpath(folder)) for folder in usage.folders)
    return [f for f in folders if any(p in f.parents for p in parents) and os.path.isdir(f)]


def clues_found(profile: Profile, files: Mapping[str, Path]) -> list[Clue]:
    return [
        clue
        for clue in profile.clues
        if clue.file in files and re.search(clue.holds, read_text(files[clue.file]))
    ]


def _system_of(shipment: Shipment) -> str:
    """CMake's name for the system that the library was built for."""
    marks = shipment.platform_tags or [path for path in shipment.files if is_library(path)]
    if any(mark.startswith(("win_", "win32")) or mark.endswith(".dll") for mark in marks):
        return "Windows"
    if any(mark.startswith("macosx") or mark.endswith(".dylib") for mark in marks):
        return "Darwin"
    return "Linux"
