"""Chooses headers that passed on a layer to compile again from scratch.

A hazard is a property of two files, so one header that passes clears it for all that have it. If
that header fails instead, the others are compiled too, whatever it costs.
"""

import heapq
import logging
from collections.abc import Callable, Mapping
from functools import reduce
from operator import or_

from headerlint.engine.plan.hazards import Hazards
from headerlint.engine.plan.layering import BuildStage
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit
from headerlint.model.bits import without

_log = logging.getLogger(__name__)


class SpotChecks:
    def __init__(
        self,
        scan: Scan,
        passed: Mapping[Visit, BuildStage],
        seconds: Callable[[int], float],
    ) -> None:
        """`passed` are the headers that compiled, each with its layer."""
        hazards = Hazards(scan, list(passed))
        found = {header: hazards.of(header, stage) for header, stage in passed.items()}
        self._hazards = {header: pairs for header, pairs in found.items() if pairs}
        self._costs = {header: seconds(header.readings) for header in self._hazards}
        self._certain = hazards.certain
        self._cleared = self._blamed = 0
        self._failures = 0

    def first(self, budget: float, for_certain: float) -> list[Visit]:
        """Headers with the certain hazards, which have a budget of their own, and with others."""
        chosen = self._cover(self._certain, budget + for_certain)
        covered = reduce(or_, map(self._hazards.__getitem__, chosen), 0)
        chosen += self._cover(~covered, budget - sum(map(self._costs.__getitem__, chosen)))
        _log.debug("spot checks: %d of %d headers with hazards", len(chosen), len(self._hazards))
        return chosen

    def after(self, compiles: Mapping[Visit, bool]) -> list[Visit]:
        """Takes the results of the last ones, and gives those that their failures call for."""
        for header, passed in compiles.items():
            pairs = self._hazards.pop(header)
            self._cleared |= pairs if passed else 0
            self._blamed |= 0 if passed else pairs
            self._failures += not passed
        blamed = without(self._blamed, self._cleared)
        suspects = (header for header, pairs in self._hazards.items() if pairs & blamed)
        # A few at a time, since each that passes may clear the rest.
        return heapq.nsmallest(2 * self._failures, suspects, key=self._costs.__getitem__)

    def _cover(self, wanted: int, budget: float) -> list[Visit]:
        """Greedily takes the headers with the most wanted hazards for their cost."""
        headers = list(self._hazards)

        def worth(index: int) -> float:
            count = (self._hazards[headers[index]] & wanted).bit_count()
            return -count / (self._costs[headers[index]] or 1)

        heap = sorted((worth(index), index) for index in range(len(headers)))
        chosen = []
        while heap and heap[0][0]:
            before, index = heapq.heappop(heap)
            header = headers[index]
            if self._costs[header] > budget:
                continue
            if (now := worth(index)) > before:
                heapq.heappush(heap, (now, index))
                continue
            chosen.append(header)
            budget -= self._costs[header]
            wanted &= ~self._hazards[header]
        return chosen
