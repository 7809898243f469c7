"""One finding on a terminal: in full, as a compiler shows it, or on one line."""

from rich.cells import cell_len, chop_cells
from rich.style import Style

from headerlint.model.report import Finding, Report
from headerlint.model.wording import count
from headerlint.output.places import Excerpt, excerpt, from_working_directory
from headerlint.output.text import styles
from headerlint.output.text.page import Page, Span, prose
from headerlint.output.wording import FIX, declarations, details, headline, scope, where

_LEAST_SOURCE_WIDTH = 24
_CUT = "..."


def add_in_full(page: Page, finding: Finding, report: Report, verbose: bool) -> None:
    colour = styles.SEVERITY[finding.severity]
    margin = " " * max(2, len(str(finding.line)))
    page.blank()
    page.wrapped(
        Span(f"{finding.severity}[{finding.rule}]", colour),
        Span(": ", styles.BOLD),
        *prose(finding.message, styles.BOLD),
        indent=4,
    )
    page.line(Span(f"{margin}--> ", styles.GUTTER), _location(finding, report))
    if source := excerpt(finding):
        page.line(Span(f"{margin} |", styles.GUTTER))
        _add_source(page, source, str(finding.line).rjust(len(margin)), colour)
    bullet, indent = Span(f"{margin} = ", styles.GUTTER), len(margin) + 5
    if limited := scope(finding, report):
        page.wrapped(bullet, Span(limited, colour), indent=indent)
    for label, text in declarations(finding, verbose):
        page.wrapped(bullet, Span(f"{label}: ", styles.BOLD), Span(text), indent=indent)
    for detail in details(finding, verbose):
        lead = Span(f"{detail.label}: ", styles.GOOD if detail.label == FIX else styles.BOLD)
        page.wrapped(bullet, lead, *prose(detail.text), indent=indent)
        if code := " ".join(detail.source.split()):
            cut = _head(page.shown(code), _room(page, indent + 2))
            page.line(Span(f"{' ' * indent}| ", styles.GUTTER), Span(cut, styles.DIM))


def add_on_one_line(page: Page, finding: Finding, report: Report, named: bool = False) -> None:
    """Adds the finding on one line. `named` adds the rule, where no heading gives it."""
    spans = [Span("  ")]
    if finding.path:
        spans += [_location(finding, report), Span(": ")]
    if named:
        spans.append(Span(f"[{finding.rule}] ", styles.BOLD))
    spans += prose(headline(finding, report))
    if len(finding.affected) > 1:
        spans.append(Span(f" [{count(len(finding.affected), 'header')}]", styles.DIM))
    if finding.used_at:
        first = finding.used_at[0]
        spans.append(Span(f" [used at {where(first.path, first.line)}]", styles.DIM))
    page.wrapped(*spans, indent=6)


def _location(finding: Finding, report: Report) -> Span:
    """Gives the finding's place as a path that editors open, and a link that terminals follow."""
    path = from_working_directory(finding.path, report) or finding.path or report.target
    file = report.on_disk.get(finding.path)
    link = Style(link=file.absolute().as_uri()) if file else None
    return Span(where(path, finding.line, finding.column), link)


def _add_source(page: Page, source: Excerpt, number: str, colour: Style) -> None:
    room = _room(page, len(number) + 3)
    before, after = page.shown(source.before), page.shown(source.after)
    marked = _head(page.shown(source.marked), room - 2 * len(_CUT))
    room -= cell_len(marked)
    before = _tail(before, room - min(cell_len(after), max(room // 3, len(_CUT))))
    after = _head(after, room - cell_len(before))
    page.line(Span(f"{number} | ", styles.GUTTER), Span(before), Span(marked, colour), Span(after))
    if marked:
        page.line(
            Span(f"{' ' * len(number)} | ", styles.GUTTER),
            Span(" " * cell_len(before) + "^" * max(1, cell_len(marked)), colour),
        )


def _room(page: Page, margin: int) -> int:
    return max((page.width or 160) - margin, _LEAST_SOURCE_WIDTH)


def _head(text: str, room: int) -> str:
    if cell_len(text) <= room:
        return text
    return (chop_cells(text, room - len(_CUT))[0] if room > len(_CUT) + 1 else "") + _CUT


def _tail(text: str, room: int) -> str:
    return _head(text[::-1], room)[::-1]
