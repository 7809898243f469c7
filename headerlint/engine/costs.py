"""Estimates of compile time, in seconds of one core. They steer the plan, never a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

from headerlint.frontend.scanner import Reading

_SIZE_BITS = 14
_BYTES_PER_UNIT = 128
# A library's code instantiates the templates that system headers mostly just define.
_LIBRARY_FACTOR = 3


@dataclass(frozen=True)
class Prices:
    byte: float = 0.5e-6
    """Parsing one byte of code, with the templates that it instantiates."""
    saving: float = 0.25
    """Writing a precompiled header, as a share of parsing it."""
    layer: float = 0.25
    """Loading the layers below a new one, to build it and again to use it."""
    header: float = 0.015
    """Checking a header, apart from its text."""
    witness: float = 0.05
    """Checking a witness that nobody asked for."""
    reordering: float = 0.02
    """The least that moving a library's own files must save; see docs/engine.md."""


class Weigher:
    """Adds up the sizes of a set of readings, one binary digit at a time."""

    def __init__(self, readings: Sequence[Reading], prices: Prices) -> None:
        self._readings = readings
        self._price = prices.byte * _BYTES_PER_UNIT
        self._digits = [0] * _SIZE_BITS
        self._counted = 0
        self.library = 0
        """The readings of files that are not the system's."""

    def seconds(self, readings: int) -> float:
        if readings.bit_length() > self._counted:
            self._count_new_readings()
        units = sum((readings & mask).bit_count() << d for d, mask in enumerate(self._digits))
        return units * self._price

    def _count_new_readings(self) -> None:
        new = self._readings[self._counted :][::-1]
        sizes = (each.size * (1 if each.source.system else _LIBRARY_FACTOR) for each in new)
        units = [min(-(-size // _BYTES_PER_UNIT), (1 << _SIZE_BITS) - 1) for size in sizes]
        for digit in range(_SIZE_BITS):
            bits = "".join("01"[size >> digit & 1] for size in units)
            self._digits[digit] |= int(bits, 2) << self._counted
        own = "".join("10"[each.source.system] for each in new)
        self.library |= int(own, 2) << self._counted
        self._counted = len(self._readings)
