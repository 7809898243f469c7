"""Finds the headers whose verdict a change can alter, so that the others need no compile.

It reads text alone and takes every branch of an `#if`, so it errs on the side of too many.
"""

import filecmp
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from headerlint.catalog.profiles import get_profile
from headerlint.catalog.standard_names import load_standard_names
from headerlint.context.choices import lay_over
from headerlint.context.release import is_selected
from headerlint.context.surface import Surface
from headerlint.cxx.directives import files_named
from headerlint.cxx.name_index import NameIndex
from headerlint.model.graph import reachable
from headerlint.model.names import NameKind
from headerlint.model.report import Notice
from headerlint.model.target import Target
from headerlint.model.wording import count
from headerlint.settings import Settings

_MOST_FILES_PARSED = 200
"""A change to more files than this is a release, and is checked whole."""


@dataclass(frozen=True)
class Change:
    touched: frozenset[str]
    """The changed files, and those that share a name with them or have gained or lost a user."""
    affected: frozenset[str]
    """Those, and every file that may read a changed one."""


class Includers:
    """The includes of one or more targets, backwards."""

    def __init__(self, *targets: Target) -> None:
        self._targets = targets

    def readers(self, paths: Iterable[str]) -> set[str]:
        """The files, and all that may include one of them, however indirectly."""
        return reachable(paths, self.including)

    def including(self, path: str) -> list[str]:
        """The files that may include it directly."""
        lowered = f"/{path.lower()}"
        named = self._by_name.get(posixpath.basename(lowered), {})
        found = [each for tail in named if lowered.endswith(tail) for each in named[tail]]
        return [*found, *self._by_name[""].get("", ())]

    @cached_property
    def _by_name(self) -> Mapping[str, Mapping[str, set[str]]]:
        """By a file's name, and then by the end of its path: who includes it. "" is any file."""
        found: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        named = cache(files_named)
        for target in self._targets:
            for path, file in target.files.items():
                for written in named(_content(file)):
                    tail = posixpath.normpath("/" + written.replace("\\", "/").lower())
                    # An include may spell folders that lie above the root.
                    is_near = written.startswith(("../", "./")) or ".." in written
                    name = posixpath.basename(tail)
                    found[name][f"/{name}" if is_near else tail if written else ""].add(path)
            for alias, real in target.aliases.items():
                found[posixpath.basename(real).lower()][f"/{real.lower()}"].add(alias)
        return found


def find_change(old: Target, new: Target, settings: Settings) -> Change | None:
    """What differs between two states of a library; None if it may bear on every header."""
    if _surroundings(old) != _surroundings(new) or not (_is_closed(old) and _is_closed(new)):
        return None
    if old.libraries and new.libraries and _differing(old.libraries, new.libraries):
        return None
    changed = _differing(old.files, new.files)
    before, after = NameIndex(old), NameIndex(new)
    # System headers may include a file that has a standard header's name.
    spellings = (names.spelling(path) for names in (before, after) for path in changed)
    if len(changed) > _MOST_FILES_PARSED or any(map(load_standard_names().has_header, spellings)):
        return None
    profile = lay_over(get_profile(new.profile), settings)
    surfaces = Surface(old, profile, before), Surface(new, profile, after)
    touched = {
        *changed,
        *_namesakes(changed, before, after),
        *_rewired(changed, (before, after), surfaces),
    }
    return Change(frozenset(touched), frozenset(touched | Includers(old, new).readers(changed)))


def focused(
    old: Target, new: Target, paths: Iterable[str], settings: Settings
) -> tuple[Target, Target]:
    """Both targets limited to these headers, and with a notice that says so."""
    own = [
        {h for h in each.headers if is_selected(h, settings) and h in (each.focus or (h,))}
        for each in (old, new)
    ]
    focus = (own[0] | own[1]).intersection(paths)
    if not all(focus & headers for headers in own):
        # The rules about package files run with any header, and each side needs one.
        for target, headers in zip((old, new), own, strict=True):
            sizes = {h: target.files[h].stat().st_size for h in own[0] & own[1] or headers}
            focus.update(sorted(sorted(sizes), key=sizes.__getitem__)[:1])
    left = len(own[1] - focus)
    notice = Notice(message=f"{count(left, 'header')} that the change cannot affect: not checked.")
    return (
        replace(old, focus=frozenset(focus)),
        replace(new, focus=frozenset(focus), notices=(*new.notices, *([notice] if left else []))),
    )


def _surroundings(target: Target) -> object:
    """All but its own files that decides how a target's headers are compiled and judged."""
    inside = [root for root in target.roots if root.is_relative_to(target.folder)]
    return (
        [root.relative_to(target.folder) for root in inside],
        (target.defines, target.options, target.std, target.profile, target.platform_tags),
        (target.built_for, target.requires, sorted(each.name for each in target.dependencies)),
        [(each.name, each.defines, each.options, each.std) for each in target.entrances],
        [(each.name, each.temporary or each.roots) for each in target.supplied],
    )


def _is_closed(target: Target) -> bool:
    """Whether its roots hold only its own files. One that lies above it may hold others."""
    return not any(root in target.folder.parents for root in target.roots)


def _differing(old: Mapping[str, Path], new: Mapping[str, Path]) -> set[str]:
    def differs(path: str) -> bool:
        try:
            return not filecmp.cmp(old[path], new[path], shallow=False)
        except OSError:
            return True

    return (old.keys() ^ new.keys()) | set(filter(differs, old.keys() & new.keys()))


def _namesakes(changed: set[str], before: NameIndex, after: NameIndex) -> Iterator[str]:
    """The files that declare a name which the change adds or removes, or use a new macro's."""

    def declared(names: NameIndex, path: str) -> set[tuple[str, tuple[str, ...], NameKind]]:
        listed = (each for each in names.declared_in(path) if not each.member)
        return {(d.name, d.scope, d.kind) for d in listed if d.kind is not NameKind.NAMESPACE}

    for path in changed:
        for name, scope, kind in declared(before, path) ^ declared(after, path):
            if kind is NameKind.MACRO:
                yield from after.mentioning(name)
            elif kind is not NameKind.FORWARD:
                same = (each for each in after.declarations(name) if each.scope == scope)
                yield from (each.path for each in same if each.kind is not NameKind.FORWARD)


def _rewired(
    changed: set[str], indexes: tuple[NameIndex, NameIndex], surfaces: tuple[Surface, Surface]
) -> set[str]:
    """The files whose role may change, as a changed file has begun or ceased to include them."""

    def included(names: NameIndex, path: str) -> set[str]:
        return {line.resolved for line in names.includes(path) if line.resolved}

    def beneath(path: str) -> set[str]:
        is_same = len({(each.role(path), each.is_exposed(path)) for each in surfaces}) == 1
        return set() if is_same else included(indexes[0], path) | included(indexes[1], path)

    direct = [included(indexes[0], path) ^ included(indexes[1], path) for path in changed]
    return reachable(set().union(*direct), beneath)


def _content(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError:
        return b""  # The compiler reports it, wherever it is included.
