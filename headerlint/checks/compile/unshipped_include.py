"""unshipped-include: a header includes a file of its project that is not installed."""

from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.registry import checks
from headerlint.model.report import Finding


@checks(ConfigContext, "unshipped-include")
def check(context: ConfigContext) -> list[Finding]:
    return context.compile_findings("unshipped-include")
