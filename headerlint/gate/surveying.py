"""Makes a config's `Survey` from a run."""

from dataclasses import replace

from headerlint.catalog.rules import Stage, load_rules
from headerlint.gate.baseline import Baseline
from headerlint.gate.families import FamilyGlobs
from headerlint.gate.scope import RunScope
from headerlint.gate.survey import FIRST_RELEASE, Standing, Survey, standing_of
from headerlint.model.globs import matches
from headerlint.model.report import Command, Report


def survey_of(report: Report, config: str) -> Survey:
    """Lists each header by its path."""
    is_first = report.written_by == FIRST_RELEASE.written_by
    # A vendor answers for what its sources meet, and its report may span several releases.
    rows = () if report.command is Command.VENDOR else report.headers
    return Survey(
        written_by=report.written_by,
        rules=FIRST_RELEASE.rules if is_first else frozenset(load_rules()),
        linked=has_linked(report),
        headers={r.path: now for r in rows if r.config == config and (now := standing_of(r))},
        compilers={r.name: frozenset(r.failed) for r in report.compilers if r.config == config},
    )


def has_linked(report: Report) -> bool:
    """Whether the run read any library."""
    rules = (rule for name, rule in load_rules().items() if name in report.rules)
    return any(rule.stage in (Stage.LIBRARIES, Stage.DECLARATIONS) for rule in rules)


def updated(earlier: Baseline, scope: RunScope, config: str) -> Survey:
    """The run's survey, with what the earlier one says of all that the run left out."""
    now, before = survey_of(scope.report, config), earlier.surveys.get(config)
    if before is None:
        return now
    unseen = scope.shipped - now.headers.keys()
    compilers = {
        name: failed | (before.compilers.get(name, frozenset()) & unseen)
        for name, failed in now.compilers.items()
    }
    # The entries that a partial run keeps are still the earlier writer's.
    return replace(
        before if scope.selected != scope.shipped else now,
        linked=now.linked,
        headers={**_standings(earlier, unseen, config), **now.headers},
        compilers={**before.compilers, **compilers},
    )


def tightened(baseline: Baseline, scope: RunScope, config: str) -> Survey:
    """The baseline's survey with each header that got better, and with none that got worse."""
    now, before = survey_of(scope.report, config), baseline.surveys[config]
    headers = _standings(baseline, scope.shipped, config)
    for path, standing in now.headers.items():
        if standing.rank < headers.get(path, Standing.BROKEN).rank:
            headers[path] = standing
    compilers = {
        name: failed - (now.headers.keys() - now.compilers.get(name, failed))
        for name, failed in before.compilers.items()
    }
    return replace(before, headers=headers, compilers=compilers)


def _standings(baseline: Baseline, paths: frozenset[str], config: str) -> dict[str, Standing]:
    return {path: known for path in paths if (known := baseline.standing(path, config))}


def shortened(survey: Survey, baseline: Baseline, scope: RunScope, config: str) -> Survey:
    """Leaves out the headers that the entries list, and writes each large family as a glob."""
    allowed = {path for path in survey.headers if baseline.allows(path, config)}
    headers = {
        path: standing
        for path, standing in survey.headers.items()
        if standing is not Standing.BROKEN or path not in allowed
    }
    clean = {path for path, standing in headers.items() if standing is Standing.CLEAN} - allowed
    unknown = scope.shipped - survey.headers.keys()
    for glob, members in FamilyGlobs(clean).large_families().items():
        if not any(matches(path, (glob,)) for path in unknown):
            headers = {path: each for path, each in headers.items() if path not in members}
            headers[glob] = Standing.CLEAN
    return replace(survey, headers=headers)
