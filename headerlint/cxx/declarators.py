"""Reads the names that one statement declares, from its tokens and with no macro expanded."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from headerlint.cxx import lexer
from headerlint.model.names import NameKind


class Token(NamedTuple):
    text: str
    line: int


CLASS_KEYS = frozenset({"class", "struct", "union", "enum"})
GROUP, POINTER_GROUP, ARGUMENTS, BOUND, BODY = "()", "(*)", "<>", "[]", "{"
"""What `flatten` leaves of a bracketed group."""

_CLOSERS = {"(": ")", "[": "]"}
_FOLDED = frozenset("([<:")
"""The only tokens at which `flatten` may do more than copy."""
_ATTRIBUTES = frozenset(
    {"__attribute__", "__declspec", "alignas", "_Alignas", "_Pragma", "__pragma", "explicit"}
)
_TYPE_OPERATORS = frozenset({"decltype", "typeof", "__typeof__"})
_ACCESS = frozenset({"public", "protected", "private"})
_BASIC_TYPES = frozenset(
    {"auto", "bool", "char", "const", "double", "float", "int", "long", "short", "unsigned", "void"}
)
_MACRO = re.compile(r"[A-Z_][A-Z0-9_]{2,}|[A-Z]\w*_[A-Z_]{2,}")
# Parentheses up to three deep, except those of `(*name)`.
_PARENTHESES = re.compile(
    r"\((?![\s\w]*\*\s*\w+\s*\))[^()]*(?:\([^()]*(?:\([^()]*\)[^()]*)*\)[^()]*)*\)"
)
_OPENS_SCOPE = re.compile(r"namespace|extern|class|struct|union|enum|=")
_ENDS_FUNCTION = re.compile(r"\(\)(?:\s|const|noexcept|override)*")


def is_plain_function(head: str) -> bool:
    """Whether the text before a `{` is plainly a function's head: a shortcut past `flatten`."""
    text = _PARENTHESES.sub("()", head)
    return bool(_ENDS_FUNCTION.fullmatch(text, text.rfind("("))) and not _OPENS_SCOPE.search(text)


def flatten(statement: lexer.Code) -> list[Token]:
    """The statement with one token for each bracketed group, and no attribute or template head."""
    emptied = _PARENTHESES.sub(lambda group: "()" + "\n" * group[0].count("\n"), statement.text)
    tokens = [
        Token(token, line)
        for line, text in enumerate(emptied.split("\n"), statement.line)
        if text and not text.isspace()
        for token in lexer.tokens(text)
    ]
    flat: list[Token] = []
    index = 0
    while index < len(tokens):
        text, line = tokens[index]
        if text not in _FOLDED:
            flat.append(tokens[index])
            index += 1
            continue
        before = flat[-1].text if flat else ""
        if text in _CLOSERS:
            end = _group_end(tokens, index)
            inside = tokens[index + 1 : end]
            if text == "[":
                if not inside or inside[0].text != "[":
                    flat.append(Token(BOUND, line))
            elif before in _ATTRIBUTES:
                flat.pop()
            elif name := _pointer_name(inside):
                flat += [name, Token(POINTER_GROUP, line)]
            elif before not in _TYPE_OPERATORS:
                flat.append(Token(GROUP, line))
            index = end
        elif text == "<" and before != "operator" and (end := _arguments_end(tokens, index)):
            if before == "template":
                flat.pop()
            else:
                flat.append(Token(ARGUMENTS, line))
            index = end
        elif text == ":" and before in _ACCESS:
            flat.clear()
        else:
            flat.append(tokens[index])
        index += 1
    return flat


def _group_end(tokens: Sequence[Token], start: int) -> int:
    opener, depth = tokens[start].text, 0
    for index in range(start, len(tokens)):
        depth += (tokens[index].text == opener) - (tokens[index].text == _CLOSERS[opener])
        if not depth:
            return index
    return len(tokens)


def _arguments_end(tokens: Sequence[Token], start: int) -> int:
    """Where the template arguments close; 0 if this `<` is a comparison."""
    depth, index = 0, start
    while index < len(tokens):
        text = tokens[index].text
        if text in _CLOSERS:
            index = _group_end(tokens, index)
        depth += {"<": 1, ">": -1, ">>": -2}.get(text, 0)
        if depth <= 0:
            return index
        index += 1
    return 0


