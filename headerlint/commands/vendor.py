"""The device vendor's job: will this code still build against these releases?"""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from headerlint.catalog.rules import load_rules
from headerlint.checks.api.change import ApiRule
from headerlint.checks.baseline.package_changed import OffersContext
from headerlint.checks.vendor.built_plugins import plugin_contexts
from headerlint.checks.vendor.context import (
    API_RULES,
    IncludesContext,
    for_vendors,
    scan_sources,
    without_absent_sdk,
)
from headerlint.checks.vendor.includes import harmless_findings
from headerlint.checks.vendor.older_release import OlderRelease
from headerlint.checks.vendor.project import Project, open_project
from headerlint.checks.vendor.units import UnitsContext
from headerlint.commands.check import examine
from headerlint.commands.confirm import check_compiler, confirm
from headerlint.commands.gate import check_gate, reader, settle
from headerlint.context.choices import choose_rules
from headerlint.context.offers import offers_of
from headerlint.context.run import Run, Source, open_run
from headerlint.errors import SettingsError, TargetError
from headerlint.gate.policy import apply_vendor_policy
from headerlint.gate.scope import RunScope
from headerlint.model.report import Command, Offer, Progress, Report, silent
from headerlint.output.json import read_report
from headerlint.settings import Settings, load_settings
from headerlint.settings.loading import override
from headerlint.settings.options import Options
from headerlint.triage.backend_sources import by_own_sources
from headerlint.triage.identity import across_releases, merge
from headerlint.triage.stage import run_rules

DEFAULT_CONFIG = "thirdparty"


def vendor(
    sources: str | os.PathLike[str],
    against: Source | Sequence[Source] = None,
    settings: Settings | None = None,
    *,
    compile: bool = False,
    compile_commands: str | os.PathLike[str] | None = None,
    skip: Sequence[str] = (),
    progress: Progress = silent,
    **options: Unpack[Options],
) -> Report:
    """Checks the headers that `sources` include, in each release that `against` names.

    Each later release's API is compared with that of the first, which may be a report that was
    saved with its API. `compile` checks the sources themselves too, and `libs` a built plugin.
    `skip` has globs for sources to leave out. `settings` and `options` are as for `check`.
    """
    settings = override(settings or load_settings(), options)
    check_gate(settings)
    check_compiler(settings)
    releases = (
        [against] if isinstance(against, str) or not isinstance(against, Sequence) else against
    )
    if not any(releases) and not settings.package:
        raise SettingsError("There is no release to check against.", "Name it with --against.")
    if not (releases or settings.target or settings.package):
        raise SettingsError("No target was given.", "Name a release with --against or --package.")
    saved = _saved_report(releases)
    is_compared = len(releases) > 1 and not API_RULES.isdisjoint(choose_rules(settings))
    older = OlderRelease(saved) if is_compared else None
    project = open_project(
        Path(sources), Path(compile_commands) if compile_commands else None, skip
    )
    plugins = settings.libs
    for plugin in plugins:
        if not plugin.exists():
            raise SettingsError(f"--lib {plugin} does not exist.", "Name your built plugin.")
    # A release's libraries are large, and only a plugin needs them unpacked.
    settings = replace(settings, libs=(), link=settings.link and bool(plugins))
    settings = (
        replace(settings, select=(*settings.select, ApiRule.ABI.value)) if plugins else settings
    )
    settings, notices = without_absent_sdk(settings)
    default = settings.device.name if settings.device else DEFAULT_CONFIG
    with ExitStack() as stack:
        runs = [
            stack.enter_context(open_run(release, settings, progress, default_config=default))
            for release in (releases[1:] if saved else releases) or [None]
        ]
        project = project.without(run.target.folder for run in runs)
        reports = {
            name: _against(project, for_vendors(run), runs, older, compile, plugins)
            for name, run in zip(_names(runs), runs, strict=True)
        }
        offered = saved.offers if saved else offers_of(runs[0].target)
        reports = {
            name: _with_changes(report, offered, runs[0]) for name, report in reports.items()
        }
        report = _joined(reports, project, runs)
        previous = (saved.target if saved else next(iter(reports))) if older else ""
        report = replace(report, previous=previous, notices=(*notices, *report.notices))
        report = apply_vendor_policy(report, settings, lambda path: _read(path, project, runs))
        return settle(RunScope(report), settings)


