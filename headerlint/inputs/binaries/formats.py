"""Tells a file's format by its first bytes, whatever it is called, and reads it."""

import re
import struct
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import lief

from headerlint.inputs.binaries import archive, elf, macho, pe
from headerlint.inputs.binaries.damage import UnreadableError
from headerlint.model.binaries import Binary, Contents, NameSet
from headerlint.model.mangling import key_of

_HEAD_SIZE = 1 << 16
_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_SCRIPT = re.compile(r"\s*(?:INPUT|GROUP|OUTPUT_FORMAT|OUTPUT_ARCH|SEARCH_DIR|TARGET)\s*\(")
_SCRIPT_INPUTS = re.compile(r"\b(?:INPUT|GROUP)\s*\(((?:[^()]|\([^()]*\))*)\)")
_LINK_TEXT = re.compile(r"[\w./+-]+\.(?:so(?:\.\w+)*|dylib)")
_IDENTIFIER_STRING = re.compile(rb"\b([A-Za-z_]\w+)\0")

lief.logging.disable()


def read_contents(path: Path) -> Contents:
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_SIZE)
            if (inputs := _script_inputs(head)) is not None:
                return Contents(script_inputs=inputs)
            return Contents(binaries=tuple(map(_with_keys, _binaries(path, file, head))))
    except UnreadableError as error:
        return Contents(problem=str(error))
    except (struct.error, ValueError, IndexError, RuntimeError, OverflowError):
        return Contents(problem="its tables are truncated or damaged")


def read_local_symbols(path: Path) -> NameSet:
    with path.open("rb") as file:
        head = file.read(4)
    if head == elf.MAGIC:
        return NameSet.of(elf.local_symbols(path))
    if head in (*macho.MAGICS, macho.UNIVERSAL):
        return NameSet.of(macho.local_symbols(path))
    return NameSet()


def read_strings(path: Path) -> NameSet:
    """The string constants of a shared library that could be the name of a C symbol."""
    with path.open("rb") as file:
        head = file.read(4)
    reader = elf if head == elf.MAGIC else pe if head.startswith(pe.MAGIC) else macho
    sections = reader.constant_data(path)
    return NameSet.of(s.decode() for data in sections for s in _IDENTIFIER_STRING.findall(data))


def _binaries(path: Path, file: BinaryIO, head: bytes) -> list[Binary]:
    size = path.stat().st_size
    if head.startswith(elf.MAGIC):
        return [elf.read(path, head)]
    if head.startswith(pe.MAGIC):
        return [pe.read(path)]
    if head.startswith(macho.MAGICS):
        return macho.read(path)
    if head.startswith(archive.MAGIC):
        return list(filter(None, [archive.read(file, 0, size)]))
    if head.startswith(macho.UNIVERSAL):
        slices = macho.slices(head, size)
        file.seek(slices[0][0])
        if file.read(len(archive.MAGIC)) != archive.MAGIC:
            return macho.read(path)
        return list(filter(None, (archive.read(file, *place) for place in slices)))
    if head.startswith(archive.THIN_MAGIC):
        raise UnreadableError(
            "it is a thin archive, which names its objects and does not hold them"
        )
    if head.startswith(b"version https://git-lfs"):
        raise UnreadableError("it is a Git LFS pointer, not the library")
    if not head:
        raise UnreadableError("it is empty")
    raise UnreadableError("it is not an ELF, PE or Mach-O library, nor an archive")


def _script_inputs(head: bytes) -> tuple[str, ...] | None:
    if b"\0" in head:
        return None
    text = _COMMENT.sub(" ", head.decode(errors="replace"))
    if _SCRIPT.match(text):
        words = re.findall(r'[^\s,()"]+', " ".join(_SCRIPT_INPUTS.findall(text)))
        return tuple(word for word in words if word != "AS_NEEDED")
    # A zip tool that knows no symbolic links leaves the link's text in a plain file.
    return (text,) if _LINK_TEXT.fullmatch(text) else None


def _with_keys(binary: Binary) -> Binary:
    return replace(binary, keys=tuple(map(key_of, binary.exports)))
