"""Mechanical fixes, as rules propose them."""

from dataclasses import dataclass

from headerlint.catalog.rules import Trait, has_trait
from headerlint.cxx.edits import Edit
from headerlint.model.report import Finding


@dataclass(frozen=True, order=True)
class Fault:
    """What one fix is for. It stays the same while lines move."""

    path: str
    rule: str
    what: str
    """The include that is missing, the name that is defined, or the guard."""

    @property
    def breaks_header(self) -> bool:
        """Whether a header fails to compile because of it."""
        return has_trait(self.rule, Trait.BREAKS_HEADERS)


@dataclass(frozen=True)
class Fix:
    fault: Fault
    edits: tuple[Edit, ...]
    header: str
    """The header whose compile shows the fault."""
    summary: str


def faults_of(finding: Finding) -> list[Fault]:
    if has_trait(finding.rule, Trait.BREAKS_HEADERS):
        return [Fault(need.path, finding.rule, need.include) for need in finding.needs]
    paths = finding.affected if finding.grouped else (finding.path,)
    names = finding.members or (finding.subject,)
    return [Fault(path, finding.rule, name) for path in paths for name in names]
