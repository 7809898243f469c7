"""Finds the private addresses that live layers need, in a stripped x86-64 Linux libclang.

    python -m scripts.live_layer_addresses LLVM_INCLUDE TORCH_INCLUDE [--libclang FILE]

It prints an entry for `headerlint/frontend/forkserver/builds.py`. Each fact has its own source:

- Fields: libclang lays out its own classes, from the headers of its release in `LLVM_INCLUDE`.
  conda-forge has them in `clangdev` and `llvmdev`.
- Functions: each is known by a string that it uses, or by its place among the calls of one that is.
- The sizes of the type tables: they are read from a parse of `torch/extension.h`, in which the
  offsets of the fields are tried too.
"""

import argparse
import re
import sys
from array import array
from bisect import bisect
from collections.abc import Iterable, Iterator
from ctypes import c_uint32, c_uint64
from pathlib import Path

import lief

from headerlint.catalog.profiles import Profile
from headerlint.commands.configs import NO_TARGET
from headerlint.frontend import cursor
from headerlint.frontend.cursor import Cursor, clang
from headerlint.frontend.libclang import Libclang, Parsed
from headerlint.toolchain.bundle import bundled_libclang
from headerlint.toolchain.resolve import resolve_setup

# x86-64 instructions. The last four bytes of the first two count from the instruction's end.
_LEA_RIP = re.compile(rb"(?=[\x48\x4c]\x8d[\x05\x0d\x15\x1d\x25\x2d\x35\x3d](....))", re.DOTALL)
_CALL = re.compile(rb"(?=\xe8(....))", re.DOTALL)
_CALL_THIRD_POINTER = re.compile(rb"\xff[\x50-\x57]\x10")
_ALL_ONES = b"\xff" * 4

_CLASSES = """
#include <clang/Frontend/ASTUnit.h>
#include <clang/Lex/Pragma.h>
#include <clang/Sema/Sema.h>
// These two stand for classes in clang's source files, whose first field is a reference.
struct Handler : clang::PragmaHandler { clang::Sema &Actions; };
struct Consumer : clang::ASTConsumer { clang::ASTUnit &Unit; };
clang::Sema *sema;
clang::ASTUnit *unit;
clang::ASTContext *context;
clang::DeclarationNameTable *names;
clang::SourceManager *sources;
Handler *handler;
Consumer *consumer;
// What `internals.py` takes for granted.
static_assert(clang::TU_Complete == 0 && clang::TU_Prefix == 1);
static_assert(sizeof(clang::SrcMgr::SLocEntry) == 24);
static_assert(offsetof(clang::SrcMgr::SLocEntry, File.ContentAndKind) == 16);
static_assert(offsetof(clang::SrcMgr::ContentCache, OrigEntry) == 8);
static_assert(offsetof(clang::Token, Loc) == 0);
static_assert(offsetof(llvm::FoldingSetBase, NumBuckets) == 8);
static_assert(offsetof(llvm::FoldingSetBase, NumNodes) == 12);
void (clang::Sema::*instantiate)(bool, bool) = &clang::Sema::PerformPendingInstantiations;
bool (clang::Sema::*define)() = &clang::Sema::DefineUsedVTables;
"""
_FIELDS = {
    "handler_actions": ("handler", "Actions"),
    "sema_context": ("sema", "Context"),
    "sema_consumer": ("sema", "Consumer"),
    "sema_source_manager": ("sema", "SourceMgr"),
    "sema_unit_kind": ("sema", "TUKind"),
    "consumer_unit": ("consumer", "Unit"),
    "unit_top_level_decls": ("unit", "TopLevelDecls"),
    "source_manager_local_entries": ("sources", "LocalSLocEntryTable"),
    "context_pointer_types": ("context", "PointerTypes"),
}
_LARGE_TABLE = 1 << 13


def only(what: str, found: Iterable[int]) -> int:
    """Returns the single candidate, or ends the script: a wrong address is worse than none."""
    if len(candidates := set(found)) != 1:
        sys.exit(f"{what}: {len(candidates)} candidates. Read the code with `objdump -d`.")
    return candidates.pop()


