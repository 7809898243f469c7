"""The errors that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class HeaderlintError(Exception):
    """Bad usage or input. The command line prints the cause and the hint, and exits 2."""

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return self.message


class TargetError(HeaderlintError):
    """The thing to check is missing, unreadable or holds no headers."""


class SettingsError(HeaderlintError):
    """An option, a settings file or a stored baseline or report is wrong."""


class ToolchainError(HeaderlintError):
    """The compiler or its headers do not work, so no header can be blamed."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A hint for a name that is not among the known ones."""
    names = sorted(known)
    if close := get_close_matches(word, names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names)}."
