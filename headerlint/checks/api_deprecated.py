"""api-deprecated: a public name is newly deprecated."""

from collections.abc import Iterator

from headerlint.analysis.api.change import ApiRule
from headerlint.context.api_changes import api_findings
from headerlint.context.releases import ReleasesContext
from headerlint.model.facts import Extract
from headerlint.model.report import Finding

EXTRACT = frozenset({Extract.API})


def check(context: ReleasesContext) -> Iterator[Finding]:
    return api_findings(context, ApiRule.DEPRECATED)
