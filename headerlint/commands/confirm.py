"""`--confirm-with`: a second opinion on each distinct failure, from a real compiler."""

from headerlint.context.run import Run
from headerlint.model.report import Report
from headerlint.settings import Settings


def check_compiler(settings: Settings) -> None:
    """Refuses, before a long run, a compiler that would turn out unusable after it."""
    if settings.confirm_with is None and not settings.compilers:
        return
    from headerlint.frontend.compilers.compiler import Compiler, find_compilers

    find_compilers(settings.compilers, settings.timeout)
    if settings.confirm_with is not None:
        Compiler.find(settings.confirm_with, "--confirm-with", settings.timeout)


def confirm(report: Report, run: Run) -> Report:
    """The report, with the verdict of the `--confirm-with` compiler on each failure."""
    name = run.settings.confirm_with
    if name is None:
        return report
    from headerlint.checks.compile.confirmation import with_opinions

    return with_opinions(report, run, name)
