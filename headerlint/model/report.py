"""What a run tells its user: its progress, and the result that a renderer sees."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from hashlib import sha256
from pathlib import Path
from typing import Any, Protocol

VERSION = "0.3.0"
"""This release's number, which baselines and JSON reports record."""


class Role(StrEnum):
    """The part that a header plays for the library's users."""

    ENTRY_POINT = "entry-point"
    """Users start from it."""
    PUBLIC = "public"
    """An ordinary header, which users may include alone."""
    PART = "part"
    """Users get it through an umbrella header, and never include it themselves."""
    INTERNAL = "internal"
    """It is not meant for users."""
    ADAPTOR = "adaptor"
    """It joins the library to another one, for the users who have both."""
    TEST_SUPPORT = "test-support"
    OTHER_PLATFORM = "other-platform"
    """It is included only under a test for another system, CPU or compiler."""
    REFUSES = "refuses"
    """It stops with an `#error` on purpose."""
    VENDORED = "vendored"
    """It is a copy of another project's header."""


@dataclass(frozen=True, order=True, slots=True)
class SurfaceRow:
    path: str
    role: Role
    reason: str
    """The evidence, as a phrase: "only `acme/all.h` includes it, after what it needs"."""


@dataclass(frozen=True)
class SourceMap:
    """Turns installed paths into source paths, since CI shows annotations only on those."""

    prefixes: Mapping[str, str] = field(default_factory=dict)
    """Installed folder or file to its source, such as `ATen/` to `aten/src/ATen/`.

    The longest match wins, and the empty prefix matches every path.
    """
    line_offset: int = 0
    """How many lines installing adds at the top of each header."""

    def path(self, installed: str) -> str:
        parts = _parts(installed)
        for prefix in sorted(self.prefixes, key=lambda prefix: -len(_parts(prefix))):
            folders = _parts(prefix)
            if parts[: len(folders)] == folders:
                return "/".join(_parts(self.prefixes[prefix]) + parts[len(folders) :])
        return installed

    def line(self, installed: int) -> int:
        """The source's line for an installed one. Line 0, the whole file, stays 0."""
        return max(1, installed - self.line_offset) if installed else 0


def _parts(path: str) -> list[str]:
    return [part for part in path.split("/") if part not in ("", ".")]


class Command(StrEnum):
    """The command that made a report."""

    CHECK = "check"
    DIFF = "diff"
    VENDOR = "vendor"


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"

    @property
    def rank(self) -> int:
        """Orders the severities, with 0 for the most severe."""
        return list(Severity).index(self)


class Step(StrEnum):
    """Which part of its version number a release raises, the smallest step first."""

    PATCH = "patch"
    MINOR = "minor"
    MAJOR = "major"


class Status(StrEnum):
    """How a header compiles alone. Link and hygiene findings never change it."""

    CLEAN = "clean"
    FAILED = "failed"
    BACKEND = "backend"
    FRAGMENT = "fragment"
    EXCLUDED = "excluded"
    UNCHECKED = "unchecked"


@dataclass(frozen=True, order=True, slots=True)
class Place:
    path: str
    line: int


@dataclass(frozen=True, order=True, slots=True)
class Related:
    path: str
    line: int
    message: str
    source: str = field(default="", compare=False)
    """The text of the line, where it helps the reader."""


@dataclass(frozen=True, order=True, slots=True)
class NeededInclude:
    path: str
    line: int
    """The file's first line that uses the name."""
    include: str
    """With its brackets, such as `<vector>`."""


@dataclass(frozen=True, order=True, slots=True)
class Occurrence:
    """The first line of a file on which one of a finding's names is at fault."""

    path: str
    line: int
    name: str


@dataclass(frozen=True, slots=True)
class ApiChange:
    """One declaration as two releases have it."""

    name: str
    before: str
    """Empty if it is new."""
    after: str
    """Empty if it is gone."""


