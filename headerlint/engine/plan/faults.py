"""Lets live layers hold the faults of a file that many headers read.

Otherwise one broken core header would leave next to nothing to share. An error in a layer
proves nothing about a header on it, whose own order of includes may avoid the error. So each is
confirmed by a *reproducer*: the header's includes, in its order, as far as the broken file.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from headerlint.engine.plan.costs import Prices
from headerlint.engine.plan.errors import (
    FaultKey,
    before_mark,
    fault_of,
    faults_of,
    files_of,
    is_in_instantiation,
)
from headerlint.engine.run.probes import compile_marked
from headerlint.engine.run.workers import Workers
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit
from headerlint.engine.scan.sources import Source
from headerlint.model.bits import members, without
from headerlint.model.facts import MAIN_FILE, Diagnostic, Outcome

_SAMPLES = 20


class Faults:
    """The errors that layers may hold. Not thread-safe, since it uses the scanner."""

    def __init__(
        self, scan: Scan, workers: Workers, prices: Prices, seconds: Callable[[int], float]
    ) -> None:
        self._scan = scan
        self._workers = workers
        self._prices = prices
        self._seconds = seconds
        self._headers: Sequence[Visit] = ()
        self._known: set[FaultKey] = set()
        self._tried: set[frozenset[str]] = set()
        self._held = 0
        self._failing_at_once: set[str] = set()
        """The files whose first reading shows their faults, however often they are read."""

    @property
    def barred(self) -> int:
        """The readings that the scan knows to fail, and that no layer may hold."""
        return without(self._scan.scanner.failing, self._held)

    def expect(self, headers: Sequence[Visit]) -> None:
        """Takes the headers to compile, and admits the failing readings that many of them share."""
        if not self._prices.live:
            return
        self._headers = headers
        scanner = self._scan.scanner
        failing = [header for header in headers if header.readings & scanner.failing]
        for index in members(scanner.failing):
            if self._are_many([header for header in failing if header.readings >> index & 1]):
                name = scanner.readings[index].source.name
                if self._scan.missing_in(1 << index) or self._learn([name], failing):
                    self._held |= 1 << index

    def are_known(self, errors: Iterable[Diagnostic]) -> bool:
        return all(fault_of(error) in self._known for error in errors)

    def may_hold(self, outcome: Outcome) -> bool:
        """Whether a layer may have the faults of a compile that failed."""
        return self._prices.live and not outcome.lost and self.are_known(outcome.errors)

    def study(self, outcome: Outcome, blocked: Sequence[Visit] | None = None) -> bool:
        """Tries to admit errors that keep headers off layers, by default all that read the files.

        Returns whether more faults are known now.
        """
        count = len(self._known)
        # The reproducer to the last error mostly shows the others too.
        for error in reversed(outcome.errors):
            if not self.are_known([error]) and not is_in_instantiation(error):
                self._learn(files_of(error), self._headers if blocked is None else blocked)
            if not self.are_known([error]):
                break
        return len(self._known) > count

    def reproducer(self, header: Visit, files: list[str]) -> Source | None:
        """The shortest main file that starts just as the header does, and reads these files."""
        scan = self._scan
        for includes, readings in reversed(self._cuts(header, self._wanted(header, files))):
            source = scan.main_file(includes)
            if source is header.source:
                return None
            visit = scan.alone(source) if source else None
            if visit and not (visit.readings ^ readings) & scan.scanner.significant:
                return source
        return None

    def is_behind_missing(self, header: Visit, path: str) -> bool:
        """Whether an include is not found before any code of this file is read."""
        wanted = self._readings(header, [path])
        parent = header
        while parent.missing:
            for source, visit in parent.leading:
                if visit and visit.readings & wanted:
                    parent = visit
                    break
                if source is None or (visit and visit.missing):
                    return bool(wanted)
            else:
                break
        return False

    def _wanted(self, header: Visit, files: list[str]) -> list[int]:
        """The sets of readings of which a reproducer must reach one each."""
        wanted: list[int] = []
        for file in files:
            readings = self._readings(header, [file])
            if readings and file in self._failing_at_once:
                wanted.append(readings)
            else:
                wanted += (1 << index for index in members(readings))
        return wanted

    def _cuts(self, header: Visit, wanted: list[int]) -> list[tuple[tuple[Source, ...], int]]:
        """Ever shorter runs of includes that reach what is wanted, each with all it reads."""
        cuts: list[tuple[tuple[Source, ...], int]] = []
        before: list[Source] = []
        read = 0
        includes = iter(header.leading if header.source.text else [(header.source, header)])
        while wanted and (include := next(includes, None)):
            source, visit = include
            if source is None:
                break
            after = read | self._scan.scanner.request(source) | (visit.readings if visit else 0)
            if visit and all(after & readings for readings in wanted):
                cuts.append(((*before, source), after))
                includes = iter(visit.leading)
            elif after != read:
                before.append(source)
                read = after
        return cuts

    def _readings(self, header: Visit, files: list[str]) -> int:
        named = sum(map(self._scan.readings_named, files))
        return named & header.readings & self._scan.scanner.significant

    def _are_many(self, headers: Sequence[Visit]) -> bool:
        return sum(self._seconds(header.readings) for header in headers) > self._prices.broken_file

    def _learn(self, files: list[str], readers: Sequence[Visit]) -> bool:
        """Admits the errors of a typical reproducer; False if none lies in these files."""
        if not self._prices.live or frozenset(files) in self._tried or MAIN_FILE in files:
            return False
        for named in map(self._scan.readings_named, files):
            readers = [header for header in readers if header.readings & named]
        if not self._are_many(readers):
            return False
        self._tried.add(frozenset(files))
        sample = readers[:: len(readers) // _SAMPLES + 1]
        if (whole := self._typical(sample, files)) is None:
            return False
        found = self._faults_in(whole)
        self._known |= found
        if not any(position.path in files for position, _ in found):
            return False
        # Code outside an include guard is read again and again, and the last time comes late.
        self._failing_at_once.add(files[0])
        short = self._typical(sample, files)
        if short is not whole and (short is None or self._faults_in(short) != found):
            self._failing_at_once.remove(files[0])
        return True

    def _typical(self, headers: Sequence[Visit], files: list[str]) -> Source | None:
        reproducers = Counter(filter(None, (self.reproducer(header, files) for header in headers)))
        return reproducers.most_common(1)[0][0] if reproducers else None

    def _faults_in(self, reproducer: Source) -> set[FaultKey]:
        [outcome] = compile_marked(self._scan, self._workers, [reproducer])
        return faults_of(before_mark(outcome))
