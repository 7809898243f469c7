"""Macros as a command line sets them."""

import re
from collections.abc import Iterable


def macro_name(definition: str) -> str:
    """`NAME` of `NAME`, `NAME=1` or `NAME(x)=x`."""
    return re.split(r"[=(]", definition, maxsplit=1)[0]


def split_definition(definition: str) -> tuple[str, str]:
    """The macro's name with any parameters, and its value, which is 1 unless it is given."""
    head, equals, value = definition.partition("=")
    return head, value if equals else "1"


def macros_of(arguments: Iterable[str]) -> dict[str, str | None]:
    """The value that the last `-D` gives each macro, or None after a `-U`."""
    macros: dict[str, str | None] = {}
    for argument in arguments:
        if argument.startswith("-D"):
            macros[macro_name(argument[2:])] = split_definition(argument[2:])[1]
        elif argument.startswith("-U"):
            macros[argument[2:]] = None
    return macros
