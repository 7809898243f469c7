"""What a rule hands to triage, and what it gets back to put in words."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from enum import Enum
from typing import Generic, Self, TypeVar

from headerlint.model.report import Description

E = TypeVar("E", bound="Evidence", covariant=True)


class Evidence(ABC):
    """One fault that a rule saw, with the facts that triage needs to weigh and group it."""

    rule: str

    @property
    def stops_build(self) -> bool:
        """Whether a compile fails for it, which makes it an error even under a milder rule."""
        return False

    @abstractmethod
    def describe(self, group: "Group[Self]") -> Description:
        """Words the finding for a group of which this evidence is the first."""


@dataclass(frozen=True)
class Weighed(Generic[E]):
    """Evidence, with what the excuses made of it."""

    evidence: E
    rank: int
    """That of its severity: 0 for an error."""
    excuse: str | None = None
    """The name of the excuse that set its severity."""
    reason: str = ""
    """What that excuse tells the reader."""
    reasons: tuple[str, ...] = ()
    """What every excuse that applies tells the reader, in the order in which they were tried."""


@dataclass(frozen=True)
class Group(Generic[E]):
    """The evidence behind one finding, which stands at the first and has its severity."""

    members: tuple[Weighed[E], ...]
    tie: Enum | None = None
    """What the members have in common, in the terms of their rule."""
    name: str = ""
    """The class, folder or other thing that they have in common."""

    @property
    def lead(self) -> Weighed[E]:
        return self.members[0]

    @property
    def first(self) -> E:
        return self.lead.evidence

    @property
    def evidence(self) -> list[E]:
        return [member.evidence for member in self.members]


@dataclass(frozen=True, kw_only=True)
class Observation(Description, Evidence):
    """Evidence that its rule words as it finds it. A subclass adds the facts that triage needs."""

    def describe(self, group: Group[Self]) -> Description:
        return replace(self, remarks=(*self.remarks, *filter(None, group.lead.reasons)))
