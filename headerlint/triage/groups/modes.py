"""Groups the failures of a further mode."""

from typing import Any

from headerlint.checks.compile.cause import CompileRule
from headerlint.checks.compile.failures import Failure
from headerlint.checks.evidence import Group
from headerlint.checks.modes.context import ModeFailure, Tie
from headerlint.triage.groups import GROUPINGS, grouping, join


@grouping(ModeFailure)
def _by_promise(groups: list[Group[ModeFailure]]) -> list[Group[Any]]:
    """One finding for the errors of one file, or for all if the library is not written so."""
    widespread = [group for group in groups if group.first.is_widespread]
    others = GROUPINGS[Failure]([group for group in groups if not group.first.is_widespread])

    def file(group: Group[ModeFailure]) -> str | None:
        is_plain = group.first.cause.rule is CompileRule.COMPILE_ERROR and not group.tie
        return group.first.cause.at.path if is_plain else None

    return [*join(widespread, lambda group: group.first.mode, tie=Tie.PROMISE), *join(others, file)]
