"""Recognises families: sibling files that were generated or copied from one pattern."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection

_WITH_PATTERN = 3
"""The fewest siblings that make a family if their names follow one pattern."""
_WITHOUT_PATTERN = 5

_SUFFIX = re.compile(r"(?:[-_][A-Za-z]+|(?<=[a-z])[A-Z][a-z]+)\.[\w.]+$")
_PREFIX = re.compile(r"[A-Za-z]+[-_]")


def families(paths: Collection[str]) -> dict[str, tuple[str, ...]]:
    """The families among some paths, each by its glob. A path is in at most one."""
    result: dict[str, tuple[str, ...]] = {}
    for pattern, size in (
        (_pattern, _WITH_PATTERN),
        (_prefix_pattern, _WITH_PATTERN),
        (_folder_pattern, _WITHOUT_PATTERN),
    ):
        alike = defaultdict(list)
        for path in paths:
            alike[pattern(path)].append(path)
        found = {glob: tuple(group) for glob, group in alike.items() if glob and len(group) >= size}
        result |= found
        paths = [path for path in paths if pattern(path) not in found]
    return result


def in_families(paths: Collection[str]) -> set[str]:
    """Those of the paths that make a family with others of them."""
    return {path for family in families(paths).values() for path in family}


def _pattern(path: str) -> str | None:
    """The glob of a name such as `add_ops.h` or `op17.h`."""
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
