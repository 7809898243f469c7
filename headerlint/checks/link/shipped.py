"""Finds and reads the libraries of a run."""

import hashlib
import os
import posixpath
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from headerlint.checks.link.libraries import Library, with_numbered_exports
from headerlint.checks.link.loading import search_locations
from headerlint.context.run import Run
from headerlint.errors import TargetError
from headerlint.inputs.binaries.reader import Reader, ReaderLostError
from headerlint.model.binaries import Contents, NameSet, has_library_suffix
from headerlint.model.report import Notice
from headerlint.model.target import Target

T = TypeVar("T")

_SHA1 = partial(hashlib.sha1, usedforsecurity=False)
_SLOW_TO_HASH = 16 << 20
_SETTLED_SECONDS = 2
_SHORTEST_TIMEOUT = 60
_PHASE = "Reading libraries"


@dataclass
class Shipped:
    libraries: list[Library] = field(default_factory=list)
    scripts: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Linker scripts by path, with the libraries that they name."""
    notices: list[Notice] = field(default_factory=list)
    """One for each file that is unreadable."""
    unreadable: list[str] = field(default_factory=list)
    """The names of those files."""


@dataclass(frozen=True)
class _LibraryFile:
    path: str
    location: str
    on_disk: Path


def _files_of(target: Target) -> list[_LibraryFile]:
    folder = Path(os.path.abspath(target.folder)).as_posix()
    return [
        _LibraryFile(path, posixpath.normpath(f"{folder}/{path}"), on_disk)
        for path, on_disk in sorted(target.libraries.items())
    ]


def named_files(paths: Iterable[Path], inside: Path | None = None) -> dict[str, Path]:
    """The libraries that `--lib` names, each by what findings will call it."""
    found: dict[str, Path] = {}
    for given in paths:
        path = Path(os.path.abspath(given))
        if not path.exists():
            raise TargetError(f"--lib {given}: there is no such file or folder.")
        files = [path]
        if path.is_dir():
            files = sorted(
                f for f in path.rglob("*") if has_library_suffix(f.as_posix()) and not f.is_dir()
            )
        if not files:
            raise TargetError(
                f"--lib {given} holds no libraries.",
                "Their names end in .so, .dylib, .dll, .pyd, .a or .lib.",
            )
        for file in files:
            base = inside if inside and file.is_relative_to(inside) else path.parent
            name = file.relative_to(base).as_posix()
            found[name if found.get(name, file) == file else file.as_posix()] = file
    return found


class LibraryReader:
    """Reads each distinct content once, through the result cache."""

    def __init__(self, run: Run, reader: Reader) -> None:
        self._run = run
        self._reader = reader
        self._supplied: dict[str, list[Library]] = {}

    def target(self, *, own_only: bool = False) -> Shipped:
        """The target's libraries and those of `--lib`."""
        target = self._run.target
        folder = Path(os.path.abspath(target.folder))
        named = {} if own_only else named_files(self._run.settings.libs, folder)
        return self._read(_files_of(target), named)

    def supplied(self, name: str) -> list[Library]:
        """Reads a dependency's libraries of one file name: a whole system may be at hand."""
        if name not in self._supplied:
            files = self._supplied_files.get(name.lower(), [])
            self._supplied[name] = self._read_all(files).libraries
        return self._supplied[name]

    @cached_property
    def _supplied_files(self) -> dict[str, list[_LibraryFile]]:
        found: dict[str, list[_LibraryFile]] = {}
        for dependency in self._run.target.supplied:
            for file in _files_of(dependency):
                found.setdefault(posixpath.basename(file.path).lower(), []).append(file)
        return found

    def files(self, named: Mapping[str, Path]) -> Shipped:
        return self._read([], named)

    def _read(self, own: Sequence[_LibraryFile], named: Mapping[str, Path]) -> Shipped:
        files = {file.location: file for file in own}
        given = {path.as_posix() for path in named.values()}
        for name, path in named.items():
            files.setdefault(path.as_posix(), _LibraryFile(name, path.as_posix(), path))
        shipped = self._read_all(list(files.values()))
        # A library that is named alone still has its neighbours, where its search path leads.
        while neighbours := {
            file.location: file
            for library in shipped.libraries
            if given.intersection(library.locations)
            for file in _neighbours(library)
            if file.location not in files
        }:
            files |= neighbours
            given |= neighbours.keys()
            shipped = self._read_all(list(files.values()))
        return shipped

    def _read_all(self, files: Sequence[_LibraryFile]) -> Shipped:
        shipped = Shipped()
        copies: dict[tuple[str, str], list[_LibraryFile]] = {}
        for file in files:
            try:
                # A link or a copy in another folder has another $ORIGIN.
                place = posixpath.dirname(file.location)
                copies.setdefault((self.digest(file.on_disk), place), []).append(file)
            except OSError as error:
                broken = file.on_disk.is_symlink()
                problem = "it is a link that leads to no file" if broken else error.strerror
                shipped.notices.append(_unreadable(file.path, problem or str(error)))
        for done, ((digest, _), same) in enumerate(copies.items()):
            self._run.progress(_PHASE, done, len(copies))
            self._add(shipped, digest, same)
        if copies:
            self._run.progress(_PHASE, len(copies), len(copies))
        shipped.libraries = with_numbered_exports(shipped.libraries)
        return shipped

    def _add(self, shipped: Shipped, digest: str, same: list[_LibraryFile]) -> None:
        on_disk = same[0].on_disk
        try:
            contents = self._remember(digest, Contents, partial(self._reader.contents, on_disk))
        except ReaderLostError as error:
            contents = Contents(problem=str(error))
        if contents.problem:
            real = min(same, key=lambda file: file.on_disk.is_symlink())
            shipped.notices.append(_unreadable(real.path, contents.problem))
            shipped.unreadable += [posixpath.basename(file.path) for file in same]
        if contents.script_inputs is not None:
            shipped.scripts[same[0].path] = contents.script_inputs
        for binary in contents.binaries:
            soname = posixpath.basename(binary.soname)
            same.sort(key=lambda f: (posixpath.basename(f.path) != soname, f.on_disk.is_symlink()))
            library = Library(
                path=same[0].path,
                locations=tuple(file.location for file in same),
                binary=binary,
                read_locals=partial(
                    self._names, f"locals {digest}", self._reader.local_symbols, on_disk
                ),
                read_strings=partial(
                    self._names, f"strings {digest}", self._reader.strings, on_disk
                ),
            )
            shipped.libraries.append(library)

    def _names(self, key: str, read: Callable[[Path], NameSet], on_disk: Path) -> NameSet:
        try:
            return self._remember(key, NameSet, partial(read, on_disk))
        except ReaderLostError:
            return NameSet()  # Findings then say "hidden or absent", as if it were stripped.

    def _remember(self, digest: str, kind: type[T], read: Callable[[], T]) -> T:
        def with_retry() -> T:
            try:
                return read()
            except ReaderLostError:
                return read()

        value: T = self._run.engine.remember(f"library-{kind.__name__}", digest, kind, with_retry)
        return value

    def digest(self, path: Path) -> str:
        """A hash of the library's content, cached for a large file that has not changed."""

        def compute() -> str:
            with path.open("rb") as file:
                return hashlib.file_digest(file, _SHA1).hexdigest()

        status = path.stat()
        if not path.is_file():
            raise OSError(0, "it is not a regular file")
        # A file that has only just been written may change again with the same time stamp.
        if status.st_size < _SLOW_TO_HASH or time.time() - status.st_ctime < _SETTLED_SECONDS:
            return compute()
        stamp = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        digest: str = self._run.engine.remember("library-digest", f"{path!r}{stamp}", str, compute)
        return digest


def _neighbours(library: Library) -> Iterator[_LibraryFile]:
    binary = library.binary
    fixed = tuple(path for path in (*binary.rpath, *binary.runpath) if path.startswith("/"))
    for needed in binary.needed:
        for location in search_locations(needed, [library]):
            # A fixed path leads to this machine's own files, which must not change a verdict.
            relative = location.startswith("/") or ":" in location
            if relative and not location.startswith((*fixed, needed)) and os.path.isfile(location):
                step = posixpath.relpath(location, library.folder)
                path = posixpath.normpath(posixpath.join(posixpath.dirname(library.path), step))
                yield _LibraryFile(path, location, Path(location))
                break


def _unreadable(path: str, problem: str) -> Notice:
    return Notice(message=f"The library `{path}` is unreadable: {problem}.", incomplete=True)


@contextmanager
def open_reader(run: Run) -> Iterator[LibraryReader]:
    """Opens a reader. A `Library` reads its local symbols on demand, so only inside the block."""
    with Reader(max(run.settings.timeout, _SHORTEST_TIMEOUT)) as reader:
        yield LibraryReader(run, reader)
