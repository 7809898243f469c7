"""external-include: a header includes another project's header, and nothing declares that."""

from headerlint.context.config import ConfigContext
from headerlint.model.report import Finding


def check(context: ConfigContext) -> list[Finding]:
    return context.compile_findings("external-include")
