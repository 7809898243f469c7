"""api-deprecated: a public name is newly deprecated."""

from collections.abc import Iterator

from headerlint.checks.api.change import ApiRule
from headerlint.checks.api.changes import api_findings
from headerlint.checks.api.context import ReleasesContext
from headerlint.checks.registry import checks
from headerlint.model.facts import Extract
from headerlint.model.report import Finding


@checks(ReleasesContext, "api-deprecated", extract=Extract.API)
def check(context: ReleasesContext) -> Iterator[Finding]:
    return api_findings(context, ApiRule.DEPRECATED)
