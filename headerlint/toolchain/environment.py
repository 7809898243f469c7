"""The environment variables that would change a compile."""

import os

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


def leaks() -> list[str]:
    """The leaking variables that are set in this process."""
    return [name for name in LEAKING_VARIABLES if os.environ.get(name)]
