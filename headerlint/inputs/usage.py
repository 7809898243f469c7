"""What package files ask of a library's users: folders, flags, other packages and files."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from headerlint.model.setup import CXX_DRAFTS, CXX_YEARS, macro_name, newest_standard
from headerlint.model.target import Doubt, Flaw, Tool

Line = tuple[Path, int]
INCLUDE_FOLDER, INCLUDED_FILE, LIBRARY = "include folder", "included file", "library"
UNKNOWN = "\0"
"""Stands for a part of a value that only the user's machine could tell."""
TEMPLATE = re.compile(r"@[A-Za-z_]\w*@")
"""What a build should have replaced when it made the file from its template."""

_IDENTIFIER = re.compile(r"[A-Za-z_]\w*")
_STANDARD = re.compile(r"[-/]std[=:](c|gnu)\+\+(\w\w)")
_WITH_VALUE = re.compile(r"(-D|/D|-I|-isystem|-idirafter|-include|--include=)(.*)", re.DOTALL)
# These only turn a feature on. Any other option could make the compiler read or run a file.
_OPTION = re.compile(
    r"""-pthread | -f(?:openmp(?:-simd)?|ms-extensions|char8_t|(?:un)?signed-char)
      | -m(?:sse[23]?|ssse3|sse4(?:\.[12])?|avx2?|avx512(?:f|bw|cd|dq|vl)|fma|f16c|bmi2?)
      | -m(?:aes|pclmul|popcnt|lzcnt|cx16) | -march=x86-64-v[234]""",
    re.VERBOSE,
)
# Compilers default to this standard, so a lower minimum adds no flag to a user's build.
_COMPILERS_DEFAULT = "17"
_LONGEST_VALUE = 1 << 20


class ExhaustedError(Exception):
    """A package file takes more work to follow than any real one does."""


@dataclass
class Budget:
    """Bounds the characters that a reader handles, as a few lines can double a value for ever."""

    left: int = 60_000_000

    def spend(self, characters: int) -> None:
        self.left -= characters
        if self.left < 0 or characters > _LONGEST_VALUE:
            raise ExhaustedError


@dataclass(frozen=True)
class Reference:
    """A path, a library or a target that a package file names."""

    written: str
    role: str
    """What it is to the build, such as `INCLUDE_FOLDER`."""
    line: Line
    only_for: str = ""
    """The CMake target or variable that names it, if the package's main target does without."""


@dataclass(frozen=True)
class Suspect:
    """A fault as a reader sees it, before it is held against the files that are shipped."""

    flaw: Flaw
    reference: Reference
    doubt: Doubt | None = None
    meant: str = ""
    """What the package has under a like name."""


@dataclass
class Flags:
    folders: list[Reference] = field(default_factory=list)
    defines: dict[str, str] = field(default_factory=dict)
    """`NAME` or `NAME=VALUE` by name. The first to be declared stays."""
    places: dict[str, Line] = field(default_factory=dict)
    standards: list[str] = field(default_factory=list)
    minimums: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    forced: list[Reference] = field(default_factory=list)
    """The headers of `-include`."""
    libraries: list[Reference] = field(default_factory=list)
    """Paths, and `-lNAME`."""
    library_folders: list[Reference] = field(default_factory=list)
    requires: list[str] = field(default_factory=list)
    """Other packages' modules and targets."""

    @property
    def std(self) -> str | None:
        """The standard that users compile with, unless that is their compiler's default."""
        years = CXX_YEARS[CXX_YEARS.index(_COMPILERS_DEFAULT) :]
        return newest_standard([*self.standards, *(m for m in self.minimums if m[-2:] in years)])

    def add_words(self, flags: Iterable[str], line: Line) -> None:
        """Takes macros, folders, the standard and harmless options, and drops other flags."""
        words = iter(flags)
        for word in words:
            if standard := _STANDARD.fullmatch(word):
                if (year := CXX_DRAFTS.get(standard[2], standard[2])) in CXX_YEARS:
                    self.standards.append(f"{standard[1]}++{year}")
            elif named := _WITH_VALUE.fullmatch(word):
                value = named[2] or next(words, "")
                if named[1].endswith("D"):
                    self._define(value, line)
                elif "include" in named[1]:
                    self.forced.append(Reference(value, "header", line))
                elif value:
                    self.folders.append(Reference(value, INCLUDE_FOLDER, line))
            elif _OPTION.fullmatch(option := re.sub(r"^[-/]f?openmp[=:].*", "-fopenmp", word)):
                self.options.append(option)

    def add_minimum(self, std: str) -> None:
        if std.removeprefix("gnu++") in CXX_YEARS:
            self.minimums.append(std)

    def add(self, other: "Flags") -> None:
        self.defines = {**self.defines, **other.defines, **self.defines}
        self.places = {**other.places, **self.places}
        for name, items in vars(other).items():
            if isinstance(items, list):
                setattr(self, name, list(dict.fromkeys([*getattr(self, name), *items])))

    def _define(self, definition: str, line: Line) -> None:
        macro = macro_name(definition)
        is_valid = _IDENTIFIER.fullmatch(macro) and not {"\0", "\n"} & set(definition)
        # A library built without libstdc++ leaves the value blank, which would break libstdc++.
        if is_valid and definition != "_GLIBCXX_USE_CXX11_ABI=":
            self.defines.setdefault(macro, definition)
            self.places.setdefault(macro, line)


@dataclass(frozen=True)
class Way:
    """An `Entrance`, with its paths as they are written."""

    tool: Tool
    name: str
    package: str
    line: Line
    flags: Flags
    is_main: bool
    is_target: bool = True


@dataclass
class Usage(Flags):
    """All that a library's package files say. Its own flags are those of most users, joined."""

    needs: dict[str, Line] = field(default_factory=dict)
    """Other packages by name, and libraries as `-lNAME`."""
    provides: set[str] = field(default_factory=set)
    """The names of the packages that were read."""
    package_files: list[Path] = field(default_factory=list)
    ways: list[Way] = field(default_factory=list)
    paths: list[Reference] = field(default_factory=list)
    """Those that a user's build is certain to look for."""
    prefixes: list[Reference] = field(default_factory=list)
    """Fixed install prefixes, which hold only if the package is installed there."""
    suspects: list[Suspect] = field(default_factory=list)
    unread: list[tuple[Line, str]] = field(default_factory=list)
    """For each package that was not fully read: from which line, and why."""
    unreadable: list[Path] = field(default_factory=list)

    def add_folderless(self, ways: Sequence[Way]) -> None:
        """Suspects a package whose main ways in name no include folder."""
        if ways and not any(way.flags.folders for way in ways):
            doubt = Doubt.DEPENDENCY_MAY_DEFINE if any(w.flags.requires for w in ways) else None
            reference = Reference(ways[0].name, "", ways[0].line)
            self.suspects.append(Suspect(Flaw.NO_FOLDER, reference, doubt))
