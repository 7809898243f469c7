"""Reads a real compiler's output into an `Outcome`.

The diagnosis knows clang's wording, so what GCC and nvcc say of an unknown name is put in clang's.
"""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from headerlint.catalog.standard_names import load_standard_names
from headerlint.cxx.lexer import strip_comments
from headerlint.frontend.compilers.compiler import Family, complaint
from headerlint.frontend.compilers.process import SOURCE_NAME, Exit
from headerlint.frontend.naming import Naming
from headerlint.model.facts import (
    MAIN_FILE,
    Diagnostic,
    Include,
    Note,
    Outcome,
    Position,
    is_outside,
)
from headerlint.model.setup import Language

_KIND = r"(?P<kind>(?:fatal |catastrophic )?error|warning|note)"
_GCC_LINE = re.compile(
    rf"(?P<path>\S.*?):(?P<line>\d+):(?:(?P<column>\d+):)?(?: {_KIND}: |   )(?P<text>.*)"
)
_NVCC_LINE = re.compile(
    rf"(?P<path>\S.*?)\((?P<line>\d+)\)(?P<column>): {_KIND}(?: (?P<number>#\d+)(?:-D)?)?: "
    r"(?P<text>.*)"
)
_NVCC_CONTEXT = re.compile(r"\s+(?:detected during )?instantiation of .* at line (\d+) of (.*)")
_FLAG = re.compile(r" \[(?:-Werror[,=])?(-[\w#+-]+)[^\]]*\]$")
_CRASH = re.compile(
    r"internal compiler error|PLEASE submit a bug|signal terminated program|died due to signal"
    r"|unable to execute command|out of memory|memory exhausted|No space left on device"
)
_NOT_FOUND = re.compile(r"'(.*)' file not found|(.*): No such file or directory")
_EXPANSION = "in expansion of macro "
_INSTANTIATION = "in instantiation of a template requested here"
_CLANG_WORDING = [
    (re.compile(theirs + r"(?:;.*)?"), clangs)
    for theirs, clangs in (
        (r"'(\w+)' (?:was not declared in this scope|has not been declared|undeclared.*)",
         r"use of undeclared identifier '\1'"),
        (r"there are no arguments to '(\w+)' that depend on a template parameter.*",
         r"use of undeclared identifier '\1'"),
        (r'identifier "(\w+)" is undefined', r"use of undeclared identifier '\1'"),
        (r"'(\w+)' does not name a type", r"unknown type name '\1'"),
        (r"'(\w+)' in namespace '([\w:]+)' does not name a (?:template )?type",
         r"no type named '\1' in namespace '\2'"),
        (r"'(\w+)' (?:is not a member of|has not been declared in) '(std(?:::\w+)*)'",
         r"no member named '\1' in namespace '\2'"),
        (r"'(\w+)' is not a member of '([^']+)'", r"no member named '\1' in '\2'"),
        (r"'([\w:]+)::(\w+)' has not been declared", r"no member named '\2' in namespace '\1'"),
        (r"'::(\w+)' has not been declared", r"no member named '\1' in the global namespace"),
        (r'namespace "([\w:]+)" has no member "(\w+)"', r"no member named '\2' in namespace '\1'"),
        (r"#error (?:directive: )?(.*)", r"\1"),
    )
]  # fmt: skip
_UNKNOWN_NAME = re.compile(
    r"(?:use of undeclared identifier|unknown type name|no \w+ named) '(\w+)'"
    r"(?: in namespace '([\w:]+)')?"
)
# GCC takes an enum with an unknown underlying type for bad syntax, and never names the type.
_ENUM_SYNTAX = re.compile(r"found ':' in nested-name|use of enum '\w+' without|.* before ':' token")
_ENUM_BASE = re.compile(r"\benum\b[^:;]*:\s*(std::)?(\w+)")
_LONGEST_MESSAGE = 1000
_MOST_NOTES = 12


@dataclass
class _Message:
    kind: str
    position: Position
    text: str
    flag: str = ""
    notes: list[Note] = field(default_factory=list)


