"""Checks an archive's members against the safety limits, and writes them to disk."""

import os
import posixpath
import re
import shutil
import tempfile
from pathlib import Path
from typing import IO

from headerlint.errors import TargetError
from headerlint.inputs.kinds import has_header_suffix, is_build_file, is_includable, is_library

MAX_MEMBERS = 250_000
MAX_DEPTH = 100
MAX_TOTAL_BYTES = 32 << 30
MAX_HEADER_BYTES = 256 << 20
MAX_TOTAL_HEADER_BYTES = 4 << 30
MAX_RATIO = 200
"""The limit on unpacked over packed size. It applies above `MAX_HEADER_BYTES` only."""

_ABSOLUTE = re.compile(r"/|[A-Za-z]:")
_CONDA_RECORDS = ("info/index.json", "info/paths.json")
_CHUNK = 1 << 20
_FIRST_CHUNK = 1 << 14


class Unpacker:
    """Links are made last, so that no file is ever written through one."""

    def __init__(self, archive: Path, folder: Path, libraries: bool) -> None:
        self.folder = Path(os.path.realpath(folder))
        self.stopped = False
        """Tells the writes of other threads to give up."""
        self.omitted: set[str] = set()
        """The files and folders that were not written, as no check reads them."""
        self.rooted = False
        """The archive unpacks at `/`, so an absolute link leads to another of its members."""
        self._archive = archive
        self._packed = archive.stat().st_size
        self._libraries = libraries
        self._count = self._bytes = self._header_bytes = 0
        self._folders = {""}
        self._by_folded_name: dict[str, str] = {}
        self._links: dict[str, str] = {}
        self._hard_links: dict[str, str] = {}

    def admit(self, written: str, size: int, packed: int | None = None) -> str:
        """The member's path, if it stays inside the archive and the archive within the limits."""
        name = self._inside(written, written)
        header = has_header_suffix(name)
        self._count += 1
        self._bytes += size
        self._header_bytes += size if header else 0
        if self._count > MAX_MEMBERS:
            raise self._too_big(f"it has more than {MAX_MEMBERS:,} members")
        if name.count("/") > MAX_DEPTH:
            raise self._too_big(f"its folders are nested more than {MAX_DEPTH} deep")
        if self._bytes > MAX_TOTAL_BYTES:
            raise self._too_big(f"its unpacked size is over {MAX_TOTAL_BYTES >> 30} GiB")
        if header and size > MAX_HEADER_BYTES:
            raise self._too_big(f"the size of '{name}' is over {MAX_HEADER_BYTES >> 20} MiB")
        if self._header_bytes > MAX_TOTAL_HEADER_BYTES:
            raise self._too_big(f"its headers' size is over {MAX_TOTAL_HEADER_BYTES >> 30} GiB")
        for unpacked, held_in in ((size, packed), (self._bytes, self._packed)):
            if held_in is not None and unpacked > max(MAX_HEADER_BYTES, MAX_RATIO * held_in):
                raise self._too_big(f"it unpacks to over {MAX_RATIO} times its size, at '{name}'")
        self.omitted.add(name)
        return name

    def wants(self, name: str) -> bool:
        if is_library(name):
            return self._libraries
        is_metadata = name in _CONDA_RECORDS or name.endswith("/__init__.py")
        return is_includable(name) or is_build_file(name) or is_metadata

    def write(self, name: str, content: IO[bytes]) -> None:
        chunk = content.read(_FIRST_CHUNK)
        if b"\0" in chunk and not (is_library(name) or has_header_suffix(name)):
            return
        self._make_parent(name)
        twin = self._by_folded_name.setdefault(name.casefold(), name)
        if twin != name and os.path.exists(self.folder / name):
            raise TargetError(
                f"{self._archive} holds both '{twin}' and '{name}', which are one file here.",
                "Set TMPDIR to a folder on a file system that tells case apart.",
            )
        self.omitted.discard(name)
        try:
            with open(os.path.join(self.folder, name), "wb") as file:
                while chunk and not self.stopped:
                    file.write(chunk)
                    chunk = content.read(_CHUNK)
        except IsADirectoryError as error:
            raise self._clash(name) from error

    def add_link(self, name: str, destination: str) -> None:
        if self.rooted and destination.startswith("/"):
            destination = posixpath.relpath(destination, posixpath.dirname(f"/{name}"))
        self._inside(posixpath.join(posixpath.dirname(name), destination), name)
        self.omitted.discard(name)
        self._links[name] = destination

    def add_hard_link(self, name: str, original: str) -> None:
        self._hard_links[name] = self._inside(original, name)

    def make_links(self) -> None:
        for name in (*self._hard_links, *self._links):
            self._make_parent(name)
        for name, original in self._hard_links.items():
            if os.path.isfile(self.folder / original) and not os.path.exists(self.folder / name):
                os.link(self.folder / original, self.folder / name)
        for name, destination in self._links.items():
            try:
                (self.folder / name).symlink_to(destination)
            except FileExistsError as error:
                raise self._clash(name) from error
            except OSError:
                # Windows lets few users make links.
                if os.path.isfile(file := (self.folder / name).parent / destination):
                    shutil.copyfile(file, self.folder / name)
                elif os.path.isdir(file) and file.resolve() not in (self.folder / name).parents:
                    shutil.copytree(file, self.folder / name)
        # Each link stays inside as written, but one may lead through another.
        for name in self._links:
            if not Path(os.path.realpath(self.folder / name)).is_relative_to(self.folder):
                raise self._outside(name)

    def no_room(self) -> TargetError:
        return TargetError(
            f"No space is left in {tempfile.gettempdir()} to unpack {self._archive}.",
            "Free some, set TMPDIR to a folder on a larger disk, or use --no-link.",
        )

    def _make_parent(self, name: str) -> None:
        parent = name.rpartition("/")[0]
        if parent not in self._folders:
            try:
                os.makedirs(self.folder / parent, exist_ok=True)
            except (FileExistsError, NotADirectoryError) as error:
                raise self._clash(parent) from error
            self._folders.add(parent)

    def _inside(self, path: str, member: str) -> str:
        # Some Windows tools write their own separator, against the zip specification.
        normal = posixpath.normpath(path.replace("\\", "/"))
        if _ABSOLUTE.match(normal) or normal.partition("/")[0] == "..":
            raise self._outside(member)
        return normal

    def _outside(self, member: str) -> TargetError:
        return TargetError(
            f"{self._archive} is unsafe: its member '{member}' points outside the archive.",
            "Pack it with relative paths and links that stay inside it.",
        )

    def _clash(self, name: str) -> TargetError:
        return TargetError(f"{self._archive} is damaged: it holds two kinds of file as '{name}'.")

    def _too_big(self, cause: str) -> TargetError:
        return TargetError(
            f"{self._archive} is too large, beyond the limit for archives: {cause}.",
            "If you trust it, unpack it yourself and check the folder.",
        )
