"""Compares the errors of different compiles."""

from collections.abc import Iterable

from headerlint.model.facts import Diagnostic, Position

FaultKey = tuple[Position, str]


def fault_of(error: Diagnostic) -> FaultKey:
    """An error's identity. Notes are left out, since they vary with what else was declared."""
    return error.position, error.message


def faults_of(errors: Iterable[Diagnostic]) -> set[FaultKey]:
    return set(map(fault_of, errors))


def files_of(error: Diagnostic) -> list[str]:
    """The file of an error, then those of its notes, each once."""
    return list(dict.fromkeys([error.position.path, *(n.position.path for n in error.notes)]))
