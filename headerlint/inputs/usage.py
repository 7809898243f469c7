"""A library's usage requirements: the folders, macros and standard that its users need."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from headerlint.model.defines import macro_name
from headerlint.model.setup import CXX_DRAFTS, CXX_YEARS

_IDENTIFIER = re.compile(r"[A-Za-z_]\w*")
_STANDARD = re.compile(r"[-/]std[=:](c|gnu)\+\+(\w\w)")
# Compilers default to this standard, so a lower minimum adds no flag to a user's build.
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
        """The newest standard that any part of the library asks for."""
        return max(self.standards, key=lambda std: CXX_YEARS.index(std[-2:]), default=None)

    def add_flags(self, flags: Iterable[str], place: tuple[Path, int]) -> None:
        """Takes macros, folders and the standard. No other flag of a target reaches a compiler."""
        words = iter(flags)
        for word in words:
            if standard := _STANDARD.fullmatch(word):
                if (year := CXX_DRAFTS.get(standard[2], standard[2])) in CXX_YEARS:
                    self.standards.append(f"{standard[1]}++{year}")
            elif word.startswith(("-D", "/D")):
                self._define(word[2:] or next(words, ""), place)
            elif word.startswith(("-I", "-isystem")):
                folder = word.removeprefix("-isystem").removeprefix("-I") or next(words, "")
                self.folders.append(Path(folder))

    def add_minimum(self, std: str) -> None:
        if std.removeprefix("c++") in CXX_YEARS[CXX_YEARS.index(_COMPILERS_DEFAULT) :]:
            self.standards.append(std)

    def _define(self, definition: str, place: tuple[Path, int]) -> None:
        macro = macro_name(definition)
        is_valid = _IDENTIFIER.fullmatch(macro) and not {"\0", "\n"} & set(definition)
        # A library built without libstdc++ leaves the value blank, which would break libstdc++.
        if is_valid and definition != "_GLIBCXX_USE_CXX11_ABI=":
            self.defines.setdefault(macro, definition)
            self.places.setdefault(macro, place)
