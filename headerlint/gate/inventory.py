"""Makes a config's `Inventory` from a run."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from headerlint.catalog.rules import Stage, load_rules, revised
from headerlint.context.regression import CompileResult, result_of
from headerlint.gate.baseline import FIRST_RELEASE, Baseline, Inventory
from headerlint.gate.patterns import FamilyGlobs, Patterns
from headerlint.gate.scope import RunScope
from headerlint.model.globs import matches
from headerlint.model.report import Command, Report


def inventory_of(report: Report, config: str) -> Inventory:
    """The inventory of one config of a run, with each header listed by its path."""
    # A vendor answers for what its sources meet, and its report may span several releases.
    rows = () if report.command is Command.VENDOR else report.headers
    return Inventory(
        written_by=report.written_by,
        revisions=_revisions(report),
        whole=bool(rows) and not report.only,
        modes=frozenset(row.name for row in report.modes if row.config == config),
        offers=report.offers if rows else (),
        linked=has_linked(report),
        headers={r.path: now for r in rows if r.config == config and (now := result_of(r))},
        compilers={r.name: frozenset(r.failed) for r in report.compilers if r.config == config},
    )


def _revisions(report: Report) -> Mapping[str, int]:
    if report.written_by == FIRST_RELEASE.written_by:
        return FIRST_RELEASE.revisions
    later = revised() if report.revisions is None else report.revisions
    return {rule: later.get(rule, 1) for rule in load_rules()}


def has_linked(report: Report) -> bool:
    """Whether the run read any library."""
    rules = (rule for name, rule in load_rules().items() if name in report.rules)
    return any(rule.stage in (Stage.LIBRARIES, Stage.DECLARATIONS) for rule in rules)


def updated(earlier: Baseline, scope: RunScope, config: str) -> Inventory:
    """The run's inventory, with what the earlier one says of all that the run left out."""
    now, before = inventory_of(scope.report, config), earlier.inventories.get(config)
    if before is None:
        return now
    unseen = scope.shipped - now.headers.keys()
    only = scope.report.only
    lost_elsewhere = {path for path in earlier.named(config) if only and not matches(path, only)}
    compilers = {
        name: failed | (before.compilers.get(name, frozenset()) & unseen)
        for name, failed in now.compilers.items()
    }
    # The entries that a partial run keeps are still the earlier writer's.
    return replace(
        before if scope.selected != scope.shipped else now,
        linked=now.linked,
        offers=now.offers or before.offers,
        sizes={g: n for g, n in before.sizes.items() if only and not scope.selects(g)},
        headers={**_results(earlier, unseen | lost_elsewhere, config), **now.headers},
        compilers={**before.compilers, **compilers},
    )


def tightened(baseline: Baseline, scope: RunScope, config: str) -> Inventory:
    """The baseline's inventory with each header that got better, and with none that got worse."""
    now, before = inventory_of(scope.report, config), baseline.inventories[config]
    headers = _results(baseline, scope.shipped | baseline.named(config), config)
    for path, result in now.headers.items():
        if result.rank < headers.get(path, CompileResult.BROKEN).rank:
            headers[path] = result
    compilers = {
        name: failed - (now.headers.keys() - now.compilers.get(name, failed))
        for name, failed in before.compilers.items()
    }
    return replace(before, headers=headers, compilers=compilers)


def _results(baseline: Baseline, paths: Iterable[str], config: str) -> dict[str, CompileResult]:
    return {path: known for path in paths if (known := baseline.result(path, config))}


def shortened(inventory: Inventory, baseline: Baseline, scope: RunScope, config: str) -> Inventory:
    """Leaves out the headers that the entries list, and writes each large family as a glob."""
    allowed = {path for path in inventory.headers if baseline.allows(path, config)}
    headers = {
        path: result
        for path, result in inventory.headers.items()
        if result is not CompileResult.BROKEN or path not in allowed
    }
    clean = {path for path, result in headers.items() if result is CompileResult.CLEAN} - allowed
    unknown = scope.shipped - inventory.headers.keys()
    for glob, members in FamilyGlobs(clean, scope.is_generated).large_families().items():
        if not any(matches(path, (glob,)) for path in unknown):
            headers = {path: each for path, each in headers.items() if path not in members}
            headers[glob] = CompileResult.CLEAN
    globs = (*Patterns(headers).globs, *baseline.globs(config))
    sizes = {glob: sum(matches(path, (glob,)) for path in scope.shipped) for glob in globs}
    # A family that has shrunk stays reported until a run that selects it writes the baseline.
    sizes |= {glob: size for glob, size in inventory.sizes.items() if size > sizes.get(glob, size)}
    return replace(inventory, headers=headers, sizes=sizes)
