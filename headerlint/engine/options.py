"""How the engine may use the machine, and how much it may take on trust."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class EngineOptions:
    jobs: int | None = None
    exact: bool = False
    cache_dir: Path | None = None
    use_cache: bool = True
    cache_limit_mb: int = 1024
    timeout: float = 300
    memory_limit_mb: int | None = None
    live_layers: bool = True
    """Hold layers as processes where that works, instead of saving them."""
    scheduler: str | None = None
    c_headers: tuple[str, ...] = ()
    """Globs for headers that are known to be for C only."""


@dataclass(frozen=True)
class Quick:
    """Asks that only the headers which one pass over them all suspects be compiled alone.

    It is ignored where compiling them all takes little time.
    """

    known_failures: frozenset[str] = frozenset()
    """Headers that fail alone and get no outcome. The pass reads them in their includers."""
    known_clean: frozenset[str] = frozenset()
    """Headers that used to compile. If a core one no longer does, its readers get no outcome."""
    always: frozenset[str] = frozenset()
    """Headers that are compiled alone whatever the pass says."""
