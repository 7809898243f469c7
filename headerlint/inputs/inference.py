"""Infers an include root from the way that headers include each other."""

import posixpath
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path

from headerlint.cxx.directives import included_names, resolve_include
from headerlint.model.files import decode

_SAMPLE = 2000
_LEAST_FOR_A_FOLDER = 8
_MOST_FOR_A_FOLDER = 400
_ENOUGH_VOTES = 4
"""An include with a folder counts twice."""
_GIVEN_FOLDER_WEIGHT = 4
_BYTES_READ = 64 * 1024
# A library's `acme/string.h` that includes `<string.h>` does not mean itself.
_SYSTEM_NAMES = frozenset(
    {"assert", "complex", "ctype", "endian", "errno", "fcntl", "features", "float", "inttypes"}
    | {"io", "limits", "locale", "malloc", "math", "memory", "poll", "process", "pthread", "regex"}
    | {"sched", "semaphore", "signal", "stdarg", "stdbool", "stddef", "stdint", "stdio", "stdlib"}
    | {"string", "strings", "threads", "time", "unistd", "wchar", "windows"}
)
_C_NAMES = ("errno", "limits", "math", "stdint", "stdio", "stdlib", "string", "time")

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
    sample = headers[:: 1 + len(headers) // _SAMPLE]
    return [pair for header in sample for pair in _searched(folder / header, header, files)]


def _searched(file: Path, header: str, files: Set[str]) -> Includes:
    try:
        with file.open("rb") as stream:
            text = decode(stream.read(_BYTES_READ))
    except OSError:
        return []
    return [
        (header, written)
        for written, quoted in included_names(text)
        if not (quoted and resolve_include(written, [posixpath.dirname(header)], files))
    ]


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
    """Whether unresolved includes show the root.

    `acme/missing.h`, included in a folder `acme`, shows the root though it resolves nowhere.
    """
    prefix = f"{name}/"
    included = any(include.startswith(prefix) for include in written)
    return bool(name) and included and not any(file.startswith(prefix) for file in files)


def _any_under(sorted_paths: Sequence[str], folder: str) -> bool:
    index = bisect_left(sorted_paths, folder)
    return index < len(sorted_paths) and sorted_paths[index].startswith(folder)


def inner_roots(
    roots: Sequence[str], found: Mapping[str, Path], headers: Sequence[str]
) -> list[str]:
    """Folders such as `opencv4` that are roots to the headers inside them, and not among `roots`.

    `roots` and the result are relative to the outermost root, which is "".
    """
    includes = _sample_includes(found, headers)
    by_name = defaultdict(list)
    for path in found:
        by_name[path.rpartition("/")[2]].append(path)
    used: set[str] = set()
    votes: dict[str, set[str]] = defaultdict(set)
    for header, written in includes:
        if any(posixpath.join(root, written) in found for root in roots):
            used.add(written)
        elif "/" in written or ("." in written and written.removesuffix(".h") not in _SYSTEM_NAMES):
            for path in by_name.get(written.rpartition("/")[2], ()):
                folder = path.removesuffix(f"/{written}")
                if folder != path and header.startswith(f"{folder}/"):
                    votes[folder].add(written)
    chosen: list[str] = []
    served: set[str] = set()
    for folder in sorted(votes, key=lambda folder: (-len(votes[folder]), folder)):
        # Where other includes spell the folder's name, those that leave it out are faults.
        spelled = tuple(f"{folder.removeprefix(f'{root}/')}/" for root in roots)
        is_wrong = any(written.startswith(spelled) for written in used)
        hides_system = any(f"{folder}/{name}.h" in found for name in _C_NAMES)
        needed = sum(2 if "/" in written else 1 for written in votes[folder] - served)
        enough = 2 if folder[-1].isdigit() else _ENOUGH_VOTES
        if needed >= enough and not is_wrong and not hides_system:
            chosen.append(folder)
            served |= votes[folder]
    return chosen


def _sample_includes(found: Mapping[str, Path], headers: Sequence[str]) -> Includes:
    """Reads the includes of a sample of the headers.

    Each top folder gets a share of the sample, since a prefix may hold many projects.
    """
    tops = defaultdict(list)
    for header in headers:
        if "/" in header:
            tops[header.partition("/")[0]].append(header)
    share = min(_MOST_FOR_A_FOLDER, max(_LEAST_FOR_A_FOLDER, _SAMPLE // max(1, len(tops))))
    sample = (header for own in tops.values() for header in own[:: 1 + len(own) // share])
    return [pair for header in sample for pair in _searched(found[header], header, found.keys())]
