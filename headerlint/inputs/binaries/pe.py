"""Windows DLLs, and the COFF objects in static and import libraries."""

import struct
from pathlib import Path

from lief import COFF, PE

from headerlint.inputs.binaries.damage import parsed, require_whole, text
from headerlint.model.binaries import Binary, Format, Import, ObjectSymbols, Role
from headerlint.model.mangling import undecorate

MAGIC = b"MZ"

_MACHINES = {0x14C: "i686", 0x1C4: "armv7", 0x8664: "x86_64", 0xAA64: "aarch64"}
_EXTENDED_HEADER = b"\0\0\xff\xff"
_SHORT_IMPORT = _EXTENDED_HEADER + b"\0\0"
_SHORT_IMPORT_SIZE = 20
_NAME_TYPE = 0b11100
"""The bits of a short import's flags that say how it is named; all clear for an ordinal."""
_INLINE_COPY = COFF.AuxiliarySectionDefinition.COMDAT_SELECTION.ANY


def _parse(path: Path) -> PE.Binary:
    config = PE.ParserConfig()
    config.parse_signature = config.parse_rsrc = config.parse_reloc = False
    return parsed(PE.parse(path, config), "a DLL")


def read(path: Path) -> Binary:
    pe = _parse(path)
    ends = [s.pointerto_raw_data + s.sizeof_raw_data for s in pe.sections]
    table_end = pe.optional_header.sizeof_headers
    require_whole(path.stat().st_size, (table_end, *ends))
    machine = pe.header.machine.value
    export = pe.get_export()
    entries = list(export.entries) if export else []
    exports = {text(entry.name) for entry in entries}
    arch = _MACHINES.get(machine, f"machine {machine:#x}")
    if arch == "i686":  # Only a __stdcall name keeps its decoration in an export table.
        exports |= {undecorate(name) for name in exports if "@" in name}
    # Delay-loaded DLLs are left out: like weak symbols, they may be absent.
    imports = [
        Import(f"#{entry.ordinal}" if entry.is_ordinal else text(entry.name), text(dll.name))
        for dll in pe.imports
        for entry in dll.entries
    ]
    imports += [_forwarded(entry) for entry in entries if entry.is_forwarded]
    needed = [*(text(dll.name) for dll in pe.imports), *(wanted.library for wanted in imports)]
    return Binary(
        format=Format.PE,
        role=Role.SHARED,
        arch=arch,
        needed=tuple(dict.fromkeys(needed)),
        exports=tuple(sorted(exports - {""})),
        ordinals=tuple(entry.ordinal for entry in entries),
        imports=tuple(imports),
    )


def _forwarded(entry: PE.ExportEntry) -> Import:
    """The import behind an export that stands for another DLL's, spelled `other.function`."""
    place = entry.forward_information
    dll, _, function = f"{text(place.library)}.{text(place.function)}".rpartition(".")
    return Import(function, dll if "." in dll else f"{dll}.dll")


def constant_data(path: Path) -> list[bytes]:
    pe = _parse(path)
    return [bytes(section.content) for section in pe.sections if section.name == ".rdata"]


def object_architecture(head: bytes) -> str | None:
    """A COFF object's architecture, which is all its magic number; None for any other file."""
    offset = 6 if head.startswith(_EXTENDED_HEADER) else 0
    return _MACHINES.get(int.from_bytes(head[offset : offset + 2], "little"))


def imported_from(data: bytes) -> str | None:
    """The DLL that a member of an import library stands for."""
    if data.startswith(_SHORT_IMPORT):
        return text(data[_SHORT_IMPORT_SIZE:].split(b"\0")[1])
    if b".idata$7" not in data or b"_iname" not in data:
        return None
    # GNU tools write ordinary objects, and the name in the one that ends the library.
    coff = parsed(COFF.parse(data), "COFF")
    for section in coff.sections:
        if section.name == ".idata$7" and (name := bytes(section.content).split(b"\0")[0]):
            return text(name)
    return None


def imported_ordinal(data: bytes) -> int | None:
    """The number by which a member of an import library names its export, if it does so."""
    if data.startswith(_SHORT_IMPORT):
        ordinal, flags = struct.unpack_from("<HH", data, _SHORT_IMPORT_SIZE - 4)
        return None if flags & _NAME_TYPE else int(ordinal)
    # GNU tools write the entry of the import table itself, whose top bit marks an ordinal.
    if (header := data.find(b".idata$5")) < 0:
        return None
    size, offset = struct.unpack_from("<II", data, header + 16)
    entry = data[offset : offset + size]
    return int.from_bytes(entry[:2], "little") if entry.endswith(b"\x80") else None


def object_symbols(data: bytes) -> ObjectSymbols:
    if data.startswith(_SHORT_IMPORT):
        return ObjectSymbols([f"__imp_{text(data[_SHORT_IMPORT_SIZE:].split(bytes(1))[0])}"])
    found = ObjectSymbols()
    if data.startswith(_EXTENDED_HEADER) and struct.unpack_from("<H", data, 4)[0] < 2:
        return found  # Compiled with /GL: only Microsoft's linker can read it.
    coff = parsed(COFF.parse(data), "COFF")
    for symbol in coff.symbols:
        if symbol.storage_class != COFF.Symbol.STORAGE_CLASS.EXTERNAL:
            continue
        if symbol.is_undefined:
            found.undefined.append(text(symbol.name))
        else:
            comdat = symbol.section.comdat_info if symbol.section else None
            names = found.weak if comdat and comdat.kind == _INLINE_COPY else found.strong
            names.append(text(symbol.name))
    return found