def _pointer_name(inside: Sequence[Token]) -> Token | None:
    """The name in `(*name)` or `(CALL *name)`."""
    if len(inside) in (2, 3) and inside[-2].text == "*" and inside[-1].text.isidentifier():
        return inside[-1] if len(inside) == 2 or _MACRO.fullmatch(inside[0].text) else None
    return None


def namespace_head(flat: Sequence[Token]) -> list[Token]:
    """The namespaces that a head opens. An inline one is left out, as lookup sees through it."""
    texts = [token.text for token in flat]
    start = texts.index("namespace") if "namespace" in texts else len(texts)
    if texts[start - 1 : start] == ["inline"]:
        return []
    return [
        token
        for before, token in pairwise(flat[start:])
        if before.text in ("namespace", "::") and token.text != "inline"
    ]


def class_head(flat: Sequence[Token]) -> tuple[list[Token], bool] | None:
    """The name parts of the class or enum that this starts, and whether it specialises one."""
    texts = [token.text for token in flat]
    start = next((i for i, text in enumerate(texts) if text in CLASS_KEYS), None)
    if start is None or "=" in texts[:start]:
        return None
    parts: list[Token] = []
    for index in range(start + 1, len(flat)):
        text, before = texts[index], texts[index - 1]
        if text == ":":
            break
        if text == ARGUMENTS:
            return parts, True
        if text == GROUP and _MACRO.fullmatch(before):
            parts = []
        elif text.isidentifier():
            if text not in CLASS_KEYS and not text.lower().endswith("final"):
                parts = [*parts, flat[index]] if before == "::" else [flat[index]]
        elif text != "::":
            return None
    return parts, False


def declared(flat: Sequence[Token]) -> list[tuple[Token, NameKind]]:
    """What a statement that opens no namespace and no class declares."""
    texts = [token.text for token in flat]
    if not flat or not {"friend", "static_assert", "operator", "template"}.isdisjoint(texts):
        return []
    for keyword, kind in (
        ("using", NameKind.TYPE),
        ("concept", NameKind.TYPE),
        ("namespace", None),
    ):
        if keyword in texts[:-1]:
            if "=" in texts:
                return [(flat[texts.index(keyword) + 1], kind or NameKind.NAMESPACE)]
            return [(flat[-1], NameKind.USING)] if "namespace" not in texts else []
    if "typedef" in texts:
        names = _declarators(flat[texts.index("typedef") + 1 :])
        # `typedef struct tag tag;` leaves the type as incomplete as a forward declaration does.
        opaque = len(texts) == 4 and texts[1] in CLASS_KEYS and texts[2] == texts[3]
        return [(name, NameKind.FORWARD if opaque else NameKind.TYPE) for name in names]
    if _is_forward(texts) and (head := class_head(flat)):
        return [(name, NameKind.FORWARD) for name in head[0][-1:] if not head[1]]
    return [(name, NameKind.VALUE) for name in _declarators(flat)]


def _is_forward(texts: Sequence[str]) -> bool:
    words = [text for text in texts if text != GROUP]
    words = words[: words.index(":")] if ":" in words else words
    plain = [word for word in words[:-1] if not _MACRO.fullmatch(word)]
    return bool(plain) and CLASS_KEYS.issuperset(plain)


def _declarators(flat: Sequence[Token]) -> list[Token]:
    names: list[Token] = []
    name: Token | None = None
    typed = finished = False
    for index, token in enumerate(flat):
        text, before = token.text, flat[index - 1].text if index else ""
        if text == ",":
            names += [name] if name else []
            name, finished = None, False
        elif finished:
            continue
        elif text == GROUP and _MACRO.fullmatch(before) and _is_followed_by_name(flat, index):
            name = None
        elif text == GROUP:
            # What follows the parameters, such as a constructor's initialisers, declares nothing.
            break
        elif text in ("=", ":", BOUND, POINTER_GROUP) or (text == BODY and name):
            finished = True
        elif text.isidentifier() or text == BODY:
            if typed and text.isidentifier() and text not in _BASIC_TYPES:
                name = None if before in ("::", "~") or before in CLASS_KEYS else token
            typed = True
        elif text == "::":
            name = None
    return [*names, name] if name else names


def _is_followed_by_name(flat: Sequence[Token], index: int) -> bool:
    return index + 1 < len(flat) and flat[index + 1].text.isidentifier()
