"""What a header promises of the shipped libraries."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Symbols:
    pass
