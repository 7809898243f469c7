"""Tells whether a compile fails only at its end, in which case it still serves as a witness.

clang instantiates function templates at the end of a compile. A file whose only errors lie there,
as when it destroys a pointer to a type that it only declares, needs nothing from later includes
until they have all been read. So it does not mind if they are read first.
"""

from collections.abc import Iterable

from headerlint.engine.run.probes import compile_units
from headerlint.engine.run.workers import Workers
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.sources import Source
from headerlint.frontend.protocol import Unit
from headerlint.model.facts import MAIN_FILE, Diagnostic, Outcome

_MARK = "headerlint: parsed"


def is_in_instantiation(error: Diagnostic) -> bool:
    return any(note.is_function_instantiation for note in error.notes)


def may_have_parsed(outcome: Outcome) -> bool:
    """Some functions are instantiated at once, so only `compile_marked` can tell for sure."""
    late = map(is_in_instantiation, outcome.errors)
    return bool(outcome.errors) and not outcome.missing and all(late)


def compile_marked(scan: Scan, workers: Workers, sources: Iterable[Source]) -> list[Outcome]:
    """Compiles each file with an error of our own between the parse and the instantiations."""
    texts = (scan.unit_for(source, frozenset()).source for source in sources)
    units = [(Unit(f'{text}_Static_assert(0, "{_MARK}");\n'), scan.sources, ()) for text in texts]
    return [answer.outcome for answer in compile_units(units, workers)]


def has_parsed(outcome_of_marked: Outcome) -> bool:
    return any(map(_is_mark, outcome_of_marked.errors[:1]))


def before_mark(outcome_of_marked: Outcome) -> tuple[Diagnostic, ...]:
    """The errors of the parse; none if it left a declaration open."""
    errors = outcome_of_marked.errors
    ends = [index for index, error in enumerate(errors) if error.position.path == MAIN_FILE]
    return errors[: ends[0]] if len(ends) == 1 and _is_mark(errors[ends[0]]) else ()


def _is_mark(error: Diagnostic) -> bool:
    return error.position.path == MAIN_FILE and _MARK in error.message
