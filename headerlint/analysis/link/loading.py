"""Finds what a library loads as the platform's loader would, but only inside the target."""

import posixpath
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from headerlint.analysis.link.libraries import Library
from headerlint.catalog.platforms import Policy, Provider, known_provider
from headerlint.model.binaries import Format, Role

_ORIGIN = re.compile(r"\$ORIGIN\b|\$\{ORIGIN\}|^@loader_path")


class Supply(Enum):
    SHIPPED = auto()
    OUTSIDE = auto()
    """The platform or a declared dependency has it."""
    OFF_PATH = auto()
    """It is shipped where the loader does not look."""
    ABSENT = auto()


@dataclass(frozen=True)
class Resolution:
    source: Supply
    library: Library | None = None
    provider: Provider | None = None
    """For one that is not shipped, what is known of its symbols."""


@dataclass(frozen=True)
class LoadClosure:
    """A library and all that it loads. A shipped file off the search path counts as loaded."""

    needs: Mapping[Library, Mapping[str, Resolution]]
    """For each loaded library, the root first, how each of its needs was met."""

    @property
    def outside(self) -> list[Resolution]:
        return [r for needs in self.needs.values() for r in needs.values() if not r.library]


def _expand(path: str, library: Library) -> str:
    return posixpath.normpath(_ORIGIN.sub(lambda _: library.folder, path))


def search_locations(needed: str, chain: Sequence[Library]) -> Iterator[str]:
    """Where the loader looks for what `chain[0]` needs; the others loaded it, the nearest first."""
    library = chain[0]
    binary = library.binary
    if binary.format is Format.PE:
        yield from (f"{link.folder}/{needed}" for link in chain)
        return
    searched = needed.startswith("@rpath/") if binary.format is Format.MACHO else "/" not in needed
    if not searched:
        yield _expand(needed, library)
        return
    folders = [_expand(path, library) for path in binary.runpath] or [
        _expand(path, link) for link in chain for path in link.binary.rpath
    ]
    for folder in folders:
        yield posixpath.normpath(f"{folder}/{needed.removeprefix('@rpath/')}")


class Loader:
    """Models the dynamic loader, for the shared libraries of one format and architecture."""

    def __init__(
        self, libraries: Sequence[Library], policy: Policy, requires: Sequence[str] = ()
    ) -> None:
        self.libraries = libraries
        self.policy = policy
        self._packages = {name.partition("-")[0] for name in requires}
        self.closure = cache(self._load)
        self._at: dict[str, Library] = {}
        self._named: dict[str, Library] = {}
        for library in libraries:
            if library.binary.role is Role.SHARED:
                for location in library.locations:
                    self._at[self._fold(location, library)] = library
                    self._named.setdefault(self._base(location, library), library)
        for library in libraries:
            if library.binary.soname:
                self._named.setdefault(self._base(library.binary.soname, library), library)

    @staticmethod
    def _fold(path: str, library: Library) -> str:
        return path.lower() if library.binary.format is Format.PE else path

    def _base(self, path: str, library: Library) -> str:
        return self._fold(path, library).rpartition("/")[2]

    def loaders_of(self, library: Library) -> list[LoadClosure]:
        """The closures through which users get this library without naming it."""
        closures = (
            self.closure(other)
            for other in self.libraries
            if other is not library
            and other.binary.role is Role.SHARED
            and not other.is_bundled
            and (library.is_bundled or not other.is_module)
        )
        return [closure for closure in closures if library in closure.needs]

    def _load(self, root: Library) -> LoadClosure:
        needs: dict[Library, dict[str, Resolution]] = {root: {}}
        # A name that is already loaded is not searched for again.
        loaded = {self._fold(root.binary.soname or root.name, root): root}
        queue: deque[tuple[Library, ...]] = deque([(root,)])
        while queue:
            chain = queue.popleft()
            for needed in chain[0].binary.needed:
                name = self._fold(needed, root)
                if name in loaded and not needed.startswith("@loader_path"):
                    found = Resolution(Supply.SHIPPED, loaded[name])
                else:
                    found = self._find(needed, chain)
                needs[chain[0]][needed] = found
                if library := found.library:
                    if found.source is Supply.SHIPPED:
                        loaded[name] = library
                    if library not in needs:
                        needs[library] = {}
                        queue.append((library, *chain))
        return LoadClosure(needs)

    def _find(self, needed: str, chain: Sequence[Library]) -> Resolution:
        library = chain[0]
        locations = list(search_locations(needed, chain))
        for location in locations:
            if found := self._at.get(self._fold(location, library)):
                return Resolution(Supply.SHIPPED, found)
        elsewhere = self._named.get(self._base(needed, library))
        if provider := self.policy.provider(needed):
            # The shipped file stands in only for a library that the settings list as external.
            shipped = elsewhere if provider.symbols == ("*",) else None
            return Resolution(Supply.OUTSIDE, shipped, provider)
        if elsewhere:
            return Resolution(Supply.OFF_PATH, elsewhere)
        known = known_provider(needed)
        if not known and any(self._is_in_dependency(path, library) for path in locations):
            return Resolution(Supply.OUTSIDE)
        return Resolution(Supply.ABSENT, provider=known)

    def _is_in_dependency(self, location: str, library: Library) -> bool:
        """A search path such as `$ORIGIN/../../nvidia/nccl/lib` leads into a required wheel."""
        if not posixpath.isabs(location) or not posixpath.isabs(library.folder):
            return False
        steps = posixpath.relpath(location, library.folder).split("/")
        first = next((step for step in steps if step != ".."), "")
        return steps[0] == ".." and re.split(r"[-_.]", first.lower())[0] in self._packages
