"""How well a header compiles, a header that compiles worse than it did, and those that are lost."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum

from headerlint.model.report import HeaderRow, Status


class CompileResult(StrEnum):
    """How well a header compiles, the best first. The values are keys of the baseline file."""

    CLEAN = "clean"
    C_ONLY = "c"
    FRAGMENT = "fragment"
    BROKEN = "broken"
    """It does not compile, whether or not a finding says so."""

    @property
    def rank(self) -> int:
        return list(CompileResult).index(self)


def result_of(row: HeaderRow) -> CompileResult | None:
    """How well the row's header compiles; None if it was not compiled."""
    # A header that a macro empties is set aside, and compiles all the same.
    if row.status is Status.CLEAN or (row.status is Status.EXCLUDED and row.compiles):
        return CompileResult.CLEAN if row.language == "c++" else CompileResult.C_ONLY
    if row.status is Status.FRAGMENT:
        return CompileResult.FRAGMENT
    skipped = row.status is Status.EXCLUDED and row.compiles is None
    return None if skipped or row.status is Status.UNCHECKED else CompileResult.BROKEN


@dataclass(frozen=True, kw_only=True)
class Regression:
    header: str
    config: str
    result: CompileResult = CompileResult.BROKEN
    is_lost: bool = False
    """It could not be checked at all."""
    reason: str | None = None
    """That of its row in the report."""
    compiler: str = ""
    """The `--compiler` with which alone it fails."""
    fails_in: str = ""
    """The file in which its compile first goes wrong."""

    @property
    def fate(self) -> tuple[object, ...]:
        """Equal for the headers of which the same became."""
        is_c_only = self.result is CompileResult.C_ONLY
        return self.compiler, is_c_only, self.is_lost, None if is_c_only else self.reason


@dataclass(frozen=True, kw_only=True)
class Losses:
    """The headers that a baseline lists and a release lacks."""

    headers: Mapping[str, set[Status]]
    """Each with how it compiled, under every config."""
    families: Mapping[str, tuple[int, int]]
    """By glob, how many headers there were and how many are left."""
    unusable: Collection[str]
    """The headers that included a file that was not shipped."""
    earlier: Collection[str]
    """All the headers that the baseline knows."""
