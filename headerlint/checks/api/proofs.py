"""Lets the compiler settle the changes that may or may not break a user.

The uses of each old declaration are compiled against both releases. A suspicion stands only if one
of them stops compiling, and a doubtful change falls if they all still do.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from headerlint.checks.api import types
from headerlint.checks.api.change import Change, ChangeKind
from headerlint.checks.api.comparison import Comparison
from headerlint.checks.api.index import ApiIndex
from headerlint.checks.api.uses import PRELUDE, Use, as_line, premises, uses
from headerlint.context.bisection import bisect, halves
from headerlint.context.run import Run
from headerlint.model.api import Entity, Flag, Kind
from headerlint.model.facts import MAIN_FILE, Outcome, Probe
from headerlint.model.setup import Language

# The uses cover all that these can break, provided that no template is involved.
_DOUBTFUL = (
    ChangeKind.LOST_OVERLOAD,
    ChangeKind.ARGUMENTS,
    ChangeKind.PARAMETER_TYPE,
    ChangeKind.RESULT,
    ChangeKind.TYPE,
    ChangeKind.ALIAS,
)
_Tried = tuple[Change, Use]


class _Include(NamedTuple):
    header: str
    is_alone: bool
    """Its uses ask what this very header brings, so no other may be included beside it."""


def settled(
    changes: Sequence[Change], comparison: Comparison, runs: tuple[Run, Run], config: str
) -> Iterator[Change]:
    """Yields the changes that stand. One whose uses cannot be compiled stays as it was judged."""
    old = comparison.old
    by_header: dict[_Include, list[_Tried]] = {}
    for change in changes:
        is_open = change.kind.is_suspicion or _is_doubtful(change, old)
        if is_open and (header := _way_in(change.entity, comparison, runs, config)):
            tried = (*premises(change.entity, old), *uses(change, old))
            include = _Include(header, change.entity.kind is Kind.SPECIALIZATION)
            by_header.setdefault(include, []).extend((change, use) for use in tried)
    valid: set[Change] = set()
    broken: dict[Change, Use] = {}
    for (change, use), (before, after) in _results(by_header, runs, config):
        valid.update([change] if before and use.ability else [])
        if before and not after:
            broken.setdefault(change, use)
    for change in changes:
        if not change.kind.is_suspicion:
            yield from [change] if change in broken or change not in valid else []
        # Where a premise broke, a type changed that has a finding of its own.
        elif change in broken and broken[change].ability:
            yield replace(change, details=(broken[change].ability,))


def _is_doubtful(change: Change, old: ApiIndex) -> bool:
    entity = change.entity
    spelled = " ".join([entity.type, *(each.type for each in entity.parameters)])
    owner = old.class_of(entity.scope) if entity.scope else None
    is_generic = entity.template or types.is_dependent(spelled) or (owner and owner.template)
    is_constant = "constexpr " in entity.text and not types.is_dependent(spelled)
    is_plain = not is_generic or (is_constant and change.kind is ChangeKind.TYPE)
    return change.kind in _DOUBTFUL and is_plain and Flag.VARIADIC not in entity.flags


def _way_in(entity: Entity, comparison: Comparison, runs: Sequence[Run], config: str) -> str | None:
    """The smallest header that brings the declaration, and compiles as C++ in both releases."""

    def compiles(header: str) -> bool:
        outcomes = (run.facts[config].outcomes.get(header) for run in runs)
        return all(each and each.compiles and each.language is Language.CXX for each in outcomes)

    old = comparison.old
    path = ((old.class_of(entity.scope) if entity.scope else None) or entity).path
    if compiles(path):
        return path
    readers = (h for h in old.api.public if path in old.closure(h) and compiles(h))
    return min(readers, key=lambda header: len(old.closure(header)), default=None)


def _results(
    by_header: dict[_Include, list[_Tried]], runs: Sequence[Run], config: str
) -> Iterator[tuple[_Tried, tuple[bool, ...]]]:
    """Yields each use with whether each release takes it. Headers that conflict are kept apart."""

    def compile_all(groups: Sequence[Sequence[_Include]]) -> list[list[set[int] | None]]:
        heads = [
            "".join(f"#include <{runs[0].context.names.spelling(h.header)}>\n" for h in group)
            + PRELUDE
            for group in groups
        ]
        probes = [
            Probe(source=head + "".join(lines_of(group)), unabridged=True, arguments=("-w",))
            for head, group in zip(heads, groups, strict=True)
        ]
        sides = [run.engine.compile(run.facts[config].setup, probes) for run in runs]
        return [
            [_refused(outcome, head.count("\n")) for outcome in outcomes]
            for head, *outcomes in zip(heads, *sides, strict=True)
        ]

    def tried_in(group: Sequence[_Include]) -> list[_Tried]:
        return [each for header in group for each in by_header[header]]

    def lines_of(group: Sequence[_Include]) -> list[str]:
        return [as_line(use, number) for number, (_, use) in enumerate(tried_in(group))]

    together = sorted(each for each in by_header if not each.is_alone)
    whole: list[Sequence[_Include]] = [together] if together else []
    whole += ([each] for each in sorted(by_header) if each.is_alone)
    for group, sides in bisect(whole, compile_all, lambda g, s: halves(g) if None in s else []):
        refusals = [each for each in sides if each is not None]
        for number, each in enumerate(tried_in(group)) if refusals == sides else ():
            yield each, tuple(number not in refused for refused in refusals)


def _refused(outcome: Outcome, skipped: int) -> set[int] | None:
    """The uses that have an error, which follow so many lines; None if something else fails."""
    found: set[int] = set()
    for error in outcome.errors:
        spots = (error.position, *(note.position for note in error.notes))
        lines = [spot.line - skipped - 1 for spot in spots if spot.path == MAIN_FILE]
        # An error that a template repeats may come without the lines that led to it.
        if not (lines or found) or (lines and max(lines) < 0):
            return None
        found.update(lines[:1] if error.position.path == MAIN_FILE else lines[-1:])
    return None if outcome.lost or outcome.missing else found
