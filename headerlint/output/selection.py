"""The order in which findings are read, and which of them a short report has room for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import inf

from headerlint.catalog.rules import Trait, has_trait, load_rules
from headerlint.model.report import Command, Finding, Report, Severity

_ALL_IN_FULL_UP_TO = 20
# A room is how many findings are shown in full, and how many more get one line each.
_ROOM_FOR_FAILING = (20, 40)
# What is new since a baseline or a release, or hits a vendor, is a list to work through.
_ROOM_FOR_REGRESSIONS = (20, 200)
_ROOM_FOR_WARNINGS = (4, 12)
_ROOM_FOR_NOTES = (0, 0)


@dataclass(frozen=True)
class Section:
    """The findings of one rule and severity."""

    first: Finding
    size: int
    full: Sequence[Finding]
    brief: Sequence[Finding]
    left_out: int

    @property
    def rule(self) -> str:
        return self.first.rule

    @property
    def severity(self) -> Severity:
        return self.first.severity

    @property
    def is_removal(self) -> bool:
        return has_trait(self.rule, Trait.REMOVAL)


def by_importance(findings: Iterable[Finding]) -> list[Finding]:
    """Sorts new before known, severe before mild, backend leaks first, and then by harm.

    The findings of one rule stay together, so a rule ranks by its most harmful finding.
    """
    findings = list(findings)
    worst: Counter[tuple[str, Severity]] = Counter()
    for finding in findings:
        key = finding.rule, finding.severity
        worst[key] = max(worst[key], harm(finding))
    return sorted(findings, key=lambda f: _importance(f, worst[f.rule, f.severity]))


def harm(finding: Finding) -> int:
    """How many headers it breaks, or how many files or symbols it lacks."""
    # Names that one include mends do the harm of one, however many a header uses.
    return max(len(finding.affected), 0 if finding.needs else len(finding.members), 1)


def sections(report: Report, verbose: bool = False) -> list[Section]:
    """The findings that are not in the baseline. Each rule gets a share of the room."""
    fresh = by_importance(finding for finding in report.findings if not finding.baselined)
    if verbose or len(fresh) <= _ALL_IN_FULL_UP_TO:
        return _fit(fresh, (len(fresh), len(fresh)))
    compared = report.command is not Command.CHECK or len(fresh) < len(report.findings)
    failing = len(report.failing)
    notes = max(failing, sum(finding.severity is not Severity.NOTE for finding in fresh))
    return [
        *_fit(fresh[:failing], _ROOM_FOR_REGRESSIONS if compared else _ROOM_FOR_FAILING),
        *_fit(fresh[failing:notes], _ROOM_FOR_WARNINGS),
        *_fit(fresh[notes:], _ROOM_FOR_NOTES),
    ]


def _importance(finding: Finding, harm_of_rule: int) -> tuple[object, ...]:
    # A report saved by a later release may name a rule that this one lacks.
    rule = load_rules().get(finding.rule)
    return (
        finding.baselined,
        finding.severity.rank,
        rule.rank if rule and rule.rank else inf,
        has_trait(finding.rule, Trait.REMOVAL),
        -harm_of_rule,
        finding.rule,
        -harm(finding),
        -len(finding.affected),
        -len(finding.members),
        finding.path,
        finding.line,
        finding.column,
        finding.subject,
    )


def _fit(findings: Sequence[Finding], room: tuple[int, int]) -> list[Section]:
    in_full, on_one_line = room
    groups = [list(group) for _, group in groupby(findings, lambda f: (f.severity, f.rule))]
    if len(findings) > in_full:
        groups = [_one_a_header_first(group) for group in groups]
    full = _share(in_full, [[] if _only_a_path(group) else group for group in groups])
    rests = [group[taken:] for group, taken in zip(groups, full, strict=True)]
    brief = _share(on_one_line, rests)
    return [
        Section(
            first=group[0],
            size=len(group),
            full=group[:taken],
            brief=rest[:lines],
            left_out=len(rest) - lines,
        )
        for group, taken, rest, lines in zip(groups, full, rests, brief, strict=True)
    ]


def _one_a_header_first(findings: Sequence[Finding]) -> list[Finding]:
    """Interleaves the headers, so that one with many faults does not take all the room."""
    seen: Counter[str] = Counter()

    def turn(finding: Finding) -> int:
        seen[finding.path] += 1
        return seen[finding.path]

    return sorted(findings, key=turn)


def _only_a_path(group: Sequence[Finding]) -> bool:
    """Whether these are removed headers. They have no line to show, so a list says it all."""
    return has_trait(group[0].rule, Trait.REMOVAL) and all(
        f.subject == f.path and not f.used_at and not f.members for f in group
    )


def _share(room: int, groups: Sequence[Sequence[Finding]]) -> list[int]:
    """Divides `room` round-robin. In each round a backend leak gets three places, others one."""
    turns = sorted(
        (position // 3 if has_trait(finding.rule, Trait.BACKEND_LEAK) else position, index)
        for index, group in enumerate(groups)
        for position, finding in enumerate(group[:room])
    )
    dealt = Counter(index for _, index in turns[:room])
    return [dealt[index] for index in range(len(groups))]
