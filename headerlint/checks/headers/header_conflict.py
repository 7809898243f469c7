"""header-conflict: two headers that each compile cannot be included together.

All headers are compiled in one file. Each error there suggests pairs, and only a pair that fails
by itself is reported.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from headerlint.checks.compile.batches import Batches
from headerlint.checks.compile.compilers import libclangs_batches
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.sifting import site
from headerlint.checks.registry import checks
from headerlint.cxx.branches import are_exclusive
from headerlint.model.facts import Diagnostic, Outcome, Position, Probe, is_outside
from headerlint.model.report import Finding, Severity
from headerlint.model.setup import Language
from headerlint.model.wording import listing

RULE = "header-conflict"
_MOST_ROUNDS = 12
_FEWEST_TO_SPLIT = 3
_RIVALS_TRIED = 3
_MACRO = re.compile(r"expanded from macro '(\w+)'")
_QUOTED_NAME = re.compile(r"'(?:[\w:]+::)?([A-Za-z_]\w*)'")
_NAME = re.compile(rb"[A-Za-z_]\w*")
_DEFINED_TWICE = re.compile(r"redefinition|redeclar|conflict|cannot be overloaded")
_REFUSAL = re.compile(r"\s*#\s*error\b")

_Pair = tuple[str, str]


@dataclass(frozen=True)
class _Conflict:
    pair: _Pair
    """In the order that fails."""
    error: Diagnostic


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> Iterator[Finding]:
    by_name = defaultdict(list)
    for language, batches in libclangs_batches(context):
        for conflict in _Search(context, language, batches).conflicts():
            if not _is_meant(context, batches, conflict):
                by_name[_subject(context, conflict)].append(conflict)
    return (_finding(context, name, conflicts) for name, conflicts in sorted(by_name.items()))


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
        """Each round sets aside what it has explained, whose errors may hide or mimic others."""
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
            "More conflicts may show once these are mended."
        )

    def _search_in_parts(self, headers: Sequence[str], lost: Outcome) -> None:
        """For a file too large to compile: any two headers meet in some two of its thirds."""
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
        """For errors that name no rival: finds the first header to fail, then what it fails on."""
        *before, later = headers[: self._first_failure(headers, errors)]
        earlier = before[: self._shortest_failing(before, [later])][-1:]
        # It may also take three headers to fail, which is no pair's conflict.
        if not earlier or not self._confirm([(earlier[0], later)]):
            self._set_aside.add(later)

    def _first_failure(self, headers: Sequence[str], errors: Sequence[Diagnostic]) -> int:
        """How many headers it takes to fail. The last is most often the first error's reader."""
        if errors and (reader := self._first_reader(site(errors[0]), headers)):
            length = headers.index(reader) + 1
            without, with_it = self._compile([headers[: length - 1], headers[:length]])
            if without.compiles and not with_it.compiles:
                return length
        return self._shortest_failing(headers, [])

    def _shortest_failing(self, headers: Sequence[str], then: Sequence[str]) -> int:
        def fails(length: int) -> bool:
            return not self._compile([[*headers[:length], *then]])[0].compiles

        return bisect_left(range(len(headers)), True, lo=1, key=fails)

    def _compile(self, groups: Iterable[Sequence[str]]) -> list[Outcome]:
        sources = map(self._batches.source, groups)
        return self._context.compile([Probe(source=s, language=self._language) for s in sources])


def _is_meant(context: ConfigContext, batches: Batches, conflict: _Conflict) -> bool:
    """Whether the library itself shows that the two are not to be included together."""
    names, (earlier, later), at = context.names, conflict.pair, conflict.error.position
    if _REFUSAL.match(names.source_line(at.path, at.line)):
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
        macro = _MACRO.fullmatch(note.message)
        if macro and not context.facts.graph.reaches(later, note.position.path):
            return macro[1]
    at = error.position
    line = context.names.source_line(at.path, at.line).encode(errors="surrogateescape")
    written = _NAME.match(line, max(at.column - 1, 0))
    quoted = _QUOTED_NAME.search(error.message.partition(" (")[0])
    return quoted[1] if quoted else written[0].decode() if written else later


def _place(conflict: _Conflict) -> Position:
    error = conflict.error
    places = (error.position, *(note.position for note in error.notes))
    return next((at for at in places if not is_outside(at.path)), Position(conflict.pair[1], 1, 1))


def _finding(context: ConfigContext, name: str, conflicts: Sequence[_Conflict]) -> Finding:
    library = context.run.context

    def is_public(conflict: _Conflict) -> bool:
        return all(map(library.is_exposed, conflict.pair))

    first = min(conflicts, key=lambda each: (not is_public(each), _place(each), each.pair))
    (earlier, later), at = first.pair, _place(first)
    notes = [note for note in first.error.notes if not is_outside(note.position.path)]
    others = sorted({header for each in conflicts for header in each.pair} - {earlier, later})
    finding = context.scope.finding(
        RULE,
        at.path,
        at.line,
        subject=name,
        message=f"`{later}` cannot be included after `{earlier}`: {first.error.message}",
        help=f"Give `{name}` one definition that both include, or rename one of the two."
        if _DEFINED_TWICE.search(first.error.message)
        else f"Qualify or rename so that `{name}` means the same after `{earlier}`.",
        related=tuple(
            library.related(note.position.path, note.position.line, note.message)
            for note in notes[:_RIVALS_TRIED]
        ),
        remarks=(f"The same name also sets apart {listing(others)}.",) if others else (),
    )
    if is_public(first) or finding.severity is Severity.NOTE:
        return finding
    remark = "Lowered: one of the two headers is not public."
    return replace(finding, severity=Severity.NOTE, remarks=(*finding.remarks, remark))
