"""Words what has changed since a baseline: headers that got worse, and faults that are gone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from headerlint.checks.context import RuleContext
from headerlint.checks.evidence import Evidence, Group
from headerlint.checks.registry import checks
from headerlint.context.regression import CompileResult, Regression
from headerlint.model.report import Description

RULE = "compile-error"


class RegressionsContext(RuleContext):
    """The regressions that no finding of the run explains."""

    def __init__(self, regressions: Iterable[Regression]) -> None:
        super().__init__(())
        self.regressions = list(regressions)


@dataclass(frozen=True)
class Regressed(Evidence):
    regression: Regression
    rule = RULE

    def describe(self, group: Group[Self]) -> Description:
        first, alike = self.regression, [each.regression for each in group.evidence]
        return Description(
            rule=RULE,
            path=first.header,
            line=1,
            message=f"compiled before, and now {_fate(first)}",
            help="Make it compile alone again. If the change is meant, accept it in a baseline.",
            configs=tuple(dict.fromkeys(each.config for each in alike)),
            affected=tuple(sorted({each.header for each in alike})),
            compilers=(first.compiler,) if first.compiler else (),
        )


def _fate(regression: Regression) -> str:
    if regression.compiler:
        return f"fails with {regression.compiler}"
    if regression.result is CompileResult.C_ONLY:
        return "compiles only as C"
    what = "cannot be checked" if regression.is_lost else "fails alone"
    return f"{what}: {regression.reason}" if regression.reason else what


@checks(RegressionsContext, RULE)
def check(context: RegressionsContext) -> Iterator[Regressed]:
    return map(Regressed, context.regressions)


def no_longer_reported(
    rule: str, subject: str, path: str, *, grouped: bool, configs: tuple[str, ...]
) -> Description:
    """Describes a baseline's entry whose fault is gone."""
    message = f"{f'`{subject}`' if subject else 'it'} is no longer reported"
    return Description(
        rule=rule, path=path, subject=subject, grouped=grouped, message=message, configs=configs
    )
