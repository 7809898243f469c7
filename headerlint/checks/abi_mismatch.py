"""abi-mismatch: the declared C++ ABI is not that of the libraries."""

from headerlint.context.link import DeclarationsContext
from headerlint.model.facts import Extract
from headerlint.model.report import Finding

EXTRACT = frozenset({Extract.SYMBOLS})


def check(context: DeclarationsContext) -> list[Finding]:
    return context.symbol_findings("abi-mismatch")
