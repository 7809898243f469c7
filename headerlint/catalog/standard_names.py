"""The headers of the C, C++, POSIX and Python libraries, and the names that each declares."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache

from headerlint.catalog.tables import read_data
from headerlint.model.globs import matches
from headerlint.model.setup import CXX_DRAFTS, Language

_OLDEST = 11


@dataclass(frozen=True, slots=True)
class StandardName:
    name: str
    header: str
    since: int = _OLDEST
    """The C++ standard that brought it, such as 20."""

    def is_newer_than(self, std: str) -> bool:
        year = CXX_DRAFTS.get(std[-2:], std[-2:])
        return year == "98" or (year.isdigit() and self.since > int(year))


@dataclass(frozen=True, kw_only=True)
class _Tables:
    shared_folders: str
    third_party: str
    cxx: Mapping[str, str]
    c: Mapping[str, str]
    system: Mapping[str, str]


class StandardNames:
    def __init__(self, tables: _Tables) -> None:
        self._shared_folders = frozenset(tables.shared_folders.split())
        self._projects = [line.split() for line in tables.third_party.splitlines()]
        self._third_party = tuple(tables.third_party.split())
        self._headers = {*tables.cxx, *tables.c, *map(_wrapper, tables.c)}
        self._entries: dict[str, tuple[str, int]] = {}
        for prefix, table in (("std::", tables.cxx), ("", tables.c), ("", tables.system)):
            for header, words in table.items():
                since = _OLDEST
                for word in words.split():
                    if word.startswith("C++"):
                        since = int(word[3:5])
                    else:
                        self._entries.setdefault(prefix + word, (header, since))
        self._patterns = [name for name in self._entries if re.search(r"[*\[]", name)]
        self._c = frozenset(tables.c)

    def has_header(self, written: str) -> bool:
        """Whether the C or C++ standard has a header of this name."""
        return written in self._headers

    def cxx_form(self, written: str) -> str:
        """Turns `stdint.h` into `cstdint`, and leaves any other header as it is."""
        return _wrapper(written) if written in self._c else written

    def c_form(self, written: str) -> str:
        """Turns `cstdint` into `stdint.h`, and leaves any other header as it is."""
        plain = f"{written[1:]}.h"
        return plain if plain in self._c and written == _wrapper(plain) else written

    def is_third_party(self, written: str) -> bool:
        """Whether this is a well-known library's header."""
        return matches(written, self._third_party)

    def top_folder(self, written: str) -> str:
        """The start of an include's path that names its project, such as `google/protobuf`."""
        parts = written.split("/")
        return "/".join(parts[:2]) if parts[0] in self._shared_folders else parts[0]

    def project(self, written: str) -> str:
        """Globs, with spaces between them, for the headers of the project that has this one."""
        if self.is_third_party(written):
            return next(" ".join(globs) for globs in self._projects if matches(written, globs))
        if "/" in written:
            return self.top_folder(written)
        # `hb.h` and `hb-ft.h` are of one project.
        return f"{re.split(r'(?<=[^-_.])[-_.]', written)[0]}*"

    def find(self, written: str, language: Language, *, exact: bool) -> StandardName | None:
        """Where a name comes from. With `exact`, a pattern such as `pthread_*` is not enough."""
        parts = written.split("::")
        in_std = parts[0] == "std" and len(parts) > 1
        name = "::".join(parts[:2]) if in_std else written
        entry = self._entry(name, exact) or (self._entry(parts[1], exact) if in_std else None)
        if entry is None:
            return None
        header, since = entry
        if header in self._c and language is Language.CXX:
            header = _wrapper(header)
        elif in_std and name not in self._entries and header.endswith(".h"):
            return None
        if in_std and parts[1] in ("chrono", "filesystem", "ranges", "this_thread", "numbers"):
            name = "::".join(parts[:3])
        return StandardName(name, header, since)

    def _entry(self, name: str, exact: bool) -> tuple[str, int] | None:
        if name in self._entries or exact:
            return self._entries.get(name)
        return next((self._entries[p] for p in self._patterns if fnmatchcase(name, p)), None)


def _wrapper(c_header: str) -> str:
    return f"c{c_header.removesuffix('.h')}"


@cache
def load_standard_names() -> StandardNames:
    return StandardNames(read_data(_Tables, "standard-names.toml"))
