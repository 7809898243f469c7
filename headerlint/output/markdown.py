"""Markdown for a pull request's comment or a CI step's summary: the verdict comes first."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from headerlint.catalog.rules import Trait, has_trait
from headerlint.model.report import Command, Finding, Report, Status
from headerlint.model.wording import count
from headerlint.output import overview, tables
from headerlint.output.escape import without_leading_commands
from headerlint.output.markup import as_code, as_prose, as_text
from headerlint.output.notes import change_blocks
from headerlint.output.places import excerpt, source_place
from headerlint.output.selection import Section, by_importance, sections
from headerlint.output.wording import (
    declarations,
    details,
    headline,
    outcome,
    title,
    totals,
    where,
)

SIZE_LIMIT = 1_000_000
"""Bytes. GitHub drops a step's summary above 1 MiB."""

_CUT = "**The rest is cut to fit a step's summary.** The `html` and `json` formats hold it all."
_LINES_IN_A_LIST = 20


def render_markdown(report: Report, verbose: bool = False) -> str:
    """Writes the report as Markdown. Without `verbose` it has the text report's findings."""
    blocks = []
    room = SIZE_LIMIT - len(_CUT) - 2
    for block in map(without_leading_commands, _blocks(report, verbose)):
        room -= len(block.encode()) + 2
        if room < 0:
            blocks.append(_CUT)
            break
        blocks.append(block)
    return "\n\n".join(blocks) + "\n"


def _blocks(report: Report, verbose: bool) -> Iterator[str]:
    limit = None if verbose else _LINES_IN_A_LIST
    yield f"## headerlint: {as_code(title(report))}"
    yield f"**{outcome(report)}**: {totals(report)}."
    if answer := overview.answer(report):
        yield _bullets((f"**{label}:** {as_prose(text)}" for label, text in answer), 0)
    for notice in report.notices:
        label = "Incomplete" if notice.incomplete else "Notice"
        yield f"> **{label}:** {as_prose(notice.message)}"
    summaries = (
        tables.release_table,
        tables.status_table,
        overview.folder_table,
        tables.rule_table,
    )
    yield from (_table(table) for summary in summaries if (table := summary(report)).rows)
    unchecked = [
        f"{as_code(row.path)} under {as_code(row.config)}: {as_prose(row.reason or '')}"
        for row in report.headers
        if row.status is Status.UNCHECKED
    ]
    yield from _list("Could not be checked", unchecked, limit)
    # Release notes must list every change, so these are never cut.
    changes = [f for f in report.findings if f.changes and report.command is Command.DIFF]
    others = tuple(f for f in report.findings if not (changes and f.changes))
    found = sections(replace(report, findings=others), verbose)
    for section in found:
        yield from _section(section, report, verbose)
    if changes:
        is_breaking = any(has_trait(each.rule, Trait.NEEDS_MAJOR) for each in changes)
        yield f"## {'Breaking changes' if is_breaking else 'Changes'} to the C++ API"
        yield from change_blocks(changes)
    yield from _list("Fixed", _lines(report.fixed, report), limit)
    yield from _list("In the baseline, but no longer found", _lines(report.stale, report), limit)
    if verbose:
        known = [finding for finding in report.findings if finding.baselined]
        yield from _list("Known from the baseline", _lines(known, report), limit)
        yield from _list("Ignored", _lines(report.ignored, report), limit)
    if left_out := sum(section.left_out for section in found):
        yield f"`--verbose` adds {count(left_out, 'more finding')}."


def _section(section: Section, report: Report, verbose: bool) -> Iterator[str]:
    if not section.full and not section.brief:
        return
    new = "new " if report.command is Command.DIFF and not section.is_removal else ""
    yield f"### {as_code(section.rule)}: {count(section.size, new + section.severity)}"
    for finding in section.full:
        yield f"**{_place(finding, report)}**: {as_prose(headline(finding, report))}"
        if source := excerpt(finding):
            before, marked, after = map(as_text, (source.before, source.marked, source.after))
            yield f"<pre>{before}{f'<b>{marked}</b>' if marked else ''}{after}</pre>"
        lines = [f"**{label}:** {as_code(text)}" for label, text in declarations(finding)]
        lines += [f"**{d.label}:** {as_prose(d.text)}" for d in details(finding)]
        if verbose and finding.excuse:
            lines.append(f"**excuse:** {as_code(finding.excuse)}")
        if lines:
            yield _bullets(lines, 0)
    if section.brief or section.left_out:
        if section.full:
            yield "Also:"
        yield _bullets((_line(finding, report) for finding in section.brief), section.left_out)


def _line(finding: Finding, report: Report) -> str:
    return f"{_place(finding, report)}: {as_prose(headline(finding, report))}"


def _lines(findings: Sequence[Finding], report: Report) -> list[str]:
    return [f"{as_code(f.rule)} {_line(f, report)}" for f in by_importance(findings)]


def _list(heading: str, lines: Sequence[str], limit: int | None) -> Iterator[str]:
    if lines:
        yield f"### {heading} ({len(lines):,})"
        yield _bullets(lines[:limit], len(lines) - len(lines[:limit]))


def _bullets(lines: Iterable[str], left_out: int) -> str:
    rest = [f"and {left_out:,} more"] if left_out else []
    return "\n".join(f"- {line}" for line in (*lines, *rest))


def _table(table: tables.Table) -> str:
    rows = [
        [as_prose(column) for column in table.columns],
        ["--:" if isinstance(cell, int) else ":--" for cell in table.rows[0]],
        *([f"{c:,}" if isinstance(c, int) else as_prose(c) for c in row] for row in table.rows),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _place(finding: Finding, report: Report) -> str:
    if not finding.path:
        return "in several headers"
    place = source_place(finding.path, finding.line, report)
    return as_code(where(place.path, place.line, finding.column))
