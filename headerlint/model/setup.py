"""How one config compiles one target."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

CXX_YEARS = ("98", "03", "11", "14", "17", "20", "23", "26")
CXX_DRAFTS = {"0x": "11", "1y": "14", "1z": "17", "2a": "20", "2b": "23", "2c": "26"}


class Language(StrEnum):
    CXX = "c++"
    C = "c"


class Origin(StrEnum):
    LIBRARY = "library"
    """One of the target's include roots (`-I`)."""
    DEPENDENCY = "dependency"
    """A folder that the user added (`-I`)."""
    SYSTEM = "system"
    """The C and C++ libraries, the compiler's own headers, Python's, an SDK's and those of
    supplied dependencies (`-isystem`)."""


@dataclass(frozen=True)
class SearchDir:
    path: Path
    origin: Origin
    label: str = ""
    """A machine-independent name for a folder outside the target, as in `<label>/file.h`."""
    cxx_only: bool = False
    view_of: Path | None = None
    """The folder of which `path` is a temporary view that leaves some files out."""


@dataclass(frozen=True, kw_only=True)
class Setup:
    """A config resolved against a target, a profile and the user's options."""

    name: str
    triple: str
    stdlib: str
    """`libstdc++` or `libc++`."""
    is_stdlib_named: bool = False
    """The user or the config asked for that C++ library, so it stands in for no other."""
    releases: str = ""
    """Those of the compiler and the C++ library, such as `clang 22, libstdc++ 12`."""
    std: str
    c_std: str = "gnu17"
    language: Language | None = None
    """None is C++, and C for a header that only C accepts. C spares the headers for C++ alone."""
    arguments: tuple[str, ...]
    """Macros and flags for both languages, each one word (`-DX=1`), free of paths."""
    search: tuple[SearchDir, ...]
    """The whole include path in order. Nothing else is searched."""
    backends: frozenset[str] = frozenset()
    """The backends that this config has: its architecture, its system, any SDK."""
    libclang: Path | None = None
    """A libclang to use instead of the bundled one."""
    archive: Path | None = None
    """Where a packed target was unpacked. It may read no file beyond that and `search`."""
    ignore_case: bool = False
    """The platform's file systems find a file whatever the case of its name."""
    parts: tuple[str, ...] = ()
    """The names of all the configs that it is made of."""
    refusals: tuple[str, ...] = ()
    """Macros under which a header's own `#error` is the expected answer."""
    api: tuple[str, ...] = ()
    """Globs for the headers that must compile in spite of `refusals`."""

    def search_for(self, language: Language) -> tuple[SearchDir, ...]:
        """The folders in the order that the compiler searches them."""
        dirs = [d for d in self.search if language is Language.CXX or not d.cxx_only]
        return tuple(sorted(dirs, key=lambda d: d.origin is Origin.SYSTEM))

    def flags(self, language: Language = Language.CXX) -> tuple[str, ...]:
        """The command line without its folders."""
        std = self.std if language is Language.CXX else self.c_std
        return (f"--target={self.triple}", f"-std={std}", "-nostdinc", *self.arguments)

    def command(self, language: Language = Language.CXX) -> tuple[str, ...]:
        """All that a clang driver needs, except `-x` and the input."""
        words = list(self.flags(language))
        for folder in self.search_for(language):
            words += ["-isystem" if folder.origin is Origin.SYSTEM else "-I", str(folder.path)]
        return tuple(words)


def newest_standard(standards: Iterable[str | None]) -> str | None:
    """Picks the newest of standards such as `c++17`, which name their years."""
    named = filter(None, standards)
    return max(named, key=lambda std: CXX_YEARS.index(std[-2:]), default=None)


def is_older(std: str, other: str) -> bool:
    """Whether one C++ standard, such as `gnu++11`, came before another."""
    return CXX_YEARS.index(_year(std)) < CXX_YEARS.index(_year(other))


def standard_title(std: str) -> str:
    """Writes `gnu++1z` as `C++17`."""
    return f"C++{_year(std)}"


def _year(std: str) -> str:
    return CXX_DRAFTS.get(std[-2:], std[-2:])


def macro_name(definition: str) -> str:
    """Returns the `NAME` of `NAME`, `NAME=1` or `NAME(x)=x`."""
    return re.split(r"[=(]", definition, maxsplit=1)[0]


def split_definition(definition: str) -> tuple[str, str]:
    """The macro's name with any parameters, and its value, which is 1 unless it is given."""
    head, equals, value = definition.partition("=")
    return head, value if equals else "1"


def macros_of(arguments: Iterable[str]) -> dict[str, str | None]:
    """The value that the last `-D` gives each macro, or None after a `-U`."""
    macros: dict[str, str | None] = {}
    for argument in arguments:
        if argument.startswith("-D"):
            macros[macro_name(argument[2:])] = split_definition(argument[2:])[1]
        elif argument.startswith("-U"):
            macros[argument[2:]] = None
    return macros
