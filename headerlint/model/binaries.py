"""What a shipped library offers and what it asks for, whatever its file format.

Symbols are spelled without the underscore that Mach-O puts before every name.
"""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from hashlib import blake2b

_LIBRARY_SUFFIX = re.compile(r"\.(?:so(?:\.\d\w*)*|dylib|dll|pyd|a|lib)$", re.IGNORECASE)
_APPLE_LIBRARY = re.compile(
    r"(?:^|/)(?:\.dylibs/[^/.]+|([^/]+)\.framework/(?:Versions/[^/]+/)?\1)$"
)


def has_library_suffix(path: str) -> bool:
    """Whether the path is named like a library.

    Also true of a framework's library, which has no suffix but its folder's.
    """
    return bool(_LIBRARY_SUFFIX.search(path) or _APPLE_LIBRARY.search(path))


class Format(StrEnum):
    ELF = "ELF"
    PE = "PE"
    MACHO = "Mach-O"
    BITCODE = "bitcode"
    """An archive of objects for link-time optimisation, which do not show their platform."""


class Role(StrEnum):
    SHARED = "shared library"
    STATIC = "static library"
    IMPORT = "import library"


@dataclass(frozen=True, slots=True)
class Import:
    """An undefined symbol that is not weak. One that a DLL exports by number is spelled `#12`."""

    symbol: str
    library: str = ""
    """Where the format records it, the needed library that must hold the symbol."""
    version: str = ""


@dataclass(frozen=True, kw_only=True)
class Binary:
    """One library, or one architecture of a universal one."""

    format: Format
    role: Role
    arch: str
    """As in a triple."""
    soname: str = ""
    needed: tuple[str, ...] = ()
    """For an import library, the DLL that it stands for."""
    reexported: tuple[str, ...] = ()
    """Those of `needed` whose exports count as its own."""
    rpath: tuple[str, ...] = ()
    """Searched for what it loads, and for what those load."""
    runpath: tuple[str, ...] = ()
    """Searched for what it loads itself."""
    exports: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    """The `Signature.key` of each export, so that a cached run demangles almost nothing."""
    weak: tuple[str, ...] = ()
    """Those of `exports` that are copies of inline code, which any project's header may supply."""
    thread_local: tuple[str, ...] | None = None
    """Those of `exports` that each thread has its own of; None if the format does not say."""
    retired: tuple[str, ...] = ()
    """Symbols kept for old binaries only, under a version that is not the default."""
    imports: tuple[Import, ...] = ()
    versions: tuple[str, ...] = ()
    """The symbol versions that it defines."""
    versioned: tuple[str, ...] = ()
    """Each definition that has a version, as `symbol@VERSION`."""
    ordinals: tuple[int, ...] = ()
    """The numbers under which a DLL exports something."""
    by_ordinal: Mapping[str, int] = field(default_factory=dict)
    """The symbols that an import library takes from its DLL by number."""
    needed_versions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By needed library."""


@dataclass(frozen=True)
class ObjectSymbols:
    """What a member of an archive defines and what it needs."""

    strong: list[str] = field(default_factory=list)
    weak: list[str] = field(default_factory=list)
    undefined: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Contents:
    """What a file turned out to be."""

    binaries: tuple[Binary, ...] = ()
    script_inputs: tuple[str, ...] | None = None
    """If it is a linker script or a stub, the libraries that it names."""
    problem: str = ""
    """Why it is unreadable."""


def _digest(symbol: str) -> int:
    data = symbol.encode(errors="surrogateescape")
    return int.from_bytes(blake2b(data, digest_size=8).digest())


@dataclass(frozen=True)
class NameSet:
    """Names from a library, such as those of its local symbols.

    Those run to 80 MB in libtorch_cpu.so, so only a sorted digest of each is kept.
    """

    digests: bytes = b""

    @classmethod
    def of(cls, symbols: Iterable[str]) -> "NameSet":
        return cls(array("Q", sorted(set(map(_digest, symbols)))).tobytes())

    def __bool__(self) -> bool:
        return bool(self.digests)

    def __contains__(self, symbol: str) -> bool:
        digests, wanted = memoryview(self.digests).cast("Q"), _digest(symbol)
        index = bisect_left(digests, wanted)
        return index < len(digests) and digests[index] == wanted
