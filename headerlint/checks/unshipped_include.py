"""unshipped-include: a header includes a file of its project that is not installed."""

from headerlint.context.config import ConfigContext
from headerlint.model.report import Finding


def check(context: ConfigContext) -> list[Finding]:
    return context.compile_findings("unshipped-include")
