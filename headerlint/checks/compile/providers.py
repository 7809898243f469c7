"""Chooses the header to advise for a declaration, which need not be the file that holds it."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from posixpath import dirname

from headerlint.checks.compile.reach import Reachability
from headerlint.cxx.directives import header_name
from headerlint.cxx.lexer import Directive, lex
from headerlint.cxx.name_index import NameIndex
from headerlint.model.names import IncludeLine

_PRIVATE = re.compile(r"IWYU pragma: private\b(?:,\s*include\s+(\S+))?")
_FRIEND = re.compile(r'IWYU pragma: friend\s+"?([^"\s]+)')
_INNER_FOLDER = re.compile(r"/(?:details?|impl|internal|private|src)/")
_EXPORTS = re.compile(r"IWYU pragma: (begin|end)_exports")
_REFUSES = re.compile(r"\binclud.*\b(?:directly|instead)\b", re.IGNORECASE)


class Providers:
    """Passes over a private file for the header that stands for it.

    A file is private if a pragma of include-what-you-use or an `#error` says so, or if it lies in a
    folder such as `detail` and a single header includes it.
    """

    def __init__(self, names: NameIndex, reach: Reachability) -> None:
        self._names = names
        self._reach = reach
        self._refusal = cache(self._find_refusal)
        self._public = cache(self._find_public)

    def include(self, path: str, user: str) -> str:
        """What the file `user` should include to get the file `path`, with its brackets."""
        direct = f"<{self._names.spelling(path)}>"
        choices = self._public(path)
        is_sibling = dirname(user) == dirname(path) and _INNER_FOLDER.search(user)
        if not choices or is_sibling or self._is_friend(user, path):
            return direct
        # A part of the public header cannot include that header in turn.
        if any(file and self._reach.reaches(file, user) for _, file in choices):
            return direct
        return f"<{choices[0][0]}>"

    def _find_public(self, path: str) -> list[tuple[str, str | None]]:
        """The spelling and the file of each header that stands for a private one, best first."""
        return list(self._standing_for(path, {path})) if self._is_private(path) else []

    def _standing_for(self, path: str, seen: set[str]) -> Iterator[tuple[str, str | None]]:
        pragma = _PRIVATE.search(self._names.text(path))
        if pragma and pragma[1] and (named := header_name(pragma[1])):
            file = self._names.resolve(named[0], path)
            # A pragma may give the path in the source tree, which has more folders in front.
            tails = (named[0][slash.end() :] for slash in re.finditer("/", named[0]))
            file = file or next(filter(None, (self._names.resolve(t, path) for t in tails)), None)
            yield (self._names.spelling(file) if file else named[0]), file
            return
        lines = sorted(self._names.includers(path), key=lambda line: self._rank(line, path))
        for file in (line.path for line in lines if line.path not in seen):
            seen.add(file)
            if self._is_private(file):
                yield from self._standing_for(file, seen)
            else:
                yield self._names.spelling(file), file

    def _rank(self, line: IncludeLine, path: str) -> tuple[object, ...]:
        is_named = line.path.rpartition("/")[2] in self._refusal(path)
        return (not self._exports(line), not is_named, len(line.conditions), line.path.count("/"))

    def _find_refusal(self, path: str) -> str:
        """The text of the `#error` by which a file refuses to be included directly, if any."""
        text = self._names.text(path)
        pieces = lex(text) if "error" in text else ()
        errors = (
            each.rest for each in pieces if isinstance(each, Directive) and each.name == "error"
        )
        return next(filter(_REFUSES.search, errors), "")

    def _exports(self, line: IncludeLine) -> bool:
        above = self._names.text(line.path).split("\n")[: line.line]
        in_block = _EXPORTS.findall("\n".join(above))[-1:] == ["begin"]
        return in_block or "IWYU pragma: export" in above[-1]

    def _is_private(self, path: str) -> bool:
        if _PRIVATE.search(self._names.text(path)) or self._refusal(path):
            return True
        is_inner = _INNER_FOLDER.search(path) is not None
        return is_inner and len({line.path for line in self._names.includers(path)}) == 1

    def _is_friend(self, user: str, path: str) -> bool:
        # Only `.*` is read as a wildcard, so that a checked file cannot choose a slow expression.
        patterns = _FRIEND.findall(self._names.text(path))
        return any(
            fnmatchcase(user, f"*{p.replace('.*', '*')}".replace("\\", "")) for p in patterns
        )
