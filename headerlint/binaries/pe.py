"""Windows DLLs, and the COFF objects in static and import libraries."""

import struct
from pathlib import Path

from lief import COFF, PE

from headerlint.binaries.damage import parsed, require_whole, text
from headerlint.model.binaries import Binary, Format, Import, Role
from headerlint.model.mangling import undecorate

MAGIC = b"MZ"

_MACHINES = {0x14C: "i686", 0x1C4: "armv7", 0x8664: "x86_64", 0xAA64: "aarch64"}
_EXTENDED_HEADER = b"\0\0\xff\xff"
_SHORT_IMPORT = _EXTENDED_HEADER + b"\0\0"
_SHORT_IMPORT_SIZE = 20


def read(path: Path) -> Binary:
    config = PE.ParserConfig()
    config.parse_signature = config.parse_rsrc = config.parse_reloc = False
    pe = parsed(PE.parse(path, config), "a DLL")
    ends = [s.pointerto_raw_data + s.sizeof_raw_data for s in pe.sections]
    table_end = pe.optional_header.sizeof_headers
    require_whole(path.stat().st_size, (table_end, *ends))
    machine = pe.header.machine.value
    export = pe.get_export()
    exports = {text(entry.name) for entry in export.entries} if export else set()
    arch = _MACHINES.get(machine, f"machine {machine:#x}")
    if arch == "i686":  # Only a __stdcall name keeps its decoration in an export table.
        exports |= {undecorate(name) for name in exports if "@" in name}
    # Delay-loaded DLLs are left out: like weak symbols, they may be absent.
    return Binary(
        format=Format.PE,
        role=Role.SHARED,
        arch=arch,
        needed=tuple(dict.fromkeys(text(dll.name) for dll in pe.imports)),
        exports=tuple(sorted(exports - {""})),
        imports=tuple(
            Import(text(entry.name), text(dll.name))
            for dll in pe.imports
            for entry in dll.entries
            if not entry.is_ordinal
        ),
    )


def object_architecture(head: bytes) -> str | None:
    """None if this is no COFF object, which has no magic number but its machine's."""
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


def object_symbols(data: bytes) -> tuple[list[str], list[str]]:
    """What an archive's member defines and what it needs."""
    if data.startswith(_SHORT_IMPORT):
        return [f"__imp_{text(data[_SHORT_IMPORT_SIZE:].split(bytes(1))[0])}"], []
    if data.startswith(_EXTENDED_HEADER) and struct.unpack_from("<H", data, 4)[0] < 2:
        return [], []  # Compiled with /GL: only Microsoft's linker can read it.
    coff = parsed(COFF.parse(data), "COFF")
    defined: list[str] = []
    undefined: list[str] = []
    for symbol in coff.symbols:
        if symbol.storage_class == COFF.Symbol.STORAGE_CLASS.EXTERNAL:
            (undefined if symbol.is_undefined else defined).append(text(symbol.name))
    return defined, undefined
