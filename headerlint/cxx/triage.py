"""Tells from a header's text what compiling it would show, to save that compile.

Whatever the text does not show plainly is left to the compiler.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from headerlint.cxx.branches import with_branches
from headerlint.cxx.declarators import CLASS_KEYS
from headerlint.cxx.directives import opening_guard
from headerlint.cxx.expansion import Expander, Macro, PreprocessorError, parse_definition
from headerlint.cxx.lexer import Directive, lex, strip_comments, tokens
from headerlint.cxx.parser import parse
from headerlint.cxx.statements import MACRO_NAME, Statement
from headerlint.model.source_facts import Unrepeatable

_NO_SYMBOL = CLASS_KEYS | {"static", "constexpr", "typedef", "using", "namespace", "static_assert"}
# Raw strings defeat the parser, and the rest can make a second include read differently.
_UNCLEAR = re.compile(r'R"|#\s*(?:undef|error|pragma\s+pop_macro)\b|__COUNTER__')
_CHANGED_MACRO = re.compile(r'#\s*(?:undef\s+|pragma\s+pop_macro\s*\(\s*")(\w+)')
_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>()]*>")
_ELSE_ERROR = re.compile(r"#\s*else\s*#\s*error\b")
_PRAGMA_ONCE = re.compile(r"^\s*#\s*pragma\s+once\b", re.MULTILINE)


def is_guarded(text: str) -> bool:
    """Whether a file has `#pragma once` or opens with an include guard."""
    guard = opening_guard(text)
    return bool(_PRAGMA_ONCE.search(text) or (guard and guard.macro == guard.defined))


def unrepeatable(text: str) -> Unrepeatable | None:
    """A definition that every include of an unguarded file reads, and that no second one may."""
    for statement in _always_read(text):
        if name := _defined_name(statement):
            lines = enumerate(strip_comments(text).split("\n"), 1)
            holding = (n for n, line in lines if n >= statement.line and name in tokens(line))
            return _at(text, name, next(holding, statement.line), name)
    return None


def unrepeatable_call(text: str, included: Sequence[str]) -> Unrepeatable | None:
    """`unrepeatable` for a definition that a macro writes. `included` holds each file's text."""
    lines = strip_comments(text).split("\n")
    for statement in _always_read(text):
        line, macro = lines[statement.line - 1], statement.words[0]
        if not MACRO_NAME.fullmatch(macro) or tokens(line)[:2] != [macro, "("]:
            continue
        try:
            written = Expander({macro: _only_definition(macro, included)}.get).expand(line)
        except PreprocessorError:
            continue
        if name := _defined_name(next(iter(_top_level(" ".join(written))), statement)):
            # A compiler points at the argument that is the name, and else at the macro.
            return _at(text, name, statement.line, name if name in tokens(line) else macro)
    return None


def _at(text: str, name: str, line: int, word: str) -> Unrepeatable:
    source = text.split("\n")[line - 1].encode(errors="surrogateescape")
    found = re.search(rb"\b%s\b" % re.escape(word.encode(errors="surrogateescape")), source)
    return Unrepeatable(name, line, found.start() + 1 if found else 0)


def _only_definition(macro: str, texts: Sequence[str]) -> Macro | None:
    """The macro's definition, if it has just one, unconditional and never undefined."""
    change = re.compile(rf'(?:#\s*(?:define|undef)\s+|_macro\s*\(\s*"){macro}\b')
    holders = [text for text in texts if macro in text for _ in change.finditer(text)]
    for piece, branch in with_branches(lex(holders[0] if len(holders) == 1 else "")):
        if isinstance(piece, Directive) and piece.name == "define" and not branch.macros:
            defined = parse_definition(piece.rest)
            if defined and defined[0] == macro:
                return defined[1]
    return None


def _always_read(text: str) -> Iterator[Statement]:
    """The statements that a second include is sure to read as the first did."""
    code = strip_comments(text)
    changed = frozenset(_CHANGED_MACRO.findall(code))
    if opening_guard(text) or "__COUNTER__" in code:
        return
    for piece in parse(text):
        words = piece.words if isinstance(piece, Statement) else tokens(piece[0].rest)
        if not changed.isdisjoint(words) or any(map(_is_raw_string, pairwise(words))):
            return
        if not isinstance(piece, Statement):
            if piece[0].name == "error":
                return
        elif words and not piece.owner and _is_unconditional(piece):
            yield piece


def _is_unconditional(statement: Statement) -> bool:
    return not statement.macros and all(branch.certain for branch in statement.branch.nesting)


def _is_raw_string(words: tuple[str, str]) -> bool:
    return words[0].endswith("R") and words[1].startswith('"')


def only_declares(text: str) -> bool:
    """Whether a file's own code plainly may stand twice in one compile."""
    if opening_guard(text) or _UNCLEAR.search(_ELSE_ERROR.sub("", strip_comments(text))):
        return False
    return all(map(_is_repeatable, _top_level(text)))


def _top_level(text: str) -> list[Statement]:
    statements = (piece for piece in parse(text) if isinstance(piece, Statement))
    return [statement for statement in statements if statement.words and statement.owner is None]


def _defined_name(statement: Statement) -> str:
    name = _head_name(statement)
    return name if name.isidentifier() and not MACRO_NAME.fullmatch(name) else ""


def _head_name(statement: Statement) -> str:
    outer = statement.bare
    if "(" in outer and statement.is_function and "operator" not in outer:
        before = outer[: outer.index("(")]
        # With no type before it, the name is a macro's.
        return before[-1] if statement.opens and len(before) > 1 else ""
    if statement.is_type and "(" not in outer:
        head = outer[: outer.index(":")] if ":" in outer else outer
        name = next(word for word in reversed(head) if word not in ("final", "<"))
        return "" if name in CLASS_KEYS else name
    return ""


def _is_repeatable(statement: Statement) -> bool:
    words = statement.words
    if statement.opens:
        return (
            words[0] == "namespace"
            or words[:2] == ("inline", "namespace")
            or (words[0] == "extern" and len(words) == 2)
        )
    if words[0] in ("using", "typedef", "static_assert", "namespace"):
        return True
    if "=" in words or words[1:2] == ("(",):
        return False
    forward = words[0] in CLASS_KEYS and len(words) == 2
    # `T x(1);` looks like a function, but for what stands in its parentheses.
    outside_types = _TEMPLATE_ARGUMENTS.sub("", " ".join(words[1:])).split()
    has_values = any(word[0] in '"0123456789' for word in outside_types)
    return forward or words[0] == "extern" or (statement.is_function and not has_values)


def may_pollute(text: str) -> bool:
    """Whether a file seems to hold a using-directive, or a definition that is not inline."""
    return any(map(_pollutes, _top_level(text)))


def _pollutes(statement: Statement) -> bool:
    words, outer = statement.words, statement.outer
    if words[:2] == ("using", "namespace"):
        return True
    if "template" in outer and words[words.index("template") + 2 :][:1] != (">",):
        return False
    if len(outer) < 2 or _NO_SYMBOL.intersection(outer) or re.search("(?i)inline", " ".join(outer)):
        return False
    if statement.is_function:
        return bool(statement.opens) or words[-1] == "default"
    constant = "const" in outer and "*" not in outer and "::" not in outer
    return "extern" not in outer and "(" not in outer and not constant
