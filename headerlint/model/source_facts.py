"""Facts about a header that are read from its tokens, with no compile."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Guard:
    """The `#ifndef` that a header opens with."""

    macro: str
    line: int
    defined: str | None
    """The macro of the `#define` that follows it, which a typo makes differ from `macro`."""
    define_line: int


@dataclass(frozen=True, slots=True)
class Mention:
    """A line on which a macro of this name would be expanded."""

    name: str
    path: str
    line: int


@dataclass(frozen=True, slots=True)
class Switch:
    """A macro that users may set, and the files whose types' layout it could change."""

    macro: str
    values: tuple[str, ...]
    """The values that are worth trying."""
    paths: tuple[str, ...]
    tested_in: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Reference:
    """A name that a macro's body needs to be declared."""

    parts: tuple[str, ...]
    """Split at `::`."""

    def __str__(self) -> str:
        return "::".join(self.parts)