@dataclass(frozen=True)
class Reader:
    family: Family
    naming: Naming
    source_line: Callable[[str, int], str]

    def outcome(self, said: Exit, language: Language) -> Outcome:
        """Reads one compile. Its `later_errors` may only follow from an earlier error."""
        messages = list(self._messages(said.output)) if said.status is not None else []
        warnings = tuple(
            self._diagnostic(message)
            for message in messages
            if message.kind == "warning" and not is_outside(message.position.path)
        )
        if said.status == 0:
            return Outcome(compiles=True, language=language, warnings=warnings)
        errors, missing = [], []
        for message in (each for each in messages if each.kind.endswith("error")):
            if found := _NOT_FOUND.fullmatch(message.text):
                at = message.position
                missing.append(Include(at.path, at.line, found[1] or found[2], None))
            else:
                errors.append(self._diagnostic(message))
        # A message about the source, or a line of it, may hold any words.
        own = (line for line in said.output.splitlines() if not _is_about_source(line))
        if crash := next(filter(None, map(_CRASH.search, own)), None):
            return Outcome(compiles=None, language=language, lost=f"it crashed ({crash[0]})")
        if not errors and not missing:
            return Outcome(compiles=None, language=language, lost=complaint(said))
        trusted = errors if self.family is Family.CLANG else list(_independent(errors))
        return Outcome(
            compiles=False,
            language=language,
            missing=tuple(missing),
            errors=tuple(trusted),
            later_errors=tuple(error for error in errors if error not in trusted),
            warnings=warnings,
        )

    def _messages(self, output: str) -> Iterator[_Message]:
        last: _Message | None = None
        # GCC prints the instantiations ahead of a message, and once for a run of messages.
        instantiations: list[Note] = []
        for line in output.splitlines():
            if line.startswith("In file included from "):
                continue
            if last and (context := _NVCC_CONTEXT.fullmatch(line.rstrip())):
                last.notes.append(Note(self._position(context[2], context[1]), _INSTANTIATION))
            elif found := _GCC_LINE.fullmatch(line) or _NVCC_LINE.fullmatch(line):
                at = self._position(found["path"], found["line"], found["column"])
                text = self.naming.scrub(found["text"])
                if found["kind"] is None:
                    instantiations.append(Note(at, _INSTANTIATION))
                elif found["kind"] != "note":
                    yield from [last] if last else []
                    flag = _FLAG.search(text) if found.re is _GCC_LINE else None
                    last = _Message(found["kind"], at, text, notes=list(instantiations))
                    last.flag = flag[1] if flag else found.groupdict().get("number") or ""
                    if flag and found["kind"] == "warning":
                        last.text = text[: flag.start()]
                elif last:
                    last.notes.append(Note(at, text[:_LONGEST_MESSAGE]))
            elif ": In " in line or ": At " in line:
                instantiations = []
        yield from [last] if last else []

    def _diagnostic(self, message: _Message) -> Diagnostic:
        at, text, notes = message.position, message.text, message.notes
        if uses := [note for note in notes if note.message.startswith(_EXPANSION)]:
            # GCC points into the macro's body, and libclang to where the macro is used.
            body = Note(at, uses[0].message.replace(_EXPANSION, "expanded from macro "))
            at, notes = uses[-1].position, [body, *(note for note in notes if note not in uses)]
        if message.kind != "warning" and self.family is not Family.CLANG:
            text = self._in_clangs_words(text, at)
        notes = [note for note in notes if not is_outside(note.position.path)]
        return Diagnostic(at, text[:_LONGEST_MESSAGE], tuple(notes[:_MOST_NOTES]), message.flag)

    def _in_clangs_words(self, text: str, at: Position) -> str:
        if _ENUM_SYNTAX.match(text) and (
            base := _ENUM_BASE.search(strip_comments(self.source_line(at.path, at.line)))
        ):
            where = " in namespace 'std'" if base[1] else ""
            return f"no type named '{base[2]}'{where}"
        for pattern, wording in _CLANG_WORDING:
            if found := pattern.fullmatch(text.removesuffix(" [-fpermissive]")):
                return found.expand(wording)
        return text

    def _position(self, path: str, line: str, column: str | None = None) -> Position:
        is_main = path.startswith("<") or os.path.basename(path) == SOURCE_NAME
        name = MAIN_FILE if is_main else self.naming.name(os.path.abspath(path))
        return Position(name, int(line), int(column or 1))


def _is_about_source(line: str) -> bool:
    return line[:1].isspace() or bool(_GCC_LINE.fullmatch(line) or _NVCC_LINE.fullmatch(line))


def _independent(errors: list[Diagnostic]) -> Iterator[Diagnostic]:
    """Yields the errors to trust: after an unknown name, GCC is right only on standard ones."""
    derailed = False
    for error in errors:
        unknown = _UNKNOWN_NAME.match(error.message)
        name = "::".join(filter(None, (unknown[2], unknown[1]))) if unknown else ""
        if not derailed or load_standard_names().find(name, Language.CXX, exact=True):
            yield error
        derailed |= bool(unknown) or error.message.startswith("expected")
