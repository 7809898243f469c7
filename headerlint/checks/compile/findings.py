"""Groups the causes of all headers into findings, one for each thing to fix."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from headerlint.catalog.rules import get_rule
from headerlint.checks.compile.cause import Cause, CompileRule
from headerlint.checks.compile.families import family_members
from headerlint.checks.compile.reach import Reachability
from headerlint.context.target_context import TargetContext
from headerlint.model.report import Finding, NeededInclude, Occurrence, Place, Related, Severity

# Shipping or declaring the file mends every header that includes it.
_ONE_FOR_ALL = (CompileRule.UNSHIPPED_INCLUDE, CompileRule.EXTERNAL_INCLUDE)
_OTHER_SITES_SHOWN = 3

_Fix = tuple[CompileRule, str, str | None]
"""Equal for the causes that one edit mends."""


@dataclass(slots=True)
class _Site:
    """A cause in one file, and the headers that it breaks."""

    cause: Cause
    affected: set[str] = field(default_factory=set)


def group_causes(
    causes: Mapping[str, Sequence[Cause]], config: str, context: TargetContext, reach: Reachability
) -> list[Finding]:
    """`causes` maps each failing header to its causes."""
    sites: dict[object, _Site] = {}
    for header, found in causes.items():
        for cause in found:
            site = sites.setdefault(cause.identity, _Site(cause))
            site.affected.add(header)
            site.cause = min(site.cause, cause, key=lambda c: (c.doubt is not None, c.at))
    repeated = _in_families([site.cause for site in sites.values()], context)
    by_fix: dict[tuple[_Fix, str | None], list[_Site]] = defaultdict(list)
    for site in sites.values():
        fix, path = _fix(site.cause), site.cause.at.path
        grouped = site.cause.rule in _ONE_FOR_ALL or (fix, path) in repeated
        by_fix[fix, None if grouped else path].append(site)
    return [
        _finding(alike, path is None, config, context, reach) for (_, path), alike in by_fix.items()
    ]


def _fix(cause: Cause) -> _Fix:
    if cause.rule is CompileRule.NOT_SELF_CONTAINED:
        return cause.rule, cause.help, None
    # A dependency may be declared for some of its headers only.
    return cause.rule, cause.supplier or cause.subject, cause.excuse


def _in_families(causes: Sequence[Cause], context: TargetContext) -> set[tuple[_Fix, str]]:
    """Each fix and file where a name is at fault in a whole family of headers."""
    alike: dict[tuple[CompileRule, str], dict[str, Cause]] = defaultdict(dict)
    for cause in causes:
        if cause.subject and cause.rule not in _ONE_FOR_ALL:
            alike[cause.rule, cause.subject][cause.at.path] = cause
    return {
        (_fix(by_path[path]), path)
        for (_, subject), by_path in alike.items()
        for path in family_members(sorted(by_path), subject.rpartition("::")[2], context)
    }


def _finding(
    sites: list[_Site], grouped: bool, config: str, context: TargetContext, reach: Reachability
) -> Finding:
    sites.sort(key=lambda site: _prominence(site.cause, context))
    firsts: dict[str, Cause] = {}
    for cause in sorted((site.cause for site in sites), key=lambda cause: cause.at):
        firsts.setdefault(cause.at.path, cause)
    names = {name for site in sites for name in site.cause.members or (site.cause.subject,)}
    cause, at = sites[0].cause, sites[0].cause.at
    affected = sorted({header for site in sites for header in site.affected})
    severity, remarks = _severity(cause)
    others = [first.at for path, first in firsts.items() if path != at.path]
    if len(others) > _OTHER_SITES_SHOWN:
        remarks = (*remarks, f"The same stands in {len(others):,} more files.")
        others = []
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
        members=tuple(sorted(names)) if len(names) > 1 else (),
        occurrences=tuple(
            sorted(Occurrence(s.cause.at.path, s.cause.at.line, s.cause.subject) for s in sites)
        ),
        remarks=remarks,
        needs=tuple(
            NeededInclude(path, first.at.line, first.include)
            for path, first in firsts.items()
            if first.include is not None
        ),
    )


def _prominence(cause: Cause, context: TargetContext) -> tuple[object, ...]:
    """A finding stands at the first certain cause, in a file that users include if there is one."""
    path = cause.at.path
    return (
        cause.doubt is not None,
        context.is_vendored(path),
        not context.is_exposed(path),
        cause.at,
    )


def _severity(cause: Cause) -> tuple[Severity, tuple[str, ...]]:
    if cause.excuse is not None:
        return Severity.NOTE, (cause.excuse,)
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
        key=lambda h: (not context.is_exposed(h), context.names.spelling(h).count("/"), h),
        default=path,
    )
    return reach.chain(start, path)
