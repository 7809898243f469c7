"""Groups the causes of failed compiles, so that each finding is one thing to fix."""

from collections.abc import Hashable
from pathlib import PurePosixPath
from posixpath import dirname

from headerlint.checks.compile.cause import CompileRule
from headerlint.checks.compile.failures import Failure, Tie
from headerlint.checks.compile.needs_includer import SeemingPart
from headerlint.checks.evidence import Group
from headerlint.context.siblings import in_families
from headerlint.model.report import Severity
from headerlint.triage.groups import grouping, join
from headerlint.triage.groups.families import join_families

_FEWEST_COPIES = 3


@grouping(SeemingPart)
def _all_parts(groups: list[Group[SeemingPart]]) -> list[Group[SeemingPart]]:
    """One finding for all the headers that seem to be parts."""
    return join(groups, lambda group: (), order=lambda part: part.path)


@grouping(Failure)
def _by_fix(groups: list[Group[Failure]]) -> list[Group[Failure]]:
    """One finding for each missing file, for each edit in a header or a family, and each guess."""
    missing = [group for group in groups if group.first.cause.is_missing_file]
    others = join_families(
        [group for group in groups if not group.first.cause.is_missing_file],
        lambda each: (each.rule, each.cause.subject) if each.cause.subject else None,
        lambda each: each.cause.at.path,
        tie=Tie.FAMILY,
        fix=_fix,
        also=_has_unchecked_family,
    )
    others = join(others, _same_files, at_least=2, tie=Tie.FAMILY)
    edits = [
        *join(missing, lambda group: _fix(group.first), tie=Tie.MISSING_FILE),
        *join(others, lambda group: None if group.tie else _edit(group.first)),
    ]
    return join(_with_copies(edits), _guess, at_least=2, tie=Tie.GUESS)


def _with_copies(edits: list[Group[Failure]]) -> list[Group[Failure]]:
    """Joins the copies of one header in sibling folders, such as a library's builds have."""

    def original(group: Group[Failure]) -> Hashable:
        cause = group.first.cause
        if group.tie or not cause.subject or not dirname(cause.at.path):
            return None
        line = group.first.library.names.source_line(cause.at.path, cause.at.line)
        path = PurePosixPath(cause.at.path)
        return path.parent.parent, path.name, cause.rule, cause.subject, line, group.lead.rank

    return join(edits, original, at_least=_FEWEST_COPIES, tie=Tie.FAMILY)


def _fix(failure: Failure) -> Hashable:
    """A key that is equal for the failures that the same edit mends, in whichever file."""
    cause = failure.cause
    if cause.rule is CompileRule.NOT_SELF_CONTAINED:
        return cause.rule, cause.include or (cause.declaration and cause.declaration.path)
    # A dependency may be declared for some of its headers only.
    return cause.rule, cause.supplier or cause.subject, cause.is_dependency


def _same_files(group: Group[Failure]) -> Hashable:
    """A key that is equal for the families in whose files several includes are missing."""
    if group.tie is Tie.FAMILY and group.first.cause.lacks_include:
        return group.first.rule, frozenset(each.cause.at.path for each in group.evidence)
    return None


def _edit(failure: Failure) -> Hashable:
    """A key that is equal for what one edit mends, such as all the includes that a file lacks."""
    cause = failure.cause
    return cause.at.path, cause.rule if cause.lacks_include else _fix(failure)


def _guess(group: Group[Failure]) -> Hashable:
    """A key that is equal for the findings which one guess about their headers has lowered."""
    is_guess = group.lead.rank == Severity.WARNING.rank and not group.first.cause.behind
    return (group.first.rule, group.lead.excuse) if is_guess and group.lead.excuse else None


def _has_unchecked_family(failure: Failure) -> bool:
    """Whether the file is generated, or has siblings that would fail in the same way.

    So a header that is checked alone stays in its family, and its finding keeps its fingerprint.
    """
    path, names = failure.cause.at.path, failure.library.names
    if failure.library.is_generated(path):
        return True
    written = [line.written for line in names.includes(path)]
    twins = [
        other
        for other in names.mentioning(failure.cause.subject.rpartition("::")[2], dirname(path))
        if all(name in names.text(other) for name in written)
        if [line.written for line in names.includes(other)] == written
    ]
    return path in in_families(twins)
