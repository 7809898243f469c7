"""The main job: check every header of a target under each config."""

from dataclasses import replace
from functools import partial
from typing import Any

from headerlint.analysis.compile import judge
from headerlint.analysis.merge import merge
from headerlint.checks import hygiene
from headerlint.checks import link_rules as link
from headerlint.commands.confirm import check_compiler, confirm
from headerlint.commands.files import check_writable, write_file
from headerlint.commands.gate import apply_gate, check_gate
from headerlint.commands.recall import Judgement, recall
from headerlint.context.run import Run, Source, open_run
from headerlint.model.progress import Progress, silent
from headerlint.model.report import Finding, HeaderRow, Report, Status
from headerlint.settings import Settings, load_settings
from headerlint.settings.loading import override

_BETWEEN_RELEASES = frozenset({"header-removed", "export-removed"})


def check(
    target: Source = None,
    settings: Settings | None = None,
    *,
    progress: Progress = silent,
    **options: Any,
) -> Report:
    """Checks a folder or an archive, or with `package=NAME` an installed distribution.

    `options` are fields of `Settings`, and win over `settings`, which default to those of the
    nearest settings file. Bad input raises `HeaderlintError`.
    """
    settings = override(settings or load_settings(), options)
    check_gate(settings)
    check_compiler(settings)
    if settings.suggest_patch:
        check_writable(settings.suggest_patch)
    with open_run(target, settings, progress) as run:
        # A patch is made from the records, which a recalled judgement lacks.
        judgement = _judge(run) if settings.suggest_patch else recall(run, _judge)
        report = apply_gate(confirm(_report(run, judgement), run), run)
        if settings.suggest_patch:
            from headerlint.commands.patch import suggest_patch

            patch = suggest_patch(report, run)
            write_file(settings.suggest_patch, patch.encode(errors="surrogateescape"))
        return replace(report, timings=dict(run.engine.timings))


def examine(run: Run) -> Report:
    """Records the run and applies its rules. No ignore, severity or baseline is applied yet."""
    return _report(run, _judge(run))


def _judge(run: Run) -> Judgement:
    rows: list[HeaderRow] = []
    findings: list[Finding] = []
    for config, facts in run.record(hygiene.wanted(run) | link.wanted(run)).items():
        verdicts = judge(facts, run.context, partial(run.engine.record, facts.setup))
        findings += verdicts.findings
        excluded = [_excluded(header, config) for header in run.excluded]
        rows += sorted([*verdicts.rows, *excluded], key=lambda row: row.path)
    hygiene_findings, hygiene_notices = hygiene.hygiene_findings(run, rows)
    linked = link.link_findings(run)
    findings += [*hygiene_findings, *linked.findings]
    return Judgement(
        headers=tuple(rows),
        findings=merge([finding for finding in findings if finding.rule in run.rules]),
        notices=(*hygiene_notices, *linked.notices),
        rules=tuple(sorted(run.rules - _BETWEEN_RELEASES - linked.idle)),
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
        partial=run.partial,
        only=run.settings.only,
        fail_on=run.settings.fail_on,
        source_map=run.source_map,
        on_disk={} if target.temporary else {**target.files, **target.libraries},
    )


def _excluded(header: str, config: str) -> HeaderRow:
    return HeaderRow(
        path=header,
        config=config,
        status=Status.EXCLUDED,
        compiles=None,
        reason="matches an exclude pattern",
    )