def _saved_report(releases: Sequence[Source]) -> Report | None:
    """The report that stands for the older release, if the first of the releases is one."""
    paths = [Path(each) for each in releases if isinstance(each, str | os.PathLike)]
    reports = [path for path in paths if path.suffix.lower() == ".json" and not path.is_dir()]
    if not reports:
        return None
    if reports != paths[:1] or len(releases) == 1:
        raise SettingsError(
            "A saved report can only stand for the older release.",
            "Name it with the first --against, and the newer release with another.",
        )
    if (saved := read_report(reports[0])).api is None:
        raise SettingsError(
            f"The report {reports[0]} holds no API.",
            "Write it with `headerlint TARGET --with-api --format json --output FILE`.",
        )
    return saved


def _against(
    project: Project,
    run: Run,
    runs: Sequence[Run],
    older: OlderRelease | None,
    compile_sources: bool,
    plugins: Sequence[Path],
) -> Report:
    others = [other for other in runs if other.engine is not run.engine]
    parts = []
    for setup in run.setups:
        sources = scan_sources(project, run, setup, with_api=older is not None)
        library = confirm(examine(sources.run), sources.run)
        parts.append(_judge(IncludesContext(sources, library, others), older, compile_sources))
    findings = [finding for part in parts for finding in part.findings]
    notices = [notice for part in parts for notice in part.notices]
    if plugins and run.settings.link:
        results = run_rules(plugin_contexts(run, plugins), run.rules)
        findings += results.findings
        notices += results.notices
    if run.settings.only and not any(part.headers for part in parts):
        raise TargetError(
            f"--only matches no header of {run.target.name} that the sources include.",
            "It selects among the library's headers; --skip leaves out your own files.",
        )
    return replace(
        parts[0],
        configs=tuple(row for part in parts for row in part.configs),
        headers=tuple(row for part in parts for row in part.headers),
        findings=merge(finding for finding in findings if finding.rule in run.rules),
        notices=tuple(notices),
        rules=tuple(sorted(run.rules if older else run.rules - API_RULES)),
        timings=dict(run.engine.timings),
    )


def _judge(includes: IncludesContext, older: OlderRelease | None, compile_sources: bool) -> Report:
    """The report for one release under one config, before any ignore or baseline."""
    # Every rule runs: the finding of a disabled one still explains an error of `--compile`.
    first = run_rules([includes], load_rules())
    found = (*harmless_findings(includes), *first.findings)
    findings = [by_own_sources(finding, includes.sources) for finding in found]
    uses = run_rules([older.against(includes, findings)] if older else [], load_rules())
    findings += uses.findings
    units = run_rules([UnitsContext(includes, findings)] if compile_sources else [], load_rules())
    notices = (*includes.library.notices, *first.notices, *uses.notices, *units.notices)
    return replace(includes.library, findings=(*findings, *units.findings), notices=notices)


def _with_changes(report: Report, offered: Sequence[Offer], run: Run) -> Report:
    """Adds what the release's package no longer offers."""
    context = OffersContext((row.name for row in report.configs), offered, report.offers)
    return replace(report, findings=(*report.findings, *run_rules([context], run.rules).findings))


def _names(runs: Sequence[Run]) -> list[str]:
    names = [run.target.name for run in runs]
    if len(set(names)) < len(names):
        names = [f"{name} ({number})" for number, name in enumerate(names, 1)]
    return names


def _joined(reports: Mapping[str, Report], project: Project, runs: Sequence[Run]) -> Report:
    several = len(reports) > 1
    parts = list(reports.values())
    findings = [
        replace(finding, releases=(name,) if several else ())
        for name, report in reports.items()
        for finding in report.findings
    ]
    own = {place.path for finding in findings for place in finding.used_at}
    timings: dict[str, float] = defaultdict(float)
    for phase, seconds in (item for part in parts for item in part.timings.items()):
        timings[phase] += seconds
    return replace(
        parts[0],
        command=Command.VENDOR,
        target=", ".join(reports),
        releases=tuple(reports) if several else (),
        configs=tuple({row.name: row for part in parts for row in part.configs}.values()),
        headers=tuple(
            replace(row, release=name if several else "")
            for name, report in reports.items()
            for row in report.headers
        ),
        findings=across_releases(findings),
        notices=tuple(dict.fromkeys([*project.notices, *(n for p in parts for n in p.notices)])),
        partial=bool(runs[0].settings.only or runs[0].settings.exclude),
        timings=dict(timings),
        on_disk={
            **({} if several else parts[0].on_disk),
            **{name: project.root / name for name in own if os.path.isfile(project.root / name)},
        },
    )


def _read(path: str, project: Project, runs: Sequence[Run]) -> str:
    text = next(filter(None, (reader(run)(path) for run in runs)), "")
    return text or project.texts.get(project.root / path, "")
