"""external-include: a header includes another project's header, and nothing declares that."""

from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.registry import checks
from headerlint.model.report import Finding


@checks(ConfigContext, "external-include")
def check(context: ConfigContext) -> list[Finding]:
    return context.compile_findings("external-include")