class Code:
    """A library's functions, which its unwind table delimits even when it is stripped."""

    def __init__(self, path: Path) -> None:
        self.data = path.read_bytes()
        elf = lief.ELF.parse(path)
        assert elf, f"{path} is no ELF file"
        self.elf = elf
        text, table = elf.get_section(".text"), elf.get_section(".eh_frame_hdr")
        assert text.offset == text.virtual_address, "addresses are taken for offsets in the file"
        self._text = (text.offset, text.offset + text.size)
        entries = array("i", bytes(table.content)[12:])
        self._starts = [table.virtual_address + start for start in entries[::2]]
        self._is_start = set(self._starts).__contains__

    def body(self, function: int) -> bytes:
        return self.data[function : self._end(function)]

    def users_of(self, string: bytes) -> set[int]:
        """The functions that take the address of a string."""
        places = {found.start() for found in re.finditer(re.escape(string + b"\0"), self.data)}
        uses = self._operands(_LEA_RIP, *self._text)
        return {self._function_at(place) for place, target in uses if target in places}

    def callers_of(self, function: int) -> set[int]:
        calls = self._operands(_CALL, *self._text)
        return {self._function_at(place) for place, target in calls if target == function}

    def calls_of(self, function: int) -> list[int]:
        """The functions that it calls, in the order of its code."""
        calls = self._operands(_CALL, function, self._end(function))
        return [target for _, target in calls if self._is_start(target)]

    def addresses_in(self, function: int) -> set[int]:
        return {target for _, target in self._operands(_LEA_RIP, function, self._end(function))}

    def _operands(self, form: re.Pattern[bytes], start: int, end: int) -> Iterator[tuple[int, int]]:
        for found in form.finditer(self.data, start, end):
            yield found.start(), found.end(1) + int.from_bytes(found[1], "little", signed=True)

    def _function_at(self, address: int) -> int:
        return self._starts[bisect(self._starts, address) - 1]

    def _end(self, function: int) -> int:
        return self._starts[bisect(self._starts, function)]


def find_functions(code: Code, offsets: dict[str, int]) -> dict[str, int]:
    pointers = {each.address: each.addend for each in code.elf.dynamic_relocations}
    handler = only("PragmaOptimizeHandler::HandlePragma", code.users_of(b"clang optimize"))
    slot = only("its vtable slot", (at for at, value in pointers.items() if value == handler))

    # The end of a unit defines the vtables, and then times the pending instantiations.
    timers = code.users_of(b"PerformPendingInstantiations")
    common = set.intersection(*(set(code.calls_of(timer)) for timer in timers))
    unit_kind = offsets["sema_unit_kind"].to_bytes(4, "little")
    instantiate = only(
        "PerformPendingInstantiations", (f for f in common if unit_kind in code.body(f))
    )
    define_vtables = only(
        "DefineUsedVTables",
        (
            callee
            for timer in timers
            for callee in code.calls_of(timer)
            if offsets["vtable_uses"].to_bytes(4, "little") in code.body(callee)
            and callee != instantiate
            and callee not in timers
        ),
    )

    # It allocates buckets, ends them with -1, and hashes through its `FoldingSetInfo`.
    allocators = code.users_of(b"Allocation failed")
    grow = only(
        "GrowBucketCount",
        (
            f
            for f in allocators
            if _ALL_ONES in (body := code.body(f))
            and _CALL_THIRD_POINTER.search(body)
            and any(f in code.calls_of(callee) for callee in code.calls_of(f))
        ),
    )
    insert = only("InsertNode", (f for f in code.calls_of(grow) if grow in code.calls_of(f)))
    # `getPointerType` calls itself for the canonical type, and inserts into that table alone.
    table = _takes_field(offsets["context_pointer_types"])
    info = only(
        "the FoldingSetInfo of PointerTypes",
        (
            address
            for f in code.callers_of(insert)
            if f in code.calls_of(f) and table.search(code.body(f))
            for address in code.addresses_in(f)
            if all(address + 8 * n in pointers for n in range(3))
        ),
    )
    return {
        "pragma_optimize_slot": slot,
        "define_used_vtables": define_vtables,
        "perform_pending_instantiations": instantiate,
        "grow_bucket_count": grow,
        "pointer_types_info": info,
    }


def _takes_field(offset: int) -> re.Pattern[bytes]:
    """Matches a `lea` of a field of `this`, whether or not that is still in `rdi`."""
    short = offset < 0x80
    mode = 0x40 if short else 0x80
    registers = bytes(mode | target << 3 | base for target in range(8) for base in (3, 5, 6, 7))
    displacement = re.escape(offset.to_bytes(1 if short else 4, "little"))
    return re.compile(rb"[\x48\x49\x4c\x4d]\x8d[" + re.escape(registers) + b"]" + displacement)


