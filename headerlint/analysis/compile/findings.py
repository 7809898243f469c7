"""Groups the causes of all headers into findings, one for each thing to fix."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from headerlint.analysis.compile.cause import Cause, CompileRule
from headerlint.analysis.compile.families import family_members
from headerlint.analysis.compile.reach import Reachability
from headerlint.analysis.target_context import TargetContext
from headerlint.catalog.rules import get_rule
from headerlint.model.report import Finding, NeededInclude, Place, Related, Severity

# Shipping or declaring the file mends every header that includes it.
_ONE_FOR_ALL = (CompileRule.UNSHIPPED_INCLUDE, CompileRule.EXTERNAL_INCLUDE)
_OTHER_SITES_SHOWN = 3


@dataclass(slots=True)
class _Site:
    """A cause in one file, and the headers that it breaks."""

    cause: Cause
    affected: set[str] = field(default_factory=set)


def group_causes(
    causes: Mapping[str, Sequence[Cause]], config: str, context: TargetContext, reach: Reachability
) -> list[Finding]:
    """`causes` maps each failing header to its causes."""
    alike: dict[tuple[CompileRule, str], dict[str, _Site]] = defaultdict(dict)
    for header, found in causes.items():
        for cause in found:
            site = alike[cause.rule, cause.subject].setdefault(cause.at.path, _Site(cause))
            site.affected.add(header)
            site.cause = min(site.cause, cause, key=lambda c: (c.doubt is not None, c.at))
    return [
        _finding(sites, grouped, config, context, reach)
        for (rule, subject), by_path in alike.items()
        for sites, grouped in _split(rule, subject, by_path, context)
    ]


def _split(
    rule: CompileRule, subject: str, sites: Mapping[str, _Site], context: TargetContext
) -> Iterator[tuple[list[_Site], bool]]:
    if rule in _ONE_FOR_ALL:
        family = set(sites)
    elif subject:
        family = family_members(sorted(sites), subject.rpartition("::")[2], context)
    else:
        family = set()
    if family:
        yield [sites[path] for path in sorted(family)], True
    for path in sorted(sites.keys() - family):
        yield [sites[path]], False


def _finding(
    sites: list[_Site], grouped: bool, config: str, context: TargetContext, reach: Reachability
) -> Finding:
    sites.sort(key=lambda s: (s.cause.doubt is not None, context.is_vendored(s.cause.at.path)))
    cause, at = sites[0].cause, sites[0].cause.at
    affected = sorted({header for site in sites for header in site.affected})
    severity, remarks = _severity(cause, affected, context)
    others = [site.cause.at for site in sites[1 : 1 + _OTHER_SITES_SHOWN]]
    if len(sites) > 1 + _OTHER_SITES_SHOWN:
        others = []
        remarks = (*remarks, f"The same stands in {len(sites) - 1:,} more files.")
    advice = cause.help
    if cause.rule not in _ONE_FOR_ALL and context.is_generated(at.path):
        advice += " The file is generated, so the fix belongs in its generator."
    return Finding(
        rule=cause.rule.value,
        severity=severity,
        path=at.path,
        line=at.line,
        column=at.column,
        subject=cause.subject,
        backend=cause.backend,
        message=cause.message,
        help=advice,
        configs=(config,),
        affected=tuple(affected),
        related=(*cause.related, *(Related(o.path, o.line, "also here") for o in others)),
        chain=_chain(sites[0], context, reach),
        source=context.names.source_line(at.path, at.line),
        grouped=grouped,
        members=tuple(sorted({member for site in sites for member in site.cause.members})),
        remarks=remarks,
        needs=tuple(
            NeededInclude(site.cause.at.path, site.cause.at.line, site.cause.include)
            for site in sites
            if site.cause.include is not None
        ),
    )


def _severity(
    cause: Cause, affected: Sequence[str], context: TargetContext
) -> tuple[Severity, tuple[str, ...]]:
    if cause.excuse is not None:
        return Severity.NOTE, (cause.excuse,)
    if not any(map(context.is_public, affected)):
        vendored = all(map(context.is_vendored, affected))
        why = "It breaks only vendored headers." if vendored else "It breaks no public header."
        return Severity.NOTE, (why,)
    if cause.doubt is not None:
        return Severity.WARNING, (cause.doubt,)
    # That rule's page gives the severity of a spelling that still compiles. This one does not.
    if cause.rule is CompileRule.INCLUDE_CASE:
        return Severity.ERROR, ()
    return get_rule(cause.rule).severity, ()


def _chain(site: _Site, context: TargetContext, reach: Reachability) -> tuple[Place, ...]:
    """The include chain from the affected header that users most likely include."""
    path = site.cause.at.path
    start = min(
        site.affected - {path},
        key=lambda h: (not context.is_public(h), context.names.spelling(h).count("/"), h),
        default=path,
    )
    return reach.chain(start, path)
