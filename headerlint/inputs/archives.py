"""Unpacks what a check needs of an archive or a package, and nothing outside the given folder."""

import bz2
import errno
import gzip
import lzma
import os
import posixpath
import re
import shutil
import stat
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import IO, Any, Self

import arpy

from headerlint.cxx.directives import embeds
from headerlint.errors import TargetError
from headerlint.inputs.members import Unpacker
from headerlint.model.target import Target

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\x5d\x00\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
}
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    EOFError,
    ValueError,
    RecursionError,
    arpy.ArchiveFormatError,
)
_DEBIAN = b"!<arch>\ndebian-binary"
_CONDA_PART = re.compile(r"(?:info|pkg)-[^/]+\.tar\.zst")
_TAR_MAGIC = slice(257, 262)
_MOST_DEBIAN_PARTS = 16
_LONGEST_LINK = 4096
_LARGE = 1 << 20
_LONG_HEADERS = b"LKxgX"
"""The kinds of tar header whose data, such as a long name, is read into memory."""
_THREADS = 3


def unpack(archive: Path, folder: Path, libraries: bool) -> frozenset[str]:
    """Unpacks the archive, and returns the members that it left out."""
    unpacker = Unpacker(archive, folder, libraries)
    try:
        with archive.open("rb") as file:
            start = file.read(tarfile.BLOCKSIZE)
            if start[_TAR_MAGIC] == b"ustar" or start.startswith(tuple(_DECOMPRESSORS)):
                _unpack_tar(file, unpacker)
            elif start.startswith(_DEBIAN):
                _unpack_debian(file, unpacker)
            elif start.startswith(b"PK"):
                (_unpack_conda if archive.suffix == ".conda" else _unpack_zip)(archive, unpacker)
            else:
                raise _no_archive(archive, start)
        unpacker.make_links()
    except _DAMAGE as error:
        raise _damaged(archive, error) from error
    except NotImplementedError as error:
        raise TargetError(f"Cannot unpack {archive}: {error}.", "Unpack it yourself.") from error
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise unpacker.no_room() from error
        # gzip and bz2 report bad data as an OSError with no errno.
        if error.errno is None:
            raise _damaged(archive, error) from error
        raise TargetError(f"Cannot unpack {archive}: {error.strerror}.") from error
    return frozenset(unpacker.omitted)


def refuse_embeds(target: Target) -> None:
    """Refuses an archive whose `#embed` could read a file of this machine into a message."""
    for path, file in target.files.items():
        for line, written in embeds(file.read_bytes()):
            places = (folder / (written or "/") for folder in (file.parent, *target.roots))
            if not all(place.resolve().is_relative_to(target.folder) for place in places):
                raise TargetError(
                    f"{target.name} is unsafe: the `#embed` at {path}:{line} may read outside it.",
                    "If you trust it, unpack it yourself and check the folder.",
                )


def _damaged(archive: Path, error: Exception) -> TargetError:
    cause = "its index is missing" if "not a zip file" in str(error) else str(error)
    return TargetError(
        f"{archive} is a truncated or damaged archive: {cause or 'it ends too soon'}.",
        "Download or build it again.",
    )


def _no_archive(path: Path, start: bytes) -> TargetError:
    hint = "A target is a folder, or a .whl, .deb, .conda, .zip or .tar.* archive."
    if start.startswith(b"version https://git-lfs"):
        hint = "It is a Git LFS pointer: run 'git lfs pull'."
    elif start.lstrip().lower().startswith((b"<!doctype", b"<html", b"<?xml")):
        hint = "It holds a web page, so its download probably failed."
    return TargetError(f"{path} is {'not an archive' if start else 'empty, not an archive'}.", hint)


def _unpack_debian(file: IO[bytes], unpacker: Unpacker) -> None:
    """Lays the package out as `dpkg-deb --raw-extract` does."""
    unpacker.rooted = True
    file.seek(0)
    found = islice(arpy.Archive(fileobj=file), _MOST_DEBIAN_PARTS)
    parts = {part.header.name.partition(b".tar")[0]: part for part in found}
    if not {b"control", b"data"} <= parts.keys():
        raise EOFError("it lacks control.tar or data.tar")
    _unpack_tar(parts[b"control"], unpacker, under="DEBIAN")
    _unpack_tar(parts[b"data"], unpacker)


