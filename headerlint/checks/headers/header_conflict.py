"""header-conflict: two headers that each compile cannot be included together.

All headers are compiled in one file. Each error there suggests pairs, and only a pair that fails
by itself is reported.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

from headerlint.checks.compile.batches import Batches
from headerlint.checks.compile.compilers import libclangs_batches
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import HeaderFault
from headerlint.checks.compile.sifting import site
from headerlint.checks.evidence import Group
from headerlint.checks.registry import checks
from headerlint.context.bisection import shortest_failing
from headerlint.cxx.branches import are_exclusive
from headerlint.cxx.directives import is_error_directive
from headerlint.cxx.spellings import name_at
from headerlint.frontend.diagnostics import Kind, quoted_name
from headerlint.model.facts import Diagnostic, Outcome, Position, Probe, is_outside
from headerlint.model.report import Description
from headerlint.model.setup import Language
from headerlint.model.wording import listing

RULE = "header-conflict"
_MOST_ROUNDS = 12
_FEWEST_TO_SPLIT = 3
_RIVALS_TRIED = 3

_Pair = tuple[str, str]


@dataclass(frozen=True)
class _Conflict:
    pair: _Pair
    """In the order that fails."""
    error: Diagnostic


@dataclass(frozen=True, kw_only=True)
class ConflictingHeaders(HeaderFault):
    pair: _Pair
    position: Position

    @property
    def is_public(self) -> bool:
        return not any(map(self.scope.library.surface.is_surely_private, self.pair))

    def describe(self, group: Group[Self]) -> Description:
        description = super().describe(group)
        others = sorted({h for each in group.evidence for h in each.pair} - set(self.pair))
        remarks = [f"The same name also sets apart {listing(others)}."] if others else []
        return replace(description, remarks=(*remarks, *description.remarks))


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> Iterator[ConflictingHeaders]:
    for language, batches in libclangs_batches(context):
        for conflict in _Search(context, language, batches).conflicts():
            if not _is_meant(context, batches, conflict):
                yield _fault(context, conflict)


class _Search:
    def __init__(self, context: ConfigContext, language: Language, batches: Batches) -> None:
        self._context = context
        self._language = language
        self._batches = batches
        self._ordered = batches.in_order(batches.paths)
        self._found: dict[frozenset[str], _Conflict] = {}
        self._set_aside: set[str] = set()

    def conflicts(self) -> list[_Conflict]:
        # A macro breaks only the headers after it, so both orders are tried.
        self._search(self._ordered)
        self._search(self._ordered[::-1])
        return list(self._found.values())

    def _search(self, headers: Sequence[str]) -> None:
        """Finds conflicts in rounds. Each sets aside what it explains, which may hide others."""
        for _ in range(_MOST_ROUNDS):
            headers = [
                header
                for header in headers
                if not any(self._batches.reads(header, path) for path in self._set_aside)
            ]
            if len(headers) < 2:
                return
            [outcome] = self._compile([headers])
            if outcome.compiles is None:
                self._search_in_parts(headers, outcome)
            if outcome.compiles is not False:
                return
            if not self._confirm(self._suggested(outcome.errors, headers)):
                self._bisect(headers, outcome.errors)
        self._context.notify(
            f"{RULE} stopped after {_MOST_ROUNDS} rounds under {self._context.facts.setup.name}. "
            "More conflicts may show once these are fixed."
        )

    def _search_in_parts(self, headers: Sequence[str], lost: Outcome) -> None:
        """Searches each two thirds of a file that is too large: any pair is in one of them."""
        if len(headers) < _FEWEST_TO_SPLIT:
            self._context.note_lost(headers[-1], lost)
            return
        size = len(headers)
        thirds = [headers[part * size // 3 : (part + 1) * size // 3] for part in range(3)]
        for first, second in combinations(thirds, 2):
            self._search([*first, *second])

    def _suggested(self, errors: Iterable[Diagnostic], headers: Sequence[str]) -> list[_Pair]:
        """Each error's header, after the header of a note such as "previous definition"."""
        ordered = self._batches.in_order(headers)
        rivals: dict[str, dict[str, None]] = defaultdict(dict)
        for error in errors:
            rivals[site(error)].update(dict.fromkeys(note.position.path for note in error.notes))
        pairs = []
        for path, others in rivals.items():
            if later := self._first_reader(path, ordered):
                unread = (other for other in others if not self._batches.reads(later, other))
                earlier = filter(None, (self._first_reader(each, ordered) for each in unread))
                pairs += [(each, later) for each in dict.fromkeys(earlier)][:_RIVALS_TRIED]
        return list(dict.fromkeys(pairs))

    def _first_reader(self, path: str, ordered: Sequence[str]) -> str | None:
        return next((header for header in ordered if self._batches.reads(header, path)), None)

    def _confirm(self, pairs: Sequence[_Pair]) -> bool:
        """Keeps the pairs that fail by themselves. Returns whether there was one."""
        outcomes = self._compile(pairs)
        for pair, outcome in zip(pairs, outcomes, strict=True):
            self._context.note_lost(pair[1], outcome)
            if outcome.errors:
                self._found.setdefault(frozenset(pair), _Conflict(pair, outcome.errors[0]))
                # Of the two, the one that reads more tends to have fewer includers.
                self._set_aside.add(self._batches.in_order(pair)[-1])
        return any(outcome.errors for outcome in outcomes)

    def _bisect(self, headers: Sequence[str], errors: Sequence[Diagnostic]) -> None:
        """Finds the first header to fail, then what it fails on, where errors name no rival."""
        *before, later = self._up_to_failure(headers, errors)
        earlier = shortest_failing(before, lambda some: self._fails([*some, later]))[-1:]
        # It may also take three headers to fail, which is no pair's conflict.
        if not earlier or not self._confirm([(earlier[0], later)]):
            self._set_aside.add(later)

    def _up_to_failure(self, headers: Sequence[str], errors: Sequence[Diagnostic]) -> Sequence[str]:
        """The fewest leading headers that fail. The last is most often the first error's reader."""
        if errors and (reader := self._first_reader(site(errors[0]), headers)):
            length = headers.index(reader) + 1
            without, with_it = self._compile([headers[: length - 1], headers[:length]])
            if without.compiles and not with_it.compiles:
                return headers[:length]
        return shortest_failing(headers, self._fails)

    def _fails(self, headers: Sequence[str]) -> bool:
        return not self._compile([headers])[0].compiles

    def _compile(self, groups: Iterable[Sequence[str]]) -> list[Outcome]:
        sources = map(self._batches.source, groups)
        return self._context.compile([Probe(source=s, language=self._language) for s in sources])


