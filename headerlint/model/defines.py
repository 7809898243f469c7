"""Macros as a command line sets them."""

import re
from collections.abc import Iterable


def macro_name(definition: str) -> str:
    """`NAME` of `NAME`, `NAME=1` or `NAME(x)=x`."""
    return re.split(r"[=(]", definition, maxsplit=1)[0]


def macros_of(arguments: Iterable[str]) -> dict[str, str | None]:
    """The value that the last `-D` gives each macro, or None after a `-U`."""
    macros: dict[str, str | None] = {}
    for argument in arguments:
        if argument.startswith("-D"):
            _, equals, value = argument.partition("=")
            macros[macro_name(argument[2:])] = value if equals else "1"
        elif argument.startswith("-U"):
            macros[argument[2:]] = None
    return macros
