"""symbol-in-backend-library: neutral inline code needs a symbol from a backend's library."""

from headerlint.checks.link.context import DeclarationsContext
from headerlint.checks.registry import checks
from headerlint.model.facts import Extract
from headerlint.model.report import Finding


@checks(DeclarationsContext, "symbol-in-backend-library", extract=Extract.SYMBOLS)
def check(context: DeclarationsContext) -> list[Finding]:
    return context.symbol_findings("symbol-in-backend-library")
