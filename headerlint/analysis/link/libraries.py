"""The shipped libraries, indexed for the questions that the rules ask."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from headerlint.model.binaries import Binary, Format, LocalSymbols, Role

_MODULE = re.compile(r"\.(?:cpython-[^.]+|abi3t?|pypy[^.]+)\.so$|\.pyd$")


@dataclass(frozen=True, eq=False, kw_only=True)
class Library:
    path: str
    """As findings name it."""
    locations: tuple[str, ...]
    """Its absolute path with `/`, and then those of its copies and links."""
    binary: Binary
    read_locals: Callable[[], LocalSymbols] = LocalSymbols
    """Reading them is slow for a large library, so it is done only for a missing symbol."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def folder(self) -> str:
        return self.locations[0].rpartition("/")[0]

    @property
    def is_bundled(self) -> bool:
        """A wheel repair tool has copied it in for the others, and users do not link against it."""
        return self.folder.endswith((".libs", ".dylibs"))

    @cached_property
    def is_module(self) -> bool:
        """A Python extension, which is imported and not linked against."""
        if self.binary.role is not Role.SHARED:
            return False
        return bool(_MODULE.search(self.name)) or (
            f"PyInit_{self.name.partition('.')[0]}" in self.exports
        )

    @cached_property
    def exports(self) -> frozenset[str]:
        return frozenset(self.binary.exports)

    @cached_property
    def locals(self) -> LocalSymbols:
        return self.read_locals()

    @cached_property
    def by_key(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for key, symbol in zip(self.binary.keys, self.binary.exports, strict=True):
            index.setdefault(key, []).append(symbol)
        return index

    @cached_property
    def scopes(self) -> Counter[str]:
        """How many names it exports directly from each class and namespace."""
        return Counter(key.rpartition("::")[0] for key in self.by_key)

    @cached_property
    def stdlib(self) -> str | None:
        """The C++ library that its Itanium names show, if they show one."""
        names = "\n".join((*self.binary.exports, *(i.symbol for i in self.binary.imports)))
        libcxx = names.count("St3__1") + names.count("St6__ndk1")
        libstdcxx = sum(map(names.count, ("cxx11", "_ZNSs", "_ZNKSs", "RKSs", "St6vector")))
        libstdcxx += "libstdc++.so.6" in self.binary.needed
        if not libcxx and not libstdcxx:
            return None
        return "libc++" if libcxx > libstdcxx else "libstdc++"

    def fits(self, format_: Format, arch: str) -> bool:
        binary = self.binary
        return binary.format is Format.BITCODE or (binary.format, binary.arch) == (format_, arch)


def preferred(libraries: Iterable[Library]) -> list[Library]:
    """Those that users would link against come first."""
    order = [Role.SHARED, Role.IMPORT, Role.STATIC]
    return sorted(
        libraries, key=lambda lib: (lib.is_module, order.index(lib.binary.role), lib.path)
    )


def home_of(scope: str, libraries: Sequence[Library]) -> Library | None:
    """The library that exports the most from a class or namespace, or the nearest around it."""
    candidates = preferred(library for library in libraries if not library.is_module)
    while scope and candidates:
        best = max(candidates, key=lambda library: library.scopes[scope])
        if best.scopes[scope]:
            return best
        scope = scope.rpartition("::")[0]
    linked = [library for library in candidates if library.binary.role is not Role.IMPORT]
    return linked[0] if len(linked) == 1 else None
