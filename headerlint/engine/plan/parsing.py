"""Tells whether a witness that fails would still do.

clang instantiates function templates at the end of a compile. A file whose only errors lie there,
as when it destroys a pointer to a type that it only declares, needs nothing from later includes
until they have all been read. So it does not mind if they are read first.
"""

import re

from headerlint.frontend.protocol import Unit
from headerlint.model.facts import MAIN_FILE, Diagnostic, Outcome

_MARK = "headerlint: parsed"
_IN_FUNCTION = re.compile("in instantiation of (member function|function template)")


def is_in_instantiation(error: Diagnostic) -> bool:
    return any(_IN_FUNCTION.match(note.message) for note in error.notes)


def may_have_parsed(outcome: Outcome) -> bool:
    """Some functions are instantiated at once, so only a compile of `marked` can tell."""
    late = map(is_in_instantiation, outcome.errors)
    return bool(outcome.errors) and not outcome.missing and all(late)


def marked(unit: Unit) -> Unit:
    """With an error of our own between the parse and the instantiations."""
    return Unit(f'{unit.source}_Static_assert(0, "{_MARK}");\n')


def has_parsed(outcome_of_marked: Outcome) -> bool:
    return any(map(_is_mark, outcome_of_marked.errors[:1]))


def before_mark(outcome_of_marked: Outcome) -> tuple[Diagnostic, ...]:
    """The errors of the parse; none if it left a declaration open."""
    errors = outcome_of_marked.errors
    ends = [index for index, error in enumerate(errors) if error.position.path == MAIN_FILE]
    return errors[: ends[0]] if len(ends) == 1 and _is_mark(errors[ends[0]]) else ()


def _is_mark(error: Diagnostic) -> bool:
    return error.position.path == MAIN_FILE and _MARK in error.message