def _unpack_conda(path: Path, unpacker: Unpacker) -> None:
    with zipfile.ZipFile(path) as archive:
        parts = [m for m in archive.infolist() if _CONDA_PART.fullmatch(m.filename)]
        if len(parts) != 2 or any(part.flag_bits & 1 for part in parts):
            raise EOFError("it lacks info-*.tar.zst or pkg-*.tar.zst")
        for part in parts:
            with archive.open(part) as file:
                _unpack_tar(file, unpacker)


def _unpack_zip(path: Path, unpacker: Unpacker) -> None:
    with zipfile.ZipFile(path) as archive:
        wanted: dict[str, zipfile.ZipInfo] = {}
        for member in archive.infolist():
            name = unpacker.admit(member.filename, member.file_size, member.compress_size)
            if member.flag_bits & 1:
                raise TargetError(f"{path} is encrypted.", "Unpack it yourself.")
            if stat.S_ISLNK(member.external_attr >> 16):
                with archive.open(member) as link:
                    unpacker.add_link(name, os.fsdecode(link.read(_LONGEST_LINK)))
            elif not member.filename.endswith(("/", "\\")) and unpacker.wants(name):
                wanted[name] = member
        if sum(m.file_size for m in wanted.values()) > shutil.disk_usage(unpacker.folder).free:
            raise unpacker.no_room()

        def extract(name: str, source: zipfile.ZipFile) -> None:
            with source.open(wanted[name]) as content:
                unpacker.write(name, content)

        def extract_apart(names: list[str]) -> None:
            with zipfile.ZipFile(path) as own:
                for name in names:
                    extract(name, own)

        # Only large members gain from threads, because inflating them releases the GIL.
        large = [name for name in wanted if wanted[name].file_size >= _LARGE]
        large.sort(key=lambda name: -wanted[name].file_size)
        with ThreadPoolExecutor() as pool:
            try:
                shares = [large[first::_THREADS] for first in range(min(_THREADS, len(large)))]
                jobs = [pool.submit(extract_apart, share) for share in shares]
                for name, member in wanted.items():
                    if member.file_size < _LARGE:
                        extract(name, archive)
                for job in jobs:
                    job.result()
            finally:
                unpacker.stopped = True


class _StrictMember(tarfile.TarInfo):
    """tarfile takes a bad or missing header for the archive's end, and would lose the rest."""

    @classmethod
    def fromtarfile(cls, tarfile_: tarfile.TarFile, /) -> Self:
        try:
            return super().fromtarfile(tarfile_)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError("a tar header is bad or missing") from error

    def _proc_member(self, tarfile_: tarfile.TarFile) -> tarfile.TarInfo:
        if self.type in _LONG_HEADERS and self.size > _LARGE:
            raise tarfile.ReadError(f"a tar header is longer than {_LARGE >> 20} MiB")
        return super()._proc_member(tarfile_)  # type: ignore[misc, no-any-return]


def _unpack_tar(file: IO[bytes], unpacker: Unpacker, under: str = "") -> None:
    file.seek(0)
    start = file.read(tarfile.BLOCKSIZE)
    file.seek(0)
    fitting = (how(file) for magic, how in _DECOMPRESSORS.items() if start.startswith(magic))
    stream = file if start[_TAR_MAGIC] == b"ustar" else next(fitting, file)
    with stream, tarfile.TarFile(fileobj=stream, tarinfo=_StrictMember) as archive:
        for member in archive:
            name = posixpath.join(under, unpacker.admit(member.name, member.size))
            if member.issym():
                unpacker.add_link(name, member.linkname)
            elif member.islnk():
                unpacker.add_hard_link(name, member.linkname)
            elif unpacker.wants(name) and (content := archive.extractfile(member)):
                unpacker.write(name, content)
        # The checksum of a compressed stream is at its very end, behind the archive's padding.
        stream.read(_LARGE)
