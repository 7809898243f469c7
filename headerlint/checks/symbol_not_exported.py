"""symbol-not-exported: a declaration that is marked for export has no symbol in any library."""

from headerlint.context.link import DeclarationsContext
from headerlint.model.facts import Extract
from headerlint.model.report import Finding

EXTRACT = frozenset({Extract.SYMBOLS})


def check(context: DeclarationsContext) -> list[Finding]:
    return context.symbol_findings("symbol-not-exported")
