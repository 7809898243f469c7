"""Renders a report, one module a format."""

from dataclasses import replace
from importlib import import_module

from headerlint.errors import SettingsError, suggest
from headerlint.model.report import Command, Report, SourceMap

FORMATS = ("text", "json", "sarif", "junit", "github", "gitlab", "markdown", "html", "gcc")
"""Each is a module of this package with a function `render_NAME`."""
DIFF_FORMATS = (*FORMATS, "notes")

_SHORTENED = ("text", "markdown", "sarif")


def check_format(format: str, command: str) -> None:
    """Refuses a format that the command cannot write."""
    if format not in DIFF_FORMATS:
        raise SettingsError(f"Unknown format '{format}'.", suggest(format, DIFF_FORMATS))
    if format not in FORMATS and command != Command.DIFF:
        raise SettingsError(f"The format '{format}' is for `diff`, which compares two releases.")


def render(
    report: Report, format: str, *, verbose: bool = False, source_map: SourceMap | None = None
) -> str:
    """The report as a document, to be written as UTF-8.

    `verbose` lifts the limits of the formats that shorten a long report, and `source_map`
    replaces the report's own.
    """
    check_format(format, report.command)
    if source_map is not None:
        report = replace(report, source_map=source_map)
    # Only the renderer that is asked for is imported, which keeps a cached run quick.
    renderer = getattr(import_module(f"{__name__}.{format}"), f"render_{format}")
    document: str = renderer(report, verbose) if format in _SHORTENED else renderer(report)
    return document
