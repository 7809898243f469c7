"""Preprocesses a set of headers, each as if it were included alone."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from headerlint.engine.run.workers import Workers
from headerlint.engine.scan import pragmas
from headerlint.engine.scan.builtins import Builtins
from headerlint.engine.scan.scanner import (
    Reading,
    Scanner,
    TooMuchWorkError,
    UnforeseenFileError,
    Visit,
)
from headerlint.engine.scan.sources import Lexed, Query, Source, Sources
from headerlint.errors import TargetError, ToolchainError
from headerlint.frontend.protocol import Unit, UnitAnswer
from headerlint.model.bits import from_members, members
from headerlint.model.facts import (
    MAIN_FILE,
    Extract,
    Include,
    MacroDefinition,
    Preprocessed,
    is_outside,
)
from headerlint.model.setup import Language, Setup


def ask_builtins(workers: Workers, setup: Setup, language: Language) -> Builtins:
    bare = replace(setup, arguments=_split_forced_includes(setup.arguments)[0])

    def preprocess(source: str, macros: bool) -> UnitAnswer:
        job = workers.job(Sources(bare, language), (Unit(source),))
        request = replace(job.request, macros=macros, warnings=True)
        [answer] = workers.local.run(workers.relax_limits(replace(job, request=request))).answers
        outcome = answer.outcome
        if outcome.lost or (macros and not outcome.compiles):
            cause = outcome.lost or "; ".join(error.message for error in outcome.errors[:2])
            raise ToolchainError(
                f"the compiler does not work under config '{setup.name}': {cause}",
                f"Check its flags ({' '.join(setup.flags(language))}); "
                "`headerlint doctor` tests the toolchain.",
            )
        return answer

    return Builtins(preprocess)


def unit_for(sources: Sources, source: Source, extract: frozenset[Extract]) -> Unit:
    main = source if source.text is not None else sources.main_file([source])
    assert main and main.text is not None
    return Unit(main.text, None if main is source else source.path, extract)


class Scan:
    def __init__(
        self,
        setup: Setup,
        language: Language,
        builtins: Builtins,
        paths: Iterable[str],
        lexed: Lexed | None = None,
    ) -> None:
        self.setup = setup
        self._lexed = lexed
        paths = list(paths)
        self._computed: list[str] = []
        while unforeseen := self._scan_all(language, builtins, paths):
            self._computed += unforeseen
        self.main_file = cache(self.sources.main_file)
        """One `Source` for each tuple of includes, so that it is scanned and compiled once."""

    def _scan_all(self, language: Language, builtins: Builtins, paths: list[str]) -> set[str]:
        """Returns the new files that computed includes named, which call for another scan."""
        self._unforeseen: set[str] = set()
        self.sources: Sources = Sources(self.setup, language, self._lexed)
        self.roots = {path: self.sources.at_path(path) for path in paths}
        forced = [
            self.sources.at_spot(spot)
            for written in _split_forced_includes(self.setup.arguments)[1]
            if (spot := self.sources.locate(Query(written, None, 0)))
        ]
        computed = [*map(self.sources.at_path, self._computed), *forced]
        self.scanner = Scanner(self.sources, builtins, self.roots.values(), computed)
        self.start = 0
        """The macros' state at the top of the main file."""
        self.prelude = 0
        """What `-include` flags have read by then."""
        self.prelude_digest = b""
        for source in forced:
            if visit := self.include(source, self.start):
                self.start ^= visit.change
                self.prelude |= visit.readings
                self.prelude_digest += visit.digest
        self._alone = {source: self.include(source, self.start) for source in self.roots.values()}
        return self._unforeseen.difference(self._computed)

    def alone(self, source: Source) -> Visit | None:
        """The scan of a file included alone; None if it fails, which calls for a plain compile."""
        if source not in self._alone:
            self._alone[source] = self.include(source, self.start)
        return self._alone[source]

    def include(self, source: Source, state: int) -> Visit | None:
        try:
            return self.scanner.include(source, state)
        except UnforeseenFileError as error:
            self._unforeseen.add(error.source.path)
        except (TooMuchWorkError, RecursionError):
            pass
        return None

    def digest(self, source: Source) -> bytes:
        """A digest of all that a scanned file reads when it is included alone."""
        visit = self._alone[source]
        assert visit
        return self.prelude_digest + visit.digest

    def has_standard(self, name: str, readings: int) -> bool:
        """Whether the readings hold the C++ library's header of this name."""
        spot = self.sources.locate(Query(name, None, 0))
        source = spot and self.sources.at_spot(spot)
        return bool(source and source.standard and readings & self.readings_named(source.name))

    def may_fail_on_warnings(self, readings: int) -> bool:
        by_flag = any(word.startswith(("-Werror", "-pedantic")) for word in self.setup.arguments)
        return by_flag or bool(readings & self.scanner.strict)

    def unit_for(self, source: Source, extract: frozenset[Extract]) -> Unit:
        return unit_for(self.sources, source, extract)

    def missing_in(self, readings: int) -> list[Include]:
        failing = (self.scanner.readings[i] for i in members(readings & self.scanner.failing))
        return [line for reading in failing for line in reading.includes if line.resolved is None]

    def predicted(
        self, answer: UnitAnswer, new: int, readings: int, missing: Sequence[Include] = ()
    ) -> bool:
        """Whether the compiler agrees with the scan: it read all of `new`, and only `readings`."""
        if {each.written for each in answer.outcome.missing} != {each.written for each in missing}:
            return False
        listed = self.scanner.readings
        sources = {listed[index].source for index in members(new)}
        required = (listed[index].source for index in members(new & self.scanner.significant))
        if any(s.name not in answer.entered for s in required if not s.system):
            return False
        # A file that its guard made empty may be entered again.
        others = answer.entered - {source.name for source in sources}
        return all(readings & self.readings_named(name) for name in others)

    def readings_named(self, name: str) -> int:
        return from_members(self.scanner.readings_named.get(name, ()))

    def foreign_includes(self, path: str) -> list[Include]:
        """The lines that a source file reaches outside the target and the system, depth first."""
        visit = self.alone(self.roots[path])
        if visit is None:
            raise TargetError(f"the includes of {path} nest without end")
        lines: dict[str, dict[Include, None]] = {}
        for reading in map(self.scanner.readings.__getitem__, members(visit.readings)):
            name = reading.source.name
            if not reading.source.system and (is_outside(name) or reading is visit.own):
                lines.setdefault(name, {}).update(dict.fromkeys(reading.includes))
        met: list[Include] = []

        def enter(name: str) -> None:
            for include in sorted(lines.pop(name, ()), key=lambda each: each.line):
                met.append(include)
                enter(include.resolved or MAIN_FILE)

        enter(visit.source.name)
        return met

    def twice(self, visit: Visit) -> Source | None:
        """A main file that includes an unguarded header twice, if that reads no further file."""
        if visit.missing or not (again := self._read_again(visit)):
            return None
        main = self.main_file((visit.source, visit.source))
        both = main and self.alone(main)
        known = all(visit.readings & self.readings_named(each.source.name) for each in again)
        return main if both and not both.missing and known else None

    def twice_of(self, headers: Iterable[Source]) -> dict[Source, Source]:
        visits = filter(None, map(self.alone, headers))
        return {visit.source: main for visit in visits if (main := self.twice(visit))}

    def _read_again(self, visit: Visit) -> list[Reading]:
        """What a second include reads; nothing, unless some of it is the library's code."""
        again = None if visit.own.once else self.include(visit.source, self.start ^ visit.change)
        readings = [self.scanner.readings[i] for i in members(again.readings)] if again else []
        return readings if any(each.size and not each.source.system for each in readings) else []

    def describe(self, visit: Visit) -> Preprocessed:
        source, end = visit.source, self.start ^ visit.change
        macros = {
            name: MacroDefinition(name, source.name, line, macro.parameters, macro.body)
            for defines in visit.own.defines
            for name, macro, line in defines.changes
            if macro and not name.startswith(pragmas.PREFIX)
            if self.scanner.layout.read(name, end)[0].macro == macro
        }
        guard = source.program.guard()
        return Preprocessed(
            guard=guard[0] if guard else None,
            pragma_once=visit.own.once,
            reenters=bool(self._read_again(visit)),
            macros=tuple(macros.values()),
        )


def _split_forced_includes(arguments: Sequence[str]) -> tuple[tuple[str, ...], list[str]]:
    """The other arguments, and the files named by `-include`."""
    others, forced = [], []
    words = iter(arguments)
    for word in words:
        if word == "-include":
            forced.append(next(words, ""))
        elif word.startswith("--include="):
            forced.append(word.partition("=")[2])
        else:
            others.append(word)
    return tuple(others), forced
