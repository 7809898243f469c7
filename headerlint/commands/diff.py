"""Compares two releases: what the new one breaks, removes and mends."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from headerlint.catalog.rules import load_rules
from headerlint.checks.api.change import ApiRule
from headerlint.checks.api.context import ReleasesContext
from headerlint.checks.api.moved import find_removed
from headerlint.checks.baseline.package_changed import OffersContext
from headerlint.checks.link.soname_unchanged import keeps_a_soname
from headerlint.commands.check import examine
from headerlint.commands.confirm import check_compiler, confirm
from headerlint.commands.gate import applied_baseline, check_gate, lost_libraries, reader, settle
from headerlint.commands.revisions import narrowed, open_revisions
from headerlint.context.choices import choose_rules
from headerlint.context.regression import Regression
from headerlint.context.release import (
    OpenRelease,
    Release,
    saved_release,
    settings_like,
    without_run,
)
from headerlint.context.run import Run, open_run, open_source
from headerlint.errors import SettingsError, TargetError
from headerlint.gate.diff import beside_removed_exports, changes, comparable
from headerlint.gate.ignores import Ignorer
from headerlint.gate.inventory import has_linked
from headerlint.gate.policy import apply_policy
from headerlint.gate.regressions import enforce, is_known, unaccepted
from headerlint.gate.scope import RunScope
from headerlint.gate.steps import allowed_step, needed_step, with_allowance
from headerlint.model.globs import matches
from headerlint.model.report import Command, Notice, Progress, Report, silent
from headerlint.model.target import Target
from headerlint.output.json import read_report
from headerlint.settings import Settings, load_settings
from headerlint.settings.loading import override
from headerlint.settings.options import Options
from headerlint.triage.identity import merge
from headerlint.triage.severity import most_severe_first
from headerlint.triage.stage import run_rules

Side = str | os.PathLike[str] | Target | Report
"""A target, a git revision, or a report of `check` as a value or as a saved JSON file."""


def diff(
    old: Side,
    new: Side | None = None,
    settings: Settings | None = None,
    *,
    progress: Progress = silent,
    **options: Unpack[Options],
) -> Report:
    """The findings that are new in `new`, with those that went away in `fixed`.

    A known cause counts as new where it would against a baseline of `old`. `settings` and
    `options` are as for `check`, and apply to both releases. With no `new`, it is the work tree.
    """
    settings = override(settings or load_settings(), options)
    rules = choose_rules(settings)
    check_gate(settings)
    check_compiler(settings)
    with _open_both(old, new, settings, progress) as (before, after):
        trimmed, notices = comparable(before.release, after.release)
        if after.run and has_linked(before.release.report):
            notices += lost_libraries(after.run, "the old release")
        removed = find_removed(before.release, after.release)
        changed = changes(before, replace(after, release=trimmed), removed)

        if before.run and after.run and keeps_a_soname(before.run, after.run):
            rules |= {ApiRule.ABI.value} - set(settings.ignore)
        releases = ReleasesContext(before, after, removed, settings)
        offers = (side.release.report.offers for side in (before, after))
        results = run_rules([releases, OffersContext(releases.configs, *offers)], rules)
        removals = merge(results.findings)
        fresh = tuple(beside_removed_exports(changed.new, removals))

        # A saved report brings its own ignores, which its headers' comments may have made.
        silenced = {finding.fingerprint for finding in after.release.report.ignored}
        whole = replace(
            after.release.report,
            command=Command.DIFF,
            target=_name(new, after, before),
            previous=_name(old, before, after),
            findings=(*(f for f in fresh if f.fingerprint not in silenced), *removals),
            ignored=tuple(finding for finding in fresh if finding.fingerprint in silenced),
            api=None,
            added=tuple(releases.added),
            fixed=changed.fixed,
            unchanged=changed.unchanged,
            notices=(*after.release.report.notices, *notices, *results.notices),
            rules=tuple(sorted(results.ran.union(after.release.report.rules))),
        )
        report = _gate(_confirm(whole, after.run, settings), after, settings)
        regressions = _regressions(changed.regressions, after, settings)
        report = _with_step(enforce(report, regressions), before, after, regressions, settings)
        return replace(report, timings=dict(after.run.engine.timings) if after.run else {})


def _with_step(
    report: Report,
    before: OpenRelease,
    after: OpenRelease,
    regressions: Sequence[Regression],
    settings: Settings,
) -> Report:
    """Adds the step that the release needs, and holds it to the one that is allowed."""
    if settings.since and not settings.allow:
        return report
    fresh = after.release.shipped - before.release.shipped
    is_larger = any(before.release.covers(p) and after.library.surface.is_public(p) for p in fresh)
    step = needed_step(report, has_regressed=bool(regressions), has_new_headers=is_larger)
    report = replace(report, bump=step)
    if not settings.allow:
        return report
    versions = (side.release.report.version for side in (before, after))
    return with_allowance(report, allowed_step(settings.allow, *versions))


def _gate(report: Report, after: OpenRelease, settings: Settings) -> Report:
    """Applies the settings to what is new. A baseline that is written takes the old faults too."""
    new = {finding.fingerprint for finding in (*report.findings, *report.ignored)}
    if settings.write_baseline or settings.prune_baseline:
        if not after.run and (report.partial or report.quick):
            raise SettingsError(
                "A baseline cannot be written from a saved report of a partial or quick run.",
                "Give the new release itself.",
            )
        old = (f for f in after.release.report.findings if f.fingerprint not in new)
        report = replace(report, findings=(*report.findings, *old))
    report = apply_policy(report, settings, reader(after.run), load_rules())
    report = settle(
        RunScope(report, after.release.shipped, after.library), settings, with_stale=False
    )
    findings = (finding for finding in report.findings if finding.fingerprint in new)
    return replace(
        report,
        findings=most_severe_first(findings),
        ignored=tuple(finding for finding in report.ignored if finding.fingerprint in new),
    )


def _regressions(
    found: Iterable[Regression], after: OpenRelease, settings: Settings
) -> list[Regression]:
    """The regressions that the project has accepted neither in its baseline nor by an ignore."""
    if settings.write_baseline:
        return []
    if baseline := applied_baseline(settings):
        found = (each for each in found if not is_known(each, baseline))
    report = after.release.report
    # A saved report has no comments to read, and lists what they silenced.
    silenced = {finding.path for finding in report.ignored if finding.path in finding.affected}
    found = (each for each in found if each.header not in silenced)
    return list(unaccepted(found, report, Ignorer(settings.ignores, reader(after.run))))


def _confirm(report: Report, run: Run | None, settings: Settings) -> Report:
    if run:
        return confirm(report, run)
    if settings.confirm_with is None:
        return report
    notice = Notice(message="Nothing was confirmed: --confirm-with needs the new release itself.")
    return replace(report, notices=(*report.notices, notice))


def _name(given: Side | None, side: OpenRelease, other: OpenRelease) -> str:
    """The side's name, or its path where both have one name, as two `include` folders do."""
    name = side.release.report.target
    alike = name == other.release.report.target
    return os.fspath(given) if alike and isinstance(given, str | os.PathLike) else name


