"""Plans which headers may share a compile.

A batch includes many headers in one file, which is hundreds of times cheaper than a compile for
each. It could hide a fault in two ways, and the plan rules out both.

- An earlier header may change how a later one is read, as when two have the same include guard. So
  a header joins a batch only if the batch then has all the readings that the header has alone.
- An earlier header may bring an include that a later one forgot. libclang has shown that the header
  needs nothing beyond the files that libclang read for it. So it matters only where the compiler
  reads something else, and `Batches.compare` keeps those files from standing ahead of the header.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from headerlint.engine.plan.costs import CostModel, Prices
from headerlint.engine.scan.scan import Scan
from headerlint.model.bits import from_members, members, without
from headerlint.model.facts import is_outside

_MOST_HEADERS = 600
"""Larger batches save little, and cost more memory, and more time when one has to be repeated."""
_MOST_TRIES = 8
_START_SECONDS = 0.02


@dataclass
class _Batch:
    state: int
    """The macros' state at its end."""
    headers: list[str] = field(default_factory=list)
    readings: int = 0
    files: int = 0


class Batches:
    """One compiler's scan of some headers of one language. Sets of files are bits of integers."""

    def __init__(self, scan: Scan, paths: Mapping[str, str]) -> None:
        self.scan = scan
        self.paths = paths
        self._visits = {
            header: visit
            for header, path in paths.items()
            if (visit := scan.alone(scan.roots[path]))
        }
        self._bits: dict[str, int] = {}
        self._files = self._closures(self)
        self._system = from_members(bit for name, bit in self._bits.items() if is_outside(name))
        self._forbidden: dict[str, int] = {}

    def compare(self, libclangs: "Batches", *, same_library: bool) -> None:
        """Finds, for each header, the files that could hide what this compiler misses in it."""
        read_by_libclang = self._closures(libclangs)
        known = {(each.source.name, each.size) for each in libclangs.scan.scanner.readings}
        unseen = from_members(
            index
            for index, each in enumerate(self.scan.scanner.readings)
            if each.size and not each.source.system and (each.source.name, each.size) not in known
        )
        for header in self.in_order(self._visits):
            forbidden = read_by_libclang.get(header, 0) | (0 if same_library else self._system)
            # libclang says nothing of code on a branch that it did not take.
            if unseen & (readings := self._visits[header].readings):
                forbidden, unseen = (1 << len(self._bits)) - 1, without(unseen, readings)
            self._forbidden[header] = without(forbidden, self._files[header])

    def plan(self, headers: Iterable[str]) -> list[list[str]]:
        batches: list[_Batch] = []
        alone = []
        for header in self.in_order(headers):
            if header not in self._visits:
                alone.append([header])
                continue
            forbidden = self._forbidden.get(header, 0)
            fitting = [
                batch
                for batch in batches
                if not batch.files & forbidden and len(batch.headers) < _MOST_HEADERS
            ]
            fitting.sort(key=lambda batch: -(batch.files & self._files[header]).bit_count())
            if not any(self._join(batch, header) for batch in fitting[:_MOST_TRIES]):
                batches.append(_Batch(self.scan.start))
                self._join(batches[-1], header)
        # The longest go first, so that no core is left with one of them at the end.
        batches.sort(key=lambda batch: -batch.files.bit_count())
        return [*(batch.headers for batch in batches), *alone]

    def in_order(self, headers: Iterable[str]) -> list[str]:
        """Sorts headers by how much they read, so each stands ahead of all that include it."""

        def size(header: str) -> tuple[int, int, str]:
            files = self._files.get(header, 0)
            return (files & self._system).bit_count(), files.bit_count(), header

        return sorted(headers, key=size)

    def reads(self, header: str, path: str) -> bool:
        bit = self._bits.get(_portable(path))
        return path == header or (bit is not None and bool(self._files.get(header, 0) >> bit & 1))

    def is_stopped(self, header: str) -> bool:
        """Whether the scan has met an `#error` or a missing include in what the header reads."""
        visit = self._visits.get(header)
        return bool(visit and visit.readings & self.scan.scanner.failing)

    def reads_stray_file(self, header: str) -> bool:
        """Whether a header of a packed target reads a file of this machine that it has named."""
        return header in self._visits and bool(self._visits[header].readings & self._strays)

    @cached_property
    def _strays(self) -> int:
        naming, archive = self.scan.sources.naming, self.scan.sources.setup.archive
        sources = enumerate(reading.source for reading in self.scan.scanner.readings)
        return from_members(
            index
            for index, each in sources
            if each.text is None and not each.system and naming.is_stray(each.path, archive)
        )

    def seconds_alone(self, headers: Iterable[str]) -> float:
        """An estimate of the CPU time that libclang takes to compile each header alone."""
        seconds = CostModel(self.scan.scanner.readings, Prices()).seconds
        visits = filter(None, map(self._visits.get, headers))
        return sum(seconds(visit.readings) + _START_SECONDS for visit in visits)

    def source(self, headers: Sequence[str]) -> str:
        sources = [self.scan.roots[self.paths[header]] for header in headers]
        main = self.scan.sources.main_file(sources)
        assert main and main.text, "libclang has compiled each of them, so each can be named"
        return main.text

    def digests(self, headers: Sequence[str]) -> list[bytes] | None:
        """Of all that the headers read; None if the scan could not tell."""
        if not all(header in self._visits for header in headers):
            return None
        return [self.scan.digest(self._visits[header].source) for header in headers]

    def _join(self, batch: _Batch, header: str) -> bool:
        alone, scanner = self._visits[header], self.scan.scanner
        visit = self.scan.include(alone.source, batch.state)
        readings = batch.readings | (visit.readings if visit else 0)
        lacking = members(without(alone.readings & scanner.significant, readings))
        if batch.headers and not all(scanner.twins(each) & readings for each in lacking):
            return False
        batch.headers.append(header)
        batch.state ^= visit.change if visit else 0
        batch.readings = readings
        batch.files |= self._files[header]
        return True

    def _closures(self, of: "Batches") -> dict[str, int]:
        """The files that each header reads in a scan, by this plan's numbers."""
        names = (_portable(reading.source.name) for reading in of.scan.scanner.readings)
        bits = [self._bits.setdefault(name, len(self._bits)) for name in names]
        return {
            header: from_members(map(bits.__getitem__, members(visit.readings)))
            for header, visit in of._visits.items()
        }


def _portable(name: str) -> str:
    """A system file's name without its folder, which differs between compilers."""
    return "<>/" + name.partition(">/")[2] if is_outside(name) else name
