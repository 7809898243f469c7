"""Gathers the flags that a library's build files declare, and those that its profile infers."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from headerlint.catalog.dependencies import project_name
from headerlint.catalog.profiles import Clue, Profile
from headerlint.inputs.cmake import read_cmake
from headerlint.inputs.kinds import is_build_file, is_library
from headerlint.inputs.pkgconfig import read_pkgconfig
from headerlint.inputs.prefixes import package_files_of, prefix_around, relocate
from headerlint.inputs.shipment import Shipment
from headerlint.inputs.usage import Usage
from headerlint.model.files import read_text
from headerlint.model.report import Place
from headerlint.model.setup import newest_standard
from headerlint.model.target import Dependency, Entrance, Tool


def build_files_in(shipment: Shipment) -> list[Path]:
    found = (shipment.folder / path for path in shipment.files if is_build_file(path))
    return [Path(os.path.normpath(path)) for path in found]


def build_files_beside(folder: Path) -> list[Path]:
    """Lists a prefix's build files for its `include`, or one project's for a folder in that."""
    prefix = prefix_around(folder)
    if prefix == folder:
        return []
    files = package_files_of(prefix)
    if folder.parent == prefix:
        return files
    own = _first_word(folder.relative_to(prefix).parts[1])
    return [file for file in files if own in map(_first_word, file.relative_to(prefix).parts[1:])]


def _first_word(name: str) -> str:
    return project_name(re.split(r"[-_.]|Config|Targets", name)[0])


def read_usage(files: Sequence[Path], shipment: Shipment) -> Usage:
    usage = Usage()
    read_cmake([file for file in files if file.suffix == ".cmake"], _system_of(shipment), usage)
    for file in files:
        if file.suffix == ".pc":
            read_pkgconfig(file, usage)
    return usage


def folders_within(usage: Usage, parents: Sequence[Path]) -> list[Path]:
    """The declared include folders that exist inside one of `parents`."""
    folders = dict.fromkeys(relocate(*named) for named in dict.fromkeys(usage.folders))
    return [f for f in folders if any(p in f.parents for p in parents) and os.path.isdir(f)]


def dependencies_of(usage: Usage, shipment: Shipment) -> tuple[Dependency, ...]:
    """What its metadata and its package files ask for, less what it ships itself."""
    own = {name.lower() for name in usage.provides}
    libraries = (path.rpartition("/")[2] for path in shipment.files if is_library(path))
    own |= {"-l" + re.sub(r"^lib|\.(?:so|a|dylib|lib)\b.*", "", name).lower() for name in libraries}
    found = [
        Dependency(name=name, place=Place(shipment.relative(file), line), private=name[0] == "-")
        for name, (file, line) in usage.needs.items()
        if name and name.lower() not in own
    ]
    return (*found, *shipment.dependencies)


def entrances_of(usage: Usage, shipment: Shipment) -> tuple[Entrance, ...]:
    return tuple(
        Entrance(
            tool=Tool.PKG_CONFIG if file.suffix == ".pc" else Tool.CMAKE,
            name=name,
            package=package,
            place=Place(shipment.relative(file), line),
            folders=tuple(dict.fromkeys(relocate(*named) for named in own.folders)),
            defines=tuple(own.defines.values()),
            options=tuple(dict.fromkeys(own.options)),
            libraries=tuple(
                each if each[0] == "-" else shipment.relative(relocate(each, file))
                for each in own.libraries
            ),
            requires=tuple(need for need in own.needs if need[0] != "-"),
            std=newest_standard([*own.standards, *own.minimums]),
        )
        for name, package, (file, line), own in usage.entrances
    )


def clues_found(profile: Profile, files: Mapping[str, Path]) -> list[Clue]:
    return [
        clue
        for clue in profile.clues
        if clue.file in files and re.search(clue.holds, read_text(files[clue.file]))
    ]


def _system_of(shipment: Shipment) -> str:
    """CMake's name for the system that the library was built for."""
    tags = [*shipment.platform_tags, *filter(None, [shipment.built_for])]
    marks = tags or [path for path in shipment.files if is_library(path)]
    if any(mark.startswith(("win_", "win32")) or mark.endswith(".dll") for mark in marks):
        return "Windows"
    if any(mark.startswith("macosx") or mark.endswith(".dylib") for mark in marks):
        return "Darwin"
    return "Linux"
