"""The findings that a project has accepted."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from headerlint.catalog.rules import Trait, has_trait, load_rules
from headerlint.context.regression import CompileResult
from headerlint.gate.patterns import Patterns
from headerlint.model.report import Finding, Offer, Severity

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


def own_severity(finding: Finding) -> Severity:
    """The finding's severity, whatever the user's `severities` make of it."""
    return finding.unconfigured or finding.severity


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
    modes: tuple[str, ...] = ()
    """The further languages and standards that alone show it."""
    severity: Severity = Severity.ERROR
    """The most that it is known to count for, before the user's `severities`."""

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
    releases: str = field(default="", compare=False)
    """Those of the compiler and the C++ library, if the writer recorded them."""

    def __str__(self) -> str:
        return f"{self.target} with {self.stdlib}"


@dataclass(frozen=True, kw_only=True)
class Inventory:
    """How each header compiled under one config, so that a later run can tell which got worse."""

    written_by: str
    """The release of headerlint that made it."""
    revisions: Mapping[str, int]
    """The rules that this release had, whether or not they ran."""
    whole: bool = False
    """It names every header that was shipped, except in families of generated ones."""
    linked: bool = False
    """The link rules ran, so the target shipped libraries."""
    headers: Mapping[str, CompileResult] = field(default_factory=dict)
    """By path, or by one glob for a large family of clean headers."""
    compilers: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """For each `--compiler`, the headers that failed with it alone."""
    modes: frozenset[str] = frozenset()
    """The further languages and standards that were compiled."""
    sizes: Mapping[str, int] = field(default_factory=dict)
    """How many shipped headers each glob stood for."""
    offers: tuple[Offer, ...] = ()

    def is_revised(self, rule: str) -> bool:
        """Whether the rule's findings have changed since, or the rule is new."""
        now = load_rules().get(rule)
        return self.revisions.get(rule) != (now and now.revision)

    @cached_property
    def judges_otherwise(self) -> bool:
        """Whether failed compiles have been judged otherwise since."""
        return any(has_trait(r, Trait.BREAKS_HEADERS) for r in load_rules() if self.is_revised(r))

    @cached_property
    def families(self) -> Patterns:
        return Patterns(Patterns(self.headers).globs)


_FIRST = "0.1.0"
FIRST_RELEASE = Inventory(
    written_by=_FIRST,
    revisions={name: 0 for name, rule in load_rules().items() if rule.since == _FIRST},
)
"""All that is known of a version 1 baseline's writer. It recorded no header that had no finding."""


@dataclass(frozen=True, kw_only=True)
class Baseline:
    configs: tuple[ConfigPlatform, ...] = ()
    entries: tuple[Entry, ...] = ()
    exceptions: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """By config, the headers that match a family's glob and did not fail."""
    inventories: Mapping[str, Inventory] = field(default_factory=dict)
    """By config."""

    def result(self, header: str, config: str) -> CompileResult | None:
        """How well the header compiled; None if it was added since, or was never checked."""
        inventory = self.inventories.get(config)
        if inventory and header in inventory.headers:
            return inventory.headers[header]
        if self.allows(header, config):
            return CompileResult.BROKEN
        return CompileResult.CLEAN if inventory and header in inventory.families else None

    def allows(self, header: str, config: str) -> bool:
        """Whether the header is known to fail, or is new in a family that is."""
        broken = self._broken.get(config)
        return (
            broken is not None
            and header in broken
            and header not in self.exceptions.get(config, ())
        )

    def named(self, config: str) -> set[str]:
        """The headers that it lists by their paths, and not by a glob."""
        listed = {path for e in self.entries if e.config == config for path in e.affected}
        listed.update(self.inventories[config].headers, self.exceptions.get(config, ()))
        return listed.difference(Patterns(listed).globs)

    def globs(self, config: str) -> tuple[str, ...]:
        """The families that are known to fail."""
        return self._broken[config].globs if config in self._broken else ()

    @cached_property
    def _broken(self) -> dict[str, Patterns]:
        return {
            config: Patterns(p for e in self.entries if e.config == config for p in e.affected)
            for config in {entry.config for entry in self.entries}
        }
