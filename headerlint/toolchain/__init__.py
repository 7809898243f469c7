"""A compiler setup that is the same whatever the machine has installed."""

from headerlint.toolchain.gaps import toolchain_gap
from headerlint.toolchain.platforms import default_config
from headerlint.toolchain.resolve import resolve_setup

LEAKING_VARIABLES = (
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "OBJC_INCLUDE_PATH",
    "OBJCPLUS_INCLUDE_PATH",
    "CCC_OVERRIDE_OPTIONS",
    "SDKROOT",
)
"""Clang obeys these even under `-nostdinc`, so whatever starts it must unset them."""

__all__ = ["LEAKING_VARIABLES", "default_config", "resolve_setup", "toolchain_gap"]
