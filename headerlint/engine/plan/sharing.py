"""Decides what may be parsed ahead of a header without changing its verdict.

A header starts with a run of includes. If each has a witness, a compile which shows that it needs
nothing from the includes after it, then the run compiles, and leaves the same declarations in
whatever order they came. Any part of it may then be preloaded. The run ends at the first code, so
nothing is ever moved ahead of a use. An include without a witness is opened up, and its own leading
includes continue the run.
"""

from collections.abc import Callable
from dataclasses import dataclass

from headerlint.engine.plan.faults import Faults
from headerlint.engine.plan.witnesses import Witnesses
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit
from headerlint.engine.scan.sources import Source
from headerlint.model.bits import without

_MOST_UNSELECTED = 48


@dataclass(frozen=True, slots=True)
class Preload:
    readings: int
    """All that the header has read by the end of this include."""
    relies_on: Source | None
    """The witness, which must compile for the step to count."""


class Sharing:
    def __init__(
        self,
        scan: Scan,
        faults: Faults,
        rejects: Callable[[Source, Source], bool],
        is_extra: Callable[[Source], bool],
        *,
        quick: bool,
    ) -> None:
        """Prepares to work out what each header may preload.

        `rejects` is asked about each witness and header that would be paired. `is_extra` tells
        whether a witness costs a compile that nobody asked for. A `quick` run takes a file that
        compiles alone to compile in all its readings.
        """
        self._scan = scan
        self._rejects = rejects
        self._is_extra = is_extra
        self._quick = quick
        self._witnesses = Witnesses(scan, faults)

    def steps(
        self, header: Visit, too_costly: Callable[[Source], bool] | None = None
    ) -> list[Preload]:
        """The includes that may be preloaded, up to an extra witness that is too costly."""
        scanner = self._scan.scanner
        steps: list[Preload] = []
        # A header with a missing include fails either way, and its `#if` lines often need it.
        if header.readings & scanner.unshareable and not header.missing:
            return steps
        read = self._scan.prelude
        extra = 0
        # Behind a missing include the header fails whatever follows, and only its own errors are
        # kept, so nothing needs to be relied on there.
        blind = False
        opened = [(iter(header.leading), header)]
        while opened:
            includes, parent = opened[-1]
            if (include := next(includes, None)) is None:
                opened.pop()
                if parent.has_code and not blind:
                    break
                if blind and parent is not header:
                    read |= parent.readings
                    steps.append(Preload(read, None))
                continue
            source, visit = include
            if source is None:
                blind = True
                continue
            after = read | scanner.request(source) | (visit.readings if visit else 0)
            if after == read:
                continue
            if blind or visit is None or source.standard:
                steps.append(Preload(after, None))
            elif witness := self._witness(visit, read, after, header):
                if self._is_extra(witness):
                    extra += 1
                    if extra > _MOST_UNSELECTED or (too_costly and too_costly(witness)):
                        break
                steps.append(Preload(after, witness))
            elif source.system:
                break
            else:
                opened.append((iter(visit.leading), visit))
                continue
            read = after
        return steps

    def preloaded(self, steps: list[Preload], readings: int) -> list[Preload]:
        """The steps up to the last with a part among these readings. Only they are relied on."""
        readings = without(readings & self._scan.scanner.significant, self._scan.prelude)
        for count, step in enumerate(steps if readings else (), start=1):
            if not without(readings, step.readings):
                return steps[:count]
        return []

    def _witness(self, visit: Visit, before: int, after: int, header: Visit) -> Source | None:
        # A witness is compiled to test its last include, which so must not be preloaded.
        if header.source.text is not None and visit.source is header.leading[-1][0]:
            return None
        witness = self._witnesses.find(visit, before, after)
        if witness and self._quick:
            witness = visit.source
        return None if witness is None or self._rejects(witness, header.source) else witness
