"""abi-mismatch: the declared C++ ABI is not that of the libraries."""

from headerlint.checks.link.context import DeclarationsContext
from headerlint.checks.registry import checks
from headerlint.model.facts import Extract
from headerlint.model.report import Finding


@checks(DeclarationsContext, "abi-mismatch", extract=Extract.SYMBOLS)
def check(context: DeclarationsContext) -> list[Finding]:
    return context.symbol_findings("abi-mismatch")
