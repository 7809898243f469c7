"""What the hygiene rules know about macros, includes and other projects, from `rules/hygiene/`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from headerlint.catalog.tables import read_data
from headerlint.model.graph import reachable


@dataclass(frozen=True)
class LeakyHeader:
    macros: tuple[str, ...]
    help: str


@dataclass(frozen=True, kw_only=True)
class GenericMacros:
    names: frozenset[str]
    patterns: tuple[str, ...]
    families: Mapping[str, str]
    system_headers: Mapping[str, LeakyHeader]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join((*self.patterns, *self.families.values())))

    def __contains__(self, name: str) -> bool:
        return name in self.names or self._pattern.fullmatch(name) is not None

    def family(self, name: str) -> str:
        """The macro that this one is a variant of, or itself."""
        return next(
            (head for head, rest in self.families.items() if re.fullmatch(rest, name)), name
        )


@dataclass(frozen=True)
class SystemMacro:
    origin: str
    definition: str
    """The text after `#define`."""
    platform: Mapping[str, int] = field(default_factory=dict, compare=False)
    """The values of other macros on the platform that defines this one; 0 for undefined."""
    help: str = ""
    system: str = "any"

    @cached_property
    def name(self) -> str:
        return re.split(r"[( ]", self.definition)[0]

    @property
    def takes_arguments(self) -> bool:
        return self.definition.startswith(f"{self.name}(")


@dataclass(frozen=True)
class _Source:
    origin: str
    macros: tuple[str, ...]
    help: str = ""
    system: str = "any"


@dataclass(frozen=True)
class _Sources:
    sources: tuple[_Source, ...]
    platforms: Mapping[str, Mapping[str, int]]


@dataclass(frozen=True)
class Switches:
    platform: tuple[str, ...]
    user: frozenset[str]

    def users_may_set(self, macro: str) -> bool:
        return macro in self.user or re.fullmatch("|".join(self.platform), macro) is None


@dataclass(frozen=True)
class IndirectIncludes:
    anywhere: str
    brings: Mapping[str, str]

    @cached_property
    def names_found_anywhere(self) -> frozenset[str]:
        return frozenset(self.anywhere.split())

    def closure(self, headers: Iterable[str]) -> set[str]:
        """The headers, and all that they are sure to bring."""
        found = reachable(headers, lambda header: self.brings.get(header, "").split())
        return {header.removesuffix("*") for header in found}


@dataclass(frozen=True)
class _Project:
    symbols: str
    libraries: str


@dataclass(frozen=True)
class BundledProjects:
    projects: Mapping[str, _Project]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        groups = (f"(?P<_{n}>{each.symbols})" for n, each in enumerate(self.projects.values()))
        return re.compile("|".join(groups))

    def owner(self, name: str) -> str | None:
        """The project that a qualified name belongs to."""
        found = self._pattern.match(name)
        return list(self.projects)[int(found.lastgroup[1:])] if found and found.lastgroup else None

    def is_library_of(self, project: str, link_name: str) -> bool:
        return re.fullmatch(self.projects[project].libraries, link_name.lower()) is not None


@cache
def bundled_projects() -> BundledProjects:
    return read_data(BundledProjects, "hygiene/bundled-projects.toml")


@cache
def indirect_includes() -> IndirectIncludes:
    return read_data(IndirectIncludes, "hygiene/indirect-includes.toml")


@cache
def generic_macros() -> GenericMacros:
    return read_data(GenericMacros, "hygiene/generic-macros.toml")


@cache
def system_macros() -> tuple[tuple[SystemMacro, ...], ...]:
    """The macros that system headers define, in groups that are tested in one compile."""
    table = read_data(_Sources, "hygiene/system-macros.toml")
    return tuple(
        tuple(
            SystemMacro(
                source.origin,
                definition,
                table.platforms.get(source.origin, {}),
                source.help,
                source.system,
            )
            for definition in source.macros
        )
        for source in table.sources
    )


@cache
def switches() -> Switches:
    return read_data(Switches, "hygiene/switches.toml")