def _is_meant(context: ConfigContext, batches: Batches, conflict: _Conflict) -> bool:
    """Whether the library itself shows that the two are not to be included together."""
    names, (earlier, later), at = context.names, conflict.pair, conflict.error.position
    if is_error_directive(names.source_line(at.path, at.line)):
        return True
    # One is a part of the other, and fails for being read twice: that is for include-guard.
    if batches.reads(earlier, later) or (at.path == earlier and batches.reads(later, earlier)):
        return True
    # Some header chooses between them, with `#if` and `#else`.
    return any(
        are_exclusive(line.conditions, sibling.conditions)
        for variant, other in ((earlier, later), (later, earlier))
        for line in names.includers(variant)
        for sibling in (names.includes(line.path) if line.conditions else ())
        if sibling.resolved
        and batches.reads(other, sibling.resolved)
        and not batches.reads(variant, sibling.resolved)
    )


def _subject(context: ConfigContext, conflict: _Conflict) -> str:
    """The name that the two headers disagree on."""
    error, later = conflict.error, conflict.pair[1]
    for note in error.notes:
        macro = Kind.EXPANDED_FROM_MACRO.subject(note)
        if macro and not context.facts.graph.reaches(later, note.position.path):
            return macro
    at = error.position
    written = name_at(context.names.source_line(at.path, at.line), at.column)
    return quoted_name(error) or written or later


def _place(conflict: _Conflict) -> Position:
    error = conflict.error
    places = (error.position, *(note.position for note in error.notes))
    return next((at for at in places if not is_outside(at.path)), Position(conflict.pair[1], 1, 1))


def _fault(context: ConfigContext, conflict: _Conflict) -> ConflictingHeaders:
    (earlier, later), error = conflict.pair, conflict.error
    name, at = _subject(context, conflict), _place(conflict)
    notes = [note for note in error.notes if not is_outside(note.position.path)]
    return ConflictingHeaders(
        scope=context.scope,
        rule=RULE,
        path=at.path,
        line=at.line,
        subject=name,
        message=f"`{later}` cannot be included after `{earlier}`: {error.message}",
        help=f"Give `{name}` one definition that both include, or rename one of the two."
        if Kind.DEFINED_TWICE.matches(error)
        else f"Qualify or rename so that `{name}` means the same after `{earlier}`.",
        related=tuple(
            context.run.context.related(note.position.path, note.position.line, note.message)
            for note in notes[:_RIVALS_TRIED]
        ),
        pair=conflict.pair,
        position=at,
    )
