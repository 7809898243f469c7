"""How a library says that it must be compiled against."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

_MACRO = re.compile(r"([A-Za-z_]\w*)(?:[=(].*)?")
_STANDARD = re.compile(r"[-/]std[=:](c|gnu)\+\+(\w\w)")
_YEARS = ("98", "03", "11", "14", "17", "20", "23", "26")
_DRAFTS = {"0x": "11", "1y": "14", "1z": "17", "2a": "20", "2b": "23", "2c": "26"}
# What compilers use unless told otherwise. A library that needs less changes no user's flags.
_COMPILERS_DEFAULT = "17"


@dataclass
class Usage:
    folders: list[Path] = field(default_factory=list)
    defines: dict[str, str] = field(default_factory=dict)
    """`NAME` or `NAME=VALUE` by name. The first to be declared stays."""
    places: dict[str, tuple[Path, int]] = field(default_factory=dict)
    standards: list[str] = field(default_factory=list)

    @property
    def std(self) -> str | None:
        """The newest that any part of the library asks for."""
        return max(self.standards, key=lambda std: _YEARS.index(std[-2:]), default=None)

    def add_flags(self, flags: Iterable[str], place: tuple[Path, int]) -> None:
        """Takes macros, folders and the standard. No other flag of a target reaches a compiler."""
        words = iter(flags)
        for word in words:
            if standard := _STANDARD.fullmatch(word):
                if (year := _DRAFTS.get(standard[2], standard[2])) in _YEARS:
                    self.standards.append(f"{standard[1]}++{year}")
            elif word.startswith(("-D", "/D")):
                self._define(word[2:] or next(words, ""), place)
            elif word.startswith(("-I", "-isystem")):
                folder = word.removeprefix("-isystem").removeprefix("-I") or next(words, "")
                self.folders.append(Path(folder))

    def add_minimum(self, std: str) -> None:
        if std.removeprefix("c++") in _YEARS[_YEARS.index(_COMPILERS_DEFAULT) :]:
            self.standards.append(std)

    def _define(self, definition: str, place: tuple[Path, int]) -> None:
        macro = _MACRO.fullmatch(definition)
        # A build without libstdc++ leaves this blank in its template, which would break libstdc++.
        if macro and definition != "_GLIBCXX_USE_CXX11_ABI=" and "\0" not in definition:
            self.defines.setdefault(macro[1], definition)
            self.places.setdefault(macro[1], place)
