"""A preprocessor that follows directives only, and remembers its work.

It tells which files a header reads and *how*: a `Reading` is one file with the branches that were
taken and the meaning of each macro that its code uses. Two compiles with the same readings see
the same tokens. Sets of readings, like macro states, are the bits of an integer.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b

from headerlint.cxx import skim
from headerlint.cxx.conditions import evaluate
from headerlint.cxx.expansion import Expander, Macro, PreprocessorError
from headerlint.cxx.lexer import identifiers
from headerlint.engine.scan.builtins import Builtins
from headerlint.engine.scan.macro_state import MacroLayout
from headerlint.engine.scan.program import (
    Conditional,
    Defines,
    Inclusion,
    Jump,
    MacroStack,
    Once,
    Text,
    Unmodelled,
)
from headerlint.engine.scan.side_effects import SideEffects
from headerlint.engine.scan.sources import Source, Sources, orderless
from headerlint.model.bits import from_members
from headerlint.model.facts import Include, Span
from headerlint.model.setup import Language

# clang stops at 200. A header that comes close is left to it.
_DEEPEST_INCLUDE = 195
_REMEMBERED_PER_FILE = 16
_MOST_FILES_PER_HEADER = 200_000
_TESTED_NAME = re.compile(r"(?<!defined)(?<!defined )\(\s*([A-Za-z_]\w*(?:::\w+)?)\s*\)")


_Key = tuple[Hashable, ...]
"""A reading's source, and then all that decides its tokens."""


class UnforeseenFileError(Exception):
    """A macro named a file that the scanner was not told of. Start again with it."""

    def __init__(self, source: Source) -> None:
        self.source = source


class TooMuchWorkError(Exception):
    """The header's includes multiply without end."""


@dataclass(frozen=True, slots=True)
class Reading:
    source: Source
    size: int = 0
    """The bytes of code on the branches taken."""
    includes: tuple[Include, ...] = ()
    defines: tuple[Defines, ...] = ()
    once: bool = False
    skipped: tuple[Span, ...] = ()
    """The branches that it does not enter. A system file lists none."""


@dataclass(slots=True, eq=False)
class Visit:
    """What including one file did, with all that it included."""

    source: Source
    reads: int
    """The bits of the macro state that it depends on."""
    values: int
    change: int
    """The bits of the macro state that it flipped."""
    readings: int
    own: Reading
    digest: bytes
    """A digest of the name and content of everything read, and of each search that failed."""
    leading: "tuple[tuple[Source | None, Visit | None], ...]"
    """Its includes above its first code: the file if found, and its visit unless it is skipped."""
    has_code: bool
    missing: tuple[Include, ...]
    children: "tuple[Visit, ...]"
    """The visits of all its includes, in order."""
    height: int
    """How many includes deep it goes."""


@dataclass(slots=True, eq=False)
class _FileState:
    """The scanner's notes on a source."""

    source: Source
    label: bytes
    skip: int = 0
    """If any of these state bits is set, including the file again does nothing."""
    once: int = 0
    request: int = 0
    library_macros: tuple[str, ...] = ()
    children: "dict[int, _FileState | None]" = field(default_factory=dict)
    visits: list[Visit] = field(default_factory=list)


