"""backend-include: a neutral header includes a header that needs an absent backend."""

from headerlint.context.config import ConfigContext
from headerlint.model.report import Finding


def check(context: ConfigContext) -> list[Finding]:
    return context.compile_findings("backend-include")
