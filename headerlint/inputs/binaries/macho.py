"""Mach-O libraries, bundles and objects, thin or universal."""

import struct
from collections.abc import Iterator
from pathlib import Path

from lief import MachO

from headerlint.inputs.binaries.damage import UnreadableError, parsed, require_whole, text
from headerlint.model.binaries import Binary, Format, Import, ObjectSymbols, Role

MAGICS = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe")
UNIVERSAL = b"\xca\xfe\xba\xbe"

_CPUS = {7: "i686", 12: "armv7", 0x01000007: "x86_64", 0x0100000C: "aarch64"}
_COMMAND = MachO.LoadCommand.TYPE
# Bits of n_type and n_desc, from <mach-o/nlist.h>.
_DEBUG, _TYPE, _EXTERNAL, _WEAK_REFERENCE, _WEAK_DEFINITION = 0xE0, 0x0E, 0x01, 0x40, 0x80
_MOST_SLICES = 20


def architecture(head: bytes) -> str:
    return _cpu(int.from_bytes(head[4:8], "little"))


def _cpu(number: int) -> str:
    return _CPUS.get(number, f"cpu {number:#x}")


def slices(head: bytes, size: int) -> list[tuple[int, int]]:
    """The offset and the end of each architecture in a universal file."""
    count = int.from_bytes(head[4:8], "big")
    if not 0 < count <= _MOST_SLICES:  # Java's class files have the same magic number.
        raise UnreadableError("it is not an ELF, PE or Mach-O library, nor an archive")
    places = [struct.unpack_from(">II", head, 16 + 20 * index) for index in range(count)]
    require_whole(size, (offset + length for offset, length in places))
    return [(offset, offset + length) for offset, length in places]


def _parse(source: Path | bytes, *, tables: bool) -> MachO.FatBinary:
    config = MachO.ParserConfig()
    config.parse_dyld_exports = tables
    config.parse_dyld_bindings = config.parse_dyld_rebases = False
    return parsed(MachO.parse(source, config=config), "Mach-O")


def _name(symbol: MachO.Symbol) -> str:
    return text(symbol.name).removeprefix("_")


def _is_undefined(symbol: MachO.Symbol) -> bool:
    return symbol.raw_type == _EXTERNAL and not symbol.value and not symbol.has_export_info


def read(path: Path) -> list[Binary]:
    universal = _parse(path, tables=True)
    found = [_binary(macho, path.stat().st_size) for macho in universal]
    return parsed(found or None, "Mach-O")


def _binary(macho: MachO.Binary, size: int) -> Binary:
    ends = [segment.file_offset + segment.file_size for segment in macho.segments]
    require_whole(size, (macho.fat_offset + end for end in (macho.header.sizeof_cmds, *ends)))
    if macho.symbol_command is None:
        raise UnreadableError("it is a Mach-O file with no symbol table")
    own = [lib for lib in macho.libraries if lib.command == _COMMAND.ID_DYLIB]
    loaded = [lib for lib in macho.libraries if lib.command != _COMMAND.ID_DYLIB]
    exports, weak, imports = set(), set(), []
    for symbol in macho.symbols:
        if symbol.has_export_info:
            exports.add(_name(symbol))
            if symbol.description & _WEAK_DEFINITION:
                weak.add(_name(symbol))
        elif _is_undefined(symbol) and not symbol.description & _WEAK_REFERENCE:
            ordinal = symbol.description >> 8
            source = loaded[ordinal - 1] if 0 < ordinal <= len(loaded) else None
            if not source or source.command != _COMMAND.LOAD_WEAK_DYLIB:
                imports.append(Import(_name(symbol), text(source.name) if source else ""))
    return Binary(
        format=Format.MACHO,
        role=Role.SHARED,
        arch=_cpu(macho.header.cpu_type.value),
        soname=text(own[0].name) if own else "",
        needed=tuple(text(lib.name) for lib in loaded if lib.command != _COMMAND.LOAD_WEAK_DYLIB),
        reexported=tuple(
            text(lib.name) for lib in loaded if lib.command == _COMMAND.REEXPORT_DYLIB
        ),
        rpath=tuple(text(command.path) for command in macho.rpaths),
        exports=tuple(sorted(exports)),
        weak=tuple(sorted(weak)),
        imports=tuple(imports),
    )


def local_symbols(path: Path) -> Iterator[str]:
    universal = _parse(path, tables=False)
    for macho in universal:
        for symbol in macho.symbols:
            if symbol.raw_type & _TYPE and not symbol.raw_type & (_DEBUG | _EXTERNAL):
                yield _name(symbol)


def constant_data(path: Path) -> list[bytes]:
    universal = _parse(path, tables=False)
    return [
        bytes(s.content) for macho in universal for s in macho.sections if s.name == "__cstring"
    ]


def object_symbols(data: bytes) -> ObjectSymbols:
    universal = _parse(data, tables=False)
    found = ObjectSymbols()
    for symbol in parsed(universal.at(0), "Mach-O").symbols:
        if _is_undefined(symbol):
            if not symbol.description & _WEAK_REFERENCE:
                found.undefined.append(text(symbol.name))
        elif symbol.raw_type & _EXTERNAL and not symbol.raw_type & _DEBUG:
            names = found.weak if symbol.description & _WEAK_DEFINITION else found.strong
            names.append(text(symbol.name))
    return found
