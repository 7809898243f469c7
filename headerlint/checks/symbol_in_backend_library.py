"""symbol-in-backend-library: neutral inline code needs a symbol from a backend's library."""

from headerlint.context.link import DeclarationsContext
from headerlint.model.facts import Extract
from headerlint.model.report import Finding

EXTRACT = frozenset({Extract.SYMBOLS})


def check(context: DeclarationsContext) -> list[Finding]:
    return context.symbol_findings("symbol-in-backend-library")
