"""backend-type: a neutral header uses a name that only a backend declares."""

from headerlint.context.config import ConfigContext
from headerlint.model.report import Finding


def check(context: ConfigContext) -> list[Finding]:
    return context.compile_findings("backend-type")
