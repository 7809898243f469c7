"""Tells from the headers' text which are written for C, for C++ alone, or do not say."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, cached_property

from headerlint.cxx.branches import with_branches
from headerlint.cxx.directives import header_name
from headerlint.cxx.lexer import Code, Directive, empty_literals, identifiers, lex
from headerlint.cxx.name_index import NameIndex
from headerlint.model.graph import reachable, walk
from headerlint.model.target import Target

_ASKS = re.compile(r"(?<![\w$])(?:__cplusplus|c_plusplus)\b(?!\s*[<>=])")
_C_LINKAGE = re.compile(r'\bextern\s*"C"')
_C_BLOCK = re.compile(r'\bextern\s*"C"\s*\{')
_CXX_DECLARATION = re.compile(
    r"\bnamespace\s+[\w:]*\s*[{=]|\btemplate\s*<|\bclass\s+(?:\w+\s+)?\w+\s*[:{;]"
)
_CXX_SYNTAX = re.compile(
    r'::|\bextern\s*""|\busing\s+\w|\b(?:public|private|protected)\s*:|\bvirtual\s+[\w~]'
    r"|\b(?:static|reinterpret|const)_cast\b|\b(?:constexpr|noexcept|operator)\b"
)
_CXX_FILE = re.compile(r"\.(?:hpp|hh|hxx|h\+\+|cuh|ipp|tcc)$|(?:^|/)[^./]+$")
_GLIBC_LINKAGE = frozenset({"__BEGIN_DECLS"})


class Audience(Enum):
    C = auto()
    """It offers itself to C: its `extern "C"` is for C++ only, or a `.c` file includes it."""
    CXX = auto()
    """It is for C++ alone."""
    UNSAID = auto()


@dataclass(frozen=True)
class _Signs:
    """What one file's own text shows. Code that asks whether it is C++ shows no sign of C++."""

    has_c_block: bool
    has_c_linkage: bool
    linkage_macros: frozenset[str]
    """Those that it defines as `extern "C"` for C++."""
    declares_cxx: bool
    uses_cxx: bool
    words: frozenset[str]
    includes: tuple[str, ...]
    """What it includes in any case, as written."""


class Audiences:
    def __init__(self, target: Target, names: NameIndex) -> None:
        self._target = target
        self._names = names
        self._signs = cache(lambda path: _read(names.text(path)))
        self._own = cache(self._by_own_text)
        self.of = cache(self._of)

    def is_for_c(self, path: str) -> bool:
        """Whether C is among its languages: it says so, or it is a part of a C library."""
        audience = self.of(path)
        return audience is Audience.C or (audience is Audience.UNSAID and self.is_mostly_c)

    def may_be_for_c(self, path: str) -> bool:
        """Whether advice for it has to be valid C too, as nothing in the library shows C++."""
        return self.is_for_c(path) or not (self.of(path) is Audience.CXX or self.is_mostly_cxx)

    @cached_property
    def is_mostly_c(self) -> bool:
        """Whether more of the library's headers are for C than for C++ alone."""
        headers = self._target.headers
        hints = {"__cplusplus", *self._linkage_macros}
        mentioning = {path for word in hints for path in self._names.mentioning(word)}
        candidates = (mentioning | self._included_by_c).intersection(headers)
        lead = sum(self.of(header) is Audience.C for header in candidates)
        for header in headers if lead else ():
            if not (lead := lead - (self.of(header) is Audience.CXX)):
                break
        return lead > 0

    @cached_property
    def is_mostly_cxx(self) -> bool:
        headers = self._target.headers
        return not self.is_mostly_c and any(self.of(h) is Audience.CXX for h in headers)

    def _of(self, path: str) -> Audience:
        if (own := self._own(path)) is not Audience.UNSAID:
            return own

        def included(file: str) -> Iterator[str]:
            if self._own(file) is Audience.UNSAID:
                yield from (self._names.resolve(w, file) or w for w in self._signs(file).includes)

        # A file that the target lacks reads as empty, and is known by its name: `vector`.
        reads_cxx = any(self._own(file) is Audience.CXX for file, _ in walk([path], included))
        return Audience.CXX if reads_cxx else Audience.UNSAID

    def _by_own_text(self, path: str) -> Audience:
        text = self._names.text(path)
        # Most C++ headers are known without being lexed.
        if _CXX_FILE.search(path) or (_opens_namespace(text) and "cplusplus" not in text):
            return Audience.CXX
        signs = self._signs(path)
        if signs.declares_cxx:
            return Audience.CXX
        # In such a header, a stray `using` or `<cstdint>` is the very fault to find.
        if signs.has_c_block:
            return Audience.C
        if signs.uses_cxx:
            return Audience.CXX
        is_offered = signs.has_c_linkage or not signs.words.isdisjoint(self._linkage_macros)
        return Audience.C if is_offered or path in self._included_by_c else Audience.UNSAID

    @cached_property
    def _linkage_macros(self) -> frozenset[str]:
        asking = self._names.mentioning("__cplusplus")
        definers = (path for path in asking if _C_LINKAGE.search(self._names.text(path)))
        return _GLIBC_LINKAGE.union(*(self._signs(path).linkage_macros for path in definers))

    @cached_property
    def _included_by_c(self) -> set[str]:
        def included(path: str) -> Iterator[str]:
            found = (self._names.resolve(written, path) for written in self._signs(path).includes)
            return filter(None, found)

        return reachable((path for path in self._target.files if path.endswith(".c")), included)


def _opens_namespace(text: str) -> bool:
    return re.search(r"\nnamespace [\w:]+ \{", text) is not None


def _read(text: str) -> _Signs:
    common: list[str] = []
    for_cxx: list[str] = []
    macros, includes = set(), []
    for piece, branch in with_branches(lex(text)):
        if _asks_for_language(branch.conditions):
            if isinstance(piece, Code):
                for_cxx.append(piece.text)
            elif piece.name == "define" and _C_LINKAGE.search(piece.rest):
                macros.add(re.split(r"[\s(]", piece.rest)[0])
        elif isinstance(piece, Code):
            common.append(piece.text)
        elif not branch.conditions and (written := _included(piece)):
            includes.append(written)
    code, guarded = empty_literals("\n".join(common)), "\n".join(for_cxx)
    return _Signs(
        has_c_block=bool(_C_BLOCK.search(guarded)),
        has_c_linkage=bool(macros or _C_LINKAGE.search(guarded)),
        linkage_macros=frozenset(macros),
        declares_cxx=bool(_CXX_DECLARATION.search(code)),
        uses_cxx=bool(_CXX_SYNTAX.search(code)),
        words=frozenset(identifiers(code)),
        includes=tuple(includes),
    )


def _asks_for_language(conditions: Sequence[str]) -> bool:
    return any(map(_ASKS.search, conditions))


def _included(directive: Directive) -> str | None:
    found = header_name(directive.rest) if directive.name == "include" else None
    return found[0] if found else None
