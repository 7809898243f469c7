"""One reason why one header fails, before causes are gathered into findings."""

from dataclasses import dataclass
from enum import StrEnum

from headerlint.model.facts import Position
from headerlint.model.names import TextDeclaration
from headerlint.model.report import Related


class CompileRule(StrEnum):
    BACKEND_TYPE = "backend-type"
    BACKEND_INCLUDE = "backend-include"
    UNSHIPPED_INCLUDE = "unshipped-include"
    EXTERNAL_INCLUDE = "external-include"
    INCLUDE_CASE = "include-case"
    NOT_SELF_CONTAINED = "not-self-contained"
    COMPILE_ERROR = "compile-error"


ERROR_DIRECTIVE = "#error"
"""The subject of a cause that is an `#error` directive."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Cause:
    rule: CompileRule
    subject: str
    at: Position
    """Where the fix goes."""
    message: str
    help: str = ""
    backend: str | None = None
    """The absent backend that this line needs."""
    related: tuple[Related, ...] = ()
    members: tuple[str, ...] = ()
    include: str | None = None
    """The include that fixes it, with its brackets."""
    supplier: str | None = None
    """For a missing file: the project or the folder that would bring it, and others with it."""
    declaration: TextDeclaration | None = None
    doubt: str | None = None
    """Why the cause is uncertain, which lowers it to a warning."""
    excuse: str | None = None
    """Why the cause is harmless, which lowers it to a note."""

    @property
    def is_misplaced_file(self) -> bool:
        """Whether an include misses a shipped file, in another case or under another root."""
        has_root = self.rule is CompileRule.UNSHIPPED_INCLUDE and self.supplier is not None
        return has_root or self.rule is CompileRule.INCLUDE_CASE

    @property
    def identity(self) -> tuple[CompileRule, str, str]:
        return (self.rule, self.subject, self.at.path)
