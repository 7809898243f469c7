"""What a `--quick` check leaves out, and how the report accounts for it."""

from dataclasses import replace

from headerlint.commands.gate import applied_baseline
from headerlint.context.regression import CompileResult
from headerlint.context.run import Run
from headerlint.engine import Quick
from headerlint.gate.baseline import Baseline
from headerlint.model.report import Notice, Report, Status
from headerlint.model.wording import count

_KNOWN = "it fails alone in the baseline, so a quick run does not compile it again"
_BEHIND = "it includes a header that has stopped compiling, so a quick run does not compile it"


def plan_quick(run: Run) -> None:
    """Tells the run which headers the baseline knows, and which are always compiled alone."""
    baseline = applied_baseline(run.settings) or Baseline()
    entry_points = frozenset(run.context.surface.entry_points)

    def plan(config: str) -> Quick:
        known = {header: baseline.result(header, config) for header in run.headers}

        def those(*results: CompileResult | None) -> frozenset[str]:
            return frozenset(header for header, was in known.items() if was in results)

        return Quick(
            known_failures=those(CompileResult.FRAGMENT, CompileResult.BROKEN) - entry_points,
            known_clean=those(CompileResult.CLEAN),
            always=entry_points | (those(None) if config in baseline.inventories else frozenset()),
        )

    run.quick = {setup.name: plan(setup.name) for setup in run.setups}
    run.known_faults = frozenset((entry.rule, entry.path) for entry in baseline.entries)


def left_out(run: Run, config: str) -> dict[str, str]:
    """The selected headers that were not compiled, each with the reason."""
    return {
        header: _KNOWN if header in run.quick[config].known_failures else _BEHIND
        for header in run.headers
        if header not in run.facts[config].outcomes
    }


def with_shortcut_noted(report: Report, run: Run) -> Report:
    """Adds a notice if a broken header's readers were left out.

    That is safe only if the header does fail the run. Otherwise the run is incomplete.
    """
    excluded = set(run.excluded)
    behind = {
        row.path
        for row in (report.headers if run.quick else ())
        if row.status is Status.EXCLUDED and row.compiles is None
        if row.path not in excluded and row.path not in run.quick[row.config].known_failures
    }
    if not behind:
        return report
    message = (
        f"{count(len(behind), 'header')} that include a newly broken one were not compiled. "
        "Fix it, or run without --quick."
    )
    notice = Notice(message=message, incomplete=not report.failing)
    return replace(report, notices=(*report.notices, notice))
