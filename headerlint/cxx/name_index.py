"""The index of the names in a target's files. It parses a file only when a query leads there."""

import codecs
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from itertools import chain

from headerlint.cxx.branches import with_branches
from headerlint.cxx.directives import header_name, include_candidates, resolve_include
from headerlint.cxx.file_queries import Exchange, FileQueries, whole_word, words_of
from headerlint.cxx.lexer import Code, Directive, decode, identifiers, lex, strip_comments
from headerlint.cxx.outline import Outline
from headerlint.model.names import (
    Conditions,
    IncludeLine,
    NameKind,
    Surroundings,
    TextDeclaration,
    UsedNamespace,
)
from headerlint.model.target import Target

_EVERYDAY_FILES = 100
_FILES_SEARCHED_PLAINLY = 1000
_TESTS = re.compile(r"#[ \t]*(?:el)?if(?:def)?\b([^\n/]*)")
_WORD = re.compile(r"[A-Za-z_]\w*")
_USING_NAMESPACE = re.compile(r"using\s+namespace\b")
_INTRODUCES = re.compile(r"(?:\bdefine|\busing\s+[\w:]*::)\s*$")
_NAMESPACE = re.compile(r"\bnamespace\s+(?:\w+::)*$")
_IN_EXPRESSION = re.compile(r"(?:[=(<.!?|+]|::|->|\breturn|\bnew|//.*)\s*$")
_ENDS_DECLARATOR = re.compile(r"\s*(?:[;,=({\[)}/#]|:(?!:)|final\b|[A-Z_]{3})")
# Passes over most uses without leaving the regex engine; `_may_declare` judges the rest.
_LOOKS_DECLARED = (
    rf"(?:(?<![:(<.]NAME)(?={_ENDS_DECLARATOR.pattern})|(?=\s*;)|(?<=\s\sNAME)"
    r"|(?<=define\sNAME))"
)


