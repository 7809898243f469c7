"""One finding for each cause, whichever configs it shows under."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from headerlint.model.report import Finding


def merge(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Joins the findings that have one identity. The most severe come first, then by place."""
    alike: dict[str, list[Finding]] = {}
    for finding in findings:
        alike.setdefault(finding.fingerprint, []).append(finding)
    return tuple(sorted(map(_join, alike.values()), key=_order))


def _order(finding: Finding) -> tuple[int, str, int, int, str, str]:
    place = (finding.path, finding.line, finding.column)
    return (finding.severity.rank, *place, finding.rule, finding.subject)


def _join(findings: Sequence[Finding]) -> Finding:
    if len(findings) == 1:
        return findings[0]
    return replace(
        min(findings, key=_order),
        configs=tuple(dict.fromkeys(chain.from_iterable(f.configs for f in findings))),
        affected=tuple(sorted({path for f in findings for path in f.affected})),
        members=tuple(sorted({name for f in findings for name in f.members})),
        occurrences=tuple(sorted({each for f in findings for each in f.occurrences})),
        used_at=tuple(sorted({place for f in findings for place in f.used_at})),
        releases=tuple(dict.fromkeys(chain.from_iterable(f.releases for f in findings))),
        compilers=_compilers(findings),
        changes=tuple(dict.fromkeys(chain.from_iterable(f.changes for f in findings))),
        needs=tuple(sorted({need for f in findings for need in f.needs})),
    )


def _compilers(findings: Sequence[Finding]) -> tuple[str, ...]:
    """A finding that libclang shows too is not limited to any compiler."""
    if not all(finding.compilers for finding in findings):
        return ()
    return tuple(dict.fromkeys(chain.from_iterable(f.compilers for f in findings)))
