"""Renders a report, one module a format."""

from headerlint.errors import SettingsError, suggest
from headerlint.model.report import Report
from headerlint.model.source_map import SourceMap

FORMATS = ("text", "json", "sarif", "junit", "github", "gitlab", "markdown", "html")


def render(
    report: Report, format: str, *, verbose: bool = False, source_map: SourceMap | None = None
) -> str:
    """The report as a document, to be written as UTF-8."""
    # Each renderer is imported when asked for, which keeps a cached run quick.
    match format:
        case "text":
            from headerlint.output.text import render_text

            return render_text(report, verbose)
        case "json":
            from headerlint.output.json import render_json

            return render_json(report)
    raise SettingsError(f"Unknown format '{format}'.", suggest(format, FORMATS))
