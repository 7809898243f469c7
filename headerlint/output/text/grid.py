"""A summary table on a terminal. No figure is ever cut, however narrow the window."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.style import Style

from headerlint.output.tables import Cell, Table
from headerlint.output.text import styles
from headerlint.output.text.page import Page, Span

_GAP = "  "


class _StyledCell(NamedTuple):
    text: str
    style: Style | None
    is_figure: bool = False


def add_table(page: Page, table: Table) -> None:
    """A table that is too wide is turned on its side, if that makes it narrower."""
    if not table.rows:
        return
    rows: Sequence[Sequence[_StyledCell]] = [
        [_StyledCell(page.shown(name), styles.BOLD) for name in table.columns],
        *(
            [_entry(page, *pair) for pair in zip(table.columns, row, strict=True)]
            for row in table.rows
        ),
    ]
    if page.width is not None and _width(rows) > page.width:
        rows = min(rows, list(zip(*rows, strict=True)), key=_width)
    page.blank()
    widths = _column_widths(rows)
    for row in rows:
        spans = []
        for entry, width, last in zip(row, widths, rows[-1], strict=True):
            padding, text = " " * (width - cell_len(entry.text)), Span(entry.text, entry.style)
            if last.is_figure:
                spans += [Span(padding), text, Span(_GAP)]
            else:
                spans += [text, Span(padding + _GAP)]
        page.line(*spans[:-1])


def _entry(page: Page, column: str, cell: Cell) -> _StyledCell:
    if isinstance(cell, str):
        return _StyledCell(page.shown(cell), None)
    return _StyledCell(
        f"{cell:,}", styles.COLUMN.get(column) if cell else styles.DIM, is_figure=True
    )


def _column_widths(rows: Sequence[Sequence[_StyledCell]]) -> list[int]:
    return [max(cell_len(entry.text) for entry in column) for column in zip(*rows, strict=True)]


def _width(rows: Sequence[Sequence[_StyledCell]]) -> int:
    return sum(_column_widths(rows)) + len(_GAP) * (len(rows[0]) - 1)
