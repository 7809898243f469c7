"""backend-type: a neutral header uses a name that only a backend declares."""

from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.registry import checks
from headerlint.model.report import Finding


@checks(ConfigContext, "backend-type")
def check(context: ConfigContext) -> list[Finding]:
    return context.compile_findings("backend-type")
