"""Finds the names that macro calls declare, as `DEFINE_ERROR(RangeError)` does."""

import re
from collections.abc import Iterator
from dataclasses import replace

from headerlint.cxx.branches import with_branches
from headerlint.cxx.expansion import Expander, Macro, PreprocessorError, parse_definition
from headerlint.cxx.lexer import Code, Directive, lex
from headerlint.cxx.name_index import NameIndex
from headerlint.cxx.outline import Outline
from headerlint.cxx.statements import MACRO_NAME
from headerlint.model.names import NameKind, TextDeclaration

_CALL = re.compile(r"^[ \t]*([A-Z_][A-Z0-9_]+\s*\((?:[^()]|\([^()]*\))*\))", re.MULTILINE)
_WORD_BREAK = re.compile(r"_|(?<=[a-z\d])(?=[A-Z])")
_SHORTEST_ARGUMENT = 3


def declared_by_macros(name: str, names: NameIndex) -> list[TextDeclaration]:
    """Finds the declarations of a name that macro calls expand to.

    It expands the calls that have the name as an argument, or a part to which they may add.
    """
    breaks = list(_WORD_BREAK.finditer(name))
    starts, ends = [0, *(b.end() for b in breaks[:1])], [None, *(b.start() for b in breaks[-1:])]
    for argument in dict.fromkeys(name[start:end] for start in starts for end in ends):
        if len(argument) >= _SHORTEST_ARGUMENT and not names.is_everyday(argument):
            paths = names.mentioning(argument)
            if found := [d for path in paths for d in _in_file(name, argument, path, names)]:
                return found
    return []


def definition_of(word: str, names: NameIndex) -> Macro | None:
    """The library's first definition of a macro that is named in capitals."""
    for declaration in names.declarations(word) if MACRO_NAME.fullmatch(word) else ():
        if declaration.kind is NameKind.MACRO:
            rest = "\n".join(names.text(declaration.path).split("\n")[declaration.line - 1 :])
            match lex(rest)[:1]:
                case [Directive(_, "define", text)] if parsed := parse_definition(text):
                    return parsed[1]
    return None


def _in_file(name: str, argument: str, path: str, names: NameIndex) -> Iterator[TextDeclaration]:
    for piece in (piece for piece in lex(names.text(path)) if isinstance(piece, Code)):
        for call in _CALL.finditer(piece.text):
            if argument not in re.findall(r"\w+", call[1]):
                continue
            try:
                words = Expander(lambda word: definition_of(word, names)).expand(call[1])
            except PreprocessorError:
                continue
            line = piece.line + piece.text.count("\n", 0, call.start(1))
            around = names.surroundings(path, line)
            expansion = with_branches([Code(line, " ".join([*words, ";"]))])
            for found in Outline(path, expansion).named(name):
                yield replace(
                    found,
                    scope=around.scope + found.scope,
                    conditions=around.conditions,
                    hidden_scope=around.hidden_scope,
                )
