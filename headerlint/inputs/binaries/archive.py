"""Static and import libraries. LIEF reads their members; it has no reader for `ar` itself."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

from headerlint.inputs.binaries import elf, macho, pe
from headerlint.inputs.binaries.damage import UnreadableError, require_whole, text
from headerlint.model.binaries import Binary, Format, Import, ObjectSymbols, Role
from headerlint.model.mangling import undecorate

MAGIC = b"!<arch>\n"
THIN_MAGIC = b"!<thin>\n"

_HEADER_SIZE = 60
_BITCODE = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
_LARGEST_READ_IN_FULL = 64 << 20
"""Of a larger archive only the index is read: what it defines, and not what it needs."""
_LARGEST_IMPORT_MEMBER = 1 << 13
_COMPILER_DATA = ("??_C@", "??_R", "?$TSS", "__real@", "__xmm@", "__ymm@", "_CT??")
"""MSVC's string literals, constants and type records: most of an archive's symbols."""
_OBJECT_READERS: dict[Format, Callable[[bytes], ObjectSymbols]] = {
    Format.ELF: elf.object_symbols,
    Format.PE: pe.object_symbols,
    Format.MACHO: macho.object_symbols,
}


@dataclass(frozen=True)
class _Member:
    name: bytes
    offset: int
    size: int

    @property
    def is_table(self) -> bool:
        return self.name in (b"/", b"//", b"/SYM64/") or self.name.startswith((b"__.SYMDEF", b"/<"))

    def read(self, file: BinaryIO, most: int | None = None) -> bytes:
        file.seek(self.offset)
        return file.read(min(self.size, most or self.size))


def _members(file: BinaryIO, start: int, end: int) -> Iterator[_Member]:
    position = start + len(MAGIC)
    while position < end:
        require_whole(end, [position + _HEADER_SIZE])
        file.seek(position)
        header = file.read(_HEADER_SIZE)
        if not header.endswith(b"`\n") or not header[48:58].strip().isdigit():
            raise UnreadableError(f"the archive is damaged at byte {position:,}")
        name, size, offset = header[:16].rstrip(), int(header[48:58]), position + _HEADER_SIZE
        require_whole(end, [offset + size])
        position = offset + size + size % 2
        if name.startswith(b"#1/"):  # BSD puts a long name before the data.
            length = int(name[3:])
            name, offset, size = file.read(length).rstrip(b"\0"), offset + length, size - length
        yield _Member(name, offset, size)


def _index(file: BinaryIO, first: _Member, start: int, end: int) -> list[str] | None:
    """The symbols that the linker can find in the archive."""
    data = first.read(file) if first.is_table else b""
    wide = b"64" in first.name
    width, code = (8, "Q") if wide else (4, "I")
    if first.name in (b"/", b"/SYM64/"):
        (count,) = struct.unpack_from(f">{code}", data)
        members = struct.unpack_from(f">{count}{code}", data, width)
        names = data[width * (count + 1) :].split(b"\0")[:count]
    elif first.name.startswith(b"__.SYMDEF"):
        (length,) = struct.unpack_from(f"<{code}", data)
        entries = struct.unpack_from(f"<{length // width}{code}", data, width)
        members, strings = entries[1::2], data[length + 2 * width :]
        names = [strings[at : strings.index(b"\0", at)] for at in entries[::2]]
    else:
        return None
    # An archive that is cut between two members looks whole, but for its index.
    require_whole(end, (start + member + _HEADER_SIZE for member in members))
    return list(map(text, names))


def _platform(head: bytes) -> tuple[Format, str] | None:
    if head.startswith(elf.MAGIC):
        return Format.ELF, elf.architecture(head)
    if head.startswith(macho.MAGICS):
        return Format.MACHO, macho.architecture(head)
    if head.startswith(_BITCODE):
        return Format.BITCODE, ""
    arch = pe.object_architecture(head)
    return (Format.PE, arch) if arch else None


def read(file: BinaryIO, start: int, end: int) -> Binary | None:
    """Reads the archive between two offsets; None if it is empty, as glibc's libpthread.a is."""
    members = list(_members(file, start, end))
    index = _index(file, members[0], start, end) if members else None
    contents = [member for member in members if not member.is_table]
    if not contents:
        return None
    platforms = {member: _platform(member.read(file, 64)) for member in contents}
    known = [platform for platform in platforms.values() if platform]
    if not known:
        raise UnreadableError("the archive holds no ELF, COFF or Mach-O object")
    format_, arch = next((p for p in known if p[0] is not Format.BITCODE), known[0])
    objects = [member for member in contents if platforms[member] == (format_, arch)]

    defined = set(index or ())
    weak: set[str] = set()
    undefined: set[str] = set()
    imports_only = any(symbol.startswith("__imp_") for symbol in defined)
    affordable = end - start <= _LARGEST_READ_IN_FULL and not imports_only
    if format_ in _OBJECT_READERS and (index is None or affordable):
        for member in objects:
            symbols = _OBJECT_READERS[format_](member.read(file))
            defined.update(symbols.strong, symbols.weak)
            weak.update(symbols.weak)
            undefined.update(symbols.undefined)
    elif index is None:
        raise UnreadableError("it is an archive of bitcode with no symbol index")

    def plain(symbol: str) -> str:
        if format_ is Format.PE:
            symbol = symbol.removeprefix("__imp_")
            return undecorate(symbol) if arch == "i686" else symbol
        is_apple = format_ is Format.MACHO or members[0].name.startswith(b"__.SYMDEF")
        return symbol.removeprefix("_") if is_apple and format_ is not Format.ELF else symbol

    small = (m for m in objects if format_ is Format.PE and m.size <= _LARGEST_IMPORT_MEMBER)
    stubs = [member.read(file) for member in small]
    dlls = tuple(dict.fromkeys(filter(None, map(pe.imported_from, stubs))))
    by_ordinal = {
        plain(symbol): ordinal
        for stub in stubs
        if dlls and (ordinal := pe.imported_ordinal(stub)) is not None
        for symbol in pe.object_symbols(stub).strong
    }
    if dlls:
        defined = {symbol for symbol in defined if symbol.startswith("__imp_")}
    exports = {plain(symbol) for symbol in defined if not symbol.startswith(_COMPILER_DATA)}
    return Binary(
        format=format_,
        role=Role.IMPORT if dlls else Role.STATIC,
        arch=arch,
        needed=dlls,
        exports=tuple(sorted(exports)),
        weak=tuple(sorted(exports.intersection(map(plain, weak)))),
        by_ordinal=by_ordinal,
        imports=tuple(map(Import, sorted(set(map(plain, undefined - defined)) - exports))),
    )
