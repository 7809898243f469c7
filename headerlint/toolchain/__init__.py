"""A compiler setup that is the same whatever the machine has installed."""

from headerlint.toolchain.platforms import (
    default_config,
    default_configs,
    is_from_other_stdlib,
    toolchain_gap,
)
from headerlint.toolchain.resolve import resolve_setup

__all__ = [
    "default_config",
    "default_configs",
    "is_from_other_stdlib",
    "resolve_setup",
    "toolchain_gap",
]
