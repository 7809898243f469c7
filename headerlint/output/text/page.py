"""Styled lines and tables that suit one terminal: its width, its encoding and its colours."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

from headerlint.output.escape import visible, without_leading_commands
from headerlint.output.tables import Cell, Table
from headerlint.output.text import styles
from headerlint.output.wording import split_code

_WIDEST = 120
_WORD = re.compile(r" +|[^ ]+")
_CODE_STYLE = Style(color="cyan")
_GAP = "  "


class Span(NamedTuple):
    text: str
    style: Style | None = None


_Rows = Sequence[Sequence[tuple[Span, bool]]]
"""Each cell, with whether it is a figure."""


class Page:
    """Collects lines for a console. All text is escaped, and none is parsed as markup."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._segments: list[Segment] = []
        self._encoding = console.encoding
        self._after_blank = True
        self.width = min(console.width, _WIDEST) if console.is_terminal else None
        """None in a file or a pipe, where whole lines serve grep best."""

    def shown(self, text: str) -> str:
        """The text as it will be printed."""
        return visible(text).encode(self._encoding, "backslashreplace").decode(self._encoding)

    def line(self, *spans: Span) -> None:
        """Adds a line that is never wrapped."""
        self._add([Span(self.shown(text), style) for text, style in spans])

    def wrapped(self, *spans: Span, indent: int = 0) -> None:
        """Adds prose, broken only at spaces, so that `path:line:column` stays in one piece."""
        shown = [Span(self.shown(text), style) for text, style in spans]
        if self.width is None:
            self._add(shown)
            return
        line: list[Span] = []
        used = 0
        for gap, word in _words(shown):
            size = sum(cell_len(span.text) for span in word)
            if line and used + len(gap.text) + size > self.width and used > indent:
                self._add(line)
                line, used, gap = [], 0, Span(" " * indent)
            line += [gap, *word]
            used += len(gap.text) + size
        self._add(line)

    def blank(self) -> None:
        """Adds one empty line between two blocks, however often it is asked for."""
        if not self._after_blank:
            self._segments.append(Segment.line())
        self._after_blank = True

    def print(self) -> None:
        self._console.print(Segments(self._segments), crop=False, end="")

    def _add(self, spans: list[Span]) -> None:
        plain = "".join(span.text for span in spans)
        inert = without_leading_commands(visible(plain))
        # Spans that are harmless apart may spell a CI command together.
        for text, style in spans if inert == plain else [Span(inert)]:
            self._segments.append(Segment(text, style))
        self._segments.append(Segment.line())
        self._after_blank = False


def prose(text: str, style: Style | None = None) -> list[Span]:
    """A sentence with what it quotes as code set off. The backticks stay, for plain output."""
    return [
        Span(f"`{piece}`", _CODE_STYLE + style) if is_code else Span(piece, style)
        for piece, is_code in split_code(text)
    ]


def _words(spans: Iterable[Span]) -> Iterator[tuple[Span, list[Span]]]:
    """Each word, which may change style midway, with the spaces before it."""
    gap = Span("")
    word: list[Span] = []
    for text, style in spans:
        for piece in _WORD.findall(text):
            if not piece.startswith(" "):
                word.append(Span(piece, style))
            elif word:
                yield gap, word
                gap, word = Span(piece, style), []
            else:
                gap = Span(gap.text + piece, style)
    yield gap, word


def add_table(page: Page, table: Table) -> None:
    """Adds a table. One that is too wide is turned on its side, if that makes it narrower."""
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
