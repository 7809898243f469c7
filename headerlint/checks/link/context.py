"""What the rules about libraries are given: the shipped libraries, and how they load."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from headerlint.catalog.platforms import Policy, load_platform, policy_for
from headerlint.checks.context import RuleContext
from headerlint.checks.link.exports import Exports
from headerlint.checks.link.libraries import Library, link_name
from headerlint.checks.link.loading import Loader, Packages
from headerlint.checks.link.shipped import LibraryReader, Shipped, open_reader
from headerlint.context.run import Run
from headerlint.model.binaries import Format, Role
from headerlint.model.facts import MAIN_FILE, Outcome, Probe
from headerlint.model.report import Notice
from headerlint.model.setup import Language, Setup
from headerlint.model.symbols import Declaration
from headerlint.toolchain.platforms import platform_of_triple

_FORMATS = {"windows": Format.PE, "macos": Format.MACHO}
_CONFIGS = {Format.PE: ["windows"], Format.MACHO: ["macos"]}
_C_NAME = re.compile(r"(?!_Z)[A-Za-z_]\w*", re.ASCII)
_FEW_LIBRARIES = 60
"""Of a dependency with more, such as a whole system, only those that the target names are read."""


def platform_of(setup: Setup) -> tuple[Format, str]:
    platform = platform_of_triple(setup.triple)
    return _FORMATS.get(platform.system.name, Format.ELF), platform.arch.name


def describe(libraries: Sequence[Library]) -> str:
    kinds = sorted({f"{library.binary.arch} {library.binary.format}" for library in libraries})
    return " and ".join(kinds)


def config_for(library: Library) -> str:
    """The config of a library's own platform."""
    arch = library.binary.arch.replace("powerpc", "ppc")
    name = "+".join([*_CONFIGS.get(library.binary.format, ()), arch])
    return {"windows+x86_64": "windows", "x86_64": "nocuda"}.get(name, name)


