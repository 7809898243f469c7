"""Compares the errors of different compiles, and tells those that come only at a compile's end.

clang instantiates function templates at the end of a compile. A file whose only errors lie there,
as when it destroys a pointer to a type that it only declares, needs nothing from later includes
until they have all been read. So it still serves as a witness.
"""

from collections.abc import Iterable

from headerlint.frontend.diagnostics import Kind, mentions
from headerlint.model.facts import MAIN_FILE, Diagnostic, Outcome, Position

FaultKey = tuple[Position, str]
END_MARK = "headerlint: parsed"


def fault_of(error: Diagnostic) -> FaultKey:
    """An error's identity. Notes are left out, since they vary with what else was declared."""
    return error.position, error.message


def faults_of(errors: Iterable[Diagnostic]) -> set[FaultKey]:
    return set(map(fault_of, errors))


def files_of(error: Diagnostic) -> list[str]:
    """The file of an error, then those of its notes, each once."""
    return list(dict.fromkeys([error.position.path, *(n.position.path for n in error.notes)]))


def is_in_instantiation(error: Diagnostic) -> bool:
    return any(map(Kind.IN_FUNCTION_INSTANTIATION.matches, error.notes))


def may_have_parsed(outcome: Outcome) -> bool:
    """Whether a compile seems to have failed only at its end.

    Some functions are instantiated at once, so only `compile_marked` can tell for sure.
    """
    late = map(is_in_instantiation, outcome.errors)
    return bool(outcome.errors) and not outcome.missing and all(late)


def has_parsed(outcome_of_marked: Outcome) -> bool:
    return any(map(_is_mark, outcome_of_marked.errors[:1]))


def before_mark(outcome_of_marked: Outcome) -> tuple[Diagnostic, ...]:
    """The errors of the parse; none if it left a declaration open."""
    errors = outcome_of_marked.errors
    ends = [index for index, error in enumerate(errors) if error.position.path == MAIN_FILE]
    return errors[: ends[0]] if len(ends) == 1 and _is_mark(errors[ends[0]]) else ()


def _is_mark(error: Diagnostic) -> bool:
    return error.position.path == MAIN_FILE and mentions(error, END_MARK)
