"""One difference between two releases."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from headerlint.model.api import Entity


class ApiRule(StrEnum):
    REMOVED = "api-removed"
    CHANGED = "api-changed"
    DEPRECATED = "api-deprecated"
    ABI = "abi-changed"


class Breaks(Enum):
    """The code that meets a change."""

    EVERY_USE = auto()
    SOME_USES = auto()
    CALLS = auto()
    """Every call that the old declaration took, but those that the new ones take."""
    MEANING = auto()
    """None, but some of it now does something else."""
    OVERRIDES = auto()
    SUBCLASSES = auto()


@dataclass(frozen=True)
class Change:
    rule: ApiRule
    old: Entity | None
    new: tuple[Entity, ...]
    """What the new release has in its place."""
    what: str
    """What happened, as the rest of a sentence that starts with the name."""
    breaks: Breaks = Breaks.EVERY_USE
    hint: str = ""
    """Where it probably went."""

    @property
    def entity(self) -> Entity:
        return self.old or self.new[0]
