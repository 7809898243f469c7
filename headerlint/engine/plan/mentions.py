"""The names that a file declares and uses, read roughly and quickly from its text.

They only choose which headers are compiled once more, so a mistake here decides no verdict.
"""

import re
from dataclasses import dataclass, field

from headerlint.cxx.lexer import empty_literals
from headerlint.engine.scan.program import Text
from headerlint.engine.scan.sources import Source

_STRUCTURE = re.compile(r"[{};]")
_BRACE = re.compile(r"[{}]")
_OPENS_SCOPE = re.compile(r'(?:\bnamespace\b[\w\s:()]*|\bextern\s*""\s*)$')
_ATTRIBUTE = re.compile(
    r"\[\[.*?\]\]|\b(?:[A-Z][A-Z\d]*_\w+|__\w+|alignas|decltype)\s*\((?:[^()]|\([^()]*\))*\)"
)
_ARGUMENTS = re.compile(r"<[^<>]*>")
_DECLARED = re.compile(r"[\w@&*\"]\s*[\s&*@:](\w+)\s*(@?)\s*(?:final\s*)?(?:[(=\[]|:(?!:)|$)")
_FORWARD = re.compile(r"\b(?:struct|class|union)\s+(?:\w+\s+)?\w+\s*$")
_USED = re.compile(r"(?<![\w.])(?<!->)[A-Za-z_]\w*")
_UNQUALIFIED = re.compile(r"\b[A-Za-z_]\w*\b(?!::)")
_CALLED = re.compile(r"(?<![\w.:])(?<!->)([A-Za-z_]\w*)\s*\(")
# Only these can compile with an incomplete class, and fail with the complete one.
_TAKES_INCOMPLETE = ("delete", "sizeof")
_BUILT_IN = (
    "void",
    "bool",
    "char",
    "short",
    "int",
    "long",
    "signed",
    "unsigned",
    "float",
    "double",
    "const",
)
_NO_NAMES = frozenset({"operator", "static_assert", "struct", "class", "union", "enum", *_BUILT_IN})


@dataclass
class Mentions:
    declared: set[str] = field(default_factory=set)
    """At namespace scope; of a class, only its definition counts."""
    specialized: dict[str, list[set[str]]] = field(default_factory=dict)
    """For each specialization of a template, the types other than built-in ones that it is for."""
    with_c_linkage: set[str] = field(default_factory=set)
    used: set[str] = field(default_factory=set)
    forward: set[str] = field(default_factory=set)
    """The classes that it only declares."""
    awaited: set[str] = field(default_factory=set)
    """What its templates may find only when they are instantiated: callees, incomplete classes."""


def mentions_in(source: Source) -> Mentions:
    runs = (step.text for step in source.program.instructions if type(step) is Text)
    text = empty_literals("\n".join(runs))
    found = Mentions(used=set(_USED.findall(text)))
    has_templates = "template" in found.used
    tolerant = has_templates and not found.used.isdisjoint(_TAKES_INCOMPLETE)
    scopes: list[bool] = []
    start = 0
    while mark := _STRUCTURE.search(text, start):
        head, start = text[start : mark.start()], mark.end()
        if mark[0] == "}":
            del scopes[-1:]
            continue
        if mark[0] == "{" and _OPENS_SCOPE.search(head):
            scopes.append("extern" in head)
            continue
        if mark[0] == "{":
            start = _end_of_body(text, start)
            if has_templates and "template" in head:
                found.awaited.update(_CALLED.findall(text, mark.end(), start))
        whole, head = head, _outline(head)
        if not (named := _DECLARED.search(head)) or named[1] in _NO_NAMES:
            continue
        if mark[0] == ";" and _FORWARD.search(head):
            found.forward.add(named[1])
            found.awaited.update([named[1]] if tolerant else ())
        elif "namespace" not in head:
            found.declared.add(named[1])
            if named[2] or "template<>" in head:
                parameters, _, arguments = whole.partition(named[1])
                types = set(_UNQUALIFIED.findall(arguments.partition(">")[0]))
                types -= {*_BUILT_IN, *_USED.findall(parameters)}
                found.specialized.setdefault(named[1], []).append(types)
            elif 'extern ""' in head or any(scopes):
                found.with_c_linkage.add(named[1])
    return found


def _end_of_body(text: str, start: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(text, start):
        if not (depth := depth + (1 if brace[0] == "{" else -1)):
            return brace.end()
    return len(text)


def _outline(head: str) -> str:
    """The start of a declaration, without attributes, and with `@` for template arguments."""
    head = _ATTRIBUTE.sub(" ", head)
    if bracket := head.find("(") + 1 if "template" not in head else 0:
        head = head[:bracket]
    explicit = "template<>" in "".join(head.split())
    count = head.count("<")
    while count:
        head, count = _ARGUMENTS.subn("@", head)
    return re.sub(r"\btemplate\s*@", "template<> " if explicit else "", head)
