"""Holds a parse still, by reaching behind libclang's interface.

clang instantiates function templates only when a translation unit ends. Forks of an unfinished
parse would each do that work for all that they share, and libclang offers no way to do it sooner.
So for builds of libclang that we know byte for byte, by their build ID, we call clang's own
functions at their addresses. Any other build gets precompiled headers instead.

docs/development.md tells how the addresses of a further build are found.
"""

import ctypes
import mmap
import sys
from collections.abc import Callable
from ctypes import CFUNCTYPE, c_bool, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from itertools import compress
from pathlib import Path

PAUSE = """\
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wignored-pragmas"
#pragma unused(headerlint_pause)
#pragma clang optimize
#pragma clang diagnostic pop
"""
"""Source text that stops the parse, at its `optimize`.

The parser reads a token ahead, so it needs one more to finish the declaration before. That of
`unused` is an error anywhere but between declarations, where a semicolon might mend a header.
"""

_BUILD_ID_WITHIN = 4096
_PREFIX_UNIT, _COMPLETE_UNIT = 1, 0
_ENTRY_BYTES = 24
_OFFSET_BITS = (1 << 31) - 1
_IS_FILE = bytes(value < 0x80 for value in range(256))
_HUGE_PAGE = 2 << 20
_MAP_FIXED = 0x10
_Pragma = CFUNCTYPE(None, c_void_p, c_void_p, c_uint64, c_void_p)


@dataclass(frozen=True, kw_only=True)
class Build:
    """Addresses in one libclang, and offsets in clang's classes, under their names in clang."""

    get_inclusions: int
    constant_part: range
    """Its code and constants."""
    pragma_optimize_slot: int
    """`HandlePragma` in the vtable of `PragmaOptimizeHandler`."""
    define_used_vtables: int
    perform_pending_instantiations: int
    grow_bucket_count: int
    pointer_types_info: int
    """The `FoldingSetInfo` of `ASTContext::PointerTypes`."""
    handler_actions: int = 0x10
    sema_context: int = 0x40
    sema_consumer: int = 0x48
    sema_source_manager: int = 0x58
    sema_unit_kind: int = 0x2060
    consumer_unit: int = 0x10
    unit_top_level_decls: int = 0xF8
    source_manager_local_entries: int = 0xB8
    context_pointer_types: int = 0x38
    context_type_sets: tuple[tuple[int, int], ...] = (
        *((0x38, 16), (0x68, 17), (0x78, 16), (0x180, 18), (0x1C8, 16), (0x1E8, 18), (0x208, 15)),
        *((0x230, 13), (0x250, 19), (0x260, 15), (0x288, 13), (0x2C8, 13), (0x358, 14)),
        *((0x3A0, 18), (0x2B28, 13), (0x2B38, 16)),
    )
    """Its large `FoldingSet`s, each with the log2 of the buckets that `torch/extension.h` needs."""


_BUILDS = {
    # libclang 18.1.1 from PyPI, manylinux2010_x86_64
    bytes.fromhex("16b39cd2f4978f8242607661f2d69fd12703c69e"): Build(
        get_inclusions=0x569C20,
        constant_part=range(0x39E20C9),
        pragma_optimize_slot=0x3E03698,
        define_used_vtables=0x1060DE0,
        perform_pending_instantiations=0x15A5730,
        grow_bucket_count=0x1D435A0,
        pointer_types_info=0x3BE4110,
    ),
}


@cache
def known_build(libclang: Path | None) -> Build | None:
    """Of the library at this path, or of the bundled one. It is not loaded."""
    if sys.platform != "linux" or not Path("/proc/self/fd").is_dir():
        return None
    if libclang is None and (package := find_spec("clang")) and package.origin:
        libclang = Path(package.origin).with_name("native") / "libclang.so"
    try:
        with open(libclang or "", "rb") as file:
            start = file.read(_BUILD_ID_WITHIN)
    except OSError:
        return None
    return next((build for name, build in _BUILDS.items() if name in start), None)