@dataclass(frozen=True, kw_only=True)
class Description:
    """What a rule says of one cause, standing where its fix goes. It has no weight yet."""

    rule: str
    path: str
    line: int = 0
    """From 1; 0 when the finding is about a whole file, such as a library."""
    column: int = 0
    subject: str = ""
    backend: str | None = None
    message: str
    help: str = ""
    configs: tuple[str, ...] = ()
    affected: tuple[str, ...] = ()
    """Every checked header that fails because of it, sorted."""
    related: tuple[Related, ...] = ()
    chain: tuple[Place, ...] = ()
    """Include lines, from an affected header down to the cause."""
    source: str = ""
    """The text of the line, so that a saved report needs no target."""
    grouped: bool = False
    """The cause repeats in a family of headers, so `path` is no part of its identity."""
    members: tuple[str, ...] = ()
    """The names that it stands for, when it gathers several (the symbols of one class)."""
    occurrences: tuple[Occurrence, ...] = field(default=(), compare=False, repr=False)
    """Where each name of a compile finding stands, so that each can be ignored. Not stored."""
    needs: tuple[NeededInclude, ...] = ()
    """The include that mends it, for each file of a family."""
    used_at: tuple[Place, ...] = ()
    """Where a vendor's sources lead to it."""
    releases: tuple[str, ...] = ()
    """Which of the report's `releases` have it."""
    compilers: tuple[str, ...] = ()
    """The real compilers that show it, such as `g++ 15`, if libclang does not."""
    modes: tuple[str, ...] = ()
    """The further modes that show it, such as `C` or `C++11`, if its config's own does not."""
    changes: tuple[ApiChange, ...] = ()
    remarks: tuple[str, ...] = ()
    """Said under the message: why it is new, why its severity is lower, what g++ made of it."""

    @property
    def fingerprint(self) -> str:
        """Identifies the cause, even when lines move or the wording or the version changes."""
        identity = "\0".join((self.rule, self.subject, "" if self.grouped else self.path))
        return sha256(identity.encode(errors="surrogatepass")).hexdigest()[:24]


@dataclass(frozen=True, kw_only=True)
class Finding(Description):
    """One cause, with how much it counts."""

    severity: Severity
    excuse: str | None = None
    """The name of what lowered it, if anything did."""
    confirmed: bool | None = None
    """Whether the compiler of `--confirm-with` fails too; None if it was not asked."""
    baselined: bool = False
    unconfigured: Severity | None = field(default=None, compare=False, repr=False)
    """Its severity before the user's `severities`, if they changed it. Not stored."""
    was: Severity | None = field(default=None, compare=False, repr=False)
    """For a stale entry of a baseline, the severity that it had. Not stored."""
    ignored_names: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """The names that an ignore took out of it. Their headers stay in `affected`. Not stored."""


@dataclass(frozen=True, slots=True, kw_only=True)
class HeaderRow:
    path: str
    config: str
    status: Status
    compiles: bool | None
    reason: str | None = None
    language: str = "c++"
    checked: bool = True
    """False if no compile showed whether all of its code is sound. `reason` says why."""
    release: str = ""
    """One of the report's `releases`, if it has any."""
    fails_in: str = field(default="", compare=False)
    """The file in which its compile first goes wrong. A stored report does not keep it."""


def excluded_row(header: str, config: str, reason: str) -> HeaderRow:
    """The row of a header that was set aside with no compile of its own."""
    return HeaderRow(
        path=header,
        config=config,
        status=Status.EXCLUDED,
        compiles=None,
        reason=reason,
        checked=False,
    )


@dataclass(frozen=True, kw_only=True)
class ConfigRow:
    name: str
    target: str
    arguments: tuple[str, ...]
    """The standard, macros and other flags; no paths of this machine."""
    stdlib: str = ""
    releases: str = ""
    """Those of the compiler and the C++ library."""
    inferred: bool = False
    """`--config auto` took it. It has rows only for the headers that it reads differently."""


@dataclass(frozen=True, kw_only=True)
class Coverage:
    """How much of the text of the headers that compile lies in branches that some config took."""

    lines: int
    compiled: int
    gains: Mapping[str, int] = field(default_factory=dict)
    """By untried config, most first: the lines of the branches that ask for it."""


@dataclass(frozen=True, kw_only=True)
class CompilerRow:
    """What one `--compiler` made of the headers that libclang compiles under one config."""

    name: str
    """Such as `g++ 15`."""
    config: str
    checked: int
    failed: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ModeRow:
    """A further language or standard in which one config's clean headers were compiled."""

    name: str
    """Such as `C` or `C++11`."""
    config: str
    checked: int
    """May be 0: the mode was tried, and no header promises it."""
    failed: tuple[str, ...] = ()


class Offered(StrEnum):
    """What users name in their build to get a library."""

    FILE = "package file"
    TARGET = "CMake target"
    MODULE = "pkg-config module"
    HEADERS = "headers"


