"""compile-error: a header fails to compile alone, for a reason that no other rule names."""

from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.registry import checks
from headerlint.model.report import Finding


@checks(ConfigContext, "compile-error")
def check(context: ConfigContext) -> list[Finding]:
    return context.compile_findings("compile-error")
