"""Spares the compiles whose result a header's outline already tells."""

import re

from headerlint.frontend.hygiene_outline import CLASS_KEYS, MACRO_NAME, Statement, outline
from headerlint.frontend.hygiene_text import opening_guard
from headerlint.frontend.lexing import strip_comments
from headerlint.model.hygiene_text import Unrepeatable

_NO_SYMBOL = CLASS_KEYS | {"static", "constexpr", "typedef", "using", "namespace", "static_assert"}
# Raw strings defeat the outline, and the rest can make a second include read differently.
_UNCLEAR = re.compile(r'R"|#\s*(?:undef|error|pragma\s+pop_macro)\b|__COUNTER__')
_ELSE_ERROR = re.compile(r"#\s*else\s*#\s*error\b")
_PRAGMA_ONCE = re.compile(r"^\s*#\s*pragma\s+once\b", re.MULTILINE)


def is_guarded(text: str) -> bool:
    guard = opening_guard(text)
    return bool(_PRAGMA_ONCE.search(text) or (guard and guard.macro == guard.defined))


def unrepeatable(text: str) -> Unrepeatable | None:
    """A definition that every include of an unguarded file reads, and that no second one may."""
    if not _is_plain(text):
        return None
    for statement in _top_level(text):
        if all(branch.settled for branch in statement.branches) and not statement.conditions:
            name = _defined_name(statement)
            if name.isidentifier() and not MACRO_NAME.fullmatch(name):
                return Unrepeatable(name, statement.line)
    return None


def only_declares(text: str) -> bool:
    """Whether a file's own code plainly may stand twice in one compile."""
    return _is_plain(text) and all(map(_is_repeatable, _top_level(text)))


def _is_plain(text: str) -> bool:
    code = _ELSE_ERROR.sub("", strip_comments(text))
    return opening_guard(text) is None and not _UNCLEAR.search(code)


def _top_level(text: str) -> list[Statement]:
    statements = (piece for piece in outline(text) if isinstance(piece, Statement))
    return [statement for statement in statements if statement.words and statement.owner is None]


def _defined_name(statement: Statement) -> str:
    outer = statement.outer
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
    if words[0] in ("using", "typedef", "static_assert"):
        return True
    if "=" in words or words[1:2] == ("(",):
        return False
    forward = words[0] in CLASS_KEYS and len(words) == 2
    # `T x(1);` looks like a function, but for what stands in its parentheses.
    has_values = any(word[0] in '"0123456789' for word in words[1:])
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
        return statement.opens or words[-1] == "default"
    constant = "const" in outer and "*" not in outer and "::" not in outer
    return "extern" not in outer and "(" not in outer and not constant
