"""Tells from their text which headers may define a missing symbol, so that few are compiled."""

import re
from collections.abc import Iterable, Iterator, Set

from headerlint.cxx.name_index import NameIndex
from headerlint.model.mangling import Signature
from headerlint.model.symbols import Declaration

_INLINE = re.compile(r"\b(?:inline|constexpr|template|\w*INLINE\w*)\b[^;{}()]*\Z")
_DEFINITION = r"(?=\s*(?:<[^;{}]*>)?\s*(?:\([^;]*?\{|=|\{))"
_LONGEST_PREFIX = 600


def possible_definers(
    missing: Iterable[tuple[Declaration, Signature]], names: NameIndex, among: Set[str]
) -> set[str]:
    """Those of the headers `among` whose text looks like a definition of one of the names."""
    wanted = {
        (name.key, bool(declaration.class_line), declaration.path)
        for declaration, name in missing
        if not name.special
    }
    return {
        path
        for key, is_member, declarer in wanted
        for path in _defining(key, is_member, declarer, names, among)
    }


def _defining(
    key: str, is_member: bool, declarer: str, names: NameIndex, among: Set[str]
) -> Iterator[str]:
    scope, _, leaf = key.rpartition("::")
    owner = scope.rpartition("::")[2]
    pieces = re.findall(r"\w+|\S", leaf)
    name = r"\s*".join(map(re.escape, pieces))
    qualified = re.compile(rf"{re.escape(owner)}\s*(?:<[^;{{}}]*>)?\s*::\s*{name}{_DEFINITION}")
    plain = re.compile(name + _DEFINITION)
    opening = re.compile(rf"namespace\b[^;{{}}]*\b{re.escape(owner)}\b[^;{{}}]*\{{")
    # A namespace that a macro opens does not show in the text.
    shows = bool(owner) and (is_member or bool(opening.search(_code(declarer, names))))
    words = [*re.findall(r"\w+", leaf)[:1], *([owner] if shows else [])]
    mentions = [set(names.mentioning(word)) for word in words] or [set()]
    for path in set.intersection(*mentions) & among:
        text = _code(path, names)
        if owner and qualified.search(text):
            yield path
        elif not is_member and (not shows or opening.search(text)):
            starts = (found.start() for found in plain.finditer(text))
            if any(_follows_inline(text, start) for start in starts):
                yield path


def _code(path: str, names: NameIndex) -> str:
    return "\n".join(names.code(path))


def _follows_inline(text: str, start: int) -> bool:
    lead = text[max(0, start - _LONGEST_PREFIX) : start]
    return not re.match(r"\w", lead[-1:]) and bool(_INLINE.search(lead))
