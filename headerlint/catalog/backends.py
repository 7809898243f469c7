"""Backends: accelerators, architectures and systems that a config may lack."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from fnmatch import translate
from functools import cache, cached_property
from typing import Any

from headerlint.catalog.tables import read_data_folder, read_table
from headerlint.errors import SettingsError, suggest
from headerlint.model.globs import matches

_NAME = re.compile(r"[a-z][a-z0-9_-]*")
# A word ends where letters do, or where the case turns: CUDA|Graph, Process|Group|NCCL, avx|2.
_WORD_START = r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]))"
_WORD_END = r"(?:(?![A-Za-z])|(?<=[a-z0-9])(?=[A-Z])|(?=[A-Z][a-z]))"
# Include guards and export macros bear a backend's name too, and switch nothing on.
_NO_SWITCH = re.compile(r"_(?:H|HH|HPP|HXX|CUH|INC|INCLUDED|API|EXPORTS?|LIB|LIBS)_*$|^_+\w*_H_*$")


@dataclass(frozen=True, kw_only=True)
class Backend:
    name: str
    title: str = ""
    """What a message calls it."""
    marks: tuple[str, ...] = ()
    """Words that mark a path, or a macro that switches code on, as this backend's."""
    vague_marks: tuple[str, ...] = ()
    """Those of its marks that other backends have too, such as `gpu`. They mark no macro."""
    suffixes: tuple[str, ...] = ()
    """Those of source files that only its own compiler builds."""
    headers: tuple[str, ...] = ()
    """Globs for its SDK's headers, as they are written in an include."""
    names: tuple[str, ...] = ()
    """Patterns for the names that its SDK or compiler declares; `ns::*` for a namespace."""
    include: str = ""
    """The header to suggest for those names, where the config has the backend."""
    device_code: tuple[str, ...] = ()
    """Text that only its own compiler accepts, even where the config has its SDK."""
    guards: tuple[str, ...] = ()
    """Patterns for further macros that are defined only with it."""
    condition: str = ""
    """The `#if` condition to suggest, if compilers predefine a macro for the backend."""
    uses: tuple[str, ...] = ()
    """Backends whose code its headers reuse, as ROCm's reuse CUDA's."""
    triples: tuple[str, ...] = ()
    """Patterns for the targets that always have it."""

    def is_marked(self, text: str) -> bool:
        """Whether a path or a macro holds one of the marks as a whole word."""
        # The exact pattern is slow, and most text holds no mark even as a part of a word.
        return bool(self._letters.search(text.lower()) and self._marks.search(text))

    def is_vague(self, text: str) -> bool:
        """Whether the only marks that the text holds could be another backend's as well."""
        found = {word.lower() for word in self._marks.findall(text)}
        return bool(found) and found.issubset(self.vague_marks)

    def has_header(self, written: str) -> bool:
        # Windows' own sources spell its headers in any case.
        return matches(written, self.headers) or matches(written.lower(), self.headers)

    def has_name(self, name: str) -> bool:
        return _any_of(self.names).match(name) is not None

    def has_guard(self, macro: str) -> bool:
        if _any_of(self.guards).match(macro):
            return True
        return self.is_marked(macro) and not self.is_vague(macro) and not _NO_SWITCH.search(macro)

    def is_device_code(self, text: str) -> bool:
        return any(sign in text for sign in self.device_code)

    def is_on(self, triple: str) -> bool:
        return _any_of(self.triples).match(triple) is not None

    @cached_property
    def _letters(self) -> re.Pattern[str]:
        return re.compile("|".join(re.escape(mark.lower()) for mark in self.marks))

    @cached_property
    def _marks(self) -> re.Pattern[str]:
        words = "|".join(map(re.escape, self.marks))
        return re.compile(f"{_WORD_START}(?i:{words}){_WORD_END}" if words else "(?!)")


@cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)) or "(?!)")


@cache
def _built_in() -> Mapping[str, Backend]:
    return read_data_folder(Backend, "backends")


def load_backends(
    user_backends: Mapping[str, Mapping[str, Any]] | None = None, source: str = "settings"
) -> Mapping[str, Backend]:
    """Every backend by name. A user's table with a built-in's name adds to the built-in."""
    backends = dict(_built_in())
    for name, table in (user_backends or {}).items():
        if not _NAME.fullmatch(name):
            hint = "Use lower-case letters, digits, '-' and '_'."
            raise SettingsError(f"{source}: {name!r} cannot name a backend.", hint)
        added = read_table(Backend, table, source, at=f"backends.{name}", name=name)
        if "" in added.marks:
            raise SettingsError(f"{source}: 'backends.{name}.marks' holds an empty word.")
        known = backends.get(name) or Backend(name=name, title=name, marks=(name,))
        backends[name] = _extend(known, added)
    for backend in backends.values():
        for used in backend.uses:
            if used not in backends:
                problem = f"{source}: backend '{backend.name}' uses unknown backend '{used}'."
                raise SettingsError(problem, suggest(used, backends))
    return backends


def _extend(known: Backend, added: Backend) -> Backend:
    changes: dict[str, Any] = {}
    for field in fields(Backend):
        old, new = getattr(known, field.name), getattr(added, field.name)
        changes[field.name] = (*old, *new) if isinstance(old, tuple) else new or old
    return replace(known, **changes)
