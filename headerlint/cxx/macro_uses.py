"""Finds where a macro would expand, and which names a macro's body needs."""

import re
from collections.abc import Iterator, Mapping, Sequence

from headerlint.cxx.expansion import Macro, parse_definition
from headerlint.cxx.lexer import Code, Directive, empty_literals, lex, tokens
from headerlint.model.facts import MacroDefinition
from headerlint.model.names import Mention, Reference

_BEFORE_A_USE = frozenset({"return", "new", "throw", "else", "do", "case", "const", "typename"})
_KEYWORDS = _BEFORE_A_USE | {"static", "inline", "extern", "constexpr", "struct", "class", "using"}


def mentions(path: str, text: str, plain: Sequence[str], called: Sequence[str]) -> list[Mention]:
    """Where the code has one of the `plain` names, or one of the `called` before a `(`."""
    pattern = re.compile(
        rf"\b(?:{'|'.join(plain) or '(?!)'})\b|\b(?:{'|'.join(called) or '(?!)'})(?=\s*\()"
    )
    if not any(name in text for name in (*plain, *called)) or not pattern.search(text):
        return []
    found = []
    for piece in lex(text):
        if isinstance(piece, Code):
            code = empty_literals(piece.text)
            found += [
                Mention(match[0], path, piece.line + code.count("\n", 0, match.start()))
                for match in pattern.finditer(code)
            ]
        elif piece.name == "define":
            found += _mentions_in_macro(path, piece, text, pattern)
    return list(dict.fromkeys(found))


def _mentions_in_macro(
    path: str, define: Directive, text: str, pattern: re.Pattern[str]
) -> Iterator[Mention]:
    _, macro = parse_definition(define.rest) or ("", Macro(None, ""))
    names = set(pattern.findall(empty_literals(macro.body))).difference(macro.parameters or ())
    if not names:
        return
    for number, line in enumerate(text.split("\n")[define.line - 1 :], define.line):
        yield from (Mention(name, path, number) for name in pattern.findall(line) if name in names)
        if not line.rstrip().endswith("\\"):
            return


def references(macro: MacroDefinition, macros: Mapping[str, MacroDefinition]) -> list[Reference]:
    """The names that each use of a macro looks up. `macros` are the others that it may call."""
    words = ["", *tokens(macro.body), ""]
    parameters = {*(macro.parameters or ()), "__VA_ARGS__"}
    found: list[Reference] = []
    own = {macro.name}
    openers: list[str] = []
    index = 1
    while index < len(words) - 1:
        word, before = words[index], words[index - 1]
        if word == "(":
            openers.append(before)
        elif word == ")":
            del openers[-1:]
        elif word.isidentifier() and word not in _KEYWORDS:
            start = index
            while words[index + 1] == "::" and words[index + 2].isidentifier():
                index += 2
            parts, after = tuple(words[start : index + 1 : 2]), words[index + 1]
            member = before == "." or words[max(start - 2, 0) : start] == ["-", ">"]
            nested = before == "::" and words[start - 2] in (">", ">>", ")")
            is_attribute = before in ("(", ",") and openers[-2:] == ["__attribute__", "("]
            spliced = before in ("#", "##") or after == "##"
            if len(parts) == 1 and _declares(words[max(start - 2, 0) : start], after, parameters):
                own.add(word)
            elif not (
                (member or nested or spliced or is_attribute)
                or parameters.intersection((*parts, *openers))
                or any(_drops_arguments(macros.get(opener)) for opener in openers)
            ):
                found.append(Reference(parts))
        index += 1
    return [reference for reference in dict.fromkeys(found) if reference.parts[0] not in own]


def _declares(before: list[str], after: str, parameters: set[str]) -> bool:
    last = before[-1]
    if last in ("*", "&", "&&", ">"):
        return after == "=" or (after in (",", ")", ";") and before[0].isidentifier())
    if not last.isidentifier() or last in _BEFORE_A_USE:
        return False
    return after in ("=", ";", "{", "(", ",", ")", "[", ":") and not (
        last in parameters and after == "("
    )


def _drops_arguments(macro: MacroDefinition | None) -> bool:
    """Whether a macro only stringifies, pastes or discards its arguments."""
    if macro is None or macro.parameters is None:
        return False
    words = ["", *tokens(macro.body), ""]
    return not any(
        word in (*macro.parameters, "__VA_ARGS__") and before not in ("#", "##") and after != "##"
        for before, word, after in zip(words, words[1:], words[2:], strict=False)
    )
