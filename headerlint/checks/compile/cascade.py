"""Recognises follow-on errors, which would vanish once an earlier error is fixed."""

import re
from collections.abc import Iterable

from headerlint.checks.compile.cause import Cause, CompileRule
from headerlint.cxx.name_index import NameIndex
from headerlint.frontend.diagnostics import Kind, quoted
from headerlint.model.facts import Diagnostic, Position
from headerlint.model.names import NameKind

_NAME = re.compile(r"\b[A-Za-z_]\w*\b(?!\s*::)")
_BRACKET = re.compile(r"\b(\w*)\s*\(|[()]")
_LONGEST_CALL = 10
_KEYWORD = re.compile(
    r"auto|bool|char|class|const|constexpr|double|else|enum|explicit|extern|false|float|for|if"
    r"|inline|int|long|namespace|noexcept|nullptr|return|short|signed|sizeof|static|static_assert"
    r"|struct|template|this|true|typedef|typename|unsigned|using|virtual|void|while"
)


class Cascade:
    """Tracks the lines and names that the errors of one compile have invalidated so far."""

    def __init__(self, names: NameIndex) -> None:
        self._names = names
        self._errors: list[Position] = []
        self._counted = 0
        self._invalid: set[str] = set()
        self._lacks_name = False
        self._derailed = False
        self._named_lines: set[tuple[str, int]] = set()
        self._missing_words: set[str] = set()
        self._first_macro: dict[str, int] = {}
        self._missing_macros: set[str] = set()

    def note_missing(self, causes: Iterable[Cause]) -> None:
        """Records the missing names first: clang may report one after its follow-on errors."""
        for cause in causes:
            at = cause.at
            self._named_lines.add((at.path, at.line))
            self._missing_words.add(cause.subject.rpartition("::")[2])
            if _is_macro(cause):
                self._missing_macros.add(cause.subject)
                self._first_macro[at.path] = min(at.line, self._first_macro.get(at.path, at.line))

    def uses_missing(self, at: Position) -> bool:
        after_macro = at.line >= self._first_macro.get(at.path, at.line + 1)
        if after_macro or (at.path, at.line) in self._named_lines:
            return True
        return not self._missing_words.isdisjoint(self._words(at))

    def is_macro_argument(self, at: Position) -> bool:
        """Whether `at` is in the arguments of an undefined macro, which may discard them."""
        if not self._missing_macros:
            return False
        return any(word in self._missing_macros for word, _ in callees(at, self._names))

    def add(self, error: Diagnostic, at: Position, cause: Cause | None) -> None:
        """Records an error. `cause` is None for a follow-on error."""
        self._errors.append(at)
        if cause is None:
            return
        if cause.rule is not CompileRule.COMPILE_ERROR or cause.declaration is not None:
            self._lacks_name = True
        is_misread = Kind.PARSER_LOST.matches(error) or Kind.LATE_SPECIALIZATION.matches(error)
        if _is_macro(cause) or cause.backend is not None or is_misread:
            self._derailed = True

    def derail(self) -> None:
        """Treats all later errors as follow-on errors, since the parser has lost its place."""
        self._derailed = True

    def explains(self, error: Diagnostic, at: Position) -> bool:
        """Whether an earlier error may be all that is wrong here."""
        if self._derailed:
            return True
        if not self._errors:
            return False
        if Kind.BAD_SYNTAX.matches(error):
            return True
        if self._lacks_name and Kind.FOLLOW_ON.matches(error):
            return True
        lines = {(position.path, position.line) for position in self._errors}
        places = (at, *(note.position for note in error.notes))
        if any((place.path, place.line) in lines for place in places):
            return True
        named = _NAME.findall("' '".join(quoted(error)))
        return not self._invalid_names().isdisjoint(self._words(at) | set(named))

    def _invalid_names(self) -> set[str]:
        for at in self._errors[self._counted :]:
            self._invalid |= self._words(at)
            for declaration in self._names.declared_around(at.path, at.line):
                self._invalid.add(declaration.name)
                self._invalid.update(declaration.scope[-1:] if declaration.member else ())
        self._counted = len(self._errors)
        return self._invalid

    def _words(self, at: Position) -> set[str]:
        code = self._names.code(at.path)
        words = _NAME.findall("".join(code[at.line - 1 : at.line]))
        return {word for word in words if not _KEYWORD.fullmatch(word)}


def callees(at: Position, names: NameIndex) -> list[tuple[str, Position]]:
    """The calls whose arguments a position stands in, outermost first."""
    first = max(at.line - _LONGEST_CALL, 0)
    lines = list(names.code(at.path)[first : at.line])
    lines[-1:] = [line[: at.column - 1] for line in lines[-1:]]
    found: list[tuple[str, Position]] = []
    for number, line in enumerate(lines, first + 1):
        for bracket in _BRACKET.finditer(line):
            if bracket[0] == ")":
                del found[-1:]
            else:
                start = Position(at.path, number, bracket.start() + 1)
                found.append((bracket[1] or "", start))
    return found


def _is_macro(cause: Cause) -> bool:
    return cause.declaration is not None and cause.declaration.kind is NameKind.MACRO
