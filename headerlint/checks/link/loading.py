"""Finds what a library loads as the platform's loader would, but only inside the target."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, cached_property

from headerlint.catalog.platforms import (
    Policy,
    Provider,
    is_apple_system_file,
    is_base_package,
    known_provider,
    load_platform,
)
from headerlint.checks.link.libraries import Library, link_name
from headerlint.model.binaries import Format, Role
from headerlint.model.graph import walk
from headerlint.model.target import Target, TargetKind

_ORIGIN = re.compile(r"\$ORIGIN\b|\$\{ORIGIN\}|^@loader_path")
_LIBRARY_FOLDER = re.compile(r"(?:usr/)?(?:local/)?lib(?:32|64|x32)?(?:/\w+-linux-\w+)?")
_PACKAGE_FOLDERS = ("lib*", "lib/*", "share", "share/*")


class Supply(Enum):
    SHIPPED = auto()
    OUTSIDE = auto()
    """The platform or a declared dependency has it."""
    ASSUMED = auto()
    """Nothing names its package, in a kind of tree that a package manager completes."""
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
    def outside(self) -> list[tuple[str, Resolution]]:
        """The needs whose files are not at hand."""
        return [(n, r) for needs in self.needs.values() for n, r in needs.items() if not r.library]


def _expand(path: str, library: Library) -> str:
    return posixpath.normpath(_ORIGIN.sub(lambda _: library.folder, path))


def in_library_folder(library: Library) -> bool:
    """Whether it lies where the loader looks by default, if the tree is the system's."""
    return _LIBRARY_FOLDER.fullmatch(posixpath.dirname(library.path)) is not None


def search_locations(needed: str, chain: Sequence[Library], *, musl: bool = False) -> Iterator[str]:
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
    if musl or any(name.startswith("libc.musl") for name in binary.needed):
        paths = [(p, link) for link in chain for p in link.binary.runpath or link.binary.rpath]
    else:  # Unlike musl's loader, glibc's does not pass a RUNPATH on.
        paths = [(path, library) for path in binary.runpath] or [
            (path, link) for link in chain for path in link.binary.rpath
        ]
    for path, link in paths:
        yield posixpath.normpath(f"{_expand(path, link)}/{needed.removeprefix('@rpath/')}")


def _letters(name: str) -> str:
    return re.sub(r"[^a-z]", "", name.lower())


def _is_named_for(package: str, needed: str) -> bool:
    """Whether a package is named for a library, as `icu` is for libicuuc."""
    if package.startswith("-l"):
        return package[2:] == link_name(needed)
    if (known := known_provider(needed)) and known.comes_with(package):
        return True
    library = _letters(link_name(needed))
    words = [_letters(word) for word in re.split(r"[-_:.]", package.lower().removeprefix("lib"))]
    return library in ("".join(words), *words) or (
        len(words[0]) > 1 and library.startswith(words[0])
    )


class Packages:
    """Tells which libraries the packages that a target declares will bring.

    A wheel's requirements say nothing of libraries, so they count only for what is known. Other
    packages are declared for their libraries' sake, and are matched by name.
    """

    def __init__(self, target: Target, needs: Iterable[str]) -> None:
        """Takes the target, and all that its libraries ask the loader for."""
        self._target = target
        self._is_wheel = target.kind is TargetKind.WHEEL
        self._needs = set(needs)

    def bring(self, needed: str) -> bool:
        if not self._is_wheel:
            return any(_is_named_for(each.name, needed) for each in self._target.dependencies)
        known = known_provider(needed)
        return known is not None and any(map(known.comes_with, self._target.requires))

    def namesake(self, needed: str) -> str | None:
        """A wheel's requirement that is called after a library, like `org-acme`, `libacme-cu12`."""
        name = link_name(needed).replace("_", "-").lower()
        # A versioned name is a system's library, which bindings of that name seldom ship.
        is_unversioned = needed.endswith(".so")
        for each in self._target.requires:
            is_last_word = is_unversioned and f"-{each}".endswith(f"-{name}")
            if is_last_word or f"{each}-".startswith(f"lib{name}-"):
                return each
        return None

    def own_folder(self, folder: str) -> bool:
        """Whether a folder of site-packages is that of a requirement whose files are not known."""
        listed = [known for known in load_platform("any").known if known.namespaces]
        return any(
            re.split(r"[-_.]", folder.lower())[0] == name.partition("-")[0]
            and not any(known.comes_with(name) for known in listed)
            for name in self._target.requires
        )

    def may_bring_more(self) -> bool:
        """Whether a library that nothing is named for may still come from another package."""
        target = self._target
        if target.kind not in (TargetKind.SYSTEM, TargetKind.CONDA):
            return False
        declared = [each.name for each in target.dependencies if each.is_package_managers]
        return target.lacks_metadata or any(
            not is_base_package(name) and not any(_is_named_for(name, n) for n in self._needs)
            for name in declared
        )


