"""Keeps text from checked files inert wherever it is shown."""

import re
import unicodedata

_NOT_PLAIN_ASCII = re.compile(r"[^ -~]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_UNDECODED_BYTES = range(0xDC80, 0xDD00)
_NAMED = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}
# Controls, format characters (bidi overrides among them), surrogates, unassigned code points
# (XML forbids two of them), and the line and paragraph separators.
_UNSEEN_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Cn", "Zl", "Zp"})
# GitHub's runner and Azure Pipelines obey these anywhere in a line of a log.
_LOG_COMMAND = re.compile(r"(##(?:vso)?)\[", re.IGNORECASE)
# GitHub's runner obeys `::name::` when only white space stands before it.
_LEADING_COMMAND = re.compile(r"^(\s*):(?=:.*::)", re.MULTILINE)


def visible(text: str) -> str:
    """One line in which every character can be seen, and none commands a terminal or a CI log."""
    return _LOG_COMMAND.sub(r"\1\\[", _NOT_PLAIN_ASCII.sub(_show_if_unseen, text))


def for_terminal(text: str) -> str:
    """Escapes untrusted text that may start a line of a terminal or of a CI log."""
    return without_leading_commands(visible(text))


def without_leading_commands(lines: str) -> str:
    """Escapes each line that GitHub's runner would take for a workflow command."""
    return _LEADING_COMMAND.sub(r"\1\\:", lines)


def well_formed(text: str) -> str:
    """The text with bytes that were not UTF-8 spelled out, so that it can be encoded."""
    return _SURROGATE.sub(lambda match: _spell(match[0]), text)


def inert_json(document: str) -> str:
    """The same JSON value, spelled so that a CI log finds no command in it."""
    return _LOG_COMMAND.sub(r"\1\\u005b", document)


def _show_if_unseen(match: re.Match[str]) -> str:
    char = match[0]
    return _spell(char) if unicodedata.category(char) in _UNSEEN_CATEGORIES else char


def _spell(char: str) -> str:
    code = ord(char)
    if char in _NAMED:
        return _NAMED[char]
    if code < 0x80 or code in _UNDECODED_BYTES:
        return f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
