"""The shipped libraries, indexed for the questions that the rules ask."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from headerlint.model.binaries import Binary, Format, NameSet, Role
from headerlint.model.mangling import key_of, signature
from headerlint.model.wording import listing

_MODULE = re.compile(r"\.(?:cpython-[^.]+|abi3t?|pypy[^.]+)\.so$|\.pyd$")
_STATIC_SUFFIX = re.compile(r"[-_](?:static|pic|s)$")


@dataclass(frozen=True, eq=False, kw_only=True)
class Library:
    path: str
    """As findings name it."""
    locations: tuple[str, ...]
    """Its absolute path with `/`, and then those of its copies and links."""
    binary: Binary
    read_locals: Callable[[], NameSet] = NameSet
    """Reading them is slow for a large library, so it is done only for a missing symbol."""
    read_strings: Callable[[], NameSet] = NameSet

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def folder(self) -> str:
        return self.locations[0].rpartition("/")[0]

    @property
    def is_bundled(self) -> bool:
        """Whether a wheel repair tool copied it in for the others. Users do not link it."""
        return self.folder.endswith((".libs", ".dylibs"))

    @cached_property
    def is_module(self) -> bool:
        """Whether it is a Python extension, which is imported and not linked against."""
        if self.binary.role is not Role.SHARED:
            return False
        return bool(_MODULE.search(self.name)) or (
            f"PyInit_{self.name.partition('.')[0]}" in self.exports
        )

    @cached_property
    def exports(self) -> frozenset[str]:
        return frozenset(self.binary.exports)

    @cached_property
    def locals(self) -> NameSet:
        return self.read_locals()

    @cached_property
    def strings(self) -> NameSet:
        return self.read_strings()

    @cached_property
    def versioned(self) -> frozenset[str]:
        return frozenset(self.binary.versioned)

    @cached_property
    def own_exports(self) -> dict[str, str]:
        """The key of each export that its own sources define, and no other project's header."""
        binary, weak = self.binary, set(self.binary.weak)
        return {s: key for s, key in zip(binary.exports, binary.keys, strict=True) if s not in weak}

    @cached_property
    def own_scopes(self) -> frozenset[str]:
        """The classes and namespaces of those, less the templates that it merely specializes."""
        own = self.own_exports.items()
        return frozenset(key.rpartition("::")[0] for s, key in own if not is_instance(s)) - {""}

    @cached_property
    def own_namespaces(self) -> frozenset[str]:
        return frozenset(scope.partition("::")[0] for scope in self.own_scopes)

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


def link_name(file_name: str) -> str:
    """What follows `-l`: `acme` for `libacme.so.1`, `libacme.1.dylib` and `acme.dll`."""
    name = file_name.rpartition("/")[2].removeprefix("lib")
    return re.sub(r"(?:(?:\.\d+)*\.dylib|\.so(?:\.\w+)*|(?:\.dll)?\.a|\.dll|\.lib)$", "", name)


def quoted_names(names: Sequence[str], most: int = 2) -> str:
    """Lists names, as in "`a`, `b` and `c`", or "`a`, `b` and 3 more"."""
    quoted = [f"`{name}`" for name in names]
    if 1 < len(quoted) <= most + 1:
        return f"{listing(quoted[:-1], None)} and {quoted[-1]}"
    return listing(quoted, most)


def is_mangled(symbol: str) -> bool:
    return symbol.startswith(("_Z", "?"))


def is_instance(symbol: str) -> bool:
    return is_mangled(symbol) and "<" in signature(symbol).name


def is_static_twin(archive: Library, shared: Library) -> bool:
    """Whether the two are builds of one library, of which `-l` takes the shared one."""
    if archive.binary.role is not Role.STATIC or shared.binary.role is not Role.SHARED:
        return False
    if shared.is_module or shared.is_bundled:
        return False
    names = {link_name(location) for location in shared.locations}
    name = link_name(archive.name)
    if {name, _STATIC_SUFFIX.sub("", name)} & names:
        return True
    ours, theirs = archive.own_exports.keys(), shared.own_exports.keys()
    return 2 * len(ours & theirs) > len(theirs) > 0


def is_other_version(library: Library, linked: Library) -> bool:
    """Whether both are `libNAME.so.N` of one folder, and `libNAME.so` leads to `linked`."""
    if library.folder != linked.folder or ".so." not in library.name:
        return False
    linker_name = f"{library.folder}/lib{link_name(library.name)}.so"
    return linker_name in linked.locations and linker_name not in library.locations


def with_numbered_exports(libraries: Collection[Library]) -> list[Library]:
    """Gives a DLL the names under which its import library takes its unnamed exports."""

    def named(dll: Library) -> Library:
        binary = dll.binary
        more = {
            symbol
            for library in libraries
            if library.binary.by_ordinal
            and dll.name.lower() in map(str.lower, library.binary.needed)
            for symbol, ordinal in library.binary.by_ordinal.items()
            if ordinal in binary.ordinals and symbol not in dll.exports
        }
        if not more:
            return dll
        exports = (*binary.exports, *sorted(more))
        return replace(
            dll, binary=replace(binary, exports=exports, keys=tuple(map(key_of, exports)))
        )

    return [named(library) if library.binary.ordinals else library for library in libraries]


def preferred(libraries: Iterable[Library]) -> list[Library]:
    """Sorts libraries so that those which users would link against come first."""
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
