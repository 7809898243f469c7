"""Finds what a user asks about in a name, or in the pasted output of a linker or loader."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from headerlint.model.mangling import Signature, parse_signature, signature


class Topic(Enum):
    SYMBOL = auto()
    LIBRARY = auto()
    VERSION = auto()


@dataclass(frozen=True)
class Question:
    topic: Topic
    text: str
    """A symbol, mangled or not, a library's file name, or a symbol version."""
    from_linker: bool = False
    """It is spelled as some object really refers to it."""

    @property
    def is_mangled(self) -> bool:
        return self.text.startswith(("_Z", "?"))

    @property
    def signature(self) -> Signature:
        return signature(self.text) if self.is_mangled else parse_signature(self.text)


_ESCAPE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_QUOTES = str.maketrans({"\u2018": "`", "\u2019": "'", "\u201c": '"', "\u201d": '"'})
_PATTERNS = [
    (topic, re.compile(pattern))
    for topic, pattern in (
        # Microsoft's link.exe, in any language: the first mangled name is the missing one.
        (Topic.SYMBOL, r"LNK20(?:01|19|28)\b[^\"]*\".*?\" \((\S+)\)"),
        (Topic.SYMBOL, r"unresolved external symbol \".*?\" \((\S+)\)"),
        (Topic.SYMBOL, r"unresolved external symbol \"(.*?)\"(?: referenced in|\s*$| \[)"),
        (Topic.SYMBOL, r"unresolved external symbol ([^\s\"]+)"),
        # GNU ld and gold
        (Topic.SYMBOL, r"undefined references? to (?:symbol )?[`'](.+)'"),
        (Topic.SYMBOL, r"hidden symbol [`'](.+?)' (?:in |isn't)"),
        # lld and mold, and the dynamic loaders
        (Topic.SYMBOL, r"undefined (?:hidden |protected )?(?:symbol|reference): (.+)"),
        (Topic.SYMBOL, r"undefined reference to (.+?)(?: \[--no-allow-shlib-undefined\])?$"),
        (Topic.SYMBOL, r"[Ss]ymbol not found(?::| in flat namespace) '?([^\s']+)"),
        (Topic.SYMBOL, r"Error relocating \S+: (\S+): symbol not found"),
        # Apple's ld
        (Topic.SYMBOL, r"^\s*\"?([^\"]+)\"?, referenced from:"),
        (Topic.VERSION, r"version [`'](\w[\w.]+)' not found"),
        (Topic.LIBRARY, r"([^\s:]+), needed by .*, not found"),
        (Topic.LIBRARY, r"([^\s:]+): cannot open shared object file"),
        (Topic.LIBRARY, r"Library not loaded: '?([^\s']+)"),
    )
]
_LIBRARY = re.compile(r"[\w./@+-]+\.(?:so(?:\.\d+)*|dylib|dll)", re.IGNORECASE)
_VERSION = re.compile(r"(?:GLIBC|GLIBCXX|CXXABI)_[\d.]+")
_TOOL_OUTPUT = re.compile(r"\n|\b(?:error|warning|ld)(?: \w+)?: ")


def read_questions(text: str) -> list[Question]:
    """Empty if the text is a tool's output that names nothing which is missing."""
    text = _ESCAPE.sub("", text).translate(_QUOTES).strip()
    found = []
    for line in text.splitlines():
        for topic, pattern in _PATTERNS:
            if match := pattern.search(line):
                name = _tidy(match[1]) if topic is Topic.SYMBOL else match[1].rpartition("/")[2]
                found.append(Question(topic, name, from_linker=True))
                break
    if found or not text or _TOOL_OUTPUT.search(text):
        return list(dict.fromkeys(found))
    if _LIBRARY.fullmatch(text):
        return [Question(Topic.LIBRARY, text.rpartition("/")[2])]
    if _VERSION.fullmatch(text):
        return [Question(Topic.VERSION, text)]
    typed = re.sub(r"^([\w:~]+) +\(", r"\1(", text.removesuffix(";"))
    question = Question(Topic.SYMBOL, _tidy(typed))
    return [Question(Topic.SYMBOL, question.text, from_linker=question.is_mangled)]


def _tidy(name: str) -> str:
    name = name.strip().removeprefix("__declspec(dllimport) ")
    if quoted := re.fullmatch(r"[`'\"](.*)['\"`]", name):
        name = quoted[1]
    name = name.removeprefix("__imp_")
    if not name.startswith("?"):
        name = re.sub(r"(?:@@?[\w.]+|, version [\w.]+)$", "", name)
    return name[1:] if name.startswith("__Z") else name
