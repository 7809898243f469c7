"""The state of all macros as the bits of one integer.

Comparing, copying and combining such states each take one operation, which is what lets the
scanner reuse its work. All files are known beforehand, so each macro gets just the bits it needs.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from headerlint.cxx.expansion import Macro
from headerlint.cxx.lexer import identifiers
from headerlint.engine.scan.program import Defines, MacroStack
from headerlint.engine.scan.sources import Source
from headerlint.model.graph import reachable, walk

_STACK_DEPTH = 6


class Meaning(NamedTuple):
    macro: Macro | None
    from_library: bool


@dataclass(slots=True)
class _Field:
    """Holds the index of a macro's present meaning; 0 is the one it starts with."""

    shift: int
    mask: int
    meanings: list[Meaning] = field(default_factory=list)


class MacroLayout:
    def __init__(self, sources: Iterable[Source], predefined: Mapping[str, Macro]) -> None:
        self._predefined = dict(predefined)
        self._changes: dict[str, list[tuple[Defines, Meaning]]] = defaultdict(list)
        self._stacked: set[str] = set()
        self.of_library: set[str] = set()
        """The macros that a file outside the system's folders defines or undefines."""
        for source in sources:
            for step in source.program.instructions:
                if type(step) is Defines:
                    for name, macro, _ in step.changes:
                        self._changes[name].append((step, Meaning(macro, not source.system)))
                        if not source.system:
                            self.of_library.add(name)
                elif type(step) is MacroStack:
                    self._stacked.add(step.name)
        self._changes = dict(self._changes)
        self._width = 0
        self._fields: dict[str, _Field] = {}
        self._flags: dict[Hashable, int] = {}
        self._uses: dict[str, int] = {}

    def flag(self, key: Hashable) -> int:
        """A bit for state other than a macro's, such as `#pragma once`."""
        if key not in self._flags:
            self._flags[key] = 1 << self._allocate(1)
        return self._flags[key]

    def read(self, name: str, state: int) -> tuple[Meaning, int]:
        """What a macro means in a state, and the bits that say so."""
        if name not in self._changes:
            return Meaning(self._predefined.get(name), False), 0
        held = self._field(name)
        return held.meanings[(state & held.mask) >> held.shift], held.mask

    def only_definition(self, name: str) -> int:
        """The bit of a macro that one line defines and nothing else touches; else 0."""
        return self._field(name).mask if name in self._changes and self._is_simple(name) else 0

    def effect(self, step: Defines, from_library: bool) -> tuple[int, int]:
        """The bits that the definitions write, and the values that they leave."""
        written = values = 0
        for name, macro, _ in step.changes:
            held = self._field(name)
            index = held.meanings.index(self._meaning(name, Meaning(macro, from_library)))
            written |= held.mask
            values = values & ~held.mask | index << held.shift
        return written, values

    def push_or_pop(self, step: MacroStack, state: int) -> tuple[int, int]:
        """The bits that the pragma touches, and the state after it."""
        if step.name not in self._changes:
            return 0, state
        held = self._field(step.name)
        width = held.mask.bit_count()
        # The saved meanings lie above the present one, the latest first.
        mask = ((1 << width * (_STACK_DEPTH + 1)) - 1) << held.shift
        bits = state & mask
        moved = bits << width | bits & held.mask if step.push else bits >> width
        return mask, state ^ bits | moved & mask

    def uses(self, names: set[str]) -> int:
        """The bits of every macro that text with these names may expand."""
        mask = 0
        for name in names & self._changes.keys():
            mask |= self._uses[name] if name in self._uses else self._reach(name)
        return mask

    def uses_in(self, names: set[str], state: int) -> int:
        """The bits of the macros that text with these names expands in one state."""
        mask = 0

        def expand(name: str) -> set[str]:
            nonlocal mask
            (macro, _), bits = self.read(name, state)
            mask |= bits
            return self._named_by(macro)

        reachable(names & self._changes.keys(), expand)
        return mask

    def library_definitions(self) -> Iterator[tuple[str, Macro]]:
        for name in self.of_library:
            meanings = (meaning for _, meaning in self._changes[name] if meaning.from_library)
            yield from ((name, meaning.macro) for meaning in meanings if meaning.macro)

    def _named_by(self, macro: Macro | None) -> set[str]:
        if macro is None or not macro.body:
            return set()
        return identifiers(macro.body).difference(macro.parameters or ()) & self._changes.keys()

    def _reach(self, start: str) -> int:
        def named_by(name: str) -> Iterator[str]:
            for macro, _ in () if name in self._uses else self._field(name).meanings:
                yield from self._named_by(macro)

        mask = 0
        for name, _ in walk([start], named_by):
            mask |= self._uses[name] if name in self._uses else self._field(name).mask
        self._uses[start] = mask
        return mask

    def _is_simple(self, name: str) -> bool:
        changes = self._changes[name]
        alone = len(changes) == 1 and changes[0][1].macro is not None
        return alone and name not in self._predefined and name not in self._stacked

    def _meaning(self, name: str, meaning: Meaning) -> Meaning:
        if meaning.macro is not None:
            return meaning
        # Undefining what only the library defines leaves no trace.
        foreign = any(not m.from_library for _, m in self._changes[name])
        return Meaning(None, meaning.from_library and (foreign or name in self._predefined))

    def _field(self, name: str) -> _Field:
        if (held := self._fields.get(name)) is None:
            changes = self._changes[name]
            first = Meaning(self._predefined.get(name), False)
            meanings = list(dict.fromkeys([first, *(self._meaning(name, m) for _, m in changes)]))
            if self._is_simple(name):
                # Adjacent definitions that nothing undoes take effect together, so share a bit.
                mask = self.flag(id(changes[0][0]))
                held = _Field(mask.bit_length() - 1, mask, meanings)
            else:
                width = (len(meanings) - 1).bit_length()
                shift = self._allocate(width * (_STACK_DEPTH + 1 if name in self._stacked else 1))
                held = _Field(shift, ((1 << width) - 1) << shift, meanings)
            self._fields[name] = held
        return held

    def _allocate(self, width: int) -> int:
        self._width += width
        return self._width - width
