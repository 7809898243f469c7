"""The contexts in which the rules about one release run, stage by stage."""

from collections.abc import Iterator, Sequence

from headerlint.catalog.rules import Stage, get_rule
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.context import RuleContext
from headerlint.checks.link.context import open_link
from headerlint.checks.link.declarations import DeclarationsContext
from headerlint.checks.modes.context import ModeContext
from headerlint.checks.modes.linking import ModeDeclarations
from headerlint.checks.package.broken_package_file import PackageContext
from headerlint.checks.package.consumer import ConsumerContext
from headerlint.context.run import Run


def contexts_of(
    run: Run, configs: Sequence[ConfigContext], modes: Sequence[ModeContext] = ()
) -> Iterator[RuleContext]:
    """Yields each context while what it reads is open. `configs` are those of the recorded run."""
    yield from configs
    yield from modes
    if run.target.package_faults is not None:
        yield PackageContext(run)
    stages = {get_rule(rule).stage for rule in run.rules}
    if run.has_libraries and stages & {Stage.LIBRARIES, Stage.DECLARATIONS}:
        compared = list(run.facts.values()) if Stage.DECLARATIONS in stages else []
        with open_link(run) as link:
            link.notices += link.shipped.notices
            link.notices += filter(None, (link.notice(facts.setup) for facts in compared))
            yield link
            for facts in compared:
                if link.libraries_for(facts.setup):
                    yield DeclarationsContext(link, facts.setup, facts.outcomes)
            for mode in modes:
                for setup, outcomes in mode.linked:
                    if outcomes and link.libraries_for(setup):
                        yield ModeDeclarations(link, mode, setup, outcomes)
            if run.settings.consumer:
                yield ConsumerContext(configs[0], link)
    elif run.settings.consumer:
        yield ConsumerContext(configs[0], None)