@contextmanager
def _open_both(
    old: Side, new: Side | None, settings: Settings, progress: Progress
) -> Iterator[tuple[OpenRelease, OpenRelease]]:
    with ExitStack() as stack:
        # Both are opened before either is checked, so that a mistyped path costs no time.
        first, second = open_revisions((old, new), settings, stack)
        sources = [
            _open_side(side or "", settings, stack) for side in (first or old, second or new)
        ]
        headers = [_headers(source) for source in sources]
        for glob in settings.only:
            if not any(matches(header, (glob,)) for listed in headers for header in listed):
                raise TargetError(
                    f"--only '{glob}' matches no header of either release.",
                    f"Paths are relative to the include root, such as '{min(headers[1])}'.",
                )
        for saved in sources:
            if isinstance(saved, Report) and any(isinstance(s, Target) for s in sources):
                settings = settings_like(saved, settings)
        if isinstance(sources[0], Target) and isinstance(sources[1], Target):
            sources = [*narrowed(sources[0], sources[1], settings, progress)]
        before, after = (_examine(source, settings, progress, stack) for source in sources)
        yield before.beside(after), after.beside(before)


def _open_side(side: Side, settings: Settings, stack: ExitStack) -> Target | Report:
    if not isinstance(side, Target | Report):
        side = _open_path(side, settings, stack)
    if isinstance(side, Target):
        return side
    if side.command is not Command.CHECK or not side.headers:
        raise SettingsError(
            f"The report of {side.target} lists no whole check: it is from `{side.command}`.",
            "Save one with `headerlint TARGET --format json --output FILE`.",
        )
    return side


def _open_path(
    path: str | os.PathLike[str], settings: Settings, stack: ExitStack
) -> Target | Report:
    if Path(path).suffix.lower() == ".json" and os.path.isfile(path):
        return read_report(path)
    try:
        return stack.enter_context(open_source(path, settings))
    except TargetError:
        # A report may have been saved under any name.
        if os.path.isfile(path):
            with suppress(SettingsError):
                return read_report(path)
        raise


def _headers(source: Target | Report) -> set[str]:
    return set(source.headers) if isinstance(source, Target) else {r.path for r in source.headers}


def _examine(
    source: Target | Report, settings: Settings, progress: Progress, stack: ExitStack
) -> OpenRelease:
    if isinstance(source, Report):
        return without_run(saved_release(source, settings), settings)
    shipped = frozenset(source.headers)
    # A header that is selected may be one that was added or removed.
    only = tuple(g for g in settings.only if any(matches(h, (g,)) for h in source.headers))
    if settings.only and not only:
        empty = Report(target=source.name, configs=(), headers=(), findings=(), partial=True)
        return without_run(Release(report=empty, shipped=shipped), settings)

    def named(phase: str, done: float, total: float) -> None:
        progress(f"{source.name}: {phase}", done, total)

    run = stack.enter_context(open_run(source, replace(settings, only=only), named))
    report = examine(run, with_releases=True)
    return OpenRelease(Release(report=report, shipped=shipped, read=reader(run)), run.context, run)
