"""The named reasons for which a fault counts for less, in one module for each subject.

An excuse is a function from one type of evidence to the sentence that tells the reader why, or to
None if it does not apply. Of those that apply, the first with the mildest severity decides.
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
    why: Why[Any]


EXCUSES: list[Excuse] = []


def excuse(name: str, evidence: type[E], severity: Severity) -> Callable[[Why[E]], Why[E]]:
    """Registers an excuse that lowers evidence of this type, or of a subtype, to `severity`."""

    def register(why: Why[E]) -> Why[E]:
        EXCUSES.append(Excuse(name, evidence, severity, why))
        return why

    return register
