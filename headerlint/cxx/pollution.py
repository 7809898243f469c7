"""Tells from a file's text whether it is worth a compile that looks for faults of hygiene."""

import re

from headerlint.cxx.declarators import CLASS_KEYS
from headerlint.cxx.parser import parse
from headerlint.cxx.statements import Statement

_NO_SYMBOL = CLASS_KEYS | {"static", "constexpr", "typedef", "using", "namespace", "static_assert"}


def may_pollute(text: str) -> bool:
    """Whether it seems to hold a using-directive or -declaration, or a non-inline definition."""
    statements = (piece for piece in parse(text) if isinstance(piece, Statement))
    return any(_pollutes(each) for each in statements if each.words and each.owner is None)


def _pollutes(statement: Statement) -> bool:
    words, outer = statement.words, statement.outer
    if words[0] == "using" and "=" not in words:
        return True
    if "template" in outer and words[words.index("template") + 2 :][:1] != (">",):
        return False
    if len(outer) < 2 or _NO_SYMBOL.intersection(outer) or re.search("(?i)inline", " ".join(outer)):
        return False
    if statement.is_function:
        return bool(statement.opens) or words[-1] == "default"
    constant = "const" in outer and "*" not in outer and "::" not in outer
    return "extern" not in outer and "(" not in outer and not constant