class Loader:
    """Models the dynamic loader, for the shared libraries of one format and architecture."""

    def __init__(
        self,
        libraries: Sequence[Library],
        policy: Policy,
        target: Target,
        supplied: Callable[[str], Library | None] = lambda _: None,
    ) -> None:
        """Indexes the libraries. `supplied` finds a dependency's library by its file name."""
        self.libraries = libraries
        self.policy = policy
        self.target = target
        self.packages = Packages(target, (name for lib in libraries for name in lib.binary.needed))
        self._supplied = supplied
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

    def needs_of(self, library: Library) -> Mapping[str, Resolution]:
        """How each need of a library is met when a program loads it directly."""
        return self.closure(library).needs[library]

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
        needs: dict[Library, dict[str, Resolution]] = {}
        chains: dict[Library | None, tuple[Library, ...]] = {None: ()}
        # A name that is already loaded is not searched for again.
        loaded = {self._fold(root.binary.soname or root.name, root): root}

        def found_for(library: Library) -> Iterator[Library]:
            return (found.library for found in needs[library].values() if found.library)

        for library, parent in walk([root], found_for):
            chains[library], needs[library] = (library, *chains[parent]), {}
            for needed in library.binary.needed:
                name = self._fold(needed, root)
                if name in loaded and not needed.startswith("@loader_path"):
                    found = Resolution(Supply.SHIPPED, loaded[name])
                else:
                    found = self._find(needed, chains[library])
                needs[library][needed] = found
                if found.library and found.source is Supply.SHIPPED:
                    loaded[name] = found.library
        return LoadClosure(needs)

    def _find(self, needed: str, chain: Sequence[Library]) -> Resolution:
        library = chain[0]
        locations = list(search_locations(needed, chain, musl=self.policy.is_musl))
        for location in locations:
            if found := self._at.get(self._fold(location, library)):
                return Resolution(Supply.SHIPPED, found)
        shipped = self._named.get(self._base(needed, library))
        if shipped and self._is_found_once_installed(needed, library, shipped, locations):
            return Resolution(Supply.SHIPPED, shipped)
        if provider := self.policy.provider(needed):
            # The shipped file stands in only for a library that the settings list as external.
            return Resolution(
                Supply.OUTSIDE, shipped if "*" in provider.symbols else None, provider
            )
        if library.binary.format is Format.MACHO and any(map(is_apple_system_file, locations)):
            return Resolution(Supply.OUTSIDE, provider=Provider(libraries=(), symbols=()))
        known = known_provider(needed)
        # A required wheel is imported first, so its copy is loaded before a shipped one is sought.
        is_declared = self.packages.bring(needed)
        if shipped and not (is_declared and self.target.kind is TargetKind.WHEEL):
            return Resolution(Supply.OFF_PATH, shipped)
        if supplied := self._supplied(self._base(needed, library)):
            return Resolution(Supply.OUTSIDE, supplied, known)
        if self.other_version(needed) and not shipped:
            return Resolution(Supply.ABSENT, provider=known)
        if is_declared or (
            not known and any(self._is_in_dependency(p, library) for p in locations)
        ):
            return Resolution(Supply.OUTSIDE, provider=known)
        is_assumed = not posixpath.isabs(needed) and self.packages.may_bring_more()
        return Resolution(Supply.ASSUMED if is_assumed else Supply.ABSENT, provider=known)

    def other_version(self, needed: str) -> Library | None:
        """A shipped library of that name, which a package manager would therefore not bring."""
        if self.target.kind is TargetKind.WHEEL:
            return None
        name = link_name(needed)
        return next((lib for lib in self._named.values() if link_name(lib.name) == name), None)

    def _is_found_once_installed(
        self, needed: str, library: Library, shipped: Library, locations: Sequence[str]
    ) -> bool:
        """Whether the loader finds the shipped file once the tree lies where it belongs."""
        kind = self.target.kind
        if kind is TargetKind.WHEEL:
            return False
        name = self._base(needed, library)
        has_name = any(self._base(location, library) == name for location in shipped.locations)
        folder = posixpath.dirname(shipped.path)
        fixed = (path for path in locations if not path.startswith(f"{self.target.folder}/"))
        if has_name and folder and any(path.endswith(f"/{folder}/{name}") for path in fixed):
            return kind is not TargetKind.PREFIX or self.has_package_files
        if kind is TargetKind.SYSTEM:
            # Installing runs ldconfig, which makes the link that a soname needs.
            return "/" not in needed and in_library_folder(shipped)
        # Activating an environment puts this folder on PATH, and its Python has an RPATH.
        is_searched = folder == "Library/bin" or (library.is_module and folder == "lib")
        return kind is TargetKind.CONDA and has_name and is_searched

    @cached_property
    def has_package_files(self) -> bool:
        """Whether the tree is made to be installed, and is not just a folder of libraries."""
        patterns = (f"{top}/{name}" for top in _PACKAGE_FOLDERS for name in ("cmake", "pkgconfig"))
        return any(any(self.target.folder.glob(pattern)) for pattern in patterns)

    def _is_in_dependency(self, location: str, library: Library) -> bool:
        """Whether a search path leads into a required wheel, as `$ORIGIN/../../nvidia` does."""
        if not posixpath.isabs(location) or not posixpath.isabs(library.folder):
            return False
        steps = posixpath.relpath(location, library.folder).split("/")
        first = next((step for step in steps if step != ".."), "")
        return steps[0] == ".." and self.packages.own_folder(first)
