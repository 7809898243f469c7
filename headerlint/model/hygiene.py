"""What a header does to the code that includes it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Hygiene:
    pass
