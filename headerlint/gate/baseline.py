"""The findings that a project has accepted."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from headerlint.catalog.rules import Trait, has_trait
from headerlint.gate.families import Patterns
from headerlint.gate.survey import Standing, Survey
from headerlint.model.report import Finding

Identity = tuple[str, str, str]
"""Rule, subject and path."""

# Both patterns are part of the file format: stored entries hold the names that they produce.
_LIBRARY_SUFFIX = re.compile(r"\.(?:so(?:\.\d+)*|dylib|dll|pyd|lib|a)$", re.IGNORECASE)
_LIBRARY_VERSION = re.compile(
    r"(?<=\.so)(?:\.\d+)+$"  # libarrow.so.1900
    r"|(?:\.\d+)+(?=\.dylib$)"  # libarrow.1900.dylib
    r"|-[0-9a-f]{8,}(?=[.-])"  # the hash that auditwheel and delvewheel add
    r"|-v?\d+(?:\.\d+)+(?:(?:a|b|rc|\.dev|\.post)\d+|\+\w+)*"  # acme-1.2.0/lib/libacme-1.2.so
    r"|\.(?:cpython-|cp)\d+[\w-]*(?=\.(?:so|pyd)$)"  # _C.cpython-311-x86_64-linux-gnu.so
)


def without_version(name: str) -> str:
    """A library's name or path as it stays from release to release. Other names are unchanged."""
    return _LIBRARY_VERSION.sub("", name) if _LIBRARY_SUFFIX.search(name) else name


def identity_of(finding: Finding) -> Identity:
    path = "" if finding.grouped else without_version(finding.path)
    return finding.rule, without_version(finding.subject), path


def names_of(finding: Finding) -> tuple[str, ...]:
    """The finding's members, unless they are mere examples and not faults of their own."""
    return () if has_trait(finding.rule, Trait.MEMBERS_ARE_EXAMPLES) else finding.members


@dataclass(frozen=True, order=True, kw_only=True)
class Entry:
    """One known cause under one config."""

    rule: str
    subject: str = ""
    path: str = ""
    """A grouped entry is not identified by its path, and has one only if `affected` is empty."""
    grouped: bool = False
    config: str
    affected: tuple[str, ...] = ()
    """The headers that it breaks. A family of generated headers is written as one glob."""
    members: tuple[str, ...] = ()
    compilers: tuple[str, ...] = ()
    """The real compilers that alone show it."""

    @cached_property
    def names(self) -> Patterns:
        return Patterns((self.subject, *self.members))

    @cached_property
    def breaks(self) -> Patterns:
        return Patterns(self.affected)

    def breaks_any(self, headers: Collection[str]) -> bool:
        if self.breaks.globs:
            return any(header in self.breaks for header in headers)
        return any(header in headers for header in self.affected)

    @property
    def identity(self) -> Identity:
        return self.rule, self.subject, "" if self.grouped else self.path


@dataclass(frozen=True, order=True, kw_only=True)
class ConfigPlatform:
    """The target triple and C++ library that a config had when its entries were written."""

    name: str
    target: str = ""
    stdlib: str = ""

    def __str__(self) -> str:
        return f"{self.target} with {self.stdlib}"


@dataclass(frozen=True, kw_only=True)
class Baseline:
    configs: tuple[ConfigPlatform, ...] = ()
    entries: tuple[Entry, ...] = ()
    exceptions: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """By config, the headers that match a family's glob and did not fail."""
    surveys: Mapping[str, Survey] = field(default_factory=dict)
    """By config."""

    def standing(self, header: str, config: str) -> Standing | None:
        """None if the header is unknown: it was added since, or was never checked."""
        survey = self.surveys.get(config)
        if survey and header in survey.headers:
            return survey.headers[header]
        if self.allows(header, config):
            return Standing.BROKEN
        return Standing.CLEAN if survey and header in survey.families else None

    def allows(self, header: str, config: str) -> bool:
        """Whether the header is known to fail, or is new in a family that is."""
        broken = self._broken.get(config)
        return (
            broken is not None
            and header in broken
            and header not in self.exceptions.get(config, ())
        )

    @cached_property
    def _broken(self) -> dict[str, Patterns]:
        return {
            config: Patterns(p for e in self.entries if e.config == config for p in e.affected)
            for config in {entry.config for entry in self.entries}
        }
