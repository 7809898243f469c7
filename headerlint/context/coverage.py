"""What of the headers' text no config compiled: whole headers, and branches."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from headerlint.context.auto import shows
from headerlint.cxx.lexer import Code, Directive, identifiers, lex
from headerlint.cxx.name_index import NameIndex
from headerlint.cxx.questions import questions_in
from headerlint.cxx.spellings import has_declarations, offers_something
from headerlint.model.facts import Facts, IncludeGraph, Span, skipped_by
from headerlint.model.report import Coverage, HeaderRow, Status


class Passes(NamedTuple):
    """The headers that compile under one setup, and what they read there."""

    graph: IncludeGraph
    headers: Sequence[str]


def passes_in(facts: Facts) -> Passes:
    return Passes(facts.graph, [h for h, outcome in facts.outcomes.items() if outcome.compiles])


def outermost(spans: Collection[Span]) -> Iterator[Span]:
    """Yields the branches that lie in none of the others, in order."""
    end = 0
    for span in sorted(spans):
        if span.first > end and span.size:
            end = span.last
            yield span


def coverage_of(
    passes: Sequence[Passes], names: NameIndex, signs: Mapping[str, tuple[str, ...]]
) -> Coverage:
    """Counts the lines of the headers that compile. `signs` are those of the untried configs.

    A branch counts once a compile that passed has taken it, be it that of a header's includer.
    """
    unread = skipped_by(
        graph.closures[h] for graph, headers in passes for h in headers if h in graph.closures
    )
    lines = 0
    by_condition: Counter[str] = Counter()
    for header in {header for each in passes for header in each.headers}:
        text = names.text(header)
        lines += text.count("\n") + (text[-1:] not in ("", "\n"))
        for span in outermost(unread.get(header, ())):
            by_condition[span.condition] += span.size
    gains: Counter[str] = Counter()
    for condition, size in by_condition.items():
        asked = questions_in(condition)
        gains.update({name: size for name in signs if shows(asked, signs[name])})
    ranked = sorted(gains.items(), key=lambda gain: (-gain[1], gain[0]))
    return Coverage(lines=lines, compiled=lines - by_condition.total(), gains=dict(ranked))


def with_emptied(
    row: HeaderRow, skipped: Mapping[str, frozenset[Span]], names: NameIndex
) -> HeaderRow:
    """The row of a clean header, set aside if all of its code is in branches that are skipped."""
    spans = list(outermost(skipped.get(row.path, ())))
    if row.status is not Status.CLEAN or not spans:
        return row
    question = f"emptied by {spans}"
    emptying = names.derived(question, row.path, lambda path: _emptying(names.text(path), spans))
    if not emptying:
        return row
    condition = emptying[0][0]
    asked = sorted(questions_in(condition))
    is_one_macro = len(asked) == 1 and condition in (asked[0], f"defined({asked[0]})")
    reason = f"empty without `{asked[0]}`" if is_one_macro else f"empty unless `{condition}`"
    return replace(row, status=Status.EXCLUDED, reason=reason, checked=False)


def _emptying(text: str, spans: Sequence[Span]) -> list[tuple[str, int]]:
    """The condition and line of the largest skipped branch with code, if no code is left."""
    kept: list[Directive | Code] = []
    skipped: dict[Span, list[Directive | Code]] = {span: [] for span in spans}
    for piece in lex(text):
        span = next((span for span in spans if piece.line in span), None)
        (skipped[span] if span else kept).append(piece)
    code = (each.text for pieces in skipped.values() for each in pieces if isinstance(each, Code))
    if offers_something(kept, identifiers("\n".join(code))):
        return []
    with_code = [span for span in spans if has_declarations(skipped[span])]
    largest = max(with_code, key=lambda span: span.size, default=None)
    return [(largest.condition, largest.first)] if largest else []
