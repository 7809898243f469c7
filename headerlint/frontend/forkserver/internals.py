"""Pauses a parse, by reaching behind libclang's interface.

clang instantiates function templates only when a translation unit ends. Forks of an unfinished
parse would each repeat that work for all that they share, and libclang has no call that does it
sooner. So we call clang's own functions, at the addresses in `builds.py`.
"""

import ctypes
import errno
import mmap
import os
from collections.abc import Callable
from ctypes import CFUNCTYPE, c_bool, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from itertools import compress

from headerlint.frontend.forkserver.builds import loaded_build

PAUSE = """\
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wignored-pragmas"
#pragma unused(headerlint_pause)
#pragma clang optimize
#pragma clang diagnostic pop
"""
"""Source text that pauses the parse at its `optimize` pragma, whose handler we replace.

The parser reads a token ahead, so it needs one more to finish the previous declaration. The token
of `unused` is an error anywhere but between declarations; a semicolon could mend a broken header.
"""

_PREFIX_UNIT, _COMPLETE_UNIT = 1, 0
_ENTRY_BYTES = 24
_OFFSET_BITS = (1 << 31) - 1
_IS_FILE = bytes(value < 0x80 for value in range(256))
_HUGE_PAGE = 2 << 20
_MAP_FIXED = 0x10
_Pragma = CFUNCTYPE(None, c_void_p, c_void_p, c_uint64, c_void_p)


class Internals:
    """Access to clang's private state, for the single parse that this process and its forks run."""

    def __init__(self, library: ctypes.CDLL, on_pause: Callable[[], None]) -> None:
        base, build = loaded_build(library)
        self._build = build
        self._on_pause = on_pause
        self._define_vtables = CFUNCTYPE(c_bool, c_void_p)(base + build.define_used_vtables)
        self._instantiate = CFUNCTYPE(None, c_void_p, c_bool, c_bool)(
            base + build.perform_pending_instantiations
        )
        self._grow = CFUNCTYPE(None, c_void_p, c_uint32, c_void_p)(base + build.grow_bucket_count)
        self._pointer_types_info = base + build.pointer_types_info
        self._sema = 0
        self._known_entries = 0
        _move_to_huge_pages(base + build.constant_part.start, base + build.constant_part.stop)
        slot = base + build.pragma_optimize_slot
        self._their_handler = _Pragma(_pointer(slot))
        self._our_handler = _Pragma(self._handle_pragma)
        page = (slot - slot % mmap.PAGESIZE, mmap.PAGESIZE)
        _system_call("mprotect", *page, mmap.PROT_READ | mmap.PROT_WRITE)
        c_void_p.from_address(slot).value = ctypes.cast(self._our_handler, c_void_p).value
        _system_call("mprotect", *page, mmap.PROT_READ)

    def make_room_for_types(self) -> None:
        """Grows the type tables now: in a fork, rehashing would copy the page of every type."""
        build = self._build
        context = _pointer(self._sema + build.sema_context)
        for offset, size in build.context_type_sets:
            buckets, nodes = (c_uint32 * 2).from_address(context + offset + 8)
            info = self._pointer_types_info if offset == build.context_pointer_types else None
            if buckets < 1 << size and (info or not nodes):
                self._grow(context + offset, 1 << size, info)

    def instantiate(self) -> None:
        """Instantiates pending templates as the end of a precompiled header does, and vtables."""
        # Under `TU_Prefix`, a template that has no definition yet stays pending.
        kind = c_int.from_address(self._sema + self._build.sema_unit_kind)
        kind.value = _PREFIX_UNIT
        self._define_vtables(self._sema)
        self._instantiate(self._sema, False, True)  # Not local ones only; as at the unit's end.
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


def _move_to_huge_pages(start: int, stop: int) -> None:
    """Copies code to anonymous memory: a fork inherits those pages, but refaults a file's."""
    start += -start % _HUGE_PAGE
    size = stop - stop % _HUGE_PAGE - start
    content = ctypes.string_at(start, size)
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _MAP_FIXED
    _system_call("mmap", start, size, mmap.PROT_READ | mmap.PROT_WRITE, flags, -1, 0)
    # A kernel without huge pages answers EINVAL, and the small ones still help.
    _system_call("madvise", start, size, mmap.MADV_HUGEPAGE, harmless=errno.EINVAL)
    ctypes.memmove(start, content, size)
    _system_call("mprotect", start, size, mmap.PROT_READ | mmap.PROT_EXEC)


def _system_call(name: str, *arguments: int, harmless: int = 0) -> None:
    function = ctypes.CDLL(None, use_errno=True)[name]
    function.restype = c_void_p if name == "mmap" else c_int
    failed = function(*map(c_size_t, arguments)) in (-1, c_void_p(-1).value)
    if failed and (code := ctypes.get_errno()) != harmless:
        raise OSError(code, f"{name} failed on libclang's pages: {os.strerror(code)}")


def _pointer(address: int) -> int:
    return c_uint64.from_address(address).value
