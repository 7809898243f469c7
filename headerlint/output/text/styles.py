"""Colours from the terminal's own palette, so that they suit light and dark themes alike."""

from rich.style import Style

from headerlint.model.report import Severity, Status

BOLD = Style(bold=True)
DIM = Style(dim=True)
GUTTER = Style(color="blue", bold=True)
GOOD = Style(color="green", bold=True)
INCOMPLETE = Style(color="magenta", bold=True)

SEVERITY = {
    Severity.ERROR: Style(color="red", bold=True),
    Severity.WARNING: Style(color="yellow", bold=True),
    Severity.NOTE: Style(color="cyan", bold=True),
}
OUTCOME = {0: GOOD, 1: SEVERITY[Severity.ERROR], 3: INCOMPLETE}
COLUMN: dict[str, Style] = {
    Status.CLEAN: Style(color="green"),
    Status.FAILED: SEVERITY[Severity.ERROR],
    Status.UNCHECKED: INCOMPLETE,
    **{f"{severity}s": style for severity, style in SEVERITY.items()},
}
