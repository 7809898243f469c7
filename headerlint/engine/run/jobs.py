"""What an executor is asked to do, and what it gives back."""

from dataclasses import dataclass
from pathlib import Path

from headerlint.frontend.protocol import Request, Unit, UnitAnswer
from headerlint.model.facts import Outcome

DISK_FULL = "the disk is nearly full"


@dataclass(frozen=True, slots=True)
class Layer:
    """A parsed prefix that compiles continue from. It extends the layer before it."""

    name: str
    unit: Unit


@dataclass(frozen=True, kw_only=True)
class Job:
    """Units to compile on a chain of layers. An executor builds the layers that it lacks."""

    request: Request
    layers: tuple[Layer, ...] = ()
    live: bool = False
    """Its layers are processes, and not precompiled headers."""
    libclang: Path | None
    memory_limit: int
    discard: tuple[str, ...] = ()
    """Layers that no later job needs."""


@dataclass(frozen=True)
class JobResult:
    answers: tuple[UnitAnswer, ...] = ()
    """One for each unit."""
    layer: UnitAnswer | None = None
    """The answer of the last layer that had to be built."""
    layer_bytes: int = 0


class ClosedError(Exception):
    """The run is ending."""


def lost(reason: object) -> UnitAnswer:
    return UnitAnswer(Outcome(compiles=None, lost=str(reason)))
