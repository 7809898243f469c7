"""The named reasons for which a fault counts for less, in one module for each subject.

An excuse is a function from one type of evidence to the sentence that tells the reader why, or to
None if it does not apply. Of those that apply, the first with the mildest severity decides.

A proof rests on what the user, the package or a tool states, and may make a note. A guess rests on
a name, on wording or on what is usual. It leaves a warning, so that a wrong one silences nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from headerlint.checks.evidence import Evidence
from headerlint.model.report import Severity

E = TypeVar("E", bound=Evidence)
Why = Callable[[E], str | None]


@dataclass(frozen=True)
class Excuse:
    name: str
    """As `--verbose` and the JSON report give it."""
    evidence: type[Evidence]
    severity: Severity
    is_proof: bool
    why: Why[Any]


EXCUSES: list[Excuse] = []


def excuse(
    name: str, evidence: type[E], severity: Severity, *, is_proof: bool = False
) -> Callable[[Why[E]], Why[E]]:
    """Registers an excuse that lowers evidence of this type, or of a subtype, to `severity`."""
    if severity is Severity.NOTE and not is_proof:
        raise ValueError(f"`{name}` is a guess, and so may lower to a warning only")

    def register(why: Why[E]) -> Why[E]:
        EXCUSES.append(Excuse(name, evidence, severity, is_proof, why))
        return why

    return register
