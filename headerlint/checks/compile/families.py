"""Recognises families: sibling headers that were generated or copied from one pattern."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from headerlint.context.target_context import TargetContext

_WITH_PATTERN = 3
"""The fewest siblings that make a family if their names follow one pattern."""
_WITHOUT_PATTERN = 5

_SUFFIX = re.compile(r"(?:[-_][A-Za-z]+|(?<=[a-z])[A-Z][a-z]+)\.[\w.]+$")
_PREFIX = re.compile(r"[A-Za-z]+[-_]")


def _pattern(path: str) -> str | None:
    """The glob of a name such as `add_ops.h`, `op_add.h` or `op17.h`."""
    folder, name = posixpath.split(path)
    if suffix := _SUFFIX.search(name):
        return posixpath.join(folder, f"*{suffix[0]}")
    numbered = re.sub(r"\d+", "*", name)
    return posixpath.join(folder, numbered) if numbered != name else None


def _prefix_pattern(path: str) -> str | None:
    folder, name = posixpath.split(path)
    prefix = _PREFIX.match(name)
    return prefix and posixpath.join(folder, f"{prefix[0]}*{posixpath.splitext(name)[1]}")


def _folder_pattern(path: str) -> str:
    return posixpath.join(posixpath.dirname(path), f"*{posixpath.splitext(path)[1]}")


def _families(paths: Sequence[str]) -> dict[str, tuple[str, ...]]:
    families: dict[str, tuple[str, ...]] = {}
    for pattern, size in (
        (_pattern, _WITH_PATTERN),
        (_prefix_pattern, _WITH_PATTERN),
        (_folder_pattern, _WITHOUT_PATTERN),
    ):
        alike = defaultdict(list)
        for path in paths:
            alike[pattern(path)].append(path)
        found = {glob: tuple(group) for glob, group in alike.items() if glob and len(group) >= size}
        families |= found
        paths = [path for path in paths if pattern(path) not in found]
    return families


def include_families(written: Sequence[str]) -> Mapping[str, tuple[str, ...]]:
    """One header's missing includes, by a family's glob or else each by itself."""
    families = _families([name for name in written if "/" in name])
    gathered = {name for members in families.values() for name in members}
    return families | {name: (name,) for name in written if name not in gathered}


def family_members(paths: Sequence[str], word: str, context: TargetContext) -> set[str]:
    """Of the headers that have the same fault about the name `word`, those that are in a family.

    Siblings that were not checked count too, so that a header checked alone is still in its
    family and its finding keeps the same fingerprint.
    """
    members = _members(paths)
    rest = set(paths) - members
    return members | {p for p in rest if context.is_generated(p) or _has_twins(p, word, context)}


def _has_twins(path: str, word: str, context: TargetContext) -> bool:
    """Siblings that use the word and include the same files fail in the same way."""
    names = context.names
    written = [line.written for line in names.includes(path)]
    twins = [
        other
        for other in names.mentioning(word, posixpath.dirname(path))
        if all(name in names.text(other) for name in written)
        if [line.written for line in names.includes(other)] == written
    ]
    return path in _members(twins)


def _members(paths: Sequence[str]) -> set[str]:
    return {path for family in _families(paths).values() for path in family}
