"""Knows the check of every rule, and runs those that are enabled."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Any, TypeVar

from headerlint.catalog.rules import Stage, get_rule
from headerlint.checks.context import RuleContext
from headerlint.checks.evidence import Evidence
from headerlint.checks.fixes import Fix
from headerlint.context.run import Run
from headerlint.model.facts import Extract
from headerlint.model.report import Finding

if TYPE_CHECKING:
    from headerlint.checks.compile.context import ConfigContext

C = TypeVar("C", bound=RuleContext)
Find = Callable[[C], Iterable[Evidence]]
Propose = Callable[["ConfigContext", Sequence[Finding]], Iterable[Fix]]


@dataclass(frozen=True)
class Check:
    context: type[RuleContext]
    rules: frozenset[str]
    extract: Extract | None
    find: Find[Any]


_CHECKS: list[Check] = []
_FIXES: dict[str, Propose] = {}


def checks(
    context: type[C], *rules: str, extract: Extract | None = None
) -> Callable[[Find[C]], Find[C]]:
    """Registers a function that yields the evidence for these rules, from a context of that class.

    `extract` is what the main compile must take from each header for it.
    """

    def register(find: Find[C]) -> Find[C]:
        _CHECKS.append(Check(context, frozenset(map(str, rules)), extract, find))
        return find

    return register


def fixes(rule: str) -> Callable[[Propose], Propose]:
    """Registers a function that proposes the edits for one config's findings of a rule."""
    return lambda propose: _FIXES.setdefault(rule, propose)


@cache
def all_checks() -> Sequence[Check]:
    """Every check. Its module is imported only now, so that a cached run loads no rule."""
    folder = Path(__file__).parent
    for subject in (each.name for each in iter_modules([str(folder)]) if each.ispkg):
        for module in iter_modules([str(folder / subject)]):
            import_module(f"{__package__}.{subject}.{module.name}")
    return sorted(_CHECKS, key=lambda check: (min(check.rules), check.find.__module__))


def needed_extracts(run: Run, *, with_releases: bool = False) -> frozenset[Extract]:
    """What the main compile must take from each header for the enabled rules."""
    rules = {r for r in run.rules if with_releases or get_rule(r).stage is not Stage.RELEASES}
    needed = frozenset(c.extract for c in all_checks() if c.extract and c.rules & rules)
    return needed if run.has_libraries else needed - {Extract.SYMBOLS}


def run_checks(context: RuleContext, enabled: Collection[str]) -> list[Evidence]:
    """The evidence that the enabled rules find in a context, which also records that they ran."""
    found: list[Evidence] = []
    for check in all_checks():
        if check.context is type(context) and (rules := check.rules.intersection(enabled)):
            found += (each for each in check.find(context) if each.rule in rules)
            context.finish(sorted(rules))
    return found


def has_fix(rule: str) -> bool:
    all_checks()
    return rule in _FIXES


def propose_fixes(context: "ConfigContext", findings: Collection[Finding]) -> Iterator[Fix]:
    """The edits that should mend one config's findings. None has been compiled yet."""
    for rule in filter(has_fix, sorted({finding.rule for finding in findings})):
        yield from _FIXES[rule](context, [f for f in findings if f.rule == rule])
