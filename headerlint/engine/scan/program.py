"""A source file as a list of preprocessor instructions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from headerlint.cxx import skim
from headerlint.cxx.directives import ALTERNATIVE, OPENING, absent_macro, condition_of, header_name
from headerlint.cxx.expansion import Macro, parse_definition
from headerlint.cxx.lexer import Code, Directive, lex
from headerlint.engine.scan import pragmas
from headerlint.model.facts import Span

_MACRO_STACK = re.compile(r'(push|pop)_macro\s*\(\s*"(\w+)"')
_WARNING_AS_ERROR = re.compile(r'(?:error|fatal)[\s,(\\]+"-W', re.IGNORECASE)
_PRAGMA_ONCE = re.compile(r'\s*_Pragma\s*\(\s*"once"\s*\)')


@dataclass(slots=True)
class Text:
    """A run of code."""

    text: str
    mask: int | None = None
    """Set by the scanner: the state bits of the macros that it may use."""
    alike: dict[int, int] = field(default_factory=dict)
    """Set by the scanner: for each value of those bits, the first that expands the text alike."""
    leaves: int = 0
    """Set by the scanner: the state bits of its side effects."""


@dataclass(slots=True)
class Defines:
    """Definitions that follow each other. A macro of None is an `#undef`."""

    changes: list[tuple[str, Macro | None, int]]
    effect: tuple[int, int] | None = None
    """Set by the scanner: the bits that they write, and their values."""


@dataclass(slots=True)
class Inclusion:
    line: int
    written: str
    angled: bool | None
    """None if a macro names the file."""
    next: bool


@dataclass(slots=True)
class Conditional:
    condition: str
    otherwise: int = 0
    known: list[tuple[int, int, bool | None]] = field(default_factory=list)
    """Set by the scanner: the macros that it read, their values, and the result."""


@dataclass(slots=True)
class Jump:
    to: int = 0


@dataclass(slots=True)
class MacroStack:
    name: str
    push: bool


class Once:
    """`#pragma once`."""


class ErrorDirective:
    """A directive that fails the compile, such as `#error`."""


class Unmodelled:
    """A directive whose effect the scanner does not follow."""


Instruction = (
    Text
    | Defines
    | Inclusion
    | Conditional
    | Jump
    | MacroStack
    | Once
    | ErrorDirective
    | Unmodelled
)


@dataclass(slots=True)
class _Branch:
    first: int
    last: int
    tests: tuple[Conditional, ...]
    """Those of its conditional so far. The last one decides."""
    is_else: bool = False

    def span(self) -> Span:
        denied = " && ".join(f"!({test.condition})" for test in self.tests)
        return Span(self.first, self.last, denied if self.is_else else self.tests[-1].condition)


class Program:
    def __init__(self, text: str) -> None:
        self.instructions: list[Instruction] = []
        self.strict = '"-W' in text and bool(_WARNING_AS_ERROR.search(text))
        """It may turn a warning into an error, by a pragma or a macro for one."""
        self.unshareable = "__INCLUDE_LEVEL__" in text or "??=" in text
        """It may read differently behind a layer, or has a directive spelled as a trigraph."""
        self._open: list[tuple[Conditional | None, list[Jump]]] = []
        self._joinable = False
        self._branches: list[_Branch] = []
        self._unended: list[_Branch] = []
        for piece in lex(text):
            if isinstance(piece, Code):
                self._add_code(piece.text)
            else:
                self._add_directive(piece)
        unterminated = bool(self._open)
        while self._open:
            self._close()
        if unterminated:
            self._add(ErrorDirective())

    @property
    def code(self) -> str:
        """The code of every branch, without comments and directives."""
        return "\n".join(step.text for step in self.instructions if type(step) is Text)

    def guard(self) -> tuple[str, bool] | None:
        """The macro of an `#ifndef` guard around all the code, and whether it is around all."""
        steps = self.instructions
        for index, step in enumerate(steps):
            if isinstance(step, Text):
                return None
            if not isinstance(step, Conditional):
                continue
            if not (tested := absent_macro(step.condition)):
                continue
            inside, after = steps[index + 1 : step.otherwise], steps[step.otherwise :]
            defined = (c[0] for s in inside if isinstance(s, Defines) for c in s.changes if c[1])
            if not any(isinstance(s, Text) for s in after) and tested in defined:
                return tested, index == 0 and not after
        return None

    def skipped(self, taken: Iterable[bool | None]) -> tuple[Span, ...]:
        """The branches that are not entered, given the result of each condition that is met."""
        steps, results, at = self.instructions, {}, 0
        for result in taken:
            while type(step := steps[at]) is not Conditional:
                at = step.to if type(step) is Jump else at + 1
            results[id(step)] = bool(result)
            at = at + 1 if result else step.otherwise
        return tuple(
            branch.span()
            for branch in self._branches
            if results.get(id(branch.tests[-1])) is not (not branch.is_else)
        )

    def global_using_directives(self) -> list[Text]:
        runs = [step for step in self.instructions if isinstance(step, Text)]
        return [runs[index] for index in skim.global_using_directives([run.text for run in runs])]

    def _add(self, instruction: Instruction) -> None:
        self.instructions.append(instruction)
        self._joinable = isinstance(instruction, Defines)

    def _add_code(self, text: str) -> None:
        if once := _PRAGMA_ONCE.match(text):
            self._add(Once())
            text = text[once.end() :]
        if text.strip():
            self._add(Text(text))
            for pragma in pragmas.operators_in(text):
                self._add_pragma(pragma)

    def _add_directive(self, directive: Directive) -> None:
        line, name, rest = directive
        if name in ("define", "undef"):
            self._add_change(directive)
        elif name in OPENING:
            branch = Conditional(condition_of(directive))
            self._open.append((branch, []))
            self._add(branch)
            self._unended.append(_Branch(line + 1, line, (branch,)))
        elif (name in ALTERNATIVE or name == "endif") and not self._open:
            self._add(ErrorDirective())
        elif name == "endif":
            self._close()
            self._end_branch(line)
        elif name in ALTERNATIVE:
            test = None if name == "else" else Conditional(condition_of(directive))
            self._add_alternative(test)
            tests = (*self._end_branch(line), *([test] if test else ()))
            self._unended.append(_Branch(line + 1, line, tests, is_else=not test))
        elif name in ("include", "include_next", "import"):
            written, quoted = header_name(rest) or (rest, None)
            angled = None if quoted is None else not quoted
            self._add(Inclusion(line, written, angled, name == "include_next"))
            if name == "import":
                self._add(Unmodelled())
        elif name == "pragma":
            self._add_pragma(rest)
        elif name == "error":
            self._add(ErrorDirective())

    def _add_change(self, directive: Directive) -> None:
        if not (parsed := parse_definition(directive.rest)):
            self._add(ErrorDirective())
            return
        change = (parsed[0], parsed[1] if directive.name == "define" else None, directive.line)
        if self._joinable and isinstance(last := self.instructions[-1], Defines):
            last.changes.append(change)
        else:
            self._add(Defines([change]))

    def _add_pragma(self, rest: str) -> None:
        if rest == "once":
            self._add(Once())
        elif stack := _MACRO_STACK.match(rest):
            self._add(MacroStack(stack[2], stack[1] == "push"))
        elif change := pragmas.change_by(rest):
            if change.push or change.pop:
                self._add(MacroStack(change.setting, change.push))
            if not change.pop:
                value = Macro(None, change.value) if change.value else None
                self._add(Defines([(change.setting, value, 0)]))

    def _add_alternative(self, branch: Conditional | None) -> None:
        previous, jumps = self._open.pop()
        jumps.append(Jump())
        self._add(jumps[-1])
        if previous:
            previous.otherwise = len(self.instructions)
        self._open.append((branch, jumps))
        if branch:
            self._add(branch)

    def _end_branch(self, line: int) -> tuple[Conditional, ...]:
        branch = self._unended.pop()
        branch.last = line - 1
        self._branches.append(branch)
        return branch.tests

    def _close(self) -> None:
        branch, jumps = self._open.pop()
        if branch:
            branch.otherwise = len(self.instructions)
        for jump in jumps:
            jump.to = len(self.instructions)
        self._joinable = False
