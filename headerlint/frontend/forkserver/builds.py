"""The builds of libclang whose private addresses `scripts/live_layer_addresses.py` has found."""

import ctypes
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from headerlint.toolchain.bundle import bundled_libclang

# The header of an ELF note of type NT_GNU_BUILD_ID. Linkers put the note in the first page.
_BUILD_ID_NOTE = b"\4\0\0\0\x14\0\0\0\3\0\0\0GNU\0"
_FIRST_PAGE = 4096


@dataclass(frozen=True, kw_only=True)
class Addresses:
    """Offsets from the start of one libclang, and within clang's classes, by clang's names."""

    constant_part: range
    """The segments of code and constants."""
    pragma_optimize_slot: int
    """`HandlePragma` in the vtable of `PragmaOptimizeHandler`."""
    define_used_vtables: int
    perform_pending_instantiations: int
    grow_bucket_count: int
    pointer_types_info: int
    """The `FoldingSetInfo` of `ASTContext::PointerTypes`."""
    handler_actions: int
    sema_context: int
    sema_consumer: int
    sema_source_manager: int
    sema_unit_kind: int
    consumer_unit: int
    unit_top_level_decls: int
    source_manager_local_entries: int
    context_pointer_types: int
    context_type_sets: tuple[tuple[int, int], ...]
    """Each large `FoldingSet`, with the log2 of the buckets that `torch/extension.h` needs."""


_BUILDS = {
    # libclang-ng 22.1.4.2 from PyPI, manylinux2014_x86_64
    bytes.fromhex("b442ecc193fa7d933099af1342859a84ced72e6d"): Addresses(
        constant_part=range(0x3F72885),
        pragma_optimize_slot=0x403E330,
        define_used_vtables=0x10C9820,
        perform_pending_instantiations=0x16F8850,
        grow_bucket_count=0x1ED8BA0,
        pointer_types_info=0x3F74F60,
        handler_actions=0x10,
        sema_context=0xF8,
        sema_consumer=0x100,
        sema_source_manager=0x110,
        sema_unit_kind=0xB8,
        consumer_unit=0x10,
        unit_top_level_decls=0x128,
        source_manager_local_entries=0xB8,
        context_pointer_types=0x38,
        context_type_sets=(
            *((0x38, 16), (0x68, 17), (0x78, 16), (0x180, 18), (0x1E0, 16), (0x200, 18)),
            *((0x230, 14), (0x258, 13), (0x288, 16), (0x298, 15), (0x2A8, 13), (0x3A8, 14)),
        ),
    ),
}


@cache
def known_build(libclang: Path | None) -> Addresses | None:
    """Looks up a file, by default the bundled libclang. Only planning may trust the answer."""
    if sys.platform != "linux" or not Path("/proc/self/fd").is_dir():
        return None
    try:
        with open(libclang or bundled_libclang(), "rb") as file:
            return _identify(file.read(_FIRST_PAGE))
    except OSError:
        return None


def loaded_build(library: ctypes.CDLL) -> tuple[int, Addresses]:
    """Where a loaded libclang starts, and the addresses for the build ID that is in its memory."""
    info = (ctypes.c_size_t * 4)()  # A `Dl_info`, whose second field is the base address.
    found = ctypes.CDLL(None).dladdr(library.clang_getInclusions, info)
    if not found or not (build := _identify(ctypes.string_at(info[1], _FIRST_PAGE))):
        raise OSError("the libclang that was loaded is not a known build")
    return info[1], build


def _identify(start: bytes) -> Addresses | None:
    return next((build for key, build in _BUILDS.items() if _BUILD_ID_NOTE + key in start), None)
