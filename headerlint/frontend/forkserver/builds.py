"""The builds of libclang whose private addresses we know; docs/development.md adds another."""

import ctypes
import sys
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

# The header of an ELF note of type NT_GNU_BUILD_ID. Linkers put the note in the first page.
_BUILD_ID_NOTE = b"\4\0\0\0\x14\0\0\0\3\0\0\0GNU\0"
_FIRST_PAGE = 4096


@dataclass(frozen=True, kw_only=True)
class Addresses:
    """Offsets from the start of one libclang, and within clang's classes, by clang's names."""

    constant_part: range
    """The segment of code and constants."""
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
    """Each large `FoldingSet`, with the log2 of the buckets that `torch/extension.h` needs."""


_BUILDS = {
    # libclang 18.1.1 from PyPI, manylinux2010_x86_64
    bytes.fromhex("16b39cd2f4978f8242607661f2d69fd12703c69e"): Addresses(
        constant_part=range(0x39E20C9),
        pragma_optimize_slot=0x3E03698,
        define_used_vtables=0x1060DE0,
        perform_pending_instantiations=0x15A5730,
        grow_bucket_count=0x1D435A0,
        pointer_types_info=0x3BE4110,
    ),
}


@cache
def known_build(libclang: Path | None) -> Addresses | None:
    """Looks up a file, by default the bundled libclang. Only planning may trust the answer."""
    if sys.platform != "linux" or not Path("/proc/self/fd").is_dir():
        return None
    if libclang is None and (package := find_spec("clang")) and package.origin:
        libclang = Path(package.origin).with_name("native") / "libclang.so"
    try:
        with open(libclang or "", "rb") as file:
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
