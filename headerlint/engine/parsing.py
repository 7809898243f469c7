"""Tells whether a witness that fails would still do.

clang instantiates function templates at the end of a compile. A file whose only errors lie there,
as when it destroys a pointer to a type that it only declares, needs nothing from later includes
until they have all been read. So it does not mind if they are read first.
"""

import re

from headerlint.frontend.protocol import Unit
from headerlint.model.facts import MAIN_FILE, Outcome

_MARK = "headerlint: parsed"
_IN_FUNCTION = re.compile("in instantiation of (member function|function template)")


def may_have_parsed(outcome: Outcome) -> bool:
    """Some functions are instantiated at once, so only a compile of `marked` can tell."""
    late = (any(_IN_FUNCTION.match(n.message) for n in error.notes) for error in outcome.errors)
    return bool(outcome.errors) and not outcome.missing and all(late)


def marked(unit: Unit) -> Unit:
    """With an error of our own between the parse and the instantiations."""
    return Unit(f'{unit.source}_Static_assert(0, "{_MARK}");\n')


def has_parsed(outcome_of_marked: Outcome) -> bool:
    first = outcome_of_marked.errors[:1]
    return any(error.position.path == MAIN_FILE and _MARK in error.message for error in first)
