"""The report for a terminal."""

from io import StringIO

from rich.console import Console

from headerlint.model.report import Report
from headerlint.output.escape import for_terminal


def print_report(report: Report, console: Console, verbose: bool = False) -> None:
    for f in report.findings:
        line = f"{f.path}:{f.line}:{f.column}: {f.severity}[{f.rule}]: {f.message} ({f.help})"
        console.out(for_terminal(line), highlight=False)
    for notice in report.notices:
        console.out(for_terminal(notice.message), highlight=False)


def render_text(report: Report, verbose: bool = False) -> str:
    stream = StringIO()
    print_report(report, Console(file=stream, color_system=None, width=100), verbose)
    return stream.getvalue()
