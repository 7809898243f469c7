"""Finds the files of another release of the target among its supplied dependencies.

They would supply what this release forgot to ship.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from headerlint.model.files import read_text
from headerlint.model.target import Target

_SHORTEST_NAME = 3


def of_other_release(root: Path, target: Target) -> set[str]:
    """The files and whole folders under `root` that belong to another release of the target."""
    own: dict[str, set[str]] = {}
    for own_root in target.roots:
        for header in target.headers:
            if (file := target.files[header]).is_relative_to(own_root):
                folder, _, name = file.relative_to(own_root).as_posix().rpartition("/")
                own.setdefault(folder, set()).add(name)
    found: set[str] = set()
    namesakes: list[str] = []
    for folder, names in own.items():
        entries = names_in(root / folder)
        theirs = [name for name in entries if not os.path.isdir(root / folder / name)]
        shared = sorted(names.intersection(theirs))
        # A file or two in common may be a vendored copy, or have an everyday name.
        if shared and 2 * len(shared) >= min(len(names), len(theirs)):
            found.update([folder] if folder else _named_like(shared, entries))
            namesakes += (str(PurePosixPath(folder, name)) for name in shared)
    return found.union(_installed_with(root, namesakes)) if namesakes else found


def names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def _named_like(namesakes: Sequence[str], entries: Sequence[str]) -> Iterator[str]:
    """Yields the entries that start as these do, such as `acme_config.h` and `acme/`."""
    words = {re.split(r"[^a-z]", name.lower())[0] for name in namesakes}
    starts = tuple(word for word in words if len(word) >= _SHORTEST_NAME)
    return (name for name in entries if name in namesakes or name.lower().startswith(starts))


def _installed_with(root: Path, namesakes: Sequence[str]) -> Iterator[str]:
    """Yields the other files of the conda or Debian package that holds most of these."""
    for prefix in root.parents[:3]:
        start = f"{root.relative_to(prefix).as_posix()}/"
        wanted = {start + name for name in namesakes}
        for files in _package_lists(prefix):
            if 2 * len(wanted.intersection(files)) > len(wanted):
                paths = (path.removeprefix(start) for path in files if path.startswith(start))
                yield from (path for path in paths if not os.path.isdir(root / path))


def _package_lists(prefix: Path) -> Iterator[list[str]]:
    for record in prefix.glob("conda-meta/*.json"):
        with suppress(ValueError, LookupError, TypeError):
            yield list(map(str, json.loads(read_text(record))["files"]))
    for record in prefix.glob("var/lib/dpkg/info/*.list"):
        yield [line.removeprefix("/") for line in read_text(record).split("\n")]
