"""Finds what a user asks about, in a name or a linker's output, and the headers that have it."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from headerlint.context.target_context import TargetContext
from headerlint.model.mangling import Signature, parse_signature, signature
from headerlint.model.names import NameKind, TextDeclaration
from headerlint.model.symbols import Declaration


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


_MOST_HEADERS = 6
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
    """The questions in a name or in a tool's output; none if that names nothing missing."""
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


def _bare(name: str) -> str:
    return Signature("", name).key


def is_named(qualified: str, asked: str) -> bool:
    """Whether `asked` is that name, with or without its outer scopes."""
    return f"::{_bare(qualified)}".endswith(f"::{_bare(asked)}")


def is_asked(name: Signature, declaration: Declaration, asked: Signature) -> bool:
    if asked.special:
        same_kind = bool(name.special) and name.special in asked.special
        return same_kind and is_named(name.name, asked.name)
    # The name of a class stands for its members.
    is_member = asked.parameters is None and declaration.class_line and not declaration.private
    if is_member and is_named(name.owner, asked.name):
        return True
    return not name.special and is_named(name.name, asked.name)


def spelled_in_headers(question: Question, context: TargetContext) -> list[TextDeclaration]:
    """Where the text of the headers declares the name, or else its class."""
    asked = question.signature
    for name in filter(None, (asked.name, asked.name.removeprefix("_"), asked.scope)):
        candidates = context.names.declarations(_bare(name).rpartition("::")[2])
        found = [d for d in candidates if is_named(d.qualified, name)]
        found = [d for d in found if d.kind is not NameKind.NAMESPACE]
        if found := [d for d in found if d.kind is not NameKind.FORWARD] or found:
            return found
    return []


def headers_for(question: Question, context: TargetContext) -> list[str]:
    """The few headers that are worth compiling to answer it."""
    paths = [declaration.path for declaration in spelled_in_headers(question, context)]
    if not paths:  # A macro may declare it, or it is an operator.
        asked = question.signature
        words = re.findall(r"\w+", " ".join((asked.leaf, *(asked.parameters or ()))))
        words = [word for word in words if word not in ("operator", "const", "std")][:4]
        mentions = sorted(filter(None, map(context.names.mentioning, words)), key=len)
        paths = list(mentions[0]) if mentions else []
    known = set(context.target.headers)
    return [path for path in dict.fromkeys(paths) if path in known][:_MOST_HEADERS]
