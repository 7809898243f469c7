"""Turns a parsed translation unit into an `Outcome`."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from headerlint.frontend.diagnostics import Kind
from headerlint.frontend.extract import EXTRACTORS
from headerlint.frontend.libclang import Message, Parsed
from headerlint.frontend.protocol import Unit
from headerlint.frontend.source_manager import SourceManager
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

_NOT_FOUND = re.compile(r"'(.*)' file not found", re.DOTALL)
_INCLUDE_STACK = "in file included from "
# The error limits apply per file, so that one file's cascade cannot crowd out another's errors.
_MOST_ERRORS = 200
_MOST_OUTSIDE_ERRORS = 50
_MOST_NOTES = 12
_MOST_OUTSIDE_NOTES = 4
_LONGEST_MESSAGE = 1000


class Recorder:
    def __init__(self, name_of: Callable[[str], str], scrub: Callable[[str], str]) -> None:
        self._name_of = name_of
        self._scrub = scrub

    def outcome(self, parsed: Parsed, unit: Unit, main: str, language: Language) -> Outcome:
        own_path = unit.own_file or main
        own = self._name_of(own_path)
        messages = parsed.errors()
        missing: dict[Include, None] = {}
        errors: list[Diagnostic] = []
        later: list[Diagnostic] = []
        counts: Counter[str] = Counter()
        for message in messages:
            text = message.text()
            if not_found := _NOT_FOUND.fullmatch(text):
                at = self._position(message)
                missing[Include(at.path, at.line, not_found[1], None)] = None
                continue
            path = self._position(message).path
            counts[path] += 1
            most = _MOST_OUTSIDE_ERRORS if is_outside(path) else _MOST_ERRORS
            if counts[path] > most and not unit.unabridged:
                continue
            if not missing or path == own or unit.probe:
                kept = later if missing else errors
                error = self._diagnostic(message, text)
                kept.append(_with_backtrace(error, kept[-1]) if kept else error)
        top_level = parsed.declarations_in(own_path) if unit.extract else []
        sources = SourceManager(self._name_of)
        extracted = {kind.value: EXTRACTORS[kind](top_level, sources) for kind in unit.extract}
        return Outcome(
            compiles=not messages,
            language=language,
            missing=tuple(missing),
            errors=tuple(errors),
            later_errors=tuple(later),
            warnings=tuple(self._warnings(parsed, unit)) if unit.probe else (),
            **extracted,
        )

    def _warnings(self, parsed: Parsed, unit: Unit) -> Iterator[Diagnostic]:
        for message in parsed.warning_messages():
            if unit.unabridged or not is_outside(self._position(message).path):
                yield replace(self._diagnostic(message, message.text()), flag=message.flag())

    def _diagnostic(self, message: Message, text: str) -> Diagnostic:
        notes: list[Note] = []
        outside = 0
        for note in message.notes():
            if (note_text := note.text()).startswith(_INCLUDE_STACK):
                continue
            position = self._position(note)
            # A long backtrace through system headers must not crowd out the library's own lines.
            outside += is_outside(position.path)
            if outside <= _MOST_OUTSIDE_NOTES or not is_outside(position.path):
                notes.append(Note(position, self._tidy(note_text)))
            if len(notes) == _MOST_NOTES:
                break
        return Diagnostic(self._position(message), self._tidy(text), tuple(notes))

    def _position(self, message: Message) -> Position:
        path, line, column = message.place()
        return Position(self._name_of(path) if path else MAIN_FILE, line, column)

    def _tidy(self, text: str) -> str:
        return self._scrub(text)[:_LONGEST_MESSAGE]


def _with_backtrace(error: Diagnostic, previous: Diagnostic) -> Diagnostic:
    """Copies the instantiation backtrace, which clang gives only with a template's first error."""
    at = error.position
    if at.path != previous.position.path or _backtrace(error):
        return error
    backtrace = _backtrace(previous)
    # An error after the point of instantiation is not inside the template.
    if not backtrace or (backtrace[-1].position.path == at.path and backtrace[-1].position < at):
        return error
    return replace(error, notes=(*backtrace, *error.notes))


def _backtrace(error: Diagnostic) -> list[Note]:
    return [note for note in error.notes if Kind.IN_INSTANTIATION.matches(note)]
