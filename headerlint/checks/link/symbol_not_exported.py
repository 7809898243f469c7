"""symbol-not-exported: a declaration that is marked for export has no symbol in any library."""

from headerlint.checks.link.context import DeclarationsContext
from headerlint.checks.registry import checks
from headerlint.model.facts import Extract
from headerlint.model.report import Finding


@checks(DeclarationsContext, "symbol-not-exported", extract=Extract.SYMBOLS)
def check(context: DeclarationsContext) -> list[Finding]:
    return context.symbol_findings("symbol-not-exported")
