"""Holds what a package's CMake and pkg-config files name against what its users will have."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cache, cached_property
from pathlib import Path

from headerlint.catalog.dependencies import claimed_part, is_runtime, project_name
from headerlint.inputs.installation import Installation, library_names
from headerlint.inputs.kinds import is_library, library_stem
from headerlint.inputs.prefixes import is_absolute, prefix_of
from headerlint.inputs.usage import (
    INCLUDE_FOLDER,
    INCLUDED_FILE,
    TEMPLATE,
    Reference,
    Suspect,
    Usage,
    Way,
)
from headerlint.model.files import read_text
from headerlint.model.report import Place
from headerlint.model.target import Doubt, Flaw, PackageFault, Target, TargetKind, Tool

_ON_EVERY_MACHINE = re.compile(r"/usr(?:/local)?/include/?|/System/Library/.*")


def package_faults(
    usage: Usage, installation: Installation, omitted: Sequence[Path]
) -> list[PackageFault]:
    """Finds what is wrong with the package files.

    `omitted` are the roots that most headers need and that no package file names.
    """
    judge = _Judge(usage, installation)
    found = [*judge.suspects(), *judge.paths(), *judge.libraries(), *judge.prefixes()]
    declared = [each for each in usage.paths if each.role == INCLUDE_FOLDER]
    if declared and not usage.unread:
        roots = map(installation.shipment.relative, omitted)
        # A module's own flags come with those of the modules that it requires.
        required = [name for way in usage.ways for name in way.flags.requires]
        for root in roots:
            is_theirs = any(claimed_part(name, os.path.basename(root)) for name in required)
            doubt = Doubt.MAY_BE_ANOTHERS if is_theirs else None
            found.append((root, Suspect(Flaw.OMITTED, declared[0], doubt)))
    found.sort(key=lambda each: (bool(each[1].reference.only_for), bool(each[1].doubt)))
    unique = {(subject, each.reference.line[0]): each for subject, each in reversed(found)}
    lines_of = cache(lambda file: read_text(file).split("\n"))
    return [
        _fault(subject, suspect, lines_of(file), installation)
        for (subject, file), suspect in sorted(unique.items(), key=lambda item: item[0])
    ]


def settled(target: Target) -> list[PackageFault]:
    """The target's faults, given what the supplied packages bring into its prefix."""
    names = {each.installed.package for each in target.supplied}
    needs = (need for each in (target, *target.supplied) for need in each.dependencies)
    are_all_given = all(
        need.name in names or is_runtime(need.name) for need in needs if need.is_package_managers
    )
    faults = []
    for fault in target.package_faults or ():
        if fault.doubt not in (Doubt.AWAITS_DEPENDENCY, Doubt.DEPENDENCY_MAY_BRING):
            faults.append(fault)
        elif not any(_brings(each, target, fault.subject) for each in target.supplied):
            faults.append(replace(fault, doubt=None) if are_all_given and any(names) else fault)
    return faults


def _brings(supplier: Target, target: Target, path: str) -> bool:
    real = os.path.relpath(os.path.realpath(target.folder / path), target.folder.resolve())
    names = library_names(library_stem(real)) if real.endswith(".so") else []
    paths = [real, *(f"{os.path.dirname(real)}/{name}" for name in names)]
    files = supplier.installed.omitted
    spellings = (spelling for each in paths for spelling in (each, each.removeprefix("usr/")))
    return any(each in files or os.path.lexists(supplier.folder / each) for each in spellings)


Found = Iterator[tuple[str, Suspect]]
"""Faults, each with its subject."""


