"""Tells which headers are meant for C only."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from headerlint.cxx.directives import is_error_directive
from headerlint.cxx.lexer import decode, strip_comments
from headerlint.engine.scan.sources import read_source
from headerlint.model.facts import Outcome

_CXX_SYNTAX = re.compile(
    r'::|\bextern\s*"C|\bnamespace\s+\w*\s*[{=]|\btemplate\s*<|\bclass\s+\w+\s*[:{;]|\busing\s+\w'
    r"|\b(?:public|private|protected)\s*:|\b(?:static|reinterpret|const)_cast\b|#\s*include\s*<\w+>"
    r"|BEGIN_(?:C_)?DECLS|EXTERN_C"
)
_CXX_SUFFIXES = (".hpp", ".hh", ".hxx", ".h++")


def may_be_c(
    header: str,
    outcome: Outcome,
    files: Mapping[str, Path],
    closure: Callable[[str], Iterable[str]],
) -> bool:
    """Whether a header that failed as C++ shows no sign, nor do its includes, of C++ users.

    Nor may a header that only C++ can use include it.
    """
    if not header.endswith(".h") or not outcome.errors:
        return False
    first = outcome.errors[0].position

    def is_for_cxx(path: str) -> bool:
        if path not in files:
            return False
        text = strip_comments(decode(read_source(str(files[path]))))
        # A header that asks about C++ is meant for it, unless it asks in order to refuse it.
        line = text.split("\n")[first.line - 1 : first.line] if path == first.path else []
        refuses = bool(line and is_error_directive(line[0]))
        return _CXX_SYNTAX.search(text) is not None or ("__cplusplus" in text and not refuses)

    def includes_it(path: str) -> bool:
        name = re.escape(header.rpartition("/")[2])
        return bool(
            re.search(rf'include\s*[<"](?:.*/)?{name}', decode(read_source(str(files[path]))))
        )

    # The header's own text nearly always settles it, and costs less than its closure.
    if is_for_cxx(header) or any(map(is_for_cxx, closure(header))):
        return False
    return not any(includes_it(path) for path in files if path.endswith(_CXX_SUFFIXES))


def better_as_c(as_c: Outcome, as_cxx: Outcome) -> bool:
    """Whether C mends something and breaks nothing."""
    if as_c.compiles is None or len(as_c.missing) > len(as_cxx.missing):
        return False
    lines_in_c, lines_in_cxx = (
        {(error.position.path, error.position.line) for error in outcome.errors}
        for outcome in (as_c, as_cxx)
    )
    return lines_in_c < lines_in_cxx
