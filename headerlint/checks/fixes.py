"""Mechanical fixes, as rules propose them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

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


@dataclass
class Patch:
    """What became of the fixes that were tried."""

    tried: list[Fix] = field(default_factory=list)
    refused: dict[Fault, str] = field(default_factory=dict)
    """Why each fix that was tried is not offered."""
    mended: set[str] = field(default_factory=set)
    """The headers that fail as they are shipped and compile with the offered fixes."""

    @property
    def offered(self) -> list[Fix]:
        return [fix for fix in self.tried if fix.fault not in self.refused]


def faults_of(finding: Finding) -> list[Fault]:
    if has_trait(finding.rule, Trait.BREAKS_HEADERS):
        return [Fault(need.path, finding.rule, need.include) for need in finding.needs]
    paths = finding.affected if finding.grouped else (finding.path,)
    names = finding.members or (finding.subject,)
    return [Fault(path, finding.rule, name) for path in paths for name in names]


def edits_by_file(fixes: Iterable[Fix]) -> dict[str, set[Edit]]:
    edits: dict[str, set[Edit]] = {}
    for fix in fixes:
        edits.setdefault(fix.fault.path, set()).update(fix.edits)
    return edits
