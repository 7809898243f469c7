"""Gathers the flags that a library's build files declare, and those that its profile infers."""

import os
import re
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path

from headerlint.catalog.dependencies import project_name
from headerlint.catalog.profiles import Clue, Profile
from headerlint.inputs.cmake import read_cmake
from headerlint.inputs.headers import notice_about
from headerlint.inputs.installation import Installation, library_names
from headerlint.inputs.kinds import is_build_file, is_library, library_stem
from headerlint.inputs.pkgconfig import read_pkgconfig
from headerlint.inputs.prefixes import package_files_of, prefix_around
from headerlint.inputs.shipment import Shipment
from headerlint.inputs.usage import Flags, Reference, Usage
from headerlint.model.files import read_text
from headerlint.model.report import Notice, Place
from headerlint.model.setup import newest_standard
from headerlint.model.target import Dependency, Entrance

_PARTLY_READ = "These package files were not fully read, so a flag or a fault may be missed"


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


def libraries_beside(folder: Path, usage: Usage, shipment: Shipment) -> dict[str, Path]:
    """The libraries of one project in an install prefix, given its folder under `include`."""
    prefix, installation = prefix_around(folder), Installation(shipment)
    own = _first_word(folder.relative_to(prefix).parts[1])
    linked = [each for way in usage.ways for each in way.flags.libraries]
    folders = installation.library_folders(prefix / "lib/pkgconfig/-")
    folders += installation.folders(e for way in usage.ways for e in way.flags.library_folders)
    files = installation.folders(each for each in linked if not each.written.startswith("-l"))
    for name in [each.written[2:] for each in linked if each.written.startswith("-l")] or [own]:
        found = (top / each for top in folders for each in library_names(name))
        files += islice(filter(Path.is_file, found), 1)
    # The others are its dependencies'.
    named = (file for file in files if project_name(library_stem(file.name)).startswith(own))
    real = (file for each in named for file in (each, each.resolve()) if own and file.is_file())
    return {shipment.relative(file): file for file in real if is_library(file.name)}


def _first_word(name: str) -> str:
    return project_name(re.split(r"[-_.]|Config|Targets", name)[0])


def read_usage(files: Sequence[Path], shipment: Shipment) -> Usage:
    usage, installation = Usage(), Installation(shipment)
    texts = {file: read_text(file) for file in files if os.access(file, os.R_OK)}
    usage.unreadable += (file for file in files if file not in texts)
    for suffix, read in ((".cmake", read_cmake), (".pc", read_pkgconfig)):
        read({f: text for f, text in texts.items() if f.suffix == suffix}, installation, usage)
    return usage


def folders_within(usage: Usage, shipment: Shipment, parents: Sequence[Path]) -> list[Path]:
    """The declared include folders that exist inside one of `parents`."""
    folders = Installation(shipment).folders(usage.folders)
    return [f for f in folders if any(p in f.parents for p in parents) and os.path.isdir(f)]


def options_of(flags: Flags, shipment: Shipment, roots: Sequence[Path]) -> tuple[str, ...]:
    """The options that users compile with. Only a header under `roots` is ever forced in."""
    forced = []
    for reference in flags.forced:
        path = Installation(shipment).locate(reference.written, reference.line[0])
        places = ((root, Path(os.path.normpath(root / path))) for root in roots)
        inside = (file.relative_to(r) for r, file in places if r in file.parents and file.is_file())
        forced += [f"--include={header.as_posix()}" for header in islice(inside, 1)]
    return tuple(dict.fromkeys([*flags.options, *forced]))


def notices_of(usage: Usage, shipment: Shipment) -> list[Notice]:
    """Says which package files could not be read, or not to their end."""
    closed = list(map(shipment.relative, usage.unreadable))
    partly = [
        f"{shipment.relative(file)} from line {at} ({why})" for (file, at), why in usage.unread
    ]
    return [
        *notice_about(closed, "These package files cannot be read", incomplete=True),
        *notice_about(list(dict.fromkeys(partly)), _PARTLY_READ),
    ]


def dependencies_of(usage: Usage, shipment: Shipment) -> tuple[Dependency, ...]:
    """What its metadata and its package files ask for, less what it ships itself."""
    own = {name.lower() for name in usage.provides}
    own |= {f"-l{library_stem(path).lower()}" for path in shipment.files if is_library(path)}
    found = [
        Dependency(name=name, place=Place(shipment.relative(file), line), private=name[0] == "-")
        for name, (file, line) in usage.needs.items()
        if name and name.lower() not in own
    ]
    return (*found, *shipment.dependencies)


def entrances_of(usage: Usage, shipment: Shipment, roots: Sequence[Path]) -> tuple[Entrance, ...]:
    installation = Installation(shipment)

    def library(reference: Reference) -> str:
        written, file = reference.written, reference.line[0]
        path = installation.locate(written, file)
        return shipment.relative(path) if installation.is_inside(path, file) else written

    return tuple(
        Entrance(
            tool=way.tool,
            name=way.name,
            package=way.package,
            place=Place(shipment.relative(way.line[0]), way.line[1]),
            folders=tuple(installation.folders(way.flags.folders)),
            defines=tuple(way.flags.defines.values()),
            options=options_of(way.flags, shipment, roots),
            libraries=tuple(dict.fromkeys(map(library, way.flags.libraries))),
            requires=tuple(dict.fromkeys(way.flags.requires)),
            std=newest_standard([*way.flags.standards, *way.flags.minimums]),
            is_target=way.is_target,
            is_main=way.is_main,
        )
        for way in usage.ways
    )


def clues_found(profile: Profile, files: Mapping[str, Path]) -> list[Clue]:
    return [
        clue
        for clue in profile.clues
        if clue.file in files and re.search(clue.holds, read_text(files[clue.file]))
    ]
