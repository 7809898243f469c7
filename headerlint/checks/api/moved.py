"""Finds the headers that a release no longer ships, and guesses where each has gone."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from posixpath import basename, dirname, splitext

from headerlint.context.release import Release
from headerlint.model.report import Status

ReadText = Callable[[str], str]

_ALIKE_TEXT = 0.6
_ALIKE_TEXT_UNDER_SAME_NAME = 0.3
_ALIKE_NAME = 0.85
_SHORTEST_DISTINCTIVE_LINE = 8


@dataclass(frozen=True)
class Move:
    path: str
    evidence: str
    """Why it is thought to be the same header, such as `same file name`."""


class Moves:
    """Searches one release for headers that are known by an earlier path.

    `earlier` is what the earlier release shipped. The readers give the text of a file of either
    release. Without them, only names can tell.
    """

    def __init__(
        self,
        shipped: Iterable[str],
        earlier: Collection[str] | None = None,
        read_new: ReadText | None = None,
        read_old: ReadText | None = None,
    ) -> None:
        self._shipped = sorted(shipped)
        self._knows_earlier = earlier is not None
        self._added = set(self._shipped).difference(earlier) if earlier is not None else set()
        self._read_new = read_new
        self._read_old = read_old
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for path in self._shipped:
            self._by_stem[_stem(path)].append(path)

    def find(self, path: str) -> Move | None:
        """Where `path` probably is now, or None if nothing points anywhere."""
        namesakes = sorted(
            (other for other in self._by_stem.get(_stem(path), ()) if other != path),
            key=lambda other: (other in self._added, _closeness(path, other)),
            reverse=True,
        )
        if self._read_old and self._read_new:
            lines = _distinctive_lines(self._read_old(path))
            if lines:
                return self._by_text(lines, namesakes, self._read_new)
        return self._by_name(path, namesakes)

    def _by_text(self, lines: set[str], namesakes: list[str], read: ReadText) -> Move | None:
        for other in namesakes:
            theirs = _distinctive_lines(read(other))
            if _likeness(len(lines & theirs), lines, theirs) >= _ALIKE_TEXT_UNDER_SAME_NAME:
                return Move(other, "same file name, " + _describe(lines, theirs))
        shared = Counter(other for line in lines for other in self._holders.get(line, ()))
        scores = {
            other: _likeness(count, lines, self._added_lines[other])
            for other, count in sorted(shared.items())
        }
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or scores[best] < _ALIKE_TEXT:
            return None
        return Move(best, _describe(lines, self._added_lines[best]))

    def _by_name(self, path: str, namesakes: list[str]) -> Move | None:
        if namesakes:
            best = namesakes[0]
            # A common name such as utils.h proves nothing unless its folder came along too.
            same_folder_name = basename(dirname(best)) == basename(dirname(path))
            unique = len(namesakes) == 1 and not self._knows_earlier
            if best in self._added or same_folder_name or unique:
                return Move(best, "same file name")
        scores = {
            other: SequenceMatcher(None, _stem(path), _stem(other)).ratio()
            for other in self._added_by_folder.get(dirname(path), ())
        }
        renamed = max(scores, key=scores.__getitem__, default=None)
        if renamed is None or scores[renamed] < _ALIKE_NAME:
            return None
        return Move(renamed, "a new file with a similar name")

    @cached_property
    def _added_by_folder(self) -> dict[str, list[str]]:
        folders = defaultdict(list)
        for path in sorted(self._added):
            folders[dirname(path)].append(path)
        return folders

    @cached_property
    def _added_lines(self) -> dict[str, set[str]]:
        read = self._read_new
        return {path: _distinctive_lines(read(path)) for path in self._added} if read else {}

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        holders = defaultdict(list)
        for path, lines in self._added_lines.items():
            for line in lines:
                holders[line].append(path)
        return holders


def find_removed(old: Release, new: Release) -> dict[str, Move | None]:
    """The selected headers that are gone, each with where it probably went."""
    moves = Moves(new.shipped, old.shipped, new.read, old.read)
    selected = {row.path for row in old.report.headers if row.status is not Status.EXCLUDED}
    return {path: moves.find(path) for path in sorted(selected - new.shipped) if new.covers(path)}


def _stem(path: str) -> str:
    return splitext(basename(path))[0].lower()


def _closeness(path: str, other: str) -> tuple[int, int]:
    ours, theirs = path.split("/"), other.split("/")
    tail = 0
    for one, another in zip(reversed(ours), reversed(theirs), strict=False):
        if one != another:
            break
        tail += 1
    return tail, len(set(ours) & set(theirs))


def _distinctive_lines(text: str) -> set[str]:
    """The lines that identify a header: not its includes, conditionals, licence or namespaces."""
    lines = (" ".join(line.split()) for line in text.splitlines())
    return {
        line
        for line in lines
        if len(line) >= _SHORTEST_DISTINCTIVE_LINE
        and (
            line.startswith("#define")
            or not line.startswith(("#", "//", "/*", "*", "}", "namespace "))
        )
    }


def _likeness(shared: int, ours: set[str], theirs: set[str]) -> float:
    return 2 * shared / (len(ours) + len(theirs))


def _describe(ours: set[str], theirs: set[str]) -> str:
    if ours == theirs:
        return "the same code"
    return f"{100 * len(ours & theirs) // len(ours)}% of its lines are there"
