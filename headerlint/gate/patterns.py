"""The globs in a baseline, which keep it short and cover a generator's future headers.

They only spell a set of paths in the file. Which faults make one finding is left to triage.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from posixpath import split

from headerlint.model.binaries import has_library_suffix
from headerlint.model.globs import matches

_FEWEST = 3
_GENERATED = 20
"""From this many headers with one affix on, a few that fail stand for them all."""
_FEWEST_IN_FOLDER = 5
_GENERATED_FOLDER = 50
_MOST_OF_FOLDER = 0.8
_LARGE = 100
_LARGE_FOLDER = 500

_FILE_NAME = re.compile(r"([^.]+)(\..+)")
_FIRST_WORD = re.compile(r"_*[A-Za-z][a-z]*(?:[_-]|(?=[A-Z\d]))(?=.)")
_LAST_WORD = re.compile(r"(?<=.)(?:[_-][A-Za-z][a-z\d]*|(?<=[a-z\d])[A-Z][a-z]+)$")
_SPECIAL = re.compile(r"[*?\[\s(<]")


class Patterns:
    """Names and globs as a baseline lists them."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._names = frozenset(patterns)
        self.globs = tuple(sorted(filter(_is_glob, self._names)))

    def has_name(self, name: str) -> bool:
        return name in self._names

    def __contains__(self, name: str) -> bool:
        return name in self._names or (bool(self.globs) and matches(name, self.globs))


class FamilyGlobs:
    """The families among a tree's headers: those of one folder that share a first or last word.

    A glob stands only for generated headers. The others are always named.
    """

    def __init__(
        self, headers: Iterable[str], is_generated: Callable[[str], bool] = lambda path: True
    ) -> None:
        self._is_generated = is_generated
        self._affix_globs = {path: _affix_globs(path) for path in headers}
        self._size = Counter(
            glob
            for path, globs in self._affix_globs.items()
            for glob in {*globs, _folder_glob(path)}
            if glob
        )

    def shorten(self, paths: Collection[str], *, repeats: bool) -> tuple[str, ...]:
        """Replaces each family in `paths` with a glob. `repeats`: the cause is written in each."""
        by_affix: dict[str, set[str]] = defaultdict(set)
        by_folder: dict[str, set[str]] = defaultdict(set)
        for path in filter(self._is_generated, paths):
            for glob in self._affix_globs.get(path, ()):
                by_affix[glob].add(path)
            if folder := _folder_glob(path):
                by_folder[folder].add(path)

        left = set(paths)
        chosen = set()
        # Between equals the last word wins, since generators put the varying name first.
        for glob in sorted(by_affix, key=lambda g: (-len(by_affix[g]), "*." in g, g)):
            if self._is_family(glob, len(by_affix[glob] & left), repeats):
                chosen.add(glob)
                left -= by_affix[glob]
        for glob, members in by_folder.items():
            if self._is_generated_folder(glob, len(members), len(members & left), repeats):
                chosen -= {affix for affix, family in by_affix.items() if family <= members}
                chosen.add(glob)
                left -= members
        return tuple(sorted(chosen | left))

    def shorten_members(self, names: Collection[str]) -> tuple[str, ...]:
        """A finding's members, with a glob for each family that includes no fault-free header."""
        paths = {name for name in names if _folder_glob(name) and not has_library_suffix(name)}
        shortened = set(names) - paths
        earlier = Patterns(shortened)
        paths = {path for path in paths if path not in earlier}
        shipped = paths & self._affix_globs.keys()
        for pattern in self.shorten(shipped, repeats=True):
            family = Patterns([pattern])
            members = {path for path in shipped if path in family}
            shortened |= {pattern} if len(members) == self._size[pattern] else members
        missing = paths - shipped
        return tuple(sorted({*shortened, *FamilyGlobs(missing).shorten(missing, repeats=True)}))

    def large_families(self) -> dict[str, set[str]]:
        """By their globs, the families that are too long to list."""
        left, chosen = set(self._affix_globs), {}
        for glob, size in sorted(self._size.items(), key=lambda each: (-each[1], each[0])):
            fewest = _LARGE_FOLDER if "/*." in f"/{glob}" else _LARGE
            if size >= fewest:
                members = {path for path in left if matches(path, (glob,))}
                members = set(filter(self._is_generated, members))
                if len(members) >= fewest:
                    chosen[glob] = members
                    left -= members
        return chosen

    def _is_family(self, glob: str, failing: int, repeats: bool) -> bool:
        size = self._size[glob]
        if size >= _GENERATED:
            return failing >= (_FEWEST if "*." in glob else 1)
        return failing >= 2 if repeats else failing >= max(_FEWEST, size / 2)

    def _is_generated_folder(
        self, glob: str, failing: int, unexplained: int, repeats: bool
    ) -> bool:
        if unexplained >= _GENERATED_FOLDER:
            return True
        fewest = _FEWEST if repeats else _FEWEST_IN_FOLDER
        return unexplained >= fewest and failing >= _MOST_OF_FOLDER * self._size[glob]


def _is_glob(pattern: str) -> bool:
    # A star in a symbol's name is a pointer or an operator.
    return "*" in pattern and "(" not in pattern and "::" not in pattern and "." in pattern


def _parts(path: str) -> tuple[str, str, str] | None:
    folder, name = split(path)
    match = _FILE_NAME.fullmatch(name)
    if match is None or _SPECIAL.search(name) or re.search(r"[*?\[(]|::", folder):
        return None
    return folder and f"{folder}/", match[1], match[2]


def _affix_globs(path: str) -> tuple[str, ...]:
    parts = _parts(path)
    if parts is None:
        return ()
    folder, stem, extension = parts
    globs = []
    if last := _LAST_WORD.search(stem):
        globs.append(f"{folder}*{last[0]}{extension}")
    if first := _FIRST_WORD.match(stem):
        globs.append(f"{folder}{first[0]}*{extension}")
    if extension.count(".") > 1:
        globs.append(f"{folder}*{extension}")
    return tuple(globs)


def _folder_glob(path: str) -> str | None:
    parts = _parts(path)
    return parts and f"{parts[0]}*{parts[2]}"
