"""Estimates of compile time, in seconds of one core. They steer the plan, never a verdict.

The prices were fitted to the measured times of torch's headers.
"""

import math
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from headerlint.cxx import skim
from headerlint.engine.scan.program import Text
from headerlint.engine.scan.scanner import Reading
from headerlint.engine.scan.sources import Source

_SIZE_BITS = 16
_BYTES_PER_UNIT = 256
# A library's code instantiates the templates that system headers mostly just define.
_LIBRARY_FACTOR = 2
_BYTES_PER_INSTANTIATION = 40_000
# A compile of this many bytes, weighed as below, takes about 3 GB.
_MOST_BYTES = 120e6


@dataclass(frozen=True)
class Prices:
    live: bool = False
    """Layers are live processes. The defaults are for precompiled headers."""
    byte: float = 0.5e-6
    """Parsing one byte of a system header."""
    saving: float = 0.25
    """Writing a precompiled header, as a share of parsing it."""
    layer: float = 0.6
    """Loading the layers below a new one, to build it and again to use it."""
    header: float = 0.02
    """Checking a header, apart from its text."""
    witness: float = 0.05
    """Checking a witness that nobody asked for."""
    reordering: float = 0.1
    """The least that moving a library's own files must save; see docs/engine.md."""
    broken_file: float = 40
    """Layers may hold a broken file only if compiling its readers would cost more than this."""
    from_scratch: float = 10
    """The budget for compiles that share nothing, and so need no trust: of all the headers if they
    fit, else of those that were edited."""
    quick_from: float = 60
    """A quick run takes shortcuts only if each worker would be busy for longer without them."""
    first_trials: float = 1
    """The trials that read every header, which sharing makes necessary, as a share of one parse."""
    trials: float = 10
    trial_share: float = 0.06
    """The budget for the trials beyond those that read every header is so many seconds, and this
    share of the work so far."""
    planning: float = 0.002
    """Planning one header anew, after its layer has failed."""
    failures: float = 5
    failure_share: float = 0.25
    """Sharing is given up once layers that failed have cost so many seconds, and this share of
    compiling all the headers from scratch."""


LIVE_PRICES = Prices(live=True, saving=0, layer=0.06, header=0.008, witness=0.02)


class CostModel:
    """Sums the costs of a set of readings by popcounts, with a mask for each bit of a cost."""

    def __init__(self, readings: Sequence[Reading], prices: Prices) -> None:
        self._readings = readings
        self._price = prices.byte * _BYTES_PER_UNIT
        self._digits = [0] * _SIZE_BITS
        self._counted = 0
        self._counting = threading.Lock()
        self._instantiations = _instantiations({each.source for each in readings if each.size})
        self.library = 0
        """The readings of files that are not the system's."""

    def seconds(self, readings: int) -> float:
        if readings.bit_length() > self._counted:
            self._count_new_readings()
        units = sum((readings & mask).bit_count() << d for d, mask in enumerate(self._digits))
        return units * self._price

    def is_too_large(self, readings: int) -> bool:
        """Whether one compile of all these would need too much memory."""
        return self.seconds(readings) > _MOST_BYTES * self._price / _BYTES_PER_UNIT

    def _count_new_readings(self) -> None:
        with self._counting:
            start = self._counted
            if not (new := self._readings[start:][::-1]):
                return
            units = list(map(self._units, new))
            for digit in range(_SIZE_BITS):
                bits = "".join("01"[size >> digit & 1] for size in units)
                self._digits[digit] |= int(bits, 2) << start
            self.library |= int("".join("10"[each.source.system] for each in new), 2) << start
            self._counted = start + len(new)

    def _units(self, reading: Reading) -> int:
        size = float(reading.size)
        if size and not reading.source.system:
            size *= _LIBRARY_FACTOR
            size += self._instantiations.get(reading.source, 0) * _BYTES_PER_INSTANTIATION
        return min(math.ceil(size / _BYTES_PER_UNIT), (1 << _SIZE_BITS) - 1)


def _instantiations(sources: set[Source]) -> dict[Source, float]:
    """About how many templates each library file is the first to instantiate."""
    uses = {
        source: {
            use
            for step in source.program.instructions
            if type(step) is Text
            for use in skim.costly_templates(step.text)
        }
        for source in sources
        if not source.system
    }
    files = Counter(use for found in uses.values() for use in found)
    return {source: math.fsum(files[use] ** -0.5 for use in uses[source]) for source in uses}
