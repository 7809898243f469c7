"""`--suggest-patch`: a unified diff of the mechanical fixes, each proved by a compile."""

import tempfile
from collections.abc import Collection
from pathlib import Path

from headerlint.checks.compile.context import config_contexts
from headerlint.checks.fixes import Patch
from headerlint.checks.trials import Trials, proposed_fixes
from headerlint.context.copy import Copy
from headerlint.context.run import Run
from headerlint.errors import HeaderlintError
from headerlint.model.report import Finding, Report
from headerlint.output.patch import format_patch
from headerlint.triage.stage import run_rules


def suggest_patch(report: Report, run: Run) -> str:
    """The patch for a report's findings; empty if there is nothing to say."""
    contexts = {context.facts.setup.name: context for context in config_contexts(run)}
    proposed = proposed_fixes(contexts, report.findings)
    # A link is fixed through the file that it names, which has the same finding.
    fixes = [fix for fix in proposed if fix.fault.path not in run.target.aliases]
    generated = [fix for fix in fixes if run.context.is_generated(fix.fault.path)]
    patch = Patch()
    if fixes := [fix for fix in fixes if not run.context.is_generated(fix.fault.path)]:
        try:
            with tempfile.TemporaryDirectory(prefix="headerlint-patch-") as folder:
                patch = Trials(run, Copy(run, Path(folder)), contexts, _judge).prove(fixes)
        except OSError as error:
            hint = "Fixes are tried on a copy of the headers. Set TMPDIR to a folder with room."
            raise HeaderlintError(f"Cannot try the fixes: {error}.", hint) from error
    return format_patch(patch, generated, run)


def _judge(run: Run, rules: Collection[str]) -> tuple[list[Finding], bool]:
    results = run_rules(config_contexts(run), rules)
    return results.findings, not results.notices
