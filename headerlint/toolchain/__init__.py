"""A compiler setup that is the same whatever the machine has installed."""

from headerlint.toolchain.environment import LEAKING_VARIABLES
from headerlint.toolchain.platforms import default_config, default_configs, toolchain_gap
from headerlint.toolchain.resolve import resolve_setup

__all__ = [
    "LEAKING_VARIABLES",
    "default_config",
    "default_configs",
    "resolve_setup",
    "toolchain_gap",
]