class Internals:
    """Of the one parse that this process and its forks will do."""

    def __init__(self, build: Build, library: ctypes.CDLL, on_pause: Callable[[], None]) -> None:
        self._build = build
        self._on_pause = on_pause
        self._libc = ctypes.CDLL(None, use_errno=True)
        base = ctypes.cast(library.clang_getInclusions, c_void_p).value or 0
        base -= build.get_inclusions
        self._define_vtables = CFUNCTYPE(c_bool, c_void_p)(base + build.define_used_vtables)
        self._instantiate = CFUNCTYPE(None, c_void_p, c_bool)(
            base + build.perform_pending_instantiations
        )
        self._grow = CFUNCTYPE(None, c_void_p, c_uint32, c_void_p)(base + build.grow_bucket_count)
        self._pointer_types_info = base + build.pointer_types_info
        self._sema = 0
        self._known_entries = 0
        self._move_to_huge_pages(base + build.constant_part.start, base + build.constant_part.stop)
        slot = base + build.pragma_optimize_slot
        self._their_handler = _Pragma(_pointer(slot))
        self._our_handler = _Pragma(self._handle_pragma)
        self._protect(slot - slot % mmap.PAGESIZE, mmap.PAGESIZE, mmap.PROT_READ | mmap.PROT_WRITE)
        c_void_p.from_address(slot).value = ctypes.cast(self._our_handler, c_void_p).value

    def make_room_for_types(self) -> None:
        """Growing a table later would write to each of its types, and so copy all their pages."""
        build = self._build
        context = _pointer(self._sema + build.sema_context)
        for offset, size in build.context_type_sets:
            buckets, nodes = (c_uint32 * 2).from_address(context + offset + 8)
            info = self._pointer_types_info if offset == build.context_pointer_types else None
            if buckets < 1 << size and (info or not nodes):
                self._grow(context + offset, 1 << size, info)

    def instantiate(self) -> None:
        """Does what the end of a precompiled header would, and also what its vtables need."""
        # In a prefix, a template that has no definition yet stays pending.
        kind = c_int.from_address(self._sema + self._build.sema_unit_kind)
        kind.value = _PREFIX_UNIT
        self._define_vtables(self._sema)
        self._instantiate(self._sema, False)
        kind.value = _COMPLETE_UNIT

    def start_afresh(self) -> None:
        """Leaves what was parsed so far out of `entered`, and out of visits of the declarations."""
        build = self._build
        self._known_entries = self._entries()[1]
        unit = _pointer(_pointer(self._sema + build.sema_consumer) + build.consumer_unit)
        declarations = unit + build.unit_top_level_decls
        c_uint64.from_address(declarations + 8).value = _pointer(declarations)

    def entered(self) -> set[int]:
        """The `CXFile` of each file that was read since `start_afresh`."""
        table, count = self._entries()
        start, stop = table + self._known_entries * _ENTRY_BYTES, table + count * _ENTRY_BYTES
        kinds = ctypes.string_at(start, stop - start)[3::_ENTRY_BYTES].translate(_IS_FILE)
        files = compress(range(start, stop, _ENTRY_BYTES), kinds)
        contents = {_pointer(entry + 16) & ~7 for entry in files}
        return {_pointer(content + 8) for content in contents if content} - {0}

    def _handle_pragma(self, handler: int, preprocessor: int, introducer: int, token: int) -> None:
        self._sema = _pointer(handler + self._build.handler_actions)
        if self._is_ours(c_uint32.from_address(token).value):
            self._on_pause()
        else:
            self._their_handler(handler, preprocessor, introducer, token)

    def _is_ours(self, location: int) -> bool:
        """Whether a location lies in the main file, or in the first file read since a pause."""
        # Entry 0 is a dummy, and entry 1 the main file.
        index = self._known_entries or 1
        table, count = self._entries()

        def start(entry: int) -> int:
            return c_uint32.from_address(table + entry * _ENTRY_BYTES).value & _OFFSET_BITS

        return start(index) <= location and (index + 1 == count or location < start(index + 1))

    def _entries(self) -> tuple[int, int]:
        """The table of clang's source locations, and its length."""
        sources = _pointer(self._sema + self._build.sema_source_manager)
        vector = sources + self._build.source_manager_local_entries
        return _pointer(vector), c_uint32.from_address(vector + 8).value

    def _move_to_huge_pages(self, start: int, stop: int) -> None:
        """A fork inherits anonymous pages, but has to fault in a file's all over again."""
        start += -start % _HUGE_PAGE
        size = stop - stop % _HUGE_PAGE - start
        content = ctypes.string_at(start, size)
        place = (c_void_p(start), c_size_t(size))
        flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _MAP_FIXED
        self._libc.mmap(*place, mmap.PROT_READ | mmap.PROT_WRITE, flags, -1, c_size_t(0))
        self._libc.madvise(*place, mmap.MADV_HUGEPAGE)
        ctypes.memmove(start, content, size)
        self._protect(start, size, mmap.PROT_READ | mmap.PROT_EXEC)

    def _protect(self, start: int, size: int, access: int) -> None:
        if self._libc.mprotect(c_void_p(start), c_size_t(size), access):
            raise OSError(ctypes.get_errno(), "this system forbids changing libclang's pages")


def _pointer(address: int) -> int:
    return c_uint64.from_address(address).value
