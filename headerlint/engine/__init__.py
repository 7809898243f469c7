"""Plans, runs and caches the compiles. `docs/engine.md` tells how the parts fit."""

from headerlint.engine.options import EngineOptions, Quick
from headerlint.engine.session import Engine

__all__ = ["Engine", "EngineOptions", "Quick"]
