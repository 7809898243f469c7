"""Infers an include root from the way that headers include each other."""

import posixpath
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from pathlib import Path

from headerlint.cxx.directives import included_names, resolve_include
from headerlint.model.text import decode

_SAMPLE = 2000
_GIVEN_FOLDER_WEIGHT = 4
_BYTES_READ = 64 * 1024
# A library's `acme/string.h` that includes `<string.h>` does not mean itself.
_SYSTEM_NAMES = frozenset(
    {"assert", "complex", "ctype", "endian", "errno", "fcntl", "features", "float", "inttypes"}
    | {"io", "limits", "locale", "malloc", "math", "memory", "poll", "process", "pthread", "regex"}
    | {"sched", "semaphore", "signal", "stdarg", "stdbool", "stddef", "stdint", "stdio", "stdlib"}
    | {"string", "strings", "threads", "time", "unistd", "wchar", "windows"}
)

Includes = Sequence[tuple[str, str]]
"""Pairs of a header and one of its includes, as written, that needs the search path."""


@dataclass(frozen=True)
class Guess:
    """Where a folder's include root is. With neither field set, it is the folder itself."""

    inner: str = ""
    """The subfolder that is the root."""
    outer: str = ""
    """The folder's path under the root, if the root lies above it."""


def read_includes(folder: Path, headers: Sequence[str], files: Set[str]) -> Includes:
    """The includes of an even sample of the headers."""
    found = []
    for header in headers[:: 1 + len(headers) // _SAMPLE]:
        try:
            with (folder / header).open("rb") as file:
                text = decode(file.read(_BYTES_READ))
        except OSError:
            continue
        for written, quoted in included_names(text):
            if not (quoted and resolve_include(written, [posixpath.dirname(header)], files)):
                found.append((header, written))
    return found


def infer_root(includes: Includes, headers: Sequence[str], files: Set[str], place: str) -> Guess:
    """The folder against which most includes resolve. `place` is `Shipment.place`."""
    above = f"{place.strip('/')}/".lstrip("/")
    includers = defaultdict(list)
    for header, written in includes:
        if "/" in written or ("." in written and written.removesuffix(".h") not in _SYSTEM_NAMES):
            includers[written].append(above + header)
    votes = defaultdict(set)
    for file in files:
        path, start = above + file, 0
        while True:
            root, written = path[:start], path[start:]
            # Only includes from inside a folder count, so a copied dependency is not chosen.
            if written in includers and _any_under(includers[written], root):
                votes[root].add(written)
            if not (start := path.find("/", start) + 1):
                break

    def strength(root: str) -> tuple[int, int, bool, int, str]:
        with_folders = sum("/" in written for written in votes[root])
        # A few wrong includes are faults to report, and no reason to leave the folder given.
        with_folders *= _GIVEN_FOLDER_WEIGHT if root == above else 1
        return with_folders, len(votes[root]), root == above, -len(root), root

    best = max([above, *votes], key=strength)
    name = place.rpartition("/")[2]
    if not strength(best)[0] and _only_names_itself(name, includers, files):
        return Guess(outer=name)
    if len(best) <= len(above):
        return Guess(outer=above[len(best) :].rstrip("/"))
    inner = best[len(above) :]
    most = 2 * sum(header.startswith(inner) for header in headers) > len(headers)
    return Guess(inner=inner.rstrip("/")) if most else Guess()


def _only_names_itself(name: str, written: Iterable[str], files: Set[str]) -> bool:
    """`acme/missing.h`, included in a folder `acme`, shows the root though it resolves nowhere."""
    prefix = f"{name}/"
    included = any(include.startswith(prefix) for include in written)
    return bool(name) and included and not any(file.startswith(prefix) for file in files)


def _any_under(sorted_paths: Sequence[str], folder: str) -> bool:
    index = bisect_left(sorted_paths, folder)
    return index < len(sorted_paths) and sorted_paths[index].startswith(folder)


def versioned_roots(root: Path, headers: Sequence[str], files: Set[str]) -> list[Path]:
    """Folders such as `include/opencv4`, which are roots to the headers inside them."""
    inside = defaultdict(list)
    for header in headers:
        top, slash, rest = header.partition("/")
        if slash and top[-1].isdigit() and "/" in rest:
            inside[top].append(header)
    found = []
    for top, own in inside.items():
        # A sample is enough, and a tree may have thousands of numbered folders.
        sample = own[:: 1 + len(own) * len(inside) // _SAMPLE]
        written = {name for _, name in read_includes(root, sample, files) if "/" in name}
        through = any(name.startswith(f"{top}/") for name in written)
        if not through and any(f"{top}/{name}" in files for name in written if name not in files):
            found.append(root / top)
    return found
