"""A summary table on a terminal. No figure is ever cut, however narrow the window."""

from rich.cells import cell_len

from headerlint.output.tables import Cell, Table
from headerlint.output.text import styles
from headerlint.output.text.page import Page, Span

_GAP = "  "


def add_table(page: Page, table: Table) -> None:
    if not table.rows:
        return
    page.blank()
    texts = [[page.shown(_text(cell)) for cell in row] for row in (table.columns, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    if page.width is not None and sum(widths) + len(_GAP) * (len(widths) - 1) > page.width:
        _add_as_sentences(page, table)
        return
    numeric = [isinstance(cell, int) for cell in table.rows[0]]
    for index, row in enumerate(texts):
        spans = []
        for column, text in enumerate(row):
            padding = " " * (widths[column] - cell_len(text))
            style = styles.BOLD if index == 0 else styles.COLUMN.get(table.columns[column])
            cell = Span(text, styles.DIM if text == "0" else style)
            if numeric[column]:
                spans += [Span(padding), cell, Span(_GAP)]
            else:
                spans += [cell, Span(padding + _GAP)]
        page.line(*spans[:-1])


def _add_as_sentences(page: Page, table: Table) -> None:
    for name, *cells in table.rows:
        parts = [
            f"{_text(cell)} {column}" if isinstance(cell, int) else f"{column}: {cell}"
            for column, cell in zip(table.columns[1:], cells, strict=True)
        ]
        page.wrapped(Span(f"{name}: ", styles.BOLD), Span("; ".join(parts)), indent=2)


def _text(cell: Cell) -> str:
    return f"{cell:,}" if isinstance(cell, int) else cell
