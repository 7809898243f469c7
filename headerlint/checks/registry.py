"""Finds each rule's module, and runs the enabled rules."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from importlib import import_module
from types import ModuleType

from headerlint.analysis.fixes import Fix
from headerlint.catalog.rules import Stage, load_rules
from headerlint.context.base import RuleContext
from headerlint.context.config import ConfigContext
from headerlint.context.link import DeclarationsContext, open_link
from headerlint.context.package import PackageContext
from headerlint.context.run import Run
from headerlint.model.facts import Extract
from headerlint.model.report import Finding, Notice


@dataclass
class RuleResults:
    findings: list[Finding] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    ran: set[str] = field(default_factory=set)


def module_of(rule: str) -> ModuleType:
    """Imported on first use, so that a cached run loads no rule."""
    return import_module(f"{__package__}.{rule.replace('-', '_')}")


def rules_at(stage: Stage, among: Collection[str]) -> list[str]:
    return [name for name, rule in load_rules().items() if rule.stage is stage and name in among]


def needed_extracts(run: Run, *, with_releases: bool = False) -> frozenset[Extract]:
    """What the main compile must take from each header for the enabled rules."""
    stages = [stage for stage in Stage if with_releases or stage is not Stage.RELEASES]
    modules = [module_of(rule) for stage in stages for rule in rules_at(stage, run.rules)]
    needed = frozenset(kind for module in modules for kind in getattr(module, "EXTRACT", ()))
    return needed if run.has_libraries else needed - {Extract.SYMBOLS}


def run_rules(contexts: Iterable[RuleContext], enabled: Collection[str]) -> RuleResults:
    """Gives each context to the enabled rules of its stage, in alphabetical order."""
    results = RuleResults()
    for context in contexts:
        for rule in rules_at(context.stage, enabled):
            found = list(module_of(rule).check(context))
            results.findings += (
                f if f.configs else replace(f, configs=context.configs) for f in found
            )
            if context.finish(rule):
                results.ran.add(rule)
        results.notices += context.notices
    results.notices = list(dict.fromkeys(results.notices))
    return results


def check_run(run: Run, configs: Sequence[ConfigContext]) -> RuleResults:
    """Runs every rule that needs just one release. `configs` are those of the recorded run."""
    with_declarations = bool(rules_at(Stage.DECLARATIONS, run.rules))
    contexts: list[RuleContext] = [*configs]
    if run.target.package_faults is not None:
        contexts.append(PackageContext(run))
    with ExitStack() as stack:
        if run.has_libraries and (with_declarations or rules_at(Stage.LIBRARIES, run.rules)):
            contexts.append(link := stack.enter_context(open_link(run)))
            link.notices += link.shipped.notices
            for facts in run.facts.values() if with_declarations else ():
                link.notices += filter(None, [link.notice(facts.setup)])
                if link.libraries_for(facts.setup):
                    contexts.append(DeclarationsContext(link, facts))
        return run_rules(contexts, run.rules)


def has_fix(rule: str) -> bool:
    return hasattr(module_of(rule), "fix")


def propose_fixes(context: ConfigContext, findings: Collection[Finding]) -> Iterator[Fix]:
    """The edits that should mend one config's findings. None has been compiled yet."""
    for rule in filter(has_fix, sorted({finding.rule for finding in findings})):
        yield from module_of(rule).fix(context, [f for f in findings if f.rule == rule])
