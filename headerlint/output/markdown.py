"""Markdown for a pull request's comment or a CI step's summary: the verdict comes first."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from headerlint.catalog.rules import load_rules
from headerlint.model.report import Command, Finding, Report, Status
from headerlint.model.wording import count
from headerlint.output import overview, tables
from headerlint.output.escape import visible, without_leading_commands
from headerlint.output.places import excerpt, source_place
from headerlint.output.selection import Section, by_importance, sections
from headerlint.output.wording import (
    declarations,
    details,
    headline,
    outcome,
    sentences,
    split_code,
    title,
    totals,
    where,
)

SIZE_LIMIT = 1_000_000
"""Bytes. GitHub drops a step's summary above 1 MiB."""

_CUT = "**The rest is cut to fit a step's summary.** The `html` and `json` formats hold it all."
_LINES_IN_A_LIST = 20
_MARKUP = re.compile(r"[\\`*_\[\]|~$#!]")
# What GitHub would make a link, a mention or an emoji of reads best as code anyway.
_CODE_LIKE = re.compile(r"(?<!\S)(\S*(?:[@/]|www\.|:\w)\S*?)(?=[,:;.]?(?:\s|$))")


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
    yield f"## headerlint: {_code(title(report))}"
    yield f"**{outcome(report)}**: {totals(report)}."
    if answer := overview.answer(report):
        yield _bullets((f"**{label}:** {_prose(text)}" for label, text in answer), 0)
    for notice in report.notices:
        label = "Incomplete" if notice.incomplete else "Notice"
        yield f"> **{label}:** {_prose(notice.message)}"
    summaries = (
        tables.release_table,
        tables.status_table,
        overview.folder_table,
        tables.rule_table,
    )
    yield from (_table(table) for summary in summaries if (table := summary(report)).rows)
    unchecked = [
        f"{_code(row.path)} under {_code(row.config)}: {_prose(row.reason or '')}"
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
    yield from _release_notes(changes)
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
    yield f"### {_code(section.rule)}: {count(section.size, new + section.severity)}"
    for finding in section.full:
        yield f"**{_place(finding, report)}**: {_prose(headline(finding, report))}"
        if source := excerpt(finding):
            before, marked, after = map(_text, (source.before, source.marked, source.after))
            yield f"<pre>{before}{f'<b>{marked}</b>' if marked else ''}{after}</pre>"
        lines = [f"**{label}:** {_code(text)}" for label, text in declarations(finding)]
        lines += [f"**{d.label}:** {_prose(d.text)}" for d in details(finding)]
        if verbose and finding.excuse:
            lines.append(f"**excuse:** {_code(finding.excuse)}")
        if lines:
            yield _bullets(lines, 0)
    if section.brief or section.left_out:
        if section.full:
            yield "Also:"
        yield _bullets((_line(finding, report) for finding in section.brief), section.left_out)


def _release_notes(changes: Sequence[Finding]) -> Iterator[str]:
    """The API's changes under each header, for a reader who has never heard of headerlint."""
    rules = load_rules()
    by_heading = defaultdict(list)
    for finding in sorted(changes, key=lambda f: (f.severity.rank, f.path, f.line)):
        rule = rules.get(finding.rule)
        by_heading[(rule and rule.heading) or finding.rule].append(finding)
    for heading, findings in by_heading.items():
        yield f"## {_escape(heading)}"
        for path, group in groupby(sorted(findings, key=attrgetter("path")), attrgetter("path")):
            yield f"### {_code(path)}"
            yield from map(_change, group)


def _change(finding: Finding) -> str:
    message = _prose(sentences(finding.message[:1].upper() + finding.message[1:]))
    remarks = [f"  - {_prose(remark)}" for remark in finding.remarks]
    signs = {"was": "-", "now": "+"}
    # Each line starts with a sign, so no declaration can close the fence.
    code = [f"  {signs[label]} {visible(text)}" for label, text in declarations(finding, True)]
    return "\n".join([f"- {message}", *remarks, "  ```diff", *code, "  ```"])


def _line(finding: Finding, report: Report) -> str:
    return f"{_place(finding, report)}: {_prose(headline(finding, report))}"


def _lines(findings: Sequence[Finding], report: Report) -> list[str]:
    return [f"{_code(f.rule)} {_line(f, report)}" for f in by_importance(findings)]


def _list(heading: str, lines: Sequence[str], limit: int | None) -> Iterator[str]:
    if lines:
        yield f"### {heading} ({len(lines):,})"
        yield _bullets(lines[:limit], len(lines) - len(lines[:limit]))


def _bullets(lines: Iterable[str], left_out: int) -> str:
    rest = [f"and {left_out:,} more"] if left_out else []
    return "\n".join(f"- {line}" for line in (*lines, *rest))


def _table(table: tables.Table) -> str:
    rows = [
        [_prose(column) for column in table.columns],
        ["--:" if isinstance(cell, int) else ":--" for cell in table.rows[0]],
        *([f"{c:,}" if isinstance(c, int) else _prose(c) for c in row] for row in table.rows),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _place(finding: Finding, report: Report) -> str:
    if not finding.path:
        return "in several headers"
    place = source_place(finding.path, finding.line, report)
    return _code(where(place.path, place.line, finding.column))


def _prose(text: str) -> str:
    result = ""
    for piece, is_code in split_code(visible(text)):
        for index, part in enumerate(["", piece] if is_code else _CODE_LIKE.split(piece)):
            result += _code(part, result.endswith("`")) if index % 2 else _escape(part)
    return result


def _code(text: str, after_backtick: bool = False) -> str:
    """Inline code: backticks where they are safe in any renderer and in a table, else `<code>`."""
    text = visible(text)
    if after_backtick or not text or text != text.strip() or re.search(r"[`<>|]", text):
        return f"<code>{_escape(text)}</code>"
    return f"`{text}`"


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _text(text))


def _text(text: str) -> str:
    return html.escape(visible(text), quote=False)
