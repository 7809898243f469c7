"""The report for a terminal: findings first, and the verdict last, where the eye rests."""

from collections.abc import Sequence
from io import StringIO

from rich.console import Console
from rich.style import Style

from headerlint.model.report import Command, Finding, Report, Role, Status
from headerlint.model.wording import count
from headerlint.output import overview, tables
from headerlint.output.selection import Section, by_importance, sections
from headerlint.output.text import styles
from headerlint.output.text.findings import add_in_full, add_on_one_line
from headerlint.output.text.page import Page, Span, add_table, prose
from headerlint.output.wording import next_step, outcome, title, totals

_LINES_IN_A_LIST = 20
_FINDINGS_BEFORE_RULE_TABLE = 10
_SET_ASIDE = {
    Status.BACKEND: "Backend headers",
    Status.FRAGMENT: "Fragments",
    Status.EXCLUDED: "Excluded",
}


def print_report(report: Report, console: Console, verbose: bool = False) -> None:
    """Prints the report. Without `verbose`, a long one is cut to a few minutes' reading."""
    page = Page(console)
    found = sections(report, verbose)
    _add_findings(page, found, report, verbose)
    limit = None if verbose else _LINES_IN_A_LIST
    _add_list(page, report, report.fixed, "Fixed", limit)
    _add_list(page, report, report.stale, "In the baseline, but no longer found", limit)
    if verbose:
        known = [finding for finding in report.findings if finding.baselined]
        for heading, silenced in (("Known from the baseline", known), ("Ignored", report.ignored)):
            if silenced:
                _add_heading(page, heading, len(silenced))
            for finding in by_importance(silenced):
                add_in_full(page, finding, report, verbose)
        for status, heading in _SET_ASIDE.items():
            _add_headers(page, report, status, heading, limit=None)
        _add_surface(page, report)
    _add_headers(page, report, Status.UNCHECKED, "Could not be checked", limit)
    _add_notices(page, report)
    _add_summary(page, found, report)
    if not verbose:
        _add_what_verbose_adds(page, found, report)
    elif report.layers:
        page.wrapped(*prose(report.layers, styles.DIM), indent=2)
    colour = styles.OUTCOME[report.exit_code]
    verdict = Span(outcome(report), colour), Span(f": {totals(report)}. ", styles.BOLD)
    page.wrapped(*verdict, *prose(next_step(report)), indent=2)
    page.print()


def render_text(report: Report, verbose: bool = False) -> str:
    """The text report for a file: no colour, and no line wrapped."""
    stream = StringIO()
    plain = Console(file=stream, force_terminal=False, force_jupyter=False, color_system=None)
    print_report(report, plain, verbose)
    return stream.getvalue()


def _add_findings(page: Page, found: Sequence[Section], report: Report, verbose: bool) -> None:
    if report.command is not Command.DIFF:
        _add_sections(page, found, report, verbose)
        return
    for heading, removal in (("New", False), ("Removed", True)):
        if part := [section for section in found if section.is_removal is removal]:
            _add_heading(page, heading, sum(section.size for section in part))
            _add_sections(page, part, report, verbose)


def _add_sections(page: Page, found: Sequence[Section], report: Report, verbose: bool) -> None:
    for section in found:
        for finding in section.full:
            add_in_full(page, finding, report, verbose)
        if section.brief:
            rest = len(section.brief) + section.left_out
            page.blank()
            page.wrapped(
                Span(f"{section.severity}[{section.rule}]", styles.SEVERITY[section.severity]),
                Span(f": {count(rest, 'more finding' if section.full else 'finding')}"),
            )
            for finding in section.brief:
                add_on_one_line(page, finding, report)
            _add_rest(page, section.left_out)


def _add_list(
    page: Page, report: Report, gone: Sequence[Finding], heading: str, limit: int | None
) -> None:
    if gone:
        _add_heading(page, heading, len(gone), styles.GOOD)
        shown = by_importance(gone)[:limit]
        for finding in shown:
            add_on_one_line(page, finding, report, named=True)
        _add_rest(page, len(gone) - len(shown))


def _add_headers(
    page: Page, report: Report, status: Status, heading: str, limit: int | None
) -> None:
    configs: dict[tuple[str, str], list[str]] = {}
    for row in report.headers:
        if row.status is status:
            name = tables.column_name(row.config, row.release)
            configs.setdefault((row.path, row.reason or status), []).append(name)
    if not configs:
        return
    colour = styles.INCOMPLETE if status is Status.UNCHECKED else styles.BOLD
    _add_heading(page, heading, len({path for path, _ in configs}), colour)
    shown = sorted(configs.items())[:limit]
    for (path, reason), names in shown:
        under = Span(f" ({', '.join(names)})", styles.DIM)
        page.wrapped(Span(f"  {path}: "), *prose(reason), under, indent=6)
    _add_rest(page, len(configs) - len(shown))


def _add_surface(page: Page, report: Report) -> None:
    for role in Role:
        if rows := [row for row in report.surface if row.role is role]:
            _add_heading(page, f"Role: {role}", len(rows))
            for row in rows:
                page.wrapped(Span(f"  {row.path}: "), *prose(row.reason), indent=6)


def _add_notices(page: Page, report: Report) -> None:
    page.blank()
    for notice in report.notices:
        if notice.incomplete:
            label = Span("incomplete: ", styles.INCOMPLETE)
        else:
            label = Span("notice: ", styles.BOLD)
        page.wrapped(label, *prose(notice.message), indent=2)


def _add_summary(page: Page, found: Sequence[Section], report: Report) -> None:
    page.blank()
    part = " (selected headers only)" if report.partial and report.command is Command.CHECK else ""
    page.wrapped(Span(title(report), styles.BOLD), Span(part), indent=2)
    if (
        report.wrote_baseline
        or sum(section.size for section in found) > _FINDINGS_BEFORE_RULE_TABLE
    ):
        add_table(page, tables.rule_table(report))
    add_table(page, overview.folder_table(report))
    add_table(page, tables.status_table(report))
    add_table(page, tables.release_table(report))
    page.blank()
    for label, text in overview.answer(report):
        page.wrapped(Span(f"{label}: ", styles.BOLD), *prose(text), indent=2)
    page.blank()


def _add_what_verbose_adds(page: Page, found: Sequence[Section], report: Report) -> None:
    cut = sum(section.left_out for section in found)
    cut += sum(len(gone[_LINES_IN_A_LIST:]) for gone in (report.fixed, report.stale))
    known = sum(finding.baselined for finding in report.findings)
    brief = sum(bool(finding.source) for section in found for finding in section.brief)
    aside = len({row.path for row in report.headers if row.status in _SET_ASIDE})
    extras = [
        text
        for present, text in (
            (cut, count(cut, "more finding")),
            (brief, "every source line and fix"),
            (known, count(known, "known finding")),
            (len(report.ignored), count(len(report.ignored), "ignored finding")),
            (aside, f"the reason for {count(aside, 'header')} set aside"),
        )
        if present
    ]
    if extras:
        listed = ", and ".join(filter(None, (", ".join(extras[:-1]), extras[-1])))
        page.wrapped(Span(f"--verbose adds {listed}.", styles.DIM), indent=2)


def _add_heading(page: Page, text: str, number: int, colour: Style = styles.BOLD) -> None:
    page.blank()
    page.wrapped(Span(f"{text} ({number:,})", colour + Style(underline=True)))


def _add_rest(page: Page, number: int) -> None:
    if number:
        page.line(Span(f"  ... and {number:,} more", styles.DIM))
