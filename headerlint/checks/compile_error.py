"""compile-error: a header fails to compile alone, for a reason that no other rule names."""

from headerlint.context.config import ConfigContext
from headerlint.model.report import Finding


def check(context: ConfigContext) -> list[Finding]:
    return context.compile_findings("compile-error")
