"""What a workshop is asked to do, and what it gives back."""

from dataclasses import dataclass
from pathlib import Path

from headerlint.frontend.protocol import Answer, Request, Unit

DISK_FULL = "the disk is nearly full"


@dataclass(frozen=True, slots=True)
class Layer:
    """A parse that others go on from, on top of the layer before it."""

    name: str
    unit: Unit


@dataclass(frozen=True, kw_only=True)
class Job:
    """Complete in itself: layers that a workshop lacks, it builds."""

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
    answers: tuple[Answer, ...] = ()
    """One for each unit."""
    layer: Answer | None = None
    """Of the last layer that had to be built."""
    layer_bytes: int = 0


class ClosedError(Exception):
    """The run is ending."""
