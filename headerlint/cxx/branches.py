"""Tracks the nesting of `#if`s: in which branch each piece of a file stands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from headerlint.cxx.directives import ALTERNATIVE, OPENING, absent_macro, condition_of, guard_at
from headerlint.cxx.lexer import Code, Directive, tokens
from headerlint.model.names import Conditions

_CALL = re.compile(r"\b(?!defined\b)\w+\s*\([^()]*\)")


@dataclass(eq=False)
class Branch:
    """The lines from an `#if`, `#elif` or `#else` to the next of them or to the `#endif`."""

    directive: Directive
    outer: "Branch | None" = None
    """The branch around this one. None marks the whole file, which counts as a branch."""
    previous: "Branch | None" = None
    """The branch before this one, in the same conditional."""
    conditions: Conditions = ()
    """All that must hold for the branch to be read, those of `outer` included."""
    certain: bool = False
    """It is taken whenever the file compiles: an include guard, or its `#else` is an `#error`."""

    @cached_property
    def nesting(self) -> tuple["Branch", ...]:
        """The branches around this one, outermost first, and then itself."""
        return (*self.outer.nesting, self) if self.outer else ()

    @cached_property
    def own_macros(self) -> frozenset[str]:
        """The macros that choose this branch among those of its conditional."""
        words = [] if self.certain else tokens(_CALL.sub(" ", self.directive.rest))
        tested = frozenset(word for word in words if word.isidentifier() and word != "defined")
        return tested | self.previous.own_macros if self.previous else tested

    @cached_property
    def macros(self) -> frozenset[str]:
        """`own_macros` of this branch and of those around it."""
        return self.outer.macros | self.own_macros if self.outer else frozenset()


WHOLE_FILE = Branch(Directive(0, "", ""))


def with_branches(pieces: Sequence[Directive | Code]) -> list[tuple[Directive | Code, Branch]]:
    """Each piece, with the branch that is open just after it."""
    found = []
    branch = WHOLE_FILE
    for index, piece in enumerate(pieces):
        if isinstance(piece, Code):
            pass
        elif piece.name in OPENING:
            branch = Branch(piece, branch, conditions=branch.conditions)
            # The first inclusion always enters an include guard, or a macro's default.
            if (guard := guard_at(pieces, index)) and guard.macro == guard.defined:
                branch.certain = index == 0 and not _is_directive(pieces, 2, "endif")
            else:
                branch.conditions += (condition_of(piece),)
        elif piece.name in ALTERNATIVE and branch.outer:
            if piece.name == "else" and not branch.previous:
                branch.certain |= _is_directive(pieces, index + 1, "error")
            own = () if piece.name == "else" else (condition_of(piece),)
            conditions = (*branch.outer.conditions, *_not_taken(branch), *own)
            branch = Branch(piece, branch.outer, branch, conditions)
        elif piece.name == "endif" and branch.outer:
            branch = branch.outer
        found.append((piece, branch))
    return found


def with_conditions(
    pieces: Sequence[Directive | Code],
) -> Iterator[tuple[Directive | Code, Conditions]]:
    """Each piece, with the conditions that hold just after it."""
    return ((piece, branch.conditions) for piece, branch in with_branches(pieces))


def are_exclusive(first: Conditions, second: Conditions) -> bool:
    """Whether one denies a condition of the other, as two branches of one `#if` do."""
    return any(_negated(a) == b or _negated(b) == a for a in first for b in second)


def _is_directive(pieces: Sequence[Directive | Code], index: int, name: str) -> bool:
    return any(isinstance(p, Directive) and p.name == name for p in pieces[index : index + 1])


def _not_taken(last: Branch | None) -> list[str]:
    """The negated conditions of a conditional's branches, up to `last`."""
    negated = []
    while last:
        negated.append(_negated(condition_of(last.directive)))
        last = last.previous
    return negated[::-1]


def _negated(test: str) -> str:
    if absent_macro(test):
        return test[1:].strip()
    return f"!{test}" if re.fullmatch(r"\w+|defined\(\w+\)", test) else f"!({test})"
