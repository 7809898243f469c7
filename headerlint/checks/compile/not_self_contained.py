"""Proposes the include that a header forgot, as the fix for not-self-contained."""

import os
import posixpath
from collections.abc import Iterator, Sequence

from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.fixes import Fault, Fix
from headerlint.checks.registry import fixes
from headerlint.cxx import placement
from headerlint.model.report import Finding, NeededInclude, Status

RULE = "not-self-contained"


@fixes(RULE)
def fix(context: ConfigContext, findings: Sequence[Finding]) -> Iterator[Fix]:
    for finding in findings:
        for need in finding.needs:
            if header := _failing_header(context, need.path, finding):
                text = context.names.text(need.path)
                edit = placement.add_include(text, _as_written_in(context, need), need.line)
                fault = Fault(need.path, RULE, need.include)
                yield Fix(fault, (edit,), header, f"include {need.include}")


def _as_written_in(context: ConfigContext, need: NeededInclude) -> str:
    """Spells the include: in quotes, if the file writes the library's own headers that way."""
    names, written = context.names, need.include[1:-1]
    own = [line.quoted for line in names.includes(need.path) if line.resolved]
    # In quotes, a file beside the includer would be found first.
    beside = posixpath.join(posixpath.dirname(need.path), written)
    is_own = any(os.path.isfile(root / written) for root in context.run.target.roots)
    is_shadowed = beside != written and beside in context.run.target.files
    quoted = is_own and not is_shadowed and 2 * sum(own) > len(own)
    return f'"{written}"' if quoted else need.include


def _failing_header(context: ConfigContext, path: str, finding: Finding) -> str | None:
    """A selected header whose compile shows the fault in `path`."""
    statuses = context.scope.statuses
    if statuses.get(path) is Status.FAILED:
        return path
    failing = (header for header in finding.affected if header in statuses)
    return next((header for header in failing if context.facts.graph.reaches(header, path)), None)
