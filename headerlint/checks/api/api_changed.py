"""api-changed: code that used a public name no longer compiles, or means something else."""

from collections.abc import Iterator

from headerlint.checks.api.change import ApiRule
from headerlint.checks.api.changes import api_findings
from headerlint.checks.api.context import ReleasesContext
from headerlint.checks.registry import checks
from headerlint.model.facts import Extract
from headerlint.model.report import Finding


@checks(ReleasesContext, "api-changed", extract=Extract.API)
def check(context: ReleasesContext) -> Iterator[Finding]:
    return api_findings(context, ApiRule.CHANGED)
