"""How each header stood under one config, so that a later run can tell which ones got worse."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from headerlint.catalog.rules import load_rules
from headerlint.gate.families import Patterns
from headerlint.model.report import HeaderRow, Status


class Standing(StrEnum):
    """How well a header compiles, the best first. The values are keys of the baseline file."""

    CLEAN = "clean"
    C_ONLY = "c"
    FRAGMENT = "fragment"
    BROKEN = "broken"
    """It does not compile, whether or not a finding says so."""

    @property
    def rank(self) -> int:
        return list(Standing).index(self)


def standing_of(row: HeaderRow) -> Standing | None:
    """None for a header that was not compiled."""
    if row.status is Status.CLEAN:
        return Standing.CLEAN if row.language == "c++" else Standing.C_ONLY
    if row.status is Status.FRAGMENT:
        return Standing.FRAGMENT
    skipped = row.status is Status.EXCLUDED and row.compiles is None
    return None if skipped or row.status is Status.UNCHECKED else Standing.BROKEN


@dataclass(frozen=True, kw_only=True)
class Survey:
    written_by: str
    """The release of headerlint that made it."""
    rules: frozenset[str]
    """The rules that this release had, whether or not they ran."""
    linked: bool = False
    """The link rules ran, so the target shipped libraries."""
    headers: Mapping[str, Standing] = field(default_factory=dict)
    """By path, or by one glob for a large family of clean headers."""
    compilers: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """For each `--compiler`, the headers that failed with it alone."""

    @cached_property
    def families(self) -> Patterns:
        return Patterns(Patterns(self.headers).globs)


_FIRST = "0.1.0"
FIRST_RELEASE = Survey(
    written_by=_FIRST,
    rules=frozenset(name for name, rule in load_rules().items() if rule.since == _FIRST),
)
"""All that is known of a version 1 baseline's writer. It recorded no header that had no finding."""