def parse(libclang: Libclang, source: str, folders: list[Path], *flags: str) -> Parsed:
    setup = resolve_setup("nocuda", NO_TARGET, Profile(), include_dirs=folders, std="c++20")
    arguments = [*setup.command(), *flags, "-x", "c++"]
    parsed = libclang.parse("/main", arguments, {"/main": source.encode()}, keep_going=False)
    for error in parsed.errors():
        sys.exit(f"{':'.join(map(str, error.place()))}: {error.text()}")
    return parsed


def fields_by_variable(parsed: Parsed) -> dict[str, dict[str, Cursor]]:
    """The fields of the class that each variable of the main file points to."""
    variables = (node for node in parsed.declarations_in("/main") if node.kind == cursor.VARIABLE)
    return {
        cursor.spelling(variable): {
            cursor.spelling(node): node
            for node in cursor.children(clang.getCursorDefinition(record))
            if node.kind == cursor.FIELD
        }
        for variable in variables
        if (record := cursor.record_of(clang.getCursorType(variable), indirect=True))
    }


def offset_of(field: Cursor) -> int:
    return int(clang.Cursor_getOffsetOfField(field)) // 8


def _pointer(address: int) -> int:
    return c_uint64.from_address(address).value


def large_tables(parsed: Parsed, fields: dict[str, dict[str, Cursor]]) -> list[tuple[int, int]]:
    """Reads the sizes of a real parse's type tables, and tries the offsets on the way to them."""

    def follow(address: int, variable: str, field: str) -> int:
        return _pointer(address + offset_of(fields[variable][field]))

    unit = _pointer(parsed.declarations_in("/main")[0].unit + 8)
    sema, context = follow(unit, "unit", "TheSema"), follow(unit, "unit", "Ctx")
    if (
        follow(sema, "sema", "Context") != context
        or follow(sema, "sema", "SourceMgr") != follow(unit, "unit", "SourceMgr")
        or follow(follow(sema, "sema", "Consumer"), "consumer", "Unit") != unit
    ):
        sys.exit("The headers are not those that this libclang was built from.")
    starts = {"context": 0, "names": offset_of(fields["context"]["DeclarationNames"])}
    tables = (
        start + offset_of(field)
        for variable, start in starts.items()
        for field in fields[variable].values()
        if re.match(r"llvm::(Contextual)?FoldingSet<", cursor.type_name(field))
    )
    buckets = {table: c_uint32.from_address(context + table + 8).value for table in tables}
    return [(table, n.bit_length() - 1) for table, n in buckets.items() if n >= _LARGE_TABLE]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("llvm_include", type=Path)
    parser.add_argument("torch_include", type=Path)
    parser.add_argument("--libclang", type=Path, help="by default the bundled one")
    options = parser.parse_args()
    path = options.libclang or bundled_libclang()
    code, libclang = Code(path), Libclang(str(path))

    # A manylinux2014 build has libstdc++'s old `std::string`, which is a quarter of the size.
    abi = f"-D_GLIBCXX_USE_CXX11_ABI={int(b'basic_string::_S_create' not in code.data)}"
    flags = (abi, "-DNDEBUG", "-fno-access-control")
    fields = fields_by_variable(parse(libclang, _CLASSES, [options.llvm_include], *flags))
    offsets = {name: offset_of(fields[owner][field]) for name, (owner, field) in _FIELDS.items()}
    vtable_uses = offset_of(fields["sema"]["VTableUses"])
    functions = find_functions(code, offsets | {"vtable_uses": vtable_uses})
    torch = [options.torch_include, options.torch_include / "torch/csrc/api/include"]
    sample = parse(libclang, "#include <torch/extension.h>\nint last;\n", torch)
    tables = ", ".join(f"(0x{table:X}, {size})" for table, size in large_tables(sample, fields))

    loaded = (each for each in code.elf.segments if each.type == lief.ELF.Segment.TYPE.LOAD)
    constant = [each for each in loaded if not each.has(lief.ELF.Segment.FLAGS.W)][-1]
    build_id = bytes(code.elf.get(lief.ELF.Note.TYPE.GNU_BUILD_ID).description).hex()
    print(f'    bytes.fromhex("{build_id}"): Addresses(')
    print(f"        constant_part=range(0x{constant.virtual_address + constant.virtual_size:X}),")
    for name, value in (functions | offsets).items():
        print(f"        {name}=0x{value:X},")
    print(f"        context_type_sets=({tables}),\n    ),")


if __name__ == "__main__":
    main()
