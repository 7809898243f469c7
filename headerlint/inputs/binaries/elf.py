"""ELF shared libraries and objects."""

import struct
from collections.abc import Iterator
from pathlib import Path

from lief import ELF

from headerlint.inputs.binaries.damage import UnreadableError, parsed, require_whole, text
from headerlint.model.binaries import Binary, Format, Import, ObjectSymbols, Role

MAGIC = b"\x7fELF"

_MACHINES = {3: "i686", 21: "powerpc64le", 22: "s390x", 40: "armv7", 62: "x86_64", 183: "aarch64"}
_MACHINES |= {243: "riscv64", 258: "loongarch64"}
_NOT_DEFAULT_VERSION = 0x8000
_UNDEFINED, _ABSOLUTE = 0, 0xFFF1
_BINDING = ELF.Symbol.BINDING
_VISIBLE = (ELF.Symbol.VISIBILITY.DEFAULT, ELF.Symbol.VISIBILITY.PROTECTED)


def architecture(head: bytes) -> str:
    (machine,) = struct.unpack_from("<H" if head[5] == 1 else ">H", head, 18)
    return _MACHINES.get(machine, f"machine {machine}")


def _parse(source: Path | bytes, *, dynamic: bool) -> ELF.Binary:
    config = ELF.ParserConfig()
    config.parse_relocations = config.parse_notes = config.parse_overlay = False
    config.parse_dyn_symbols = config.parse_symbol_versions = dynamic
    config.parse_symtab_symbols = not dynamic
    return parsed(ELF.parse(source, config), "ELF")


def read(path: Path, head: bytes) -> Binary:
    elf = _parse(path, dynamic=True)
    header = elf.header
    tables = (
        header.section_header_offset + header.numberof_sections * header.section_header_size,
        header.program_header_offset + header.numberof_segments * header.program_header_size,
    )
    segments = [s.file_offset + s.physical_size for s in elf.segments if s.physical_size]
    require_whole(path.stat().st_size, (*tables, *segments))
    if not len(elf.dynamic_entries) or not len(elf.dynamic_symbols):
        raise UnreadableError("it is an ELF file with no dynamic symbols, so no shared library")

    providers: dict[int, str] = {}
    needed_versions = {}
    for requirement in elf.symbols_version_requirement:
        versions = list(requirement.get_auxiliary_symbols())
        needed_versions[text(requirement.name)] = tuple(text(v.name) for v in versions)
        providers |= {version.other: text(requirement.name) for version in versions}
    defined_versions = {
        definition.ndx: text(name.name)
        for definition in elf.symbols_version_definition
        for name in list(definition.auxiliary_symbols)[:1]
    }
    exports, weak, retired, versioned, imports = set(), set(), set(), set(), []
    thread_local = []
    for symbol in elf.dynamic_symbols:
        if symbol.binding == _BINDING.LOCAL or not (name := text(symbol.name)):
            continue
        version = symbol.symbol_version
        index = version.value if version else 0
        if symbol.shndx == _UNDEFINED:
            if symbol.binding != _BINDING.WEAK:
                named = version.symbol_version_auxiliary if version and index > 1 else None
                version_name = text(named.name) if named else ""
                imports.append(Import(name, providers.get(index, ""), version_name))
            continue
        if (number := index & ~_NOT_DEFAULT_VERSION) > 1 and number in defined_versions:
            versioned.add(f"{name}@{defined_versions[number]}")
        if index & _NOT_DEFAULT_VERSION:
            retired.add(name)
        elif symbol.visibility in _VISIBLE and not (
            symbol.shndx == _ABSOLUTE and name in defined_versions.values()
        ):
            exports.add(name)
            if symbol.binding != _BINDING.GLOBAL:
                weak.add(name)
            if symbol.type == ELF.Symbol.TYPE.TLS:
                thread_local.append(name)

    soname, rpath, runpath = "", [], []
    needed = list(map(text, elf.libraries))
    for entry in elf.dynamic_entries:
        if isinstance(entry, ELF.DynamicSharedObject):
            soname = text(entry.name)
        elif isinstance(entry, ELF.DynamicEntryFilter):
            needed.append(text(entry.name))
        elif isinstance(entry, ELF.DynamicEntryRpath):
            rpath += text(entry.rpath).split(":")
        elif isinstance(entry, ELF.DynamicEntryRunPath):
            runpath += text(entry.runpath).split(":")
    return Binary(
        format=Format.ELF,
        role=Role.SHARED,
        arch=architecture(head),
        soname=soname,
        needed=tuple(dict.fromkeys(needed)),
        # The loader ignores DT_RPATH when there is a DT_RUNPATH.
        rpath=() if runpath else tuple(rpath),
        runpath=tuple(runpath),
        exports=tuple(sorted(exports)),
        weak=tuple(sorted(weak)),
        thread_local=tuple(thread_local),
        retired=tuple(sorted(retired - exports)),
        imports=tuple(imports),
        versions=tuple(defined_versions.values()),
        versioned=tuple(sorted(versioned)),
        needed_versions=needed_versions,
    )


def local_symbols(path: Path) -> Iterator[str]:
    elf = _parse(path, dynamic=False)
    for symbol in elf.symtab_symbols:
        if symbol.shndx not in (_UNDEFINED, _ABSOLUTE) and symbol.binding == _BINDING.LOCAL:
            yield text(symbol.name)


def constant_data(path: Path) -> list[bytes]:
    elf = _parse(path, dynamic=False)
    return [bytes(section.content) for section in elf.sections if section.name == ".rodata"]


def object_symbols(data: bytes) -> ObjectSymbols:
    """Reads an object's symbols, hidden ones too: in an archive, ld sees those as well."""
    elf = _parse(data, dynamic=False)
    found = ObjectSymbols()
    for symbol in elf.symtab_symbols:
        if symbol.binding == _BINDING.GLOBAL:
            names = found.undefined if symbol.shndx == _UNDEFINED else found.strong
            names.append(text(symbol.name))
        elif symbol.binding != _BINDING.LOCAL and symbol.shndx != _UNDEFINED:
            found.weak.append(text(symbol.name))
    return found