class LinkContext(RuleContext):
    def __init__(self, run: Run, shipped: Shipped, reader: LibraryReader) -> None:
        super().__init__(setup.name for setup in run.setups)
        self.run = run
        self.shipped = shipped
        self._reader = reader

    def policy(self, format_: Format, arch: str) -> Policy:
        run = self.run
        return policy_for(
            format_,
            arch,
            run.target.kind,
            tags=run.target.platform_tags,
            # What is unreadable is there, and has been reported as such.
            external=[*run.profile.external_libraries, *self.shipped.unreadable],
            max_versions=run.settings.max_symbol_versions,
        )

    def loader(self, libraries: Sequence[Library]) -> Loader:
        """The loader's model for libraries that have one format and architecture."""
        platform = libraries[0].binary.format, libraries[0].binary.arch

        def supplied(name: str) -> Library | None:
            return next((lib for lib in self._reader.supplied(name) if lib.fits(*platform)), None)

        return Loader(libraries, self.policy(*platform), self.run.target, supplied)

    @cached_property
    def missing_slices(self) -> list[tuple[Library, str]]:
        """The libraries of a universal wheel that lack an architecture, each with that one."""
        if not any(tag.endswith("universal2") for tag in self.run.target.platform_tags):
            return []
        thin = [lib for lib in self.shipped.libraries if lib.binary.format is Format.MACHO]
        slices = {(library.path, library.binary.arch) for library in thin}
        # One slice alone may need a bundled library, which the loader's model then shows.
        return [
            (library, arch)
            for library in thin
            for arch in ("aarch64", "x86_64")
            if (library.path, arch) not in slices and not library.is_bundled
        ]

    @cached_property
    def libraries(self) -> list[Library]:
        """The shipped libraries, with a stand-in for each missing slice, which is one fault."""
        stand_ins = (
            replace(lib, binary=replace(lib.binary, arch=a)) for lib, a in self.missing_slices
        )
        return [*self.shipped.libraries, *stand_ins]

    @cached_property
    def loaders(self) -> list[Loader]:
        """A loader for each format and architecture among the libraries."""
        groups: dict[tuple[Format, str], list[Library]] = {}
        for library in self.libraries:
            groups.setdefault((library.binary.format, library.binary.arch), []).append(library)
        return list(map(self.loader, groups.values()))

    def libraries_for(self, setup: Setup) -> list[Library]:
        format_, arch = platform_of(setup)
        return [library for library in self.libraries if library.fits(format_, arch)]

    def exports(
        self, setup: Setup, outcomes: Mapping[str, Outcome], of: Sequence[Library] | None = None
    ) -> Exports:
        """The exports of the target's libraries for a config, unless `of` names others."""
        libraries = self.libraries_for(setup) if of is None else of
        format_, arch = platform_of(setup)
        declared: dict[str, list[Declaration]] = {}
        for outcome in outcomes.values():
            for declaration in outcome.symbols.declarations if outcome.symbols else ():
                declared.setdefault(declaration.path, []).append(declaration)
        return Exports(
            libraries,
            declared,
            scripted={name for names in self.shipped.scripts.values() for name in names},
            by_name=format_ is Format.PE or bool(_other_stdlib(libraries, setup)),
            arch=arch,
            format_=format_,
        )

    def notice(self, setup: Setup) -> Notice | None:
        """Why the rules about declarations do not run under a config, or not in full."""
        libraries, (format_, arch) = self.libraries_for(setup), platform_of(setup)
        if not libraries:
            return self._wrong_platform(setup, f"{arch} {format_}")
        if format_ is Format.PE:
            return Notice(
                message="Windows symbols were compared by qualified name and parameter count, "
                "because MSVC's standard library headers are not available."
            )
        if stdlib := _other_stdlib(libraries, setup):
            return Notice(
                message=f"The libraries use {stdlib} and '{setup.name}' compiles with "
                f"{setup.stdlib}, so link rules compared symbols only by qualified name and "
                f"parameter count. For an exact check, use {stdlib}'s headers (--stdlib {stdlib})."
            )
        return None

    def _wrong_platform(self, setup: Setup, wanted: str) -> Notice:
        start = f"Link rules did not compare the headers with the libraries under '{setup.name}'"
        if not (shipped := self.shipped.libraries):
            return Notice(message=f"{start}: there is no readable library.")
        return Notice(
            message=f"{start}: it is for {wanted}, and they are {describe(shipped)}. "
            f"They need --config {config_for(shipped[0])}."
        )

    def c_library(self, symbols: Collection[str]) -> Set[str]:
        """Those of the symbols that the config's C library declares."""
        names = sorted(filter(_C_NAME.fullmatch, symbols))
        found: set[str] = set()
        # The compiler reports only so many errors, so it is asked until it has no more.
        while names and (declared := self._declared_in_c(names)):
            found |= declared
            names = [name for name in names if name not in declared]
        return found

    def _declared_in_c(self, names: Sequence[str]) -> set[str]:
        """Some of the names that cannot be declared anew behind the C library's headers."""
        lines = ["#ifndef _GNU_SOURCE", "#define _GNU_SOURCE", "#endif"]
        for header in load_platform("any").c_library_headers:
            lines += [f"#if __has_include(<{header}>)", f"#include <{header}>", "#endif"]
        lines += [f"#undef {name}" for name in names]
        first = len(lines) + 1
        lines += [f"enum {{ {name} }};" for name in names]
        probe = Probe(source="\n".join([*lines, ""]), language=Language.C)
        setup = next((s for s in self.run.setups if self.libraries_for(s)), self.run.setups[0])
        (outcome,) = self.run.engine.compile(setup, [probe])
        errors = (*outcome.errors, *outcome.later_errors)
        taken = {e.position.line for e in errors if e.position.path == MAIN_FILE}
        return {name for line, name in enumerate(names, first) if line in taken}

    def supplied_exports(self, setup: Setup) -> Exports:
        """The exports of the dependencies, such as the run-time half of a -dev package."""
        target, platform = self.run.target, platform_of(setup)
        own = self.libraries_for(setup)
        shared = {link_name(lib.name) for lib in own if lib.binary.role is Role.SHARED}
        needs = {needed for library in own for needed in library.binary.needed}
        packages = Packages(target, ())
        names = {
            name
            for dependency in target.supplied
            for name in map(posixpath.basename, dependency.libraries)
            # Another copy of one of the target's own libraries must not cover for it.
            if link_name(name) not in shared
            if len(dependency.libraries) <= _FEW_LIBRARIES or name in needs or packages.bring(name)
        }
        found = [
            lib for n in sorted(names) for lib in self._reader.supplied(n) if lib.fits(*platform)
        ]
        return self.exports(setup, {}, found)


@contextmanager
def open_link(run: Run) -> Iterator[LinkContext]:
    with open_reader(run) as reader:
        yield LinkContext(run, reader.target(), reader)


def _other_stdlib(libraries: Sequence[Library], setup: Setup) -> str | None:
    """The C++ library of the libraries, if it is not the config's."""
    used = {library.stdlib for library in libraries if not library.is_module} - {None}
    return used.pop() if used and setup.stdlib not in used else None
