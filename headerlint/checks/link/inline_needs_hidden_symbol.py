"""inline-needs-hidden-symbol: inline code needs a symbol that no library exports."""

from headerlint.checks.link.context import DeclarationsContext
from headerlint.checks.registry import checks
from headerlint.model.facts import Extract
from headerlint.model.report import Finding


@checks(DeclarationsContext, "inline-needs-hidden-symbol", extract=Extract.SYMBOLS)
def check(context: DeclarationsContext) -> list[Finding]:
    return context.symbol_findings("inline-needs-hidden-symbol")
