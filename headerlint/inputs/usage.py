"""What package files ask of a library's users: folders, flags, other packages and files."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from headerlint.model.setup import CXX_DRAFTS, CXX_YEARS, macro_name

Line = tuple[Path, int]
INCLUDE_FOLDER = "include folder"

_IDENTIFIER = re.compile(r"[A-Za-z_]\w*")
_STANDARD = re.compile(r"[-/]std[=:](c|gnu)\+\+(\w\w)")
# These only turn a feature on. Any other option could make the compiler read or run a file.
_OPTION = re.compile(
    r"""-pthread | -f(?:openmp(?:-simd)?|ms-extensions|char8_t|(?:un)?signed-char)
      | -m(?:sse[23]?|ssse3|sse4(?:\.[12])?|avx2?|avx512(?:f|bw|cd|dq|vl)|fma|f16c|bmi2?)
      | -m(?:aes|pclmul|popcnt|lzcnt|cx16) | -march=x86-64-v[234]""",
    re.VERBOSE,
)
# Compilers default to this standard, so a lower minimum adds no flag to a user's build.
_COMPILERS_DEFAULT = "17"


@dataclass(frozen=True)
class Reference:
    """A path or a target without which a user's build is certain to fail."""

    written: str
    role: str
    """What it is to the build, such as `INCLUDE_FOLDER`."""
    line: Line
    only_for: str = ""
    """The CMake target that names it, if the package's main target does without."""


@dataclass
class Usage:
    folders: list[tuple[str, Path]] = field(default_factory=list)
    """Include folders as written, each with the file that names it."""
    defines: dict[str, str] = field(default_factory=dict)
    """`NAME` or `NAME=VALUE` by name. The first to be declared stays."""
    places: dict[str, Line] = field(default_factory=dict)
    standards: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    needs: dict[str, Line] = field(default_factory=dict)
    """Other packages by name, and libraries as `-lNAME`."""
    provides: set[str] = field(default_factory=set)
    """The names of the packages that were read."""
    paths: list[Reference] = field(default_factory=list)
    prefixes: list[Reference] = field(default_factory=list)
    """Fixed install prefixes, which hold only if the package is installed there."""
    undefined_targets: list[Reference] = field(default_factory=list)
    minimums: list[str] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)
    package_files: list[Path] = field(default_factory=list)
    entrances: list[tuple[str, str, Line, "Usage"]] = field(default_factory=list)
    """Each module's or target's name, package and line, with its own flags."""

    def add_flags(self, flags: Iterable[str], line: Line) -> None:
        """Takes macros, folders, the standard and harmless options, and drops other flags."""
        words = iter(flags)
        for word in words:
            if standard := _STANDARD.fullmatch(word):
                if (year := CXX_DRAFTS.get(standard[2], standard[2])) in CXX_YEARS:
                    self.standards.append(f"{standard[1]}++{year}")
            elif word.startswith(("-D", "/D")):
                self._define(word[2:] or next(words, ""), line)
            elif word.startswith(("-I", "-isystem")):
                folder = word.removeprefix("-isystem").removeprefix("-I") or next(words, "")
                self.folders.append((folder, line[0]))
            elif _OPTION.fullmatch(option := re.sub(r"^[-/]f?openmp[=:].*", "-fopenmp", word)):
                self.options.append(option)

    def add_minimum(self, std: str) -> None:
        if std.removeprefix("c++") in CXX_YEARS:
            self.minimums.append(std)
        if std.removeprefix("c++") in CXX_YEARS[CXX_YEARS.index(_COMPILERS_DEFAULT) :]:
            self.standards.append(std)

    def _define(self, definition: str, line: Line) -> None:
        macro = macro_name(definition)
        is_valid = _IDENTIFIER.fullmatch(macro) and not {"\0", "\n"} & set(definition)
        # A library built without libstdc++ leaves the value blank, which would break libstdc++.
        if is_valid and definition != "_GLIBCXX_USE_CXX11_ABI=":
            self.defines.setdefault(macro, definition)
            self.places.setdefault(macro, line)
