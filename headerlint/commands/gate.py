"""Decides which of a report's findings fail the run, and keeps the baseline file."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from headerlint.catalog.rules import load_rules
from headerlint.commands.files import check_writable, write_file
from headerlint.context.release import is_selected
from headerlint.context.run import Run
from headerlint.errors import SettingsError
from headerlint.gate.baseline import Baseline
from headerlint.gate.baseline_file import DamagedBaselineError, format_baseline, read_baseline
from headerlint.gate.ignores import Ignorer
from headerlint.gate.policy import apply_policy
from headerlint.gate.recording import prune, record
from headerlint.gate.regressions import enforce, enforce_added, find_regressions, unaccepted
from headerlint.gate.scope import RunScope
from headerlint.gate.shipped import find_losses
from headerlint.gate.verdict import apply_baseline
from headerlint.model.report import Finding, Notice, Report
from headerlint.model.wording import count, listing
from headerlint.settings import Settings
from headerlint.triage.severity import most_severe_first


def check_gate(settings: Settings) -> None:
    """Refuses, before a long run, a baseline that could not be read or written after it."""
    if settings.prune_baseline and settings.write_baseline:
        raise SettingsError("Give --prune-baseline or --write-baseline, not both.")
    if settings.since and (settings.write_baseline or settings.prune_baseline or settings.with_api):
        raise SettingsError(
            "--since checks only what changed, so it cannot write a baseline or store the API."
        )
    if settings.quick and (settings.exact or settings.with_api):
        raise SettingsError(
            "--quick cannot go with --exact or --with-api, which need every header."
        )
    if settings.quick and (settings.write_baseline or settings.prune_baseline):
        raise SettingsError(
            "A run with --quick misses some faults, so it cannot write or prune a baseline.",
            "Leave out --quick.",
        )
    if settings.write_baseline:
        check_writable(settings.write_baseline)
        _replaced(settings.write_baseline, partial=bool(settings.only))
    elif settings.baseline:
        read_baseline(settings.baseline)
        if settings.prune_baseline:
            check_writable(settings.baseline)
    elif settings.prune_baseline:
        raise SettingsError("There is no baseline to prune.", "Name it with --baseline FILE.")


def apply_gate(report: Report, run: Run) -> Report:
    """The report under the run's severities, ignores and baseline, which it writes if asked to."""
    settings, read = run.settings, reader(run)
    baseline = applied_baseline(settings)
    found = find_regressions(baseline, report) if baseline else ()
    regressions = list(unaccepted(found, report, Ignorer(settings.ignores, read)))
    if baseline:
        findings = (*report.findings, *_lost(baseline, report, run))
        report = replace(report, findings=most_severe_first(findings))
    report = apply_policy(report, settings, read, load_rules())
    if baseline and any(inventory.linked for inventory in baseline.inventories.values()):
        report = replace(report, notices=(*report.notices, *lost_libraries(run, "the baseline")))
    report = enforce(
        settle(RunScope(report, run.target.headers, run.context), settings), regressions
    )
    return enforce_added(report, baseline, settings.severities) if baseline else report


def _lost(baseline: Baseline, report: Report, run: Run) -> list[Finding]:
    """The findings for what the baseline lists and the target lacks."""

    def is_lost(path: str) -> bool:
        return is_selected(path, run.settings) and path not in run.target.files

    scope = RunScope(report, run.target.headers)
    losses = find_losses(baseline, scope, is_lost)
    inventories = (each for name, each in baseline.inventories.items() if name in scope.platforms)
    offered = sorted({offer for inventory in inventories for offer in inventory.offers})
    if not (losses.headers or losses.families) and set(offered) <= set(report.offers):
        return []
    # Imported here, so that a cached run that has lost nothing loads no rule.
    from headerlint.checks.baseline.lost_headers import LossesContext
    from headerlint.checks.baseline.package_changed import OffersContext
    from headerlint.triage.stage import run_rules

    contexts = (
        LossesContext(scope.platforms, losses, run.context),
        OffersContext(scope.platforms, offered, report.offers, is_baseline=True),
    )
    return run_rules(contexts, run.rules).findings


def lost_libraries(run: Run, earlier: str) -> list[Notice]:
    """Gives a notice if the target has no library. The caller knows that `earlier` had some."""
    target = run.target
    is_include_folder = any(map(target.folder.is_relative_to, target.roots))
    if run.has_libraries or not run.settings.link or is_include_folder:
        return []
    message = (
        f"The target ships no library, unlike {earlier}, so nothing was linked. "
        "If that is meant, pass --no-link."
    )
    return [Notice(message=message, incomplete=True)]


def applied_baseline(settings: Settings) -> Baseline | None:
    """The baseline that the run is held to. A run that writes one is held to none."""
    path = None if settings.write_baseline else settings.baseline
    return read_baseline(path) if path else None


def reader(run: Run | None) -> Callable[[str], str]:
    """A function that reads a file of the target. It gives "" for a library, or without a run."""
    return lambda path: run.context.names.text(path) if run and path in run.target.files else ""


def settle(scope: RunScope, settings: Settings, *, with_stale: bool = True) -> Report:
    """Applies, prunes or writes the baseline."""
    path = settings.write_baseline or settings.baseline
    if path is None:
        return scope.report
    if (settings.write_baseline or settings.prune_baseline) and not scope.report.complete:
        known = read_baseline(path) if settings.prune_baseline else None
        report = apply_baseline(known, scope) if known else scope.report
        return _with_notice(report, f"The run is incomplete, so {path.name} was not written.")
    if settings.write_baseline:
        return _write(scope, path)
    baseline = read_baseline(path)
    if settings.prune_baseline:
        return _prune(baseline, scope, path)
    return apply_baseline(baseline, scope, with_stale=with_stale)


def _write(scope: RunScope, path: Path) -> Report:
    earlier = _replaced(path, partial=scope.selected != scope.shipped)
    baseline = record(scope, earlier)
    write_file(path, format_baseline(baseline).encode())
    findings = tuple(replace(finding, baselined=True) for finding in scope.report.findings)
    message = f"Wrote {count(len(findings), 'known finding')} to {path.name}."
    if others := {platform.name for platform in baseline.configs} - scope.platforms.keys():
        message += f" Its entries under {listing(sorted(others))} were kept."
    return _with_notice(replace(scope.report, findings=findings, wrote_baseline=True), message)


def _prune(baseline: Baseline, scope: RunScope, path: Path) -> Report:
    stale = apply_baseline(baseline, scope).stale
    pruned = prune(baseline, scope)
    if pruned == baseline:
        message = f"{path.name} has nothing to prune."
    else:
        write_file(path, format_baseline(pruned).encode())
        message = f"Pruned {count(len(stale), 'stale entry', 'stale entries')} from {path.name}"
        message += "." if stale else ", and narrowed its other entries to what still fails."
    return _with_notice(apply_baseline(pruned, scope, with_stale=False), message)


def _replaced(path: Path, *, partial: bool) -> Baseline | None:
    """The baseline about to be replaced. A run over all headers may replace a damaged one."""
    if not os.path.isfile(path) or not os.path.getsize(path):
        return None
    try:
        return read_baseline(path)
    except DamagedBaselineError as error:
        if partial:
            hint = "A run with --only keeps the other entries, so it has to read them."
            raise SettingsError(error.message, hint) from error
        return None


def _with_notice(report: Report, message: str) -> Report:
    return replace(report, notices=(*report.notices, Notice(message=message)))
