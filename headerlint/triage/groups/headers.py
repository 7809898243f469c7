"""Groups the faults of hygiene: those of a family, of one file, of one name and of one type."""

from headerlint.checks.compile.scope import RepeatableFault
from headerlint.checks.evidence import Group
from headerlint.checks.headers.header_conflict import ConflictingHeaders
from headerlint.checks.headers.include_guard import SharedGuard
from headerlint.checks.headers.indirect_std_include import IndirectInclude
from headerlint.checks.headers.layout_depends_on_macro import LayoutChange
from headerlint.checks.headers.macro_clash import MacroClash
from headerlint.checks.headers.non_inline_definition import StrongDefinition
from headerlint.triage.groups import grouping, join
from headerlint.triage.groups.families import join_families

_WIDESPREAD = 4
"""From this many headers on, wherever they are, one macro is the cause."""
_SOURCE_FILE = 9
"""A header with this many definitions is a source file in disguise."""


@grouping(RepeatableFault)
def _by_family(groups: list[Group[RepeatableFault]]) -> list[Group[RepeatableFault]]:
    """One finding for the headers of a family that have the same fault."""
    return join_families(
        groups,
        lambda fault: (fault.rule, fault.subject),
        lambda fault: fault.path,
        also=lambda fault: fault.scope.library.is_generated(fault.path),
    )


@grouping(IndirectInclude)
def _by_standard_header(groups: list[Group[IndirectInclude]]) -> list[Group[IndirectInclude]]:
    """One finding for each standard header. A note beside a warning would only add to it."""
    gravest: dict[str, int] = {}
    for group in groups:
        subject = group.first.subject
        gravest[subject] = min(group.lead.rank, gravest.get(subject, group.lead.rank))
    kept = [group for group in groups if group.lead.rank == gravest[group.first.subject]]
    return join(kept, lambda group: group.first.subject)


@grouping(MacroClash)
def _by_system_macro(groups: list[Group[MacroClash]]) -> list[Group[MacroClash]]:
    """One finding for a macro that breaks many headers."""
    return join(groups, lambda group: group.first.subject, at_least=_WIDESPREAD)


@grouping(SharedGuard)
def _by_guard(groups: list[Group[SharedGuard]]) -> list[Group[SharedGuard]]:
    """One finding for a guard of many headers or of variants, and for folders that share many."""
    by_guard = join(groups, lambda group: group.first.subject, at_least=_WIDESPREAD)
    by_guard = join(by_guard, lambda g: g.first.subject if g.first.are_variants else None)
    return join(by_guard, lambda group: group.first.folders or id(group))


@grouping(StrongDefinition)
def _by_file(groups: list[Group[StrongDefinition]]) -> list[Group[StrongDefinition]]:
    """One finding for a header that is full of definitions."""
    return join(groups, lambda group: group.first.path, at_least=_SOURCE_FILE)


@grouping(ConflictingHeaders)
def _by_name(groups: list[Group[ConflictingHeaders]]) -> list[Group[ConflictingHeaders]]:
    """One finding for all the pairs of headers that disagree on one name."""
    return join(
        groups,
        lambda group: group.first.subject,
        order=lambda fault: (not fault.is_public, fault.position, fault.pair),
    )


@grouping(LayoutChange)
def _by_type(groups: list[Group[LayoutChange]]) -> list[Group[LayoutChange]]:
    """One finding for a type, however many macros change it."""
    return join(groups, lambda group: (group.first.path, group.first.subject))
