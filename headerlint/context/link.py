"""Brings together, for one run, what the link rules judge."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence, Set

from headerlint.analysis.link.definers import possible_definers
from headerlint.analysis.link.exports import Exports
from headerlint.analysis.link.gaps import Gap, Judge, declarations_by_file, defined_in_headers
from headerlint.analysis.link.libraries import Library
from headerlint.analysis.link.loading import Loader
from headerlint.catalog.platforms import Policy, load_platform, policy_for
from headerlint.context.libraries import Shipped
from headerlint.context.run import Run
from headerlint.model.binaries import Format
from headerlint.model.facts import MAIN_FILE, Extract, Outcome, Probe
from headerlint.model.report import Notice
from headerlint.model.setup import Language, Setup
from headerlint.toolchain.platforms import platform_of_triple

EXTRACT = frozenset({Extract.SYMBOLS})

_FORMATS = {"windows": Format.PE, "macos": Format.MACHO}
_CONFIGS = {Format.PE: ["windows"], Format.MACHO: ["macos"]}
_C_NAME = re.compile(r"(?!_Z)[A-Za-z_]\w*", re.ASCII)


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


class Inquiry:
    def __init__(self, run: Run, shipped: Shipped) -> None:
        self.run = run
        self.shipped = shipped

    def policy(self, format_: Format) -> Policy:
        run = self.run
        return policy_for(
            format_,
            tags=run.target.platform_tags,
            requires=run.target.requires,
            # What is unreadable is there, and has been reported as such.
            external=[*run.profile.external_libraries, *self.shipped.unreadable],
            max_versions=run.settings.max_symbol_versions,
        )

    def loader(self, libraries: Sequence[Library]) -> Loader:
        """For libraries of one format and architecture."""
        return Loader(libraries, self.policy(libraries[0].binary.format), self.run.target.requires)

    def loaders(self) -> Iterator[Loader]:
        groups: dict[tuple[Format, str], list[Library]] = {}
        for library in self.shipped.libraries:
            groups.setdefault((library.binary.format, library.binary.arch), []).append(library)
        return map(self.loader, groups.values())

    def libraries_for(self, setup: Setup) -> list[Library]:
        format_, arch = platform_of(setup)
        return [library for library in self.shipped.libraries if library.fits(format_, arch)]

    def exports(self, setup: Setup, outcomes: Mapping[str, Outcome]) -> Exports:
        libraries, (format_, arch) = self.libraries_for(setup), platform_of(setup)
        return Exports(
            libraries,
            declarations_by_file(outcomes),
            by_name=format_ is Format.PE or bool(_other_stdlib(libraries, setup)),
            arch=arch,
            format_=format_,
        )

    def judge(self, setup: Setup, outcomes: Mapping[str, Outcome]) -> Judge:
        exports = self.exports(setup, outcomes)
        return Judge(outcomes, setup, exports, self.run.context, self.c_library)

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

    def without_defined_elsewhere(self, gaps: Sequence[Gap], setup: Setup) -> list[Gap]:
        """In a partial run, a header that was not selected may hold the definition."""
        run = self.run
        if not run.partial:
            return list(gaps)
        unselected = set(run.target.headers) - set(run.headers)
        defined = defined_in_headers(self.definers(gaps, setup, unselected))
        return [
            gap
            for gap in gaps
            if gap.declaration.symbol not in defined
            and not (gap.need and gap.need.template in defined)
        ]

    def definers(self, gaps: Sequence[Gap], setup: Setup, among: Set[str]) -> Mapping[str, Outcome]:
        """Compiles those of the headers that may define what is missing."""
        headers = sorted(possible_definers(gaps, self.run.context.names, among))
        return self.run.engine.record(setup, headers, extract=EXTRACT).outcomes if headers else {}


def _other_stdlib(libraries: Sequence[Library], setup: Setup) -> str | None:
    """The C++ library of the libraries, if it is not the config's."""
    used = {library.stdlib for library in libraries if not library.is_module} - {None}
    return used.pop() if used and setup.stdlib not in used else None