class Scanner:
    def __init__(
        self,
        sources: Sources,
        builtins: Builtins,
        roots: Iterable[Source],
        computed: Iterable[Source] = (),
    ) -> None:
        """Prepares to scan the roots, and the `computed` files, which a macro may name."""
        self.sources = sources
        self._builtins = builtins
        computed = list(computed)
        self._includers = sources.reachable([*roots, *computed]) | dict.fromkeys(computed, 1)
        self._included = {s.identity for s, count in self._includers.items() if count}
        self._orderless = orderless(sources, self._includers)
        self.layout = MacroLayout(self._includers, builtins.macros)
        self.readings: list[Reading] = []
        self.readings_named: dict[str, list[int]] = defaultdict(list)
        self.significant = 0
        """The readings that must agree between two compiles. The files of the standard
        headers may differ among themselves, as when several would declare one type."""
        self.failing = 0
        """The readings with an `#error` or a missing include."""
        self.strict = 0
        """The readings of files that may turn a warning into an error."""
        self.unshareable = 0
        """The readings of files that would read differently on a layer, or that the scanner
        cannot follow."""
        self._indexes: dict[Hashable, int] = {}
        self._keys: list[_Key] = []
        self._files: dict[Source, _FileState] = {}
        self._work = 0
        self._side_effects = SideEffects(self._includers, self.layout)

    def include(self, source: Source, state: int) -> Visit | None:
        """Includes a file from the main file. None if that does nothing."""
        file = self._file(source)
        self._work = 0
        return None if state & file.skip else self._visit(file, state, 1)

    def is_standard(self, source: Source) -> bool:
        """Whether the file is a header that a standard names, or a part of one."""
        return source in self._orderless

    def request(self, source: Source) -> int:
        """The reading which says that a system file was asked for as a whole.

        The C library's files also include each other in part, as with `__need_size_t`.
        """
        if not source.system:
            return 0
        file = self._file(source)
        if not file.request:
            file.request = self._reading((source, "requested"), Reading(source), True, False)
        return file.request

    def twins(self, index: int) -> int:
        """The reading, and those of the same tokens from the same path under other search folders.

        Where one search folder lies within another, a file is found through either.
        """
        own, named = self._spotless(index), self.readings_named[self.readings[index].source.name]
        return from_members(each for each in named if self._spotless(each) == own)

    def _spotless(self, index: int) -> Hashable:
        """What tells a reading from the others, without the search folder of its file."""
        reading = self.readings[index]
        source = reading.source
        if source.system or source.text is not None or self.unshareable >> index & 1:
            return index
        return source.path, reading.includes, self._keys[index][1:]

    def _file(self, source: Source) -> _FileState:
        if (file := self._files.get(source)) is None:
            label = source.name.encode(errors="surrogateescape") + source.digest
            file = self._files[source] = _FileState(source, label)
            program = source.program
            if source.identity in self._included and Once in map(type, program.instructions):
                file.skip = file.once = self.layout.flag(source.identity)
            if (guard := program.guard()) and guard[1]:
                file.skip |= self.layout.only_definition(guard[0])
            if source.system and self.layout.of_library:
                text = " ".join(
                    step.text if isinstance(step, Text) else step.condition
                    for step in program.instructions
                    if isinstance(step, Text | Conditional)
                )
                file.library_macros = tuple(sorted(identifiers(text) & self.layout.of_library))
        return file

    def _visit(self, file: _FileState, state: int, depth: int) -> Visit:
        visits = file.visits
        for index, visit in enumerate(visits):
            if state & visit.reads == visit.values:
                if depth + visit.height >= _DEEPEST_INCLUDE:
                    raise TooMuchWorkError
                if index:
                    visits.insert(0, visits.pop(index))
                return visit
        self._work += 1
        if depth >= _DEEPEST_INCLUDE or self._work > _MOST_FILES_PER_HEADER:
            raise TooMuchWorkError
        visit = self._run(file, state, depth)
        visits.insert(0, visit)
        del visits[_REMEMBERED_PER_FILE:]
        return visit

    def _run(self, file: _FileState, start: int, depth: int) -> Visit:
        """Interprets a file's instructions. It is a scan's hot spot, hence one long function."""
        source, layout = file.source, self.layout
        system, steps = source.system, source.program.instructions
        state, reads, readings = start, file.skip, 0
        taken: list[bool | None] = []
        seen: list[Hashable] = []
        digest = [file.label]
        leading: list[tuple[Source | None, Visit | None]] = []
        includes: list[tuple[int, str, str | None, bool]] = []
        missing: list[Include] = []
        defines: list[Defines] = []
        code: list[str] = []
        children: list[Visit] = []
        once = failing = unmodelled = False
        exact = source not in self._orderless
        if system and (pragmas := self._side_effects.pragmas):
            reads |= pragmas
            seen += [state & pragmas] if state & pragmas else ()
        for name in file.library_macros:
            meaning, mask = layout.read(name, state)
            reads |= mask
            if meaning.from_library:
                seen.append((name, meaning))
        at, end = 0, len(steps)
        while at < end:
            step = steps[at]
            at += 1
            if type(step) is Conditional:
                for mask, values, result in step.known:  # noqa: B007
                    if state & mask == values:
                        break
                else:
                    mask, result = self._decide(step, source, state)
                if mask:
                    reads |= mask
                taken.append(result)
                if result is None:
                    failing = unmodelled = True
                if not result:
                    at = step.otherwise
            elif type(step) is Inclusion:
                written = step.written
                if at in file.children:
                    child = file.children[at]
                elif step.angled is None:
                    written, child, mask = self._find_computed(step, source, state)
                    reads |= mask
                    seen.append(written)
                else:
                    found = self.sources.find_included(step, source)
                    child = file.children[at] = self._file(found) if found else None
                visit = None
                if child is None:
                    failing = True
                    digest.append(b"?")
                    missing.append(Include(source.name, step.line, written, None))
                elif state & child.skip:
                    reads |= child.skip
                    digest.append(child.label)
                else:
                    nested = 0
                    if code and not system and skim.open_braces("".join(code)):
                        nested = self._side_effects.nested & ~state
                        reads |= self._side_effects.nested
                    visit = self._visit(child, state | nested if nested else state, depth + 1)
                    state ^= visit.change
                    reads |= visit.reads
                    readings |= visit.readings
                    digest.append(visit.digest)
                    missing += visit.missing
                    children.append(visit)
                if not system or child is None:
                    resolved = child.source.name if child else None
                    includes.append((step.line, written, resolved, bool(code)))
                asked = child and child.source.system and (child.source.standard or not system)
                if child and asked:
                    readings |= child.request or self.request(child.source)
                if not code and (child is None or visit or asked):
                    leading.append((child.source if child else None, visit))
            elif type(step) is Text:
                code.append(step.text)
                if exact:
                    if step.mask is None:
                        names = identifiers(step.text)
                        step.mask = layout.uses(names) | self._side_effects.read_by(
                            step.text, names
                        )
                    reads |= step.mask
                    seen.append(self._first_alike(step, state & step.mask))
                    if step.leaves:
                        reads |= step.leaves
                        state |= step.leaves
            elif type(step) is Defines:
                if step.effect is None:
                    step.effect = layout.effect(step, not system)
                mask, values = step.effect
                reads |= mask
                state = (state | mask) ^ mask | values
                defines.append(step)
            elif type(step) is Jump:
                at = step.to
            elif type(step) is Once:
                once = True
                state |= file.once
            elif type(step) is MacroStack:
                mask, state = layout.push_or_pop(step, state)
                reads |= mask
            elif type(step) is Unmodelled:
                unmodelled = True
            else:
                failing = True
                # An `#error` counts as code, unless a missing include has failed the file already.
                code += () if missing else ("#error",)

        path = repr(taken).encode()
        active = bool(code or defines or includes) and source.text is None
        key = (source, path, *seen) if exact else (source, active, failing, unmodelled, *seen)
        if key not in self._indexes:
            listed = tuple(Include(source.name, *include) for include in includes)
            skipped = () if system or not taken else source.program.skipped(taken)
            reading = Reading(source, sum(map(len, code)), listed, tuple(defines), once, skipped)
            bit = self._reading(key, reading, active and (exact or bool(seen) or failing), failing)
            if unmodelled or source.program.unshareable:
                self.unshareable |= bit
        index = self._indexes[key]
        return Visit(
            source,
            reads,
            start & reads,
            start ^ state,
            readings | 1 << index,
            self.readings[index],
            blake2b(b"\0".join([path, *digest]), digest_size=16).digest(),
            tuple(leading),
            bool(code),
            tuple(dict.fromkeys(missing)),
            tuple(children),
            1 + max((child.height for child in children), default=0),
        )

    def _first_alike(self, step: Text, state: int) -> int:
        """The first state seen that expands the text alike: it differs only in unused macros."""
        if state not in step.alike:
            same = state
            if step.alike:
                names = identifiers(step.text)
                used = self.layout.uses_in(names, state)
                used |= self._side_effects.read_by(step.text, names)
                same = next((s for s in step.alike.values() if not (s ^ state) & used), state)
            step.alike[state] = same
        return step.alike[state]

    def _reading(self, key: _Key, reading: Reading, significant: bool, failing: bool) -> int:
        self._keys.append(key)
        self._indexes[key] = len(self.readings)
        self.readings_named[reading.source.name].append(len(self.readings))
        bit = 1 << len(self.readings)
        self.readings.append(reading)
        if significant:
            self.significant |= bit
        if failing:
            self.failing |= bit
        if reading.source.program.strict:
            self.strict |= bit
        return bit

    def _decide(self, step: Conditional, source: Source, state: int) -> tuple[int, bool | None]:
        """The bits that a condition reads, and its result; None if it is malformed."""
        lookup = _Lookup(self, source, state)
        try:
            result = evaluate(Expander(lookup.macro).expand(step.condition), lookup)
        except (PreprocessorError, RecursionError):
            result = None
        step.known.append((lookup.reads, state & lookup.reads, result))
        return lookup.reads, result

    def _find_computed(
        self, step: Inclusion, source: Source, state: int
    ) -> tuple[str, _FileState | None, int]:
        lookup = _Lookup(self, source, state)
        try:
            spelled = "".join(Expander(lookup.macro).expand(step.written))
        except (PreprocessorError, RecursionError):
            spelled = ""
        found = self.sources.find(spelled[1:-1], spelled[:1] == "<", step.next, source)
        if found and not self._includers.get(found):
            raise UnforeseenFileError(found)
        return spelled[1:-1], self._file(found) if found else None, lookup.reads

    @cached_property
    def _tested_names(self) -> list[str]:
        conditions = {
            step.condition
            for source in self._includers
            for step in source.program.instructions
            if type(step) is Conditional and "(" in step.condition
        }
        return sorted(set(_TESTED_NAME.findall("\n".join(conditions))))


class _Lookup:
    """Looks up names for one directive, and records the state bits that it read."""

    def __init__(self, scanner: Scanner, source: Source, state: int) -> None:
        self._scanner = scanner
        self._source = source
        self._state = state
        self.reads = 0

    def macro(self, name: str) -> Macro | None:
        meaning, mask = self._scanner.layout.read(name, self._state)
        self.reads |= mask
        return meaning.macro

    def is_defined(self, name: str) -> bool:
        return self.macro(name) is not None or name in self._scanner._builtins.computed

    def word(self, name: str) -> int:
        return int(name == "true" and self._scanner.sources.language is Language.CXX)

    def call(self, function: str, argument: str) -> int:
        scanner = self._scanner
        if function in ("__has_include", "__has_include_next"):
            angled, after = argument[:1] == "<", function.endswith("next")
            return int(scanner.sources.has(argument[1:-1], angled, after, self._source))
        return scanner._builtins.test(function, argument, lambda: scanner._tested_names)
