"""Tells which headers are meant for C only."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path

from headerlint.cxx import skim
from headerlint.cxx.directives import is_error_directive
from headerlint.cxx.lexer import decode, strip_comments
from headerlint.engine.scan.sources import read_source
from headerlint.model.facts import IncludeGraph, Outcome, Position

_CXX_SUFFIXES = (".hpp", ".hh", ".hxx", ".h++")


def may_be_c(
    outcomes: Mapping[str, Outcome], files: Mapping[str, Path], graph: Callable[[], IncludeGraph]
) -> list[str]:
    """The headers that failed as C++ and show no sign, nor do their includes, of C++ users.

    Nor may a header that only C++ can use include them.
    """

    @cache
    def is_for_cxx(path: str, error_line: int | None) -> bool:
        text = strip_comments(decode(read_source(str(files[path]))))
        # A header that asks about C++ is meant for it, unless it asks in order to refuse it.
        line = text.split("\n")[error_line - 1 : error_line] if error_line is not None else []
        refuses = bool(line and is_error_directive(line[0]))
        return skim.shows_cxx(text) or ("__cplusplus" in text and not refuses)

    def has_cxx_users(header: str, first: Position) -> bool:
        name = header.rpartition("/")[2]
        return any(
            is_for_cxx(path, first.line if path == first.path else None)
            for path in _cheapest_first(header, graph())
            if path in files
        ) or any(
            skim.may_include(decode(read_source(str(files[path]))), name)
            for path in files
            if path.endswith(_CXX_SUFFIXES)
        )

    return [
        header
        for header, outcome in sorted(outcomes.items())
        if header.endswith(".h") and outcome.errors
        if not has_cxx_users(header, outcome.errors[0].position)
    ]


def _cheapest_first(header: str, graph: IncludeGraph) -> Iterator[str]:
    """The files that a header reads. Its first include is mostly one that others have too."""
    for include in graph.includes.get(header, ())[:1]:
        if include.resolved and graph.reaches(header, include.resolved):
            yield include.resolved
    yield header
    yield from graph.closure(header)


def better_as_c(as_c: Outcome, as_cxx: Outcome) -> bool:
    """Whether C mends something and breaks nothing."""
    if as_c.compiles is None or len(as_c.missing) > len(as_cxx.missing):
        return False
    lines_in_c, lines_in_cxx = (
        {(error.position.path, error.position.line) for error in outcome.errors}
        for outcome in (as_c, as_cxx)
    )
    return lines_in_c < lines_in_cxx
