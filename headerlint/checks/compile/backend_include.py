"""backend-include: a neutral header includes a header that needs an absent backend."""

from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.registry import checks
from headerlint.model.report import Finding


@checks(ConfigContext, "backend-include")
def check(context: ConfigContext) -> list[Finding]:
    return context.compile_findings("backend-include")
