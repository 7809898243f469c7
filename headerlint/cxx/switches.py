"""Finds, from tokens, the macros that could change the layout of a file's types."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from headerlint.cxx.branches import with_branches
from headerlint.cxx.declarators import BODY
from headerlint.cxx.expansion import parse_definition
from headerlint.cxx.lexer import Code, Directive, lex, tokens
from headerlint.cxx.parser import parse
from headerlint.cxx.statements import Statement
from headerlint.model.graph import walk
from headerlint.model.names import Switch

_ATTRIBUTE = re.compile(
    r"(?:__attribute__|__declspec|_Pragma|__pragma)\s*\(.*\)|\[\[.*\]\]|\b(?:final|__\w+__)\b"
)
_SHAPING = re.compile(r"align|pack|no_unique_address")
_LEFT_OFF = re.compile(r"/\*\s*#\s*undef\s+(\w+)\s*\*/")
_COMPARISON = re.compile(r"(\w+)\s*(?:[<>]=?|[=!]=)\s*(\d+)\b")
_POINTER_NAME = re.compile(r"[*&] (\w+) \) [(\[]")
_ALIAS = re.compile(r"\b(?:using|constexpr\s+[\w:]+)\s+(\w+)\s*=|\btypedef\b[^;(]*?(\w+)\s*;")
_STATEMENT = re.compile(r"\b(?:if|do|while|return)\b|\(\s*void\s*\)|^\s*$|^\s*\w+\s*\(")
_ALIASING = frozenset({"using", "typedef", "constexpr", "const"})
_NO_STORAGE = frozenset({"using", "typedef", "static", "friend", "static_assert", "template"})
_ARITHMETIC = frozenset({"double", "float", "int", "long", "short", "unsigned"})


def find_switches(
    files: Iterable[tuple[str, str]], users_may_set: Callable[[str], bool]
) -> tuple[Switch, ...]:
    """Finds the macros that change the layout of a type, even through other macros and aliases.

    `files` are paths with their text.
    """
    graph = _MacroGraph()
    for path, text in files:
        graph.read(path, text)
    users: defaultdict[str, set[str]] = defaultdict(set)
    for path, names in graph.shaped_by.items():
        for name in graph.influences(names, graph.local[path]):
            users[name].add(path)
    return tuple(
        Switch(
            macro,
            graph.settings(macro),
            tuple(sorted(users[macro])),
            tuple(sorted(graph.tested[macro])),
        )
        for macro in sorted(users.keys() & (graph.tested.keys() - graph.owned))
        if users_may_set(macro)
    )


def names_depending_on(text: str, name: str) -> Iterator[str]:
    """Yields the macros and aliases that a file declares under a test of `name`, or as `name`.

    It reads far less than `find_switches`, for which it chooses the files.
    """
    for piece, branch in with_branches(lex(text)):
        is_under = name in branch.macros
        if isinstance(piece, Code):
            found = _ALIAS.findall(piece.text) if is_under else ()
            yield from (used or defined for used, defined in found)
        elif piece.name == "define" and (is_under or name in piece.rest):
            defined, macro = parse_definition(piece.rest) or ("", None)
            if macro is None or not (is_under or name in tokens(macro.body)):
                continue
            # An assertion declares no member, and half the files use one.
            if macro.parameters is None or not _STATEMENT.search(macro.body):
                yield defined


_Edges = defaultdict[str, set[str]]


class _MacroGraph:
    def __init__(self) -> None:
        self.tested: _Edges = defaultdict(set)
        """From a macro to the files that test it."""
        self.owned: set[str] = set()
        """The macros that the library sets itself, so that users cannot."""
        self.bodies: _Edges = defaultdict(set)
        self.defined_under: _Edges = defaultdict(set)
        self.compared: _Edges = defaultdict(set)
        self.depends: _Edges = defaultdict(set)
        """From a macro, alias or constant to the names that its meaning depends on."""
        self.local: defaultdict[str, _Edges] = defaultdict(lambda: defaultdict(set))
        """`depends` for each file's class members, whose names (`value_type`) classes reuse."""
        self.shaped_by: _Edges = defaultdict(set)
        """By file: the names that its types' members depend on."""
        self.decorative: dict[str, bool] = {}

    def read(self, path: str, text: str) -> None:
        self.owned.update(_LEFT_OFF.findall(text))
        declared: dict[tuple[str, Statement | None], Statement] = {}
        for piece in parse(text):
            if not isinstance(piece, Statement):
                self._directive(path, piece[0], piece[1].macros)
            # The bare `;` after a nested type counts, as an anonymous union is a member.
            elif piece.words or piece.code.text.startswith(BODY):
                self._statement(path, piece, declared)

    def _directive(self, path: str, directive: Directive, conditions: frozenset[str]) -> None:
        if directive.name.startswith(("if", "elif")):
            for macro in conditions:
                self.tested[macro].add(path)
            for macro, number in _COMPARISON.findall(directive.rest):
                self.compared[macro].add(number)
        elif directive.name == "pragma" and directive.rest.startswith("pack"):
            self.shaped_by[path] |= conditions
        elif directive.name == "define" and (defined := parse_definition(directive.rest)):
            name, parameters, body = defined[0], defined[1].parameters, defined[1].body
            overridable = name in conditions and body and parameters is None
            if not overridable:
                self.owned.add(name)
            self.bodies[name].add(body)
            self.depends[name] |= {*filter(str.isidentifier, tokens(body))} - {*(parameters or ())}
            self.defined_under[name] |= conditions

    def _statement(
        self,
        path: str,
        statement: Statement,
        declared: dict[tuple[str, Statement | None], Statement],
    ) -> None:
        owner = statement.owner
        if owner and statement.words[1:2] == ("(",):
            # A macro that writes members looks like a constructor.
            self.shaped_by[path].add(statement.words[0])
        if statement.is_function:
            if owner and "virtual" in statement.words:
                self.shaped_by[path] |= statement.macros - owner.macros
            return
        outer = statement.outer
        names = set(filter(str.isidentifier, statement.words))
        name = _declared_name(statement)
        # A name that is declared once has one meaning, whatever conditionals stand around it.
        rivals: frozenset[str] = frozenset()
        if (key := (name, owner)) in declared:
            apart = {*declared[key].branch.nesting} ^ {*statement.branch.nesting}
            rivals = rivals.union(*(branch.own_macros for branch in apart))
        declared[key] = statement
        if statement.is_type:
            self.shaped_by[path] |= names | rivals | statement.split_by
        elif owner and _NO_STORAGE.isdisjoint(outer):
            # An initializer takes no room, and a member's own name means nothing elsewhere.
            declarator = takewhile(lambda word: word != "=", statement.words)
            self.shaped_by[path] |= {w for w in declarator if w != name or name.isupper()} & names
            self.shaped_by[path] |= statement.macros - owner.macros
        elif name and not _ALIASING.isdisjoint(outer):
            (self.local[path] if owner else self.depends)[name] |= (
                names | rivals | statement.split_by
            )

    def influences(self, names: set[str], local: _Edges) -> Iterator[str]:
        """Yields the names, and all that their meaning depends on, but no decorative macro."""

        def depends_on(name: str) -> set[str]:
            if self._is_decorative(name):
                return set()
            further = self.depends.get(name, set()) | local.get(name, set())
            # A macro with one body can only be there or not, and code must ask to tell.
            if name in self.tested or len(self.bodies.get(name, ())) > 1:
                further |= self.defined_under.get(name, set())
            return further

        return (name for name, _ in walk(names, depends_on) if not self._is_decorative(name))

    def _is_decorative(self, name: str) -> bool:
        """Whether a macro changes no layout, as the export macro in each class's head does not."""
        if name not in self.decorative:
            self.decorative[name] = False
            bodies = self.bodies.get(name, set())
            # A macro that is only ever empty is a flag for conditionals.
            if any(bodies) or (bodies and name not in self.tested):
                self.decorative[name] = all(map(self._only_decorates, bodies))
        return self.decorative[name]

    def _only_decorates(self, body: str) -> bool:
        rest = _ATTRIBUTE.sub(" ", body).split()
        return not _SHAPING.search(body) and all(map(self._is_decorative, rest))

    def settings(self, macro: str) -> tuple[str, ...]:
        """Values that take the other branches, or differ from the default."""
        defaults = self.bodies.get(macro, set())
        values = {"1"} if not defaults else set[str]()
        for default in defaults:
            if default.strip("()").isdecimal():
                number = int(default.strip("()"))
                values.add(str({0: 1, 1: 0}.get(number, 2 * number)))
            elif _ARITHMETIC.intersection(default.split()) or default.endswith("_t"):
                values.add("char")
            elif default in ("true", "false") or not re.search(r"\b[a-z]", default):
                values |= {"0", "1"}
        for bound in self.compared.get(macro, ()):
            values |= {str(int(bound)), str(int(bound) + 1)}
        return tuple(sorted(values - defaults if len(defaults) == 1 else values))


def _declared_name(statement: Statement) -> str:
    outer = statement.outer
    if "(" in outer and (pointer := _POINTER_NAME.search(" ".join(statement.words))):
        return pointer[1]
    if ":" in outer:
        outer = outer[: outer.index(":")]
    return next((word for word in reversed(outer) if word.isidentifier() and word != "final"), "")
