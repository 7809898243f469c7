"""What a compiler process is asked, what it answers, and how both are sent."""

import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from headerlint.model.facts import Extract, Outcome
from headerlint.model.framing import frame, read_frame
from headerlint.model.setup import Language, SearchDir

WALL_TIME_FACTOR = 4
"""A timeout counts CPU time, so a busy machine fails no header. Wall time gets this multiple."""


@dataclass(frozen=True, slots=True)
class Unit:
    """One translation unit."""

    source: str
    own_file: str | None = None
    """The path of the header under test, to which `extract` applies; None for `source` itself."""
    extract: frozenset[Extract] = frozenset()
    overlay: Mapping[str, bytes] = field(default_factory=dict)
    """Text that stands in for the files at these paths."""
    probe: bool = False
    """Keep all errors after a missing include, not just those of its own file."""
    unabridged: bool = False
    """As for `Probe`."""
    headers: tuple[str, ...] = ()
    """The paths of many headers under test. The answer then tells of each, and lists no error."""


@dataclass(frozen=True, kw_only=True)
class Request:
    """Units that share a command line. Each gets one `UnitAnswer`, in order."""

    arguments: tuple[str, ...]
    search: tuple[SearchDir, ...]
    archive: Path | None = None
    language: Language
    units: tuple[Unit, ...]
    aliases: tuple[tuple[str, str], ...] = ()
    """Paths that do not exist, each with the file that a case-insensitive system would open."""
    base: str | None = None
    """A precompiled header to start from."""
    warm_up: str = ""
    """Code parsed once, to load the base for all units. It must not change what they see."""
    output: str | None = None
    """Where to save the one unit as a precompiled header, if it compiles."""
    keep_going: bool = True
    """Go on after a fatal error, such as a missing include."""
    macros: bool = False
    warnings: bool = False
    """Whether the answers list the macros, and the warnings."""
    timeout: float


@dataclass(frozen=True, slots=True)
class Started:
    """The process that does the next piece of work, so that its memory can be watched."""

    pid: int


@dataclass(frozen=True, slots=True)
class UnitAnswer:
    outcome: Outcome
    entered: frozenset[str] = frozenset()
    """The files that the compiler read, apart from those in the base."""
    macros: tuple[str, ...] = ()
    """The text after `#define` of each macro."""
    warnings: tuple[str, ...] = ()
    cleared: Mapping[str, Outcome] = field(default_factory=dict)
    """By path, the headers of `Unit.headers` that are not blamed."""
    blamed: frozenset[str] = frozenset()
    """The names of the files that have a part in the errors of such a unit."""


@dataclass(frozen=True, slots=True)
class Broken:
    """libclang cannot be used at all."""

    reason: str


def encode(message: object) -> bytes:
    return frame(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))


def send(stream: IO[bytes], message: object) -> None:
    stream.write(encode(message))
    stream.flush()


def receive(read: Callable[[int], bytes]) -> object:
    """The next message, or None once the other side is gone."""
    try:
        return pickle.loads(read_frame(read))
    except (EOFError, OSError, ValueError):
        return None