class _Judge:
    def __init__(self, usage: Usage, installation: Installation) -> None:
        self._usage = usage
        self._installation = installation
        self._shipment = installation.shipment
        self._is_packaged = self._shipment.is_rooted or installation.kind is TargetKind.CONDA

    def suspects(self) -> Found:
        """Yields what the readers saw, less what the compiler's own folders make up for."""
        for suspect in self._usage.suspects:
            written, file = suspect.reference.written, suspect.reference.line[0]
            is_searched = self._installation.is_searched(file)
            if suspect.flaw is Flaw.NO_FOLDER or (suspect.flaw is Flaw.EMPTY and written[0] != "-"):
                is_harmless = is_searched
            elif suspect.flaw is Flaw.NO_TARGET:
                is_systems = is_searched and self._installation.kind is TargetKind.SYSTEM
                is_harmless = is_systems and suspect.reference.role in self._libraries
            elif suspect.flaw is Flaw.MISSPELT:
                is_harmless = any(
                    _is_alike(need, written) for need in self._bringers(INCLUDED_FILE)
                )
            else:
                is_harmless = False
            if not is_harmless:
                yield written, suspect

    def paths(self) -> Found:
        installation = self._installation
        for reference in dict.fromkeys(self._usage.paths):
            written, file = reference.written, reference.line[0]
            path = installation.locate(written, file)
            if template := TEMPLATE.search(written):
                yield template[0], Suspect(Flaw.TEMPLATE, reference)
            elif not is_absolute(written):
                yield written, Suspect(Flaw.RELATIVE, reference, self._ignorable(reference))
            elif _ON_EVERY_MACHINE.fullmatch(written):
                continue
            elif not installation.is_inside(path, file):
                if not installation.is_systems(written):
                    yield (
                        written,
                        Suspect(Flaw.BUILD_MACHINE, reference, self._ignorable(reference)),
                    )
            elif not installation.has(path) and (
                self._is_packaged or not installation.is_systems(written) or path == Path(written)
            ):
                yield self._not_shipped(path, reference)

    def _ignorable(self, reference: Reference) -> Doubt | None:
        """A compiler skips a folder that is not there, so a module may work in spite of it."""
        file = reference.line[0]
        if file.suffix != ".pc" or reference.role != INCLUDE_FOLDER:
            return None
        named = (
            each for way in self._usage.ways if way.line[0] == file for each in way.flags.folders
        )
        paths = (self._installation.locate(each.written, file) for each in named)
        has_other = any(self._installation.is_inside(p, file) and os.path.isdir(p) for p in paths)
        return (
            Doubt.FOLDER_IS_SKIPPED if has_other or self._installation.is_searched(file) else None
        )

    def _not_shipped(self, path: Path, reference: Reference) -> tuple[str, Suspect]:
        bringers = self._bringers(reference.role)
        own = [*self._usage.provides, self._shipment.package]
        is_beside = reference.role == INCLUDED_FILE and path.parent == reference.line[0].parent
        is_own = is_beside or any(_is_alike(name, path.name) for name in own)
        is_split = any(_is_alike(need, name) for need in bringers for name in (*own, path.name))
        doubt = self._ignorable(reference)
        if bringers or (self._shipment.split and not is_beside):
            is_expected = is_split or not is_own or not bringers or os.path.islink(path)
            doubt = Doubt.AWAITS_DEPENDENCY if is_expected else Doubt.DEPENDENCY_MAY_BRING
            if is_beside:
                doubt = Doubt.DEPENDENCY_MAY_BRING
        return self._shipment.relative(path), Suspect(Flaw.NOT_SHIPPED, reference, doubt)

    def _bringers(self, role: str) -> list[str]:
        """The declared packages that share the prefix and may hold such a file."""
        is_for_builds = role in (INCLUDE_FOLDER, INCLUDED_FILE, "source file")
        return [
            need.name
            for need in (self._shipment.dependencies if self._is_packaged else ())
            if not is_runtime(need.name) and not (is_for_builds and need.private)
        ]

    @cached_property
    def _libraries(self) -> dict[str, str]:
        """The shipped files that `-lNAME` could stand for, by that name."""
        paths = {*self._shipment.files, *self._shipment.omitted, *self._shipment.dangling}
        found = {path: library_stem(path) for path in sorted(filter(is_library, paths))}
        return {n: path for path, n in found.items() if os.path.basename(path) in library_names(n)}

    def libraries(self) -> Found:
        """Yields each `-l` that means a library of the package, and will not find it."""
        ways = [way for way in self._usage.ways if way.tool is Tool.PKG_CONFIG and way.package]
        named = {each.written[2:] for way in ways for each in way.flags.libraries}
        for way in ways:
            for reference in way.flags.libraries:
                if reference.written.startswith("-l") and reference.line[0] == way.line[0]:
                    yield from self._library(reference, way, self._libraries.keys() - named)

    def _library(self, reference: Reference, way: Way, unnamed: Iterable[str]) -> Found:
        installation, file, name = self._installation, way.line[0], reference.written[2:]
        given = {installation.locate(e.written, file): e for e in way.flags.library_folders}
        folders = [*given, *installation.searched_folders(file)]
        paths = [folder / each for folder in folders for each in library_names(name)]
        inside = [path for path in paths if installation.is_inside(path, file)]
        if any(installation.has(path) for path in inside):
            return
        is_own = name == file.stem.removeprefix("lib") or name in self._libraries
        if link := next(filter(os.path.islink, inside), None):
            yield self._not_shipped(link, reference)
        elif (
            any(installation.is_systems(e.written) for e in given.values())
            and not self._is_packaged
        ):
            return
        elif is_own and given and not inside:
            folder = next(iter(given.values()))
            flaw = Flaw.BUILD_MACHINE if is_absolute(folder.written) else Flaw.RELATIVE
            yield folder.written, Suspect(flaw, folder)
        elif name in self._libraries:
            if given or not any(each.line[0] == file for each in self._systems_prefixes):
                holder = os.path.dirname(self._libraries[name])
                yield holder, Suspect(Flaw.OMITTED, replace(reference, role="library folder"))
        elif meant := _nearest(name, unnamed):
            if not any(
                project_name(need) == project_name(name) for need in self._bringers(INCLUDED_FILE)
            ):
                doubt = (
                    None if is_own and not self._bringers(INCLUDED_FILE) else Doubt.MAY_BE_ANOTHERS
                )
                subject = (
                    self._shipment.relative(inside[0]) if is_own and inside else reference.written
                )
                yield subject, Suspect(Flaw.MISSPELT, reference, doubt, f"-l{meant}")
        elif is_own and inside:
            # Debian keeps what `-l` finds in its packages for builds.
            subject, suspect = self._not_shipped(inside[0], replace(reference, role="source file"))
            yield subject, replace(suspect, reference=reference)

    @cached_property
    def _systems_prefixes(self) -> list[Reference]:
        return [e for e in self._usage.prefixes if self._installation.is_systems(e.written)]

    def prefixes(self) -> Found:
        """Yields the fixed prefixes of a package that its installer puts elsewhere."""
        installation = self._installation
        for reference in self._usage.prefixes:
            file = reference.line[0]
            if installation.is_inside(installation.locate(reference.written, file), file):
                continue
            ways = (way.flags for way in self._usage.ways if way.line[0] == file)
            named = (each for flags in ways for each in (*flags.folders, *flags.library_folders))
            folders = {installation.locate(each.written, file) for each in named}
            is_needed = any(
                folder.is_relative_to(prefix_of(file)) and os.path.isdir(folder)
                for folder in folders.difference(installation.searched_folders(file))
            )
            if installation.kind is TargetKind.WHEEL or self._is_packaged:
                is_skipped = self._is_packaged and not is_needed
                doubt = Doubt.FOLDER_IS_SKIPPED if is_skipped else None
                yield reference.written, Suspect(Flaw.BUILD_MACHINE, reference, doubt)


