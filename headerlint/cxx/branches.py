"""Tells under which `#if`s each piece of a file stands."""

import re
from collections.abc import Iterator, Sequence

from headerlint.cxx.lexer import Code, Directive
from headerlint.model.names import Conditions

OPENING = frozenset({"if", "ifdef", "ifndef"})
ALTERNATIVE = frozenset({"elif", "elifdef", "elifndef", "else"})

_ABSENT = re.compile(r"!\s*defined\s*\(?\s*(\w+)\s*\)?")


def with_conditions(
    pieces: Sequence[Directive | Code],
) -> Iterator[tuple[Directive | Code, Conditions]]:
    """Each piece, with the conditions that hold just after it."""
    # For each open conditional: the conditions around it, and the tests of its branches so far.
    open_ifs: list[tuple[Conditions, list[str]]] = []
    conditions: Conditions = ()
    for index, piece in enumerate(pieces):
        if isinstance(piece, Directive):
            if piece.name in OPENING:
                test = _test(piece)
                open_ifs.append((conditions, [test]))
                if not _defines_itself(test, pieces[index + 1 : index + 2]):
                    conditions = (*conditions, test)
            elif piece.name in ALTERNATIVE and open_ifs:
                around, earlier = open_ifs[-1]
                conditions = (*around, *map(_negate, earlier))
                if piece.name != "else":
                    earlier.append(_test(piece))
                    conditions = (*conditions, earlier[-1])
            elif piece.name == "endif" and open_ifs:
                conditions = open_ifs.pop()[0]
        yield piece, conditions


def _test(directive: Directive) -> str:
    if directive.name.endswith("ndef"):
        return f"!defined({directive.rest})"
    if directive.name.endswith("def"):
        return f"defined({directive.rest})"
    return " ".join(directive.rest.split())


def _negate(test: str) -> str:
    if _ABSENT.fullmatch(test):
        return test[1:].strip()
    return f"!{test}" if re.fullmatch(r"\w+|defined\(\w+\)", test) else f"!({test})"


def _defines_itself(test: str, following: Sequence[Directive | Code]) -> bool:
    """An include guard, or a macro's default: either way the first reading takes the branch."""
    absent = _ABSENT.fullmatch(test)
    return absent is not None and any(
        isinstance(piece, Directive)
        and piece.name == "define"
        and re.match(rf"{absent[1]}\b", piece.rest)
        for piece in following
    )
