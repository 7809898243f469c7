"""What `why` says of one symbol, library or version."""

from dataclasses import dataclass

from headerlint.model.report import Notice, Related


@dataclass(frozen=True, kw_only=True)
class Answer:
    name: str
    """The demangled name."""
    links: bool
    """The target provides the symbol, so the fault is in the user's link command."""
    reason: str
    help: str = ""
    declared: tuple[Related, ...] = ()
    """Its declaration, and the inline code that needs it."""
    libraries: tuple[str, ...] = ()
    """The paths of the libraries that have it, exported or not."""


@dataclass(frozen=True)
class Answers:
    answers: tuple[Answer, ...]
    notices: tuple[Notice, ...] = ()

    @property
    def exit_code(self) -> int:
        if any(notice.incomplete for notice in self.notices):
            return 3
        return 0 if all(answer.links for answer in self.answers) else 1
