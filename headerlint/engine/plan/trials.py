"""Plans the plain compiles of many headers that show what layers may have hidden.

A layer departs from a plain compile in two ways, and a *trial* makes up for both.

- It puts files in another order, and a file may fail only behind another. So each pair of files
  must have compiled in the order that a header gives them. The checks on layers have shown most
  pairs, and trials are arranged to show the rest.
- It instantiates its templates before the later files are seen. So all that a header reads must be
  in one trial, which instantiates at its end.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from headerlint.engine.plan.orders import Pairs, Pieces, Placed
from headerlint.engine.plan.planner import Holders
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit
from headerlint.model.bits import members, without


@dataclass(eq=False)
class Trial:
    """A main file, as it is put together."""

    state: int
    """The macros' state at its end."""
    includes: list[Placed] = field(default_factory=list)
    pieces: int = 0
    readings: int = 0
    pairs: Pairs = field(default_factory=dict)
    """The pairs that no other compile shows."""
    headers: list[Visit] = field(default_factory=list)
    """The headers whose instantiations it stands for."""


class Trials:
    def __init__(
        self, scan: Scan, pieces: Pieces, sound: Iterable[Visit], too_large: Callable[[int], bool]
    ) -> None:
        """Prepares to arrange the `sound` files, each of which is taken to compile alone."""
        self._scan = scan
        self._pieces = pieces
        self._too_large = too_large
        self._carriers: dict[int, Visit] = {}
        """For each piece, the smallest file that reads it and can be included alone."""
        self._carried: dict[Visit, int] = {}
        found = 0
        for visit in sorted(sound, key=lambda each: pieces.of(each).bit_count()):
            self._carry(visit, without(pieces.of(visit), found | pieces.standard))
            found |= pieces.of(visit)
        for piece in members(found & pieces.standard):
            if alone := scan.alone(pieces.sources[piece]):
                self._carry(alone, 1 << piece)
        carriers = map(self._carriers.get, range(len(pieces.sources)))
        self._bringers = Holders([0, *(pieces.of(each) if each else 0 for each in carriers)])

    def plan(self, headers: Sequence[Visit], shown: Iterable[Placed]) -> Iterator[Trial]:
        """Yields trials until they stand for the headers, given the includes that have compiled.

        The first ones read every header, though maybe some file on another branch than it takes.
        """
        wanted = self._unshown(headers, shown)
        unread, inexact = list(headers), list[Visit]()
        stalled = False
        while wanted or unread or inexact:
            trial = Trial(self._scan.start)
            if stalled:
                self._add(trial, self._holder(headers, wanted))
            for visit in self._arranged(wanted):
                if self._is_full(trial):
                    break
                self._add(trial, visit)
            if unread:
                while unread and not (self._is_full(trial) and trial.headers):
                    self._add(trial, header := unread.pop())
                    trial.headers.append(header)
                inexact += [each for each in trial.headers if self._lacks(trial.pieces, each)]
            elif not wanted:
                inexact = [each for each in inexact if not self._add_exactly(trial, each)]
            for piece, ahead in self._pieces.pairs(trial.includes).items():
                if new := wanted.get(piece, 0) & ahead:
                    trial.pairs[piece] = new
                    wanted[piece] ^= new
            wanted = {piece: ahead for piece, ahead in wanted.items() if ahead}
            stalled = bool(wanted) and not trial.pairs
            if trial.pairs or trial.headers:
                yield trial

    def of_headers(self, headers: Iterable[Visit]) -> Trial | None:
        """A trial of all that the headers read; None if they read a file in different ways."""
        trial = Trial(self._scan.start)
        for header in headers:
            self._add(trial, header)
            if self._lacks(trial.pieces, header):
                return None
        return trial

    def of_pairs(self, piece: int, ahead: int) -> Trial | None:
        """A trial that reads these pieces ahead of that one; None if none was found."""
        trial = Trial(self._scan.start)
        for visit in self._arranged({piece: ahead}):
            self._add(trial, visit)
        return None if without(ahead, self._pieces.pairs(trial.includes).get(piece, 0)) else trial

    def _carry(self, visit: Visit, pieces: int) -> None:
        self._carried[visit] = pieces
        self._carriers.update(dict.fromkeys(members(pieces), visit))

    def _unshown(self, headers: Sequence[Visit], shown: Iterable[Placed]) -> Pairs:
        pieces = self._pieces
        plain, known = pieces.pairs((header, 0) for header in headers), pieces.pairs(shown)
        wanted = {}
        for piece, ahead in plain.items():
            # Standard headers are trusted behind anything.
            if not pieces.standard >> piece & 1:
                carrier = self._carriers[piece]
                is_own = carrier.source is pieces.sources[piece]
                own = pieces.ahead_of(piece, carrier) if is_own else 0
                if ahead := without(ahead, known.get(piece, 0) | own | 1 << piece):
                    wanted[piece] = ahead
        return wanted

    def _arranged(self, wanted: Pairs) -> Iterator[Visit]:
        """Yields files in an order that gives many of the pairs.

        It is a topological sort that drops each pair which would close a cycle.
        """
        done = 0

        def opened(piece: int, barred: int) -> tuple[Visit, int, int]:
            """The piece's file, what should come before it, and what cannot."""
            visit = self._carriers[piece]
            ahead = self._pieces.of(visit)
            for each in members(self._carried[visit]):
                ahead |= wanted.get(each, 0)
                barred |= self._bringers.of(each) >> 1
            return visit, ahead, barred

        for first in sorted(wanted, key=lambda piece: -wanted[piece].bit_count()):
            stack = [] if done >> first & 1 else [opened(first, 0)]
            while stack:
                visit, ahead, barred = stack[-1]
                if left := without(ahead, done | barred):
                    if (piece := left.bit_length() - 1) in self._carriers:
                        stack.append(opened(piece, barred))
                    else:
                        done |= 1 << piece
                else:
                    stack.pop()
                    done |= self._pieces.of(visit)
                    yield visit

    def _holder(self, headers: Iterable[Visit], wanted: Pairs) -> Visit:
        """The smallest header that has one of the pairs, and so shows it at the top of a trial."""
        piece, ahead = next(iter(wanted.items()))
        pieces = self._pieces
        readers = (header for header in headers if pieces.of(header) >> piece & 1)
        by_size = sorted(readers, key=lambda header: pieces.of(header).bit_count())
        return next(each for each in by_size if pieces.pairs([(each, 0)])[piece] & ahead)

    def _add(self, trial: Trial, alone: Visit) -> None:
        """Includes a file, unless it brings nothing or would stop the compile."""
        if not without(self._pieces.of(alone), trial.pieces):
            return
        visit = self._scan.include(alone.source, trial.state)
        if visit is None and self._scan.scanner.is_standard(alone.source):
            trial.includes.append((alone, trial.pieces))
            trial.pieces |= self._pieces.of(alone)
        elif visit and (not trial.includes or not visit.readings & self._scan.scanner.failing):
            trial.includes.append((visit, trial.pieces))
            trial.pieces |= self._pieces.of(visit)
            trial.readings |= visit.readings
            trial.state ^= visit.change

    def _add_exactly(self, trial: Trial, header: Visit) -> bool:
        """Includes a header if the trial then holds all that it reads alone."""
        if trial.includes and self._lacks(trial.pieces, header):
            visit = not self._is_full(trial) and self._scan.include(header.source, trial.state)
            if not visit or self._lacks(trial.pieces | self._pieces.of(visit), header):
                return False
        self._add(trial, header)
        if is_held := not self._lacks(trial.pieces, header):
            trial.headers.append(header)
        return is_held

    def _lacks(self, held: int, header: Visit) -> bool:
        return bool(without(self._pieces.of(header), held | self._pieces.standard))

    def _is_full(self, trial: Trial) -> bool:
        return self._too_large(trial.readings)
