"""`--suggest-patch` and `--fix`: the mechanical fixes, each proved by a compile."""

import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from headerlint.checks.compile.context import config_contexts, record_run
from headerlint.checks.fixes import Fix, Patch, edits_by_file, faults_of
from headerlint.checks.registry import has_fix, needed_extracts
from headerlint.checks.trials import Trials, proposed_fixes
from headerlint.commands.files import check_writable, write_file
from headerlint.context.changes import Includers
from headerlint.context.copy import Copy
from headerlint.context.run import Run, open_run
from headerlint.cxx.edits import Edit, apply_edits
from headerlint.errors import HeaderlintError, TargetError
from headerlint.model.files import read_text
from headerlint.model.report import Finding, Progress, Report, SourceMap
from headerlint.model.scratch import scratch
from headerlint.model.target import Target, TargetKind
from headerlint.output.patch import format_patch, in_source, source_map_for
from headerlint.settings import Settings
from headerlint.triage.stage import run_rules


def check_fixable(target: Target, settings: Settings) -> None:
    """Refuses `--fix`, before a long run, for a target whose files are nobody's sources."""
    is_copy = target.temporary or target.kind is not TargetKind.PREFIX
    if is_copy and not (target.sources or settings.source_map):
        raise TargetError(
            f"--fix edits source files, and {target.name} is a package.",
            "Give the checkout or its build folder, set `source-map`, or use --suggest-patch.",
        )


def mend_with_readers(
    report: Report, target: Target, settings: Settings, progress: Progress
) -> list[Path]:
    """As `mend`, in a new run over every header that fixing the findings could affect."""
    fixable = [finding for finding in report.findings if has_fix(finding.rule)]
    paths = {fault.path for finding in fixable for fault in faults_of(finding)}
    readers = replace(target, focus=frozenset(Includers(target).readers(paths)))
    with open_run(readers, replace(settings, only=(), quick=False), progress) as run:
        record_run(run, needed_extracts(run))
        return mend(report, run)


def mend(report: Report, run: Run) -> list[Path]:
    """Writes the patch, or the fixes themselves, as the settings ask. Returns the edited files."""
    patch, generated = _prove(report, run)
    if run.settings.suggest_patch:
        text = format_patch(patch, generated, run)
        write_file(run.settings.suggest_patch, text.encode(errors="surrogateescape"))
    return _apply(patch, run) if run.settings.fix else []


def _prove(report: Report, run: Run) -> tuple[Patch, list[Fix]]:
    """Tries the fixes for a report's findings. Those of generated headers are given apart."""
    contexts = {context.facts.setup.name: context for context in config_contexts(run)}
    proposed = proposed_fixes(contexts, report.findings)
    # A link is fixed through the file that it names, which has the same finding.
    fixes = [fix for fix in proposed if fix.fault.path not in run.target.aliases]
    generated = [fix for fix in fixes if run.context.is_generated(fix.fault.path)]
    patch = Patch()
    if fixes := [fix for fix in fixes if not run.context.is_generated(fix.fault.path)]:
        try:
            with scratch() as folder:
                patch = Trials(run, Copy(run, folder), contexts, _judge).prove(fixes)
        except OSError as error:
            hint = "Fixes are tried on a copy of the headers. Set TMPDIR to a folder with room."
            raise HeaderlintError(f"Cannot try the fixes: {error}.", hint) from error
    return patch, generated


def _judge(run: Run, rules: Collection[str]) -> tuple[list[Finding], bool]:
    results = run_rules(config_contexts(run), rules)
    return results.findings, not results.notices


def _apply(patch: Patch, run: Run) -> list[Path]:
    """Edits the sources. Fixes are proved together, so none is written unless all can be."""
    edits = edits_by_file(patch.offered)
    source_map = SourceMap() if run.target.sources else source_map_for(run, edits)
    fixed: dict[Path, bytes] = {}
    for path in sorted(edits):
        file = run.target.sources.get(path, run.target.files[path])
        file = Path(source_map.path(path)) if source_map.prefixes else file
        check_writable(file)
        fixed[file] = _edited(file, run, path, edits[path], source_map)
    for file, content in fixed.items():
        write_file(file, content)
    return list(fixed)


def _edited(file: Path, run: Run, path: str, edits: set[Edit], source_map: SourceMap) -> bytes:
    checked, moved = in_source(run, path, edits, source_map)
    # A file that is checked where it lies has changed if it differs from what the rules read.
    is_as_read = read_text(run.target.files[path]) == run.context.names.text(path)
    if not (is_as_read and os.path.isfile(file) and file.read_bytes() == checked):
        raise TargetError(
            f"Nothing was fixed: {file} is not the text that was checked as {path}.",
            "If it was edited during the run, run again. Otherwise use --suggest-patch.",
        )
    return apply_edits(checked, moved)
