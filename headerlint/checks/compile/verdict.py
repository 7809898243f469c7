"""What is concluded about one header under one config."""

from collections.abc import Sequence
from dataclasses import dataclass

from headerlint.checks.compile.cause import Cause
from headerlint.model.report import Role, Status


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str | None = None
    causes: Sequence[Cause] = ()
    checked: bool = True
    """False if no compile under this config showed whether all of its code is sound."""
    role: tuple[Role, str] | None = None
    """A role that only its failure showed, with the evidence."""
    harmless: str | None = None
    """Why no user of the library meets its failure."""
    awaits: tuple[str, ...] = ()
    """The declared dependencies that it needs and that were not supplied."""
