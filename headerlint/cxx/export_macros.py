"""The export macro of a declaration, read from its text.

The compiler shows only the attribute. The macro's name tells which library has the symbol, and
many macros expand to nothing for users, or in a static build.
"""

import re
from functools import cache

from headerlint.cxx.lexer import strip_comments
from headerlint.cxx.name_index import NameIndex
from headerlint.model.symbols import Declaration, Mark

_MACRO = re.compile(r"\b[A-Z][A-Z0-9_]{2,}\b")
_EXPORTING = re.compile(r"(?:API|EXPORTS?|IMPORT|PUBLIC|DLL|DECLSPEC|EXTERN|VISIBLE)\d*(?:_|$)")
_NOT_EXPORTING = re.compile(
    r"(?:^|_)(?:NO|NOT|HIDDEN|LOCAL|PRIVATE|INTERNAL|EXTERN_C|WINAPI)(?:_|$)"
)
_PRAGMA = re.compile(r"^\s*#\s*pragma\s+GCC\s+visibility\s+(?:pop|push\s*\(\s*(\w+))")
_MOST_LINES_BACK = 4


class ExportMacros:
    """Reads the macros that stand in declarations."""

    def __init__(self, names: NameIndex) -> None:
        self._names = names
        self._lines_of = cache(lambda path: names.text(path).split("\n"))
        self._class_macros: dict[tuple[str, int], str] = {}

    def macro(self, declaration: Declaration) -> str:
        """Its own export macro or its class's; empty if there is none."""
        path, class_line = declaration.path, declaration.class_line
        if own := _export_macro(self._text_before(path, declaration.line, declaration.column)):
            return own
        if class_line and (path, class_line) not in self._class_macros:
            head = re.findall(
                r"\b(?:class|struct|union)\b[^{:;]*", self._text_before(path, class_line)
            )
            self._class_macros[path, class_line] = _export_macro(" ".join(head[:1]))
        return self._class_macros.get((path, class_line), "")

    def is_for_export(self, declaration: Declaration) -> bool:
        if declaration.mark is not Mark.NONE:
            return declaration.mark is Mark.EXPORT
        return bool(self.macro(declaration)) or self._under_pragma(declaration)

    def written_by(self, declaration: Declaration, name: str) -> tuple[str, list[str]]:
        """The macro that writes the declaration of a name, if any, and the words given to it."""
        line = self._names.source_line(declaration.path, declaration.line)
        call = _code(line[declaration.column - 1 :])
        word = re.match(r"\w+", call)
        macro = word[0] if word and not name.startswith(word[0]) else ""
        return macro, re.findall(r"\w{3,}", call.partition("(")[2])

    def uses(self, macro: str) -> int:
        """How often the headers use a macro."""
        names, use = self._names, re.compile(rf"(?<!define )\b{macro}\b")
        lines = (line for path in names.mentioning(macro) for line in names.code(path))
        return sum(len(use.findall(line)) for line in lines)

    def _text_before(self, path: str, line: int, column: int = 0) -> str:
        """The text of a declaration up to a column, or else to the end of that line."""
        lines = self._lines_of(path)
        if line > len(lines):
            return ""
        lead = _code(lines[line - 1][: column - 1 if column else None])
        for earlier in reversed(lines[max(0, line - 1 - _MOST_LINES_BACK) : line - 1]):
            code = _code(earlier).strip()
            if not code or code.startswith(("#", "*")) or code[-1] in ";{}:)\\":
                break
            lead = f"{code} {lead}"
        return re.split(r"[;{}]", lead)[-1] if column else lead

    def _under_pragma(self, declaration: Declaration) -> bool:
        if "visibility" not in self._names.text(declaration.path):
            return False
        pushed: list[str] = []
        for line in self._lines_of(declaration.path)[: declaration.line]:
            if pragma := _PRAGMA.match(line):
                pushed = [*pushed, pragma[1]] if pragma[1] else pushed[:-1]
        return pushed[-1:] == ["default"]


def _code(line: str) -> str:
    """A line without its comments, of which one may have started on an earlier line."""
    return strip_comments(line).rpartition("*/")[2]


def _export_macro(text: str) -> str:
    words = _MACRO.findall(text)
    return next((w for w in words if _EXPORTING.search(w) and not _NOT_EXPORTING.search(w)), "")
