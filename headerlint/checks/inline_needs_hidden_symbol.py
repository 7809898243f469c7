"""inline-needs-hidden-symbol: inline code needs a symbol that no library exports."""

from headerlint.context.link import DeclarationsContext
from headerlint.model.facts import Extract
from headerlint.model.report import Finding

EXTRACT = frozenset({Extract.SYMBOLS})


def check(context: DeclarationsContext) -> list[Finding]:
    return context.symbol_findings("inline-needs-hidden-symbol")