class NameIndex:
    """The target's files as text. A path that it does not hold reads as an empty file."""

    def __init__(self, target: Target, exchange: Exchange | None = None) -> None:
        self._files = target.files
        self._paths = sorted(target.files)
        self.root_prefixes = _root_prefixes(target)
        # Bound here, so that the caches go with the index.
        self.text = cache(self._text)
        self.code = lru_cache(256)(self._code)
        self._queries = FileQueries(self._paths, self.text, exchange)
        self.mentioning = cache(self._mentioning)
        self.is_everyday = cache(self._is_everyday)
        self.words = cache(self._words)
        self.includes = cache(self._includes)
        self._written_includes = cache(self._find_written_includes)
        self.declarations = cache(self._declarations)
        self.namespaces = cache(self._namespaces)
        self.using_directives = cache(self._using_directives)
        self.tested_macros = cache(self._tested_macros)
        self._lines = lru_cache(256)(lambda path: self.text(path).split("\n"))
        self._pieces = lru_cache(256)(lambda path: with_branches(lex(self.text(path))))
        self._outline = cache(lambda path: Outline(path, self._pieces(path)))
        self._find = cache(self._search)
        self._includes_of_name = cache(self._find_includes_of_name)

    def source_line(self, path: str, line: int) -> str:
        lines = self._lines(path)
        return lines[line - 1] if 0 < line <= len(lines) else ""

    def column(self, path: str, line: int, compiler_column: int) -> int:
        """Converts a compiler's column, which counts a byte-order mark, to one in `source_line`."""
        has_mark = line == 1 and self._read(path).startswith(codecs.BOM_UTF8)
        return max(compiler_column - len(codecs.BOM_UTF8), 1) if has_mark else compiler_column

    def derived(
        self, question: str, path: str, answer: Callable[[str], list[tuple[str, int]]]
    ) -> Sequence[tuple[str, int]]:
        """Gives `answer(path)`, or an earlier run's if the file has not changed since.

        The answer must follow from the question and the file's text alone.
        """
        return self._queries.ask_one(lambda memo: memo.derived, path, answer, question)

    def _mentioning(
        self, word: str, folder: str | None = None, enough: int | None = None
    ) -> Sequence[str]:
        """The files whose text holds this identifier, sorted; only those right in `folder`."""

        def holds(path: str) -> bool:
            is_inside = folder is None or path.rpartition("/")[0] == folder
            return is_inside and whole_word(word).search(self.text(path)) is not None

        if folder is not None and len(self._by_folder[folder]) <= _FILES_SEARCHED_PLAINLY:
            return list(filter(holds, self._by_folder[folder]))
        question = ascii((word, folder, enough))
        return list(self._queries.ask(lambda memo: memo.mentions, question, word, holds, enough))

    def _is_everyday(self, word: str) -> bool:
        """Whether so many files hold the word that it points to none of them."""
        return len(self._mentioning(word, enough=_EVERYDAY_FILES + 1)) > _EVERYDAY_FILES

    def _namespaces(self, name: str) -> Sequence[TextDeclaration]:
        found = self._declared(
            f"namespace {name}", name, "", lambda word: bool(_NAMESPACE.search(_before(word)))
        )
        return [declaration for declaration in found if declaration.kind is NameKind.NAMESPACE]

    def declared_in(self, path: str) -> Sequence[TextDeclaration]:
        return self._outline(path).declarations

    def declared_as(self, path: str, name: str) -> Sequence[TextDeclaration]:
        """A file's declarations of one name, which cost far less than all of them."""
        return self._outline(path).named(name)

    def declared_around(self, path: str, line: int) -> Sequence[TextDeclaration]:
        """The declarations that a line is part of."""
        return self._outline(path).around(line)

    def surroundings(self, path: str, line: int) -> Surroundings:
        return self._outline(path).surroundings(line)

    def includers(self, path: str) -> Sequence[IncludeLine]:
        """The lines of other files that include this one."""
        lines = self._includes_of_name(posixpath.basename(path)).get(path, ())
        return [line for line in lines if line.path != path]

    def spelling(self, path: str) -> str:
        """The shortest way to name a file in `#include <...>`."""
        names = [
            path.removeprefix(prefix) for prefix in self.root_prefixes if path.startswith(prefix)
        ]
        return min((n for n in names if self._find(n) == path), key=len, default=path)

    def resolve(self, written: str, includer: str) -> str | None:
        """The file that `#include "written"` would find."""
        return self._find(written, (posixpath.dirname(includer),))

    def ignoring_case(self, includer: str, written: str) -> str | None:
        """The file that an include would find if case did not matter."""
        folders = (posixpath.dirname(includer), *self.root_prefixes)
        places = include_candidates(written.replace("\\", "/"), folders)
        found = (self._folded.get(place.casefold()) for place in places)
        return next(filter(None, found), None)

    def _read(self, path: str) -> bytes:
        try:
            with open(self._files[path], "rb", buffering=0) as file:
                return file.readall()
        except (KeyError, OSError):
            # The compiler reports a file that cannot be read, wherever it is included.
            return b""

    def _text(self, path: str) -> str:
        return decode(self._read(path))

    def _code(self, path: str) -> Sequence[str]:
        """A file's lines without their comments."""
        return strip_comments(self.text(path)).split("\n")

    def _words(self, path: str) -> Mapping[Conditions, frozenset[str]]:
        """The identifiers in a file's code, by the conditions that they stand under."""
        words: dict[Conditions, frozenset[str]] = defaultdict(frozenset)
        for piece, branch in self._pieces(path):
            if isinstance(piece, Code):
                words[branch.conditions] |= identifiers(piece.text)
        return words

    def _includes(self, path: str) -> Sequence[IncludeLine]:
        lines = self._queries.ask_one(lambda memo: memo.includes, path, self._written_includes)
        return list(map(self._resolved, lines))

    def _resolved(self, line: IncludeLine) -> IncludeLine:
        beside = (posixpath.dirname(line.path),) if line.quoted else ()
        return replace(line, resolved=self._find(line.written, beside))

    def _find_written_includes(self, path: str) -> list[IncludeLine]:
        lines, after_code = [], False
        for piece, branch in self._pieces(path):
            if not isinstance(piece, Directive):
                after_code = after_code or ";" in piece.text or "{" in piece.text
            elif piece.name in ("include", "import") and (found := header_name(piece.rest)):
                written, quoted = found
                line = IncludeLine(
                    path=path,
                    line=piece.line,
                    written=written,
                    quoted=quoted,
                    resolved=None,
                    conditions=branch.conditions,
                    after_code=after_code,
                )
                lines.append(line)
        return lines

    def _find_includes_of_name(self, name: str) -> Mapping[str | None, list[IncludeLine]]:
        """The includes that spell a file's name, by the file that each leads to."""
        word = max(words_of(name), key=len, default=b"").decode(errors="surrogateescape")

        def spelling(path: str) -> list[IncludeLine]:
            written = self._written_includes(path) if name in self.text(path) else ()
            return [line for line in written if name in line.written]

        found = self._queries.ask(lambda memo: memo.includes, f"file {name}", word, spelling)
        lines = defaultdict(list)
        for line in map(self._resolved, chain.from_iterable(found.values())):
            lines[line.resolved].append(line)
        return lines

    def _search(self, written: str, first: tuple[str, ...] = ()) -> str | None:
        return resolve_include(written, (*first, *self.root_prefixes), self._files)

    def _declarations(self, name: str) -> Sequence[TextDeclaration]:
        """Every declaration of an unqualified name, except namespaces and local names."""
        found = self._declared(name, name, _LOOKS_DECLARED, _may_declare)
        return [declaration for declaration in found if declaration.kind is not NameKind.NAMESPACE]

    def _declared(
        self, question: str, name: str, after: str, accept: Callable[[re.Match[str]], bool]
    ) -> list[TextDeclaration]:
        """Parses only the files where `after` follows the name and `accept` takes the match."""

        def declared(path: str) -> list[TextDeclaration]:
            passes = any(map(accept, whole_word(name, after).finditer(self.text(path))))
            return self._outline(path).named(name) if passes else []

        found = self._queries.ask(lambda memo: memo.declarations, question, name, declared)
        return list(chain.from_iterable(found.values()))

    def _using_directives(self) -> Mapping[tuple[str, ...], Sequence[UsedNamespace]]:
        """The namespaces that using-directives name, by the namespace that they stand in."""

        def directives(path: str) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
            has_one = _USING_NAMESPACE.search(self.text(path))
            return list(self._outline(path).used_namespaces()) if has_one else []

        used = defaultdict(list)
        found = self._queries.ask(lambda memo: memo.usings, "", "using", directives)
        for path in sorted(found):
            for scope, namespace in found[path]:
                used[scope].append(UsedNamespace(namespace, path))
        return dict(used)

    def _tested_macros(self) -> Mapping[str, int]:
        """For each macro that an `#if`, `#ifdef` or `#elif` tests, in how many files."""
        counts: Counter[str] = Counter()
        for path in self._files:
            counts.update(set(_WORD.findall(" ".join(_TESTS.findall(self.text(path))))))
        return counts

    @cached_property
    def _by_folder(self) -> Mapping[str, list[str]]:
        paths = defaultdict(list)
        for path in self._paths:
            paths[path.rpartition("/")[0]].append(path)
        return paths

    @cached_property
    def _folded(self) -> Mapping[str, str]:
        return {path.casefold(): path for path in reversed(self._paths)}


def _before(word: re.Match[str]) -> str:
    return word.string[word.string.rfind("\n", 0, word.start()) + 1 : word.start()]


def _may_declare(word: re.Match[str]) -> bool:
    """Whether the text around a name could declare it. This saves parsing most files."""
    before = _before(word)
    if ("define" in before or "using" in before) and _INTRODUCES.search(before):
        return True
    if before.lstrip().startswith("#"):
        return False
    if not _ENDS_DECLARATOR.match(word.string, word.end()) or before.count('"') % 2:
        return False
    in_parentheses = before.count("(") > before.count(")") and not before.rstrip().endswith("*")
    is_comment = before.lstrip().startswith("* ")
    return not (
        in_parentheses or is_comment or _NAMESPACE.search(before) or _IN_EXPRESSION.search(before)
    )


def _root_prefixes(target: Target) -> tuple[str, ...]:
    """Where each include root lies among the target's paths: "" for an outermost one."""
    prefixes = []
    for root in target.roots:
        around = [other for other in target.roots if root.is_relative_to(other)]
        outermost = min(around, key=lambda other: len(other.parts))
        prefixes.append("" if root == outermost else f"{root.relative_to(outermost).as_posix()}/")
    return tuple(dict.fromkeys(prefixes)) or ("",)
