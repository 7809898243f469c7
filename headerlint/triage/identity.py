"""Keeps one finding for each cause, whichever configs show it and whatever of it is ignored."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain

from headerlint.model.report import Finding, Occurrence
from headerlint.model.wording import listing


def merge(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Joins the findings that have one identity. The most severe come first, then by place."""
    alike: dict[str, list[Finding]] = {}
    for finding in findings:
        alike.setdefault(finding.fingerprint, []).append(finding)
    return tuple(sorted(map(_join, alike.values()), key=_order))


def across_releases(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Joins the findings of several releases where they agree in severity and configs.

    So each cell of the table of releases is true.
    """
    alike: dict[object, list[Finding]] = {}
    for finding in findings:
        alike.setdefault((finding.severity, finding.configs), []).append(finding)
    joined = (finding for group in alike.values() for finding in merge(group))
    return tuple(sorted(joined, key=lambda f: (f.severity.rank, f.path, f.line, f.rule, f.subject)))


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
        compilers=_limits([finding.compilers for finding in findings]),
        modes=_limits([finding.modes for finding in findings]),
        changes=tuple(dict.fromkeys(chain.from_iterable(f.changes for f in findings))),
        needs=tuple(sorted({need for f in findings for need in f.needs})),
    )


def _limits(each: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    """Joins the compilers or modes that findings are limited to. One with no limit lifts all."""
    return tuple(dict.fromkeys(chain.from_iterable(each))) if all(each) else ()


def narrowed(
    finding: Finding,
    faults: Collection[Occurrence],
    left: list[Occurrence],
    read: Callable[[str], str],
) -> Finding:
    """Cuts the finding to the faults that are `left`, and moves it if its own is ignored."""
    paths = {fault.path for fault in faults} - {fault.path for fault in left}
    names = {fault.name for fault in faults} - {fault.name for fault in left}
    remark = f"Ignored among its names: {listing([f'`{name}`' for name in sorted(names)])}."
    finding = replace(
        finding,
        affected=tuple(header for header in finding.affected if header not in paths),
        related=tuple(related for related in finding.related if related.path not in paths),
        needs=tuple(need for need in finding.needs if need.path not in paths),
        members=tuple(name for name in finding.members if name not in names),
        ignored_names=tuple(sorted({*finding.ignored_names, *names})),
        occurrences=tuple(left) if finding.occurrences else (),
        remarks=(*finding.remarks, remark) if names else finding.remarks,
    )
    if finding.path not in paths and finding.subject not in names:
        return finding
    first = min(left, key=lambda fault: fault.path != finding.path)
    source = read(first.path).split("\n")[first.line - 1 : first.line] if first.line else []
    return replace(
        finding,
        subject=first.name if finding.subject in names else finding.subject,
        path=first.path,
        line=first.line,
        column=0,
        source="".join(source),
        chain=(),
    )
