"""A summary table on a terminal. No figure is ever cut, however narrow the window."""

from collections.abc import Sequence
from functools import partial

from rich.cells import cell_len

from headerlint.output.tables import Cell, Table
from headerlint.output.text import styles
from headerlint.output.text.page import Page, Span

_GAP = "  "
_Rows = Sequence[Sequence[tuple[Span, bool]]]
"""Each cell, with whether it is a figure."""


def add_table(page: Page, table: Table) -> None:
    """A table that is too wide is turned on its side, if that makes it narrower."""
    if not table.rows:
        return
    rows: _Rows = [
        [(Span(page.shown(name), styles.BOLD), False) for name in table.columns],
        *([*map(partial(_entry, page), table.columns, row)] for row in table.rows),
    ]
    if page.width is not None and _width(rows) > page.width:
        rows = min(rows, list(zip(*rows, strict=True)), key=_width)
    page.blank()
    widths = _column_widths(rows)
    for row in rows:
        spans = []
        for (text, _), width, (_, is_figure) in zip(row, widths, rows[-1], strict=True):
            padding = " " * (width - cell_len(text.text))
            if is_figure:
                spans += [Span(padding), text, Span(_GAP)]
            else:
                spans += [text, Span(padding + _GAP)]
        page.line(*spans[: -1 if row[-1][0].text else -3])


def _entry(page: Page, column: str, cell: Cell) -> tuple[Span, bool]:
    if isinstance(cell, str):
        return Span(page.shown(cell)), False
    return Span(f"{cell:,}", styles.COLUMN.get(column) if cell else styles.DIM), True


def _column_widths(rows: _Rows) -> list[int]:
    return [max(cell_len(span.text) for span, _ in column) for column in zip(*rows, strict=True)]


def _width(rows: _Rows) -> int:
    return sum(_column_widths(rows)) + len(_GAP) * (len(rows[0]) - 1)
