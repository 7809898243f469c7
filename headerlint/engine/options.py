"""How the engine may use the machine. Nothing here but the limits can change a verdict."""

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
