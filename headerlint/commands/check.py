"""The main job: check every header of a target under each config."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from headerlint.catalog.platforms import parse_limits
from headerlint.commands.confirm import check_compiler, confirm
from headerlint.commands.files import check_writable
from headerlint.commands.gate import apply_gate, check_gate
from headerlint.commands.quick import left_out, plan_quick, with_shortcut_noted
from headerlint.commands.recall import Judgement, recall
from headerlint.commands.selection import Selection, Targets, select
from headerlint.context.offers import offers_of, version_of
from headerlint.context.run import Run, open_run, open_source
from headerlint.errors import SettingsError
from headerlint.inputs.headers import notice_about
from headerlint.inputs.projects import Revision
from headerlint.model.facts import Extract
from headerlint.model.report import HeaderRow, Progress, Report, excluded_row, silent
from headerlint.model.target import Target
from headerlint.settings import Settings, load_settings
from headerlint.settings.loading import override
from headerlint.settings.options import Options
from headerlint.triage.identity import merge


def check(
    target: Targets = None,
    settings: Settings | None = None,
    *,
    progress: Progress = silent,
    **options: Unpack[Options],
) -> Report:
    """Checks a folder, an archive, header files, or with `package=NAME` an installed distribution.

    `options` are fields of `Settings`, and win over `settings`, which default to those of the
    nearest settings file. Bad input raises `HeaderlintError`.
    """
    settings = override(settings or load_settings(), options)
    check_gate(settings)
    check_compiler(settings)
    if settings.suggest_patch:
        check_writable(settings.suggest_patch)
    selection = select(target, settings)
    report, fixed = _check(selection, settings, progress)
    if not fixed:
        return report
    report, _ = _check(selection, replace(settings, fix=False, suggest_patch=None), progress)
    notices = notice_about([os.path.relpath(file) for file in fixed], "Fixed, and checked again")
    return replace(report, notices=(*report.notices, *notices))


def _check(
    selection: Selection, settings: Settings, progress: Progress
) -> tuple[Report, list[Path]]:
    """Checks once. Returns the report, and the files that `--fix` has edited since."""
    with open_source(
        selection.source, settings, Revision(None) if settings.since else None
    ) as whole:
        target = selection.applied_to(whole)
        if target.focus == frozenset():
            empty = Report(target=target.name, configs=(), headers=(), findings=(), partial=True)
            return replace(empty, notices=target.notices), []
        if settings.fix:
            from headerlint.commands.patch import check_fixable

            check_fixable(target, settings)
        if settings.since:
            report = _since(selection, target, settings, progress)
        else:
            with open_run(target, settings, progress) as run:
                report = _check_run(run)
                # A patch may be proved on the selected headers; an edit must be on all its readers.
                is_proof_enough = not (settings.fix and (run.partial or run.quick))
                if (settings.fix or settings.suggest_patch) and is_proof_enough:
                    from headerlint.commands.patch import mend

                    return report, mend(report, run)
        if not (settings.fix or settings.suggest_patch):
            return report, []
        from headerlint.commands.patch import mend_with_readers

        return report, mend_with_readers(report, whole, settings, progress)


def _check_run(run: Run) -> Report:
    settings = run.settings
    if settings.quick:
        plan_quick(run)
    # Fixes and the API are made from the records, which a recalled judgement lacks.
    needs_records = settings.suggest_patch or settings.fix or settings.with_api
    judgement = _judge(run) if needs_records else recall(run, _judge)
    report = with_shortcut_noted(apply_gate(confirm(_report(run, judgement), run), run), run)
    if settings.with_api:
        from headerlint.checks.api.reading import stored_api

        report = replace(report, api=stored_api(run))
    return replace(report, timings=dict(run.engine.timings), layers=run.engine.layers)


def _since(selection: Selection, new: Target, settings: Settings, progress: Progress) -> Report:
    """Compares the target with itself at the merge base."""
    from headerlint.commands.diff import diff

    if isinstance(selection.source, Target) or settings.package:
        raise SettingsError("--since needs a checkout or its build folder, given by its path.")
    with open_source(selection.source, settings, Revision(settings.since, merge_base=True)) as old:
        return diff(replace(old, focus=new.focus), new, settings, progress=progress)


def examine(run: Run, *, with_releases: bool = False) -> Report:
    """Records the run and applies its rules. No ignore, severity or baseline is applied yet.

    `with_releases` also records what the rules that compare two releases will need.
    """
    return _report(run, _judge(run, with_releases))


def _judge(run: Run, with_releases: bool = False) -> Judgement:
    # Imported here, so that a run whose judgement is recalled loads none of it.
    from headerlint.checks.compile.compilers import compiler_contexts, fit_compilers
    from headerlint.checks.compile.context import config_contexts, record_run
    from headerlint.checks.compile.coverage import shortfall
    from headerlint.checks.link.shipped import named_files
    from headerlint.checks.modes.promised import check_language, coverage, mode_contexts
    from headerlint.checks.package.consumer import check_tools
    from headerlint.checks.registry import needed_extracts
    from headerlint.checks.stages import contexts_of
    from headerlint.context.coverage import with_emptied
    from headerlint.triage.stage import run_rules

    if run.settings.link:
        # Bad link options are refused now, before the long part of the run.
        parse_limits(run.settings.max_symbol_versions)
        named_files(run.settings.libs)
    invocations, unfit = fit_compilers(run)  # So is a compiler that fits no config.
    check_language(run)
    if run.settings.consumer:
        check_tools(run)
    extracts = needed_extracts(run, with_releases=with_releases)
    record_run(run, extracts | {Extract.API} if run.settings.with_api else extracts)
    configs = config_contexts(run)
    rows: list[HeaderRow] = []
    for config in configs:
        name = config.facts.setup.name
        skipped = dict.fromkeys(run.excluded, "matches an exclude pattern")
        skipped |= left_out(run, name)
        excluded = [excluded_row(header, name, reason) for header, reason in skipped.items()]
        unread = config.facts.graph.skipped
        own = (with_emptied(row, unread, config.names) for row in config.verdicts.rows)
        rows += sorted([*own, *excluded], key=lambda row: row.path)
    modes = mode_contexts(run, configs)
    for mode in (each for each in modes if not each.modes):
        rows += (with_emptied(row, mode.skipped, mode.names) for row in mode.rows)
    results = run_rules(contexts_of(run, configs, modes), run.rules)
    shown = [row for config in configs for row in config.verdicts.roles]
    surface = {row.path: row for row in (*run.context.surface.rows(run.headers), *shown)}
    notices = [notice for config in configs for notice in config.verdicts.notices]
    compilers = compiler_contexts(configs, invocations)
    real = run_rules(compilers, run.rules)
    notices += shortfall(run, rows, rejected={finding.path for finding in real.findings})
    return Judgement(
        headers=tuple(rows),
        findings=merge([*results.findings, *real.findings]),
        notices=(*dict.fromkeys(notices), *results.notices, *unfit, *real.notices),
        surface=tuple(sorted(surface.values())),
        compilers=tuple(compiler.row for compiler in compilers),
        modes=tuple(mode.row for mode in modes if mode.modes),
        coverage=coverage(run, modes),
        rules=tuple(sorted(results.ran)),
    )


def _report(run: Run, judgement: Judgement) -> Report:
    target = run.target
    return Report(
        target=target.name,
        configs=run.config_rows,
        headers=judgement.headers,
        findings=judgement.findings,
        notices=(*target.notices, *judgement.notices),
        rules=judgement.rules,
        surface=judgement.surface,
        compilers=judgement.compilers,
        version=version_of(target),
        offers=offers_of(target),
        modes=judgement.modes,
        coverage=judgement.coverage,
        partial=run.partial,
        quick=bool(run.quick),
        only=run.settings.only,
        names_configs=bool(run.settings.configs),
        fail_on=run.settings.fail_on,
        source_map=run.source_map,
        on_disk=target.sources if target.temporary else {**target.files, **target.libraries},
    )