def _is_alike(one: str, other: str) -> bool:
    """Whether two names of packages or files seem to be of one project."""
    shorter, longer = sorted((project_name(n.partition(".")[0]) for n in (one, other)), key=len)
    return bool(shorter) and longer.startswith(shorter)


def _nearest(name: str, libraries: Iterable[str]) -> str:
    """The library that a misspelt `-l` most likely means; empty if none is near."""
    kin = sorted(each for each in libraries if _is_kin(each, name))
    return "".join(get_close_matches(name, kin, n=1, cutoff=0.5))


def _is_kin(one: str, other: str) -> bool:
    """Whether two libraries' names start with the same word, as `wren-qt` and `wren5` do."""
    return len({re.split(r"(?<=.)[^a-z]", name.lower())[0] for name in (one, other)}) == 1


def _fault(
    subject: str, suspect: Suspect, lines: list[str], installation: Installation
) -> PackageFault:
    reference = suspect.reference
    file, first = reference.line
    # A command may span many lines, of which one holds the end of the name.
    tail = reference.written.rstrip("/").rpartition("/")[2]
    line = first
    for number, text in enumerate(lines[first - 1 : first + 200], first):
        if tail in text:
            line = number
        if tail in text or text.rstrip().endswith(")") or file.suffix == ".pc":
            break
    return PackageFault(
        flaw=suspect.flaw,
        subject=subject,
        role=reference.role,
        meant=suspect.meant,
        only_for=reference.only_for,
        doubt=suspect.doubt,
        place=Place(installation.shipment.relative(file), line),
        source="".join(lines[line - 1 : line])[:2000],
    )