@dataclass(frozen=True, order=True, kw_only=True)
class Offer:
    """One thing that a package offers to its users' builds."""

    kind: Offered
    name: str = ""
    path: str = ""
    """The package file, relative to the target's folder."""
    std: str = ""
    """The standard that its users need at least, if one is declared."""


@dataclass(frozen=True, kw_only=True)
class Notice:
    """Something about the run itself that the reader must know."""

    message: str
    incomplete: bool = False
    """Part of what was asked for could not be checked."""


@dataclass(frozen=True, kw_only=True)
class Report:
    command: Command = Command.CHECK
    target: str
    previous: str = ""
    """In a diff, the old release; `target` is the new one."""
    version: str = ""
    """The target's own, if its name or its package files state one."""
    bump: Step | None = None
    """In a diff, the step that the release needs."""
    allowed: Step | None = None
    """In a diff, the largest step that does not fail the run."""
    added: tuple[ApiChange, ...] = ()
    """In a diff, the public declarations that are new."""
    releases: tuple[str, ...] = ()
    """What a vendor's code was checked against, when there are several."""
    configs: tuple[ConfigRow, ...]
    headers: tuple[HeaderRow, ...]
    findings: tuple[Finding, ...]
    fixed: tuple[Finding, ...] = ()
    """In a diff, what the old release had and the new one does not."""
    unchanged: tuple[Finding, ...] = ()
    """In a diff, what both releases have."""
    ignored: tuple[Finding, ...] = ()
    """Silenced by a setting or a comment. The reason is among their remarks."""
    stale: tuple[Finding, ...] = ()
    """The baseline's entries that no longer occur. They have no line, and perhaps no path."""
    notices: tuple[Notice, ...] = ()
    rules: tuple[str, ...] = ()
    """The rules that ran."""
    partial: bool = False
    """Only some of the target's headers were selected."""
    only: tuple[str, ...] = ()
    """The globs that selected them."""
    quick: bool = False
    """Only the suspects of one pass over all headers were compiled alone."""
    compilers: tuple[CompilerRow, ...] = ()
    modes: tuple[ModeRow, ...] = ()
    coverage: Coverage | None = None
    surface: tuple[SurfaceRow, ...] = ()
    """The selected headers whose role is not that of an ordinary public header."""
    api: Any = field(default=None, compare=False, repr=False)
    """With `--with-api`, the release's API as JSON values."""
    offers: tuple[Offer, ...] = ()
    """Empty if the target is no whole package, such as an include folder."""
    written_by: str = VERSION
    """The release of headerlint that made it."""
    revisions: Mapping[str, int] | None = field(default=None, compare=False)
    """In a saved report, each rule that was past its first revision. None: as in this release."""
    fail_on: Severity = Severity.ERROR
    timings: dict[str, float] = field(default_factory=dict, compare=False)
    """Seconds by phase. Not part of any stored format, which must not vary between runs."""
    names_configs: bool = field(default=True, compare=False)
    """The user chose the configs. Not stored."""
    wrote_baseline: bool = field(default=False, compare=False)
    """The run has just accepted its findings into a baseline."""
    layers: str = field(default="", compare=False)
    """Which kind of layers the engine used, and why. Not stored, as it depends on the machine."""
    on_disk: Mapping[str, Path] = field(default_factory=dict, compare=False, repr=False)
    """The files that outlive the run, by their path, so that a terminal can open them."""
    source_map: SourceMap = field(default_factory=SourceMap, compare=False)

    @property
    def complete(self) -> bool:
        return not any(notice.incomplete for notice in self.notices) and all(
            row.status is not Status.UNCHECKED for row in self.headers
        )

    @property
    def failing(self) -> tuple[Finding, ...]:
        """The findings that fail the run."""
        limit = self.fail_on.rank
        return tuple(f for f in self.findings if not f.baselined and f.severity.rank <= limit)

    @property
    def exceeds_step(self) -> bool:
        """Whether the release needs a larger step than it is allowed."""
        steps = list(Step)
        return bool(
            self.bump and self.allowed and steps.index(self.bump) > steps.index(self.allowed)
        )

    @property
    def exit_code(self) -> int:
        if not self.complete:
            return 3
        return 1 if self.failing or self.exceeds_step else 0


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What `why` says of one symbol, library or version."""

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


class Progress(Protocol):
    def __call__(self, phase: str, done: float, total: float) -> None:
        """Reports how much of a phase's expected work is done. Any thread may call it."""


def silent(phase: str, done: float, total: float) -> None:
    """Discards progress reports."""
