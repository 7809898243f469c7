"""Globs over paths with `/`: `*` stays in one folder and `**` crosses folders."""

import re
from collections.abc import Iterable
from functools import cache

_PIECE = re.compile(r"\*\*/|\*\*|\*|\?|\[!?[^\]]+\]|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def _translate(piece: str) -> str:
    if piece in _WILDCARDS:
        return _WILDCARDS[piece]
    if len(piece) == 1:
        return re.escape(piece)
    negated = piece.startswith("[!") and len(piece) > 3
    members = piece[2 if negated else 1 : -1]
    ranges = [
        f"{re.escape(part[0])}-{re.escape(part[2])}"
        if len(part) == 3 and part[0] <= part[2]
        else re.escape(part)
        for part in re.findall(r".-.|.", members, re.DOTALL)
    ]
    return f"[{'^/' if negated else ''}{''.join(ranges)}]"


@cache
def _compile(globs: tuple[str, ...]) -> re.Pattern[str]:
    choices = []
    for glob in globs:
        glob = glob.removeprefix("./").rstrip("/")
        pattern = "".join(map(_translate, _PIECE.findall(glob)))
        # A plain folder name stands for all that lies under it.
        choices.append(pattern if "*" in glob else f"{pattern}(?:/.*)?")
        choices.append(re.escape(glob))
    return re.compile("|".join(choices) or "(?!)", re.DOTALL)


def matches(path: str, globs: Iterable[str]) -> bool:
    """Whether any of the globs matches the whole path."""
    return _compile(tuple(globs)).fullmatch(path) is not None
