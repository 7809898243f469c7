"""What is concluded about one header: its verdict, and each reason why it fails."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from headerlint.catalog.backends import Backend
from headerlint.context.surface import Sign
from headerlint.context.target_context import TargetContext
from headerlint.model.facts import Position
from headerlint.model.names import TextDeclaration
from headerlint.model.report import Related, Role, Status


class CompileRule(StrEnum):
    BACKEND_TYPE = "backend-type"
    BACKEND_INCLUDE = "backend-include"
    UNSHIPPED_INCLUDE = "unshipped-include"
    EXTERNAL_INCLUDE = "external-include"
    INCLUDE_CASE = "include-case"
    NOT_SELF_CONTAINED = "not-self-contained"
    COMPILE_ERROR = "compile-error"


class PartSign(Enum):
    """What shows that a header is meant to be included through another, the guesses first."""

    NAME = auto()
    WORDING = auto()
    MID_FILE = auto()
    LIKE_SIBLINGS = auto()
    PRELUDE = auto()
    LISTED = auto()
    PRIVATE = auto()
    NAMES_INCLUDER = auto()
    PREPARED = auto()
    INSIDE = auto()
    STAMPED = auto()

    @property
    def is_proof(self) -> bool:
        return self.value >= PartSign.LISTED.value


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
    """What would bring the file and others with it: a project, a folder, or a part's includer."""
    declaration: TextDeclaration | None = None
    behind: str | None = None
    """An include above it that was not found, and whose file might declare the name."""
    is_dependency: bool = False
    """The missing file is of a library that users are told to install."""
    packages: tuple[str, ...] = ()
    """The declared package that brings the missing file, or those that may."""
    is_unlisted: bool = False
    """The list of dependencies, which might name the missing file's, is not in the target."""
    refusal: str = ""
    """The text of the `#error`, if it is one."""
    is_built_in: bool = False
    """The backend's include is under a guard that the library's own headers always define."""
    is_undeclared: bool = False
    """It is a name that no installed header declares."""
    needs_reproducing: bool = False
    """The help goes on with how to see the error, which depends on the compiler."""

    @property
    def is_missing_file(self) -> bool:
        """Whether shipping or declaring a file mends it, for every header that includes that."""
        return self.rule in (CompileRule.UNSHIPPED_INCLUDE, CompileRule.EXTERNAL_INCLUDE)

    @property
    def lacks_include(self) -> bool:
        """Whether a name is missing that some header declares, of this library or of another."""
        return self.rule is CompileRule.NOT_SELF_CONTAINED or self.is_undeclared

    @property
    def is_misplaced_file(self) -> bool:
        """Whether an include misses a shipped file, in another case or under another root."""
        has_root = self.rule is CompileRule.UNSHIPPED_INCLUDE and self.supplier is not None
        return has_root or self.rule is CompileRule.INCLUDE_CASE

    @property
    def identity(self) -> tuple[CompileRule, str, str]:
        return (self.rule, self.subject, self.at.path)


@dataclass(frozen=True)
class Verdict:
    """One header's status under one config."""

    status: Status
    reason: str | None = None
    causes: Sequence[Cause] = ()
    checked: bool = True
    """False if no compile under this config showed whether all of its code is sound."""
    role: tuple[Role, str] | None = None
    """A role that only its failure showed, with the evidence."""
    sign: Sign | None = None
    """What shows that the library's ordinary users never meet its failure."""
    awaits: tuple[str, ...] = ()
    """The declared dependencies that it needs and that were not supplied."""
    guess: PartSign | None = None
    """The sign that makes it a fragment, if that is a guess."""
    through: str = ""
    """For a fragment, the header through which users get it."""


def under_guard(context: TargetContext, backend: Backend, condition: str | None = None) -> str:
    """Words a backend's guard, as "under `#ifdef USE_CUDA`". `condition` overrides its own."""
    guard = context.guard(backend) if condition is None else as_directive(condition)
    return f"under `{guard}`" if guard else f"under a macro that only {backend.title} builds define"


def as_directive(condition: str) -> str:
    for start, directive in (("defined(", "#ifdef"), ("!defined(", "#ifndef")):
        macro = condition.removeprefix(start).removesuffix(")")
        if condition.startswith(start) and macro.isidentifier():
            return f"{directive} {macro}"
    return f"#if {condition}"
