"""Lets live layers hold the faults of a file that many headers read.

Otherwise one broken core header would leave next to nothing to share. Holding a fault proves
nothing about a header on that layer, whose own order of includes may mend it. So each such error is
confirmed by the header's *lead-up*: its includes, in its order, as far as the broken file.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from headerlint.engine.plan.costs import Prices
from headerlint.engine.plan.parsing import before_mark, is_in_instantiation, marked
from headerlint.engine.run.workers import Workers
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit
from headerlint.engine.scan.sources import Source
from headerlint.model.bits import members, without
from headerlint.model.facts import MAIN_FILE, Diagnostic, Outcome, Position

_SAMPLES = 20

Fault = tuple[Position, str]


def fault_of(error: Diagnostic) -> Fault:
    """Notes are left out, since they vary with what else was declared."""
    return error.position, error.message


def faults_of(errors: Iterable[Diagnostic]) -> set[Fault]:
    return set(map(fault_of, errors))


def files_of(error: Diagnostic) -> frozenset[str]:
    return frozenset([error.position.path, *(note.position.path for note in error.notes)])


class Faults:
    """Uses the scanner, so only one thread at a time may use it."""

    def __init__(
        self, scan: Scan, workers: Workers, prices: Prices, seconds: Callable[[int], float]
    ) -> None:
        self._scan = scan
        self._workers = workers
        self._prices = prices
        self._seconds = seconds
        self._headers: Sequence[Visit] = ()
        self._known: set[Fault] = set()
        self._tried: set[frozenset[str]] = set()
        self._held = 0
        self._made: dict[tuple[Source, ...], Source | None] = {}

    @property
    def barred(self) -> int:
        """The readings that the scan knows to fail, and that no layer may hold."""
        return without(self._scan.scanner.doomed, self._held)

    def expect(self, headers: Sequence[Visit]) -> None:
        """Names the headers that wait for a compile."""
        if not self._prices.live:
            return
        self._headers = headers
        scanner = self._scan.scanner
        doomed = [header for header in headers if header.readings & scanner.doomed]
        for index in members(scanner.doomed):
            if self._are_many([header for header in doomed if header.readings >> index & 1]):
                name = scanner.readings[index].source.name
                if self._scan.missing_in(1 << index) or self._learn(frozenset([name]), doomed):
                    self._held |= 1 << index

    def are_known(self, errors: Iterable[Diagnostic]) -> bool:
        return all(fault_of(error) in self._known for error in errors)

    def may_hold(self, outcome: Outcome) -> bool:
        """Whether a layer may have the faults of a compile that failed."""
        return self._prices.live and not outcome.lost and self.are_known(outcome.errors)

    def study(self, outcome: Outcome, hindered: Sequence[Visit] | None = None) -> bool:
        """Looks into errors that hinder some headers, by default all that read their files.

        Returns whether more faults are known now.
        """
        count = len(self._known)
        # The lead-up to the last error mostly shows the others too.
        for error in reversed(outcome.errors):
            if not self.are_known([error]) and not is_in_instantiation(error):
                self._learn(files_of(error), self._headers if hindered is None else hindered)
            if not self.are_known([error]):
                break
        return len(self._known) > count

    def lead_up(self, header: Visit, files: frozenset[str]) -> Source | None:
        """The shortest main file that starts just as the header does, and reads these files."""
        scan = self._scan
        for includes, readings in reversed(self._cuts(header, self._readings(header, files))):
            if includes not in self._made:
                self._made[includes] = scan.sources.main_file(includes)
            source = self._made[includes]
            if source is header.source:
                return None
            visit = scan.alone(source) if source else None
            if visit and not (visit.readings ^ readings) & scan.scanner.significant:
                return source
        return None

    def is_behind_missing(self, header: Visit, path: str) -> bool:
        """Whether an include is not found before any code of this file is read."""
        wanted = self._readings(header, frozenset([path]))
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

    def _cuts(self, header: Visit, wanted: int) -> list[tuple[tuple[Source, ...], int]]:
        """Ever shorter runs of includes that cover the wanted readings, each with all it reads."""
        cuts: list[tuple[tuple[Source, ...], int]] = []
        before: list[Source] = []
        read = 0
        includes = iter(header.leading if header.source.text else [(header.source, header)])
        while wanted and (include := next(includes, None)):
            source, visit = include
            if source is None:
                break
            after = read | self._scan.scanner.request(source) | (visit.readings if visit else 0)
            if visit and not without(wanted, after):
                cuts.append(((*before, source), after))
                includes = iter(visit.leading)
            elif after != read:
                before.append(source)
                read = after
        return cuts

    def _readings(self, header: Visit, files: frozenset[str]) -> int:
        named = sum(map(self._scan.readings_named, files))
        return named & header.readings & self._scan.scanner.significant

    def _are_many(self, headers: Sequence[Visit]) -> bool:
        return sum(self._seconds(header.readings) for header in headers) > self._prices.detour

    def _learn(self, files: frozenset[str], readers: Sequence[Visit]) -> bool:
        """Takes the errors of a typical lead-up as known; False if none lies in these files."""
        if not self._prices.live or files in self._tried or MAIN_FILE in files:
            return False
        for named in map(self._scan.readings_named, files):
            readers = [header for header in readers if header.readings & named]
        if not self._are_many(readers):
            return False
        self._tried.add(files)
        sample = readers[:: len(readers) // _SAMPLES + 1]
        typical = Counter(filter(None, (self.lead_up(header, files) for header in sample)))
        if not typical:
            return False
        unit = marked(self._scan.unit_for(typical.most_common(1)[0][0], frozenset()))
        [answer] = self._workers.run(self._workers.job(self._scan.sources, (unit,))).answers
        found = faults_of(before_mark(answer.outcome))
        self._known |= found
        return any(position.path in files for position, _ in found)
