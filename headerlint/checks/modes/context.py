"""One further mode of a config, and the failures that only it shows."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Self

from headerlint.checks.compile import failures
from headerlint.checks.compile.cause import CompileRule
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.failures import Failure
from headerlint.checks.evidence import Group
from headerlint.checks.modes.large_parses import Together
from headerlint.checks.registry import checks
from headerlint.model.facts import Facts, Outcome
from headerlint.model.report import Description, HeaderRow, ModeRow, Status, excluded_row
from headerlint.model.setup import Setup
from headerlint.model.wording import count, listing

_WIDESPREAD = 5
"""With faults in this many files, it is the promise that is wrong, and not each of the files."""


class Promise(Enum):
    """Why the headers should compile in a mode."""

    C = auto()
    """They offer themselves to C."""
    CXX = auto()
    """They compile only as C, in a library for C++."""
    STANDARD = auto()
    """The package files declare this standard."""
    BRANCH = auto()
    """The library has a branch for this config, which `--config auto` therefore took."""


class ModeContext(ConfigContext):
    """`facts` has the headers that were compiled alone, and `together` the others."""

    def __init__(
        self,
        base: ConfigContext,
        promise: Promise,
        name: str,
        facts: Facts,
        together: Together | None = None,
    ) -> None:
        super().__init__(base.run, facts)
        self.base = base
        self.promise = promise
        self.name = name
        self.modes = () if promise is Promise.BRANCH else (name,)
        self.together = together or Together()
        self.skipped = {**facts.graph.skipped, **self.together.graph.skipped}
        """The branches that neither kind of compile took."""
        self.linked: list[tuple[Setup, Mapping[str, Outcome]]] = []
        """The compiles whose symbols may differ from those of the base."""

    @property
    def rows(self) -> list[HeaderRow]:
        config = self.facts.setup.name
        rows = list(map(self._with_gap_set_aside, self.verdicts.rows))
        for header in self.together.passed:
            rows.append(HeaderRow(path=header, config=config, status=Status.CLEAN, compiles=True))
        for header, path in self.together.spared.items():
            why = f"not compiled alone, since it includes `{path}`, which fails"
            rows.append(excluded_row(header, config, why))
        return sorted(rows, key=lambda row: row.path)

    def _with_gap_set_aside(self, row: HeaderRow) -> HeaderRow:
        """Nobody named an inferred config, so a file that it lacks leaves the run complete."""
        is_lost = self.facts.outcomes[row.path].compiles is None
        if self.promise is Promise.BRANCH and row.status is Status.UNCHECKED and not is_lost:
            return replace(row, status=Status.EXCLUDED)
        return row

    @property
    def row(self) -> ModeRow:
        rows = self.rows
        return ModeRow(
            name=self.name,
            config=self.facts.setup.name,
            checked=sum(row.checked for row in rows),
            failed=tuple(row.path for row in rows if row.status is Status.FAILED),
        )

    def is_new_code(self, path: str, line: int) -> bool:
        """Whether the line stands in a branch that the base skips."""
        return self.base.facts.graph.skips(path, line)


class Tie(Enum):
    PROMISE = auto()
    """They show together that the library is not written for the mode."""


@dataclass(frozen=True, kw_only=True)
class ModeFailure(Failure):
    mode: ModeContext
    is_widespread: bool = False
    """It is one of many in code that is not written for this mode in particular."""

    @property
    def is_in_new_code(self) -> bool:
        return self.mode.is_new_code(self.cause.at.path, self.cause.at.line)

    def describe(self, group: Group[Self]) -> Description:
        description, mode = super().describe(group), self.mode
        if group.tie is Tie.PROMISE:
            description = replace(description, subject=mode.name, help=_withdraw(mode))
        elif mode.promise is Promise.STANDARD and not self.cause.include:
            description = replace(description, help=_withdraw(mode))
        elif mode.promise is Promise.C and self.cause.needs_reproducing:
            advice = "Write it in C, or put it under `#ifdef __cplusplus`."
            description = replace(description, help=advice)
        elif mode.promise is Promise.CXX:
            advice = "Write it so that C++ accepts it, or list the header under `c-headers`."
            description = replace(description, help=advice)
        return description


def _withdraw(mode: ModeContext) -> str:
    if mode.promise is Promise.STANDARD:
        return f"Make it compile as {mode.name}, or declare a newer standard in the package files."
    if mode.promise is Promise.BRANCH:
        return f"If the library is meant for it, see each fault with `--config {mode.name}`."
    return f"Make each compile as {mode.name}, or keep it from the users of {mode.name}."


@checks(ModeContext, *CompileRule)
def check(context: ModeContext) -> Iterator[ModeFailure]:
    found = [ModeFailure(**vars(each), mode=context) for each in failures.check(context)]
    files = {each.cause.at.path for each in found if not each.is_in_new_code}
    is_widespread = len(files) >= _WIDESPREAD and not _is_c_library(context)
    for failure in found:
        yield replace(failure, is_widespread=is_widespread and not failure.is_in_new_code)
    if spared := context.together.spared:
        broken = listing([f"`{path}`" for path, _ in Counter(spared.values()).most_common()])
        context.notify(
            f"Under {context.name}, {count(len(spared), 'more header')} could only repeat the "
            f"errors in {broken}. To compile each alone, pass `--config {context.name}`."
        )
    # An inferred config has rows of its own, which say so.
    lost = [row for row in context.verdicts.rows if row.compiles is None and context.modes]
    if lost:
        which = f"{count(len(lost), 'header')} ({listing([row.path for row in lost])})"
        message = f"{which} could not be compiled as {context.name}: {lost[0].reason}."
        context.notify(message, incomplete=True)


def _is_c_library(context: ModeContext) -> bool:
    return context.promise is Promise.C and context.run.context.audiences.is_mostly_c
