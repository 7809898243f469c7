"""Reads the parse of many headers at once: which files have errors, and each header's extracts."""

from collections.abc import Callable, Iterator

from headerlint.frontend.extract import EXTRACTORS
from headerlint.frontend.libclang import Message, Parsed
from headerlint.frontend.protocol import Unit, UnitAnswer
from headerlint.frontend.source_manager import SourceManager
from headerlint.model.facts import Outcome, is_outside

_INCLUDE_STACK = "in file included from "


def answer_by_header(parsed: Parsed, unit: Unit, name_of: Callable[[str], str]) -> UnitAnswer:
    errors = parsed.errors()
    blamed = frozenset(name for error in errors for name in _blamed(error, name_of))
    paths = [path for path in unit.headers if name_of(path) not in blamed]
    declarations = parsed.declarations_by_file(paths) if unit.extract else {}
    sources = SourceManager(name_of)

    def outcome(path: str) -> Outcome:
        top_level = declarations.get(path, [])
        extracted = {kind.value: EXTRACTORS[kind](top_level, sources) for kind in unit.extract}
        return Outcome(compiles=True, **extracted)

    cleared = {path: outcome(path) for path in paths}
    return UnitAnswer(Outcome(compiles=not errors), cleared=cleared, blamed=blamed)


def _blamed(error: Message, name_of: Callable[[str], str]) -> Iterator[str]:
    """An error's file, those that asked for its instantiation, and a system file's includer."""
    name = name_of(error.place()[0] or "")
    yield name
    includers = []
    for note in error.notes():
        text = note.text()
        if text.startswith(_INCLUDE_STACK):
            includers.append(note)
        elif text.startswith(("in ", "while ")):
            yield name_of(note.place()[0] or "")
    for note in reversed(includers) if is_outside(name) else ():
        yield (name := name_of(note.place()[0] or ""))
        if not is_outside(name):
            break
