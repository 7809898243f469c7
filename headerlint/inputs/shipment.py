"""Lists the files that a library ships, before it is known which of them are its headers."""

import os
from collections import deque
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from headerlint.inputs.prefixes import kind_of_prefix, prefix_around
from headerlint.model.target import Dependency, Installed, TargetKind

_TOOL_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".tox", ".nox", ".venv", ".cache", "__pycache__", "__MACOSX"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache", "node_modules", "CMakeFiles"}
)


@dataclass(frozen=True, kw_only=True)
class Shipment:
    name: str
    folder: Path
    files: tuple[str, ...]
    """Sorted, relative to the folder. An installed package has some that start with `../`."""
    omitted: frozenset[str] = frozenset()
    """The members of its archive that were not unpacked."""
    place: str = ""
    """The end of the folder's path that an include may spell. It omits temporary folders."""
    distribution: str = ""
    site: Path | None = None
    """The folder that holds the distribution's metadata."""
    platform_tags: tuple[str, ...] = ()
    built_for: str = ""
    dependencies: tuple[Dependency, ...] = ()
    """Those that a package manager would install."""
    invalid_requirements: tuple[str, ...] = ()
    packaged: bool = False
    """The folder is the top of a wheel, or the `site-packages` that one was installed in."""
    split: bool = False
    """One build was split into several packages, and the others may be absent."""
    temporary: bool = False
    is_packed: bool = False
    unreadable: tuple[str, ...] = ()
    dangling: tuple[str, ...] = ()
    """Links that lead nowhere, as into another package."""
    package: str = ""
    is_rooted: bool = False
    placeholders: tuple[str, ...] = ()

    @property
    def installed(self) -> Installed:
        return Installed(
            package=self.package,
            is_rooted=self.is_rooted,
            placeholders=self.placeholders,
            omitted=self.omitted,
        )

    @property
    def kind(self) -> TargetKind:
        if self.packaged or self.distribution:
            return TargetKind.WHEEL
        return kind_of_prefix(prefix_around(self.folder))

    def relative(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.folder)).as_posix()

    def has(self, path: Path) -> bool:
        """Whether the file or folder exists once the package is installed."""
        return os.path.exists(path) or self.relative(Path(os.path.realpath(path))) in self._unseen

    @cached_property
    def _unseen(self) -> set[str]:
        parents = {path.rpartition("/")[0] for path in self.omitted}
        return {
            *self.omitted,
            *parents,
            *(str(p) for f in parents for p in PurePosixPath(f).parents),
        }


def absolute(name: str) -> Path:
    """Makes a path absolute. It keeps a link's name, unless a `..` needs the link resolved."""
    return Path(os.path.realpath(name) if ".." in Path(name).parts else os.path.abspath(name))


def list_folder(folder: Path, name: str) -> Shipment:
    listing = walk(folder)
    return Shipment(
        name=name,
        folder=folder,
        files=tuple(listing.files),
        place=folder.as_posix(),
        unreadable=tuple(listing.unreadable),
        dangling=tuple(listing.broken),
    )


@dataclass
class Listing:
    """Paths with `/`, relative to the folder that was listed."""

    files: list[str] = field(default_factory=list)
    """Regular files and links to them. A folder with several names is here under one."""
    repeats: list[str] = field(default_factory=list)
    """The files of such a folder under its other names."""
    aliases: dict[str, str] = field(default_factory=dict)
    """Maps each repeat, and each link to a listed file, to the path in `files`."""
    broken: list[str] = field(default_factory=list)
    """Links that lead nowhere, pipes and devices."""
    unreadable: list[str] = field(default_factory=list)
    """Folders that could not be listed."""


def walk(folder: Path) -> Listing:
    """Lists the files under a folder, following symbolic links without looping."""
    top = os.path.realpath(folder)
    listing = Listing()
    # For each real folder, the prefix under which it was first listed.
    names: dict[str, str] = {}
    pending = [(top, "")]
    folder_links: deque[tuple[str, str]] = deque()
    file_links: dict[str, str] = {}

    def note(entry: os.DirEntry[str], path: str) -> None:
        if entry.is_file(follow_symlinks=False):
            listing.files.append(path)
        elif os.path.isfile(entry):
            listing.files.append(path)
            file_links[path] = os.path.realpath(entry)
        elif not os.path.isdir(entry):
            listing.broken.append(path)
        elif Path(real := os.path.realpath(entry)) not in Path(top).parents:
            folder_links.append((real, f"{path}/"))

    while pending or folder_links:
        # Links come last, so that a folder keeps its real name where it has one.
        real, prefix = pending.pop() if pending else folder_links.popleft()
        first = names.setdefault(real, prefix)
        try:
            with os.scandir(real) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
        except OSError:
            listing.unreadable.append(prefix.rstrip("/") or ".")
            continue
        if prefix and any(entry.name == "pyvenv.cfg" for entry in entries):
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in _TOOL_FOLDERS:
                    pending.append((entry.path, f"{prefix}{entry.name}/"))
            elif first == prefix:
                note(entry, prefix + entry.name)
            elif os.path.isfile(entry):
                # Links to folders are not followed from a repeat, which ends every loop.
                listing.repeats.append(prefix + entry.name)
                listing.aliases[prefix + entry.name] = first + entry.name
    for path, real in file_links.items():
        parent, name = os.path.split(real)
        if parent in names:
            listing.aliases[path] = names[parent] + name
    listing.files.sort()
    return listing
