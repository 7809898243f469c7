"""The order in which findings are read, and which of them a short report has room for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from headerlint.model.report import Command, Finding, Report, Severity
from headerlint.output.wording import listing

_BACKEND_RULES = (
    "backend-type",
    "backend-include",
    "backend-in-macro",
    "symbol-in-backend-library",
)
_SHARE_A_FIX = ("not-self-contained", "external-include")
_REMOVAL_RULES = ("header-removed", "export-removed")


@dataclass(frozen=True)
class _Room:
    """For so many findings in full, and so many more at a line each."""

    full: int
    brief: int


_NAMES_IN_A_FOLD = 8
_ALL_IN_FULL_UP_TO = 20
_ROOM_FOR_FAILING = _Room(full=20, brief=40)
# What is new since a baseline or a release, or hits a vendor, is a list to work through.
_ROOM_FOR_REGRESSIONS = _Room(full=20, brief=200)
_ROOM_FOR_WARNINGS = _Room(full=4, brief=12)
_ROOM_FOR_NOTES = _Room(full=0, brief=0)


@dataclass(frozen=True)
class Section:
    """The findings of one rule and severity."""

    rule: str
    severity: Severity
    size: int
    full: Sequence[Finding]
    """Each may also name others that its fix mends, which then stand nowhere else."""
    brief: Sequence[Finding]
    left_out: int

    @property
    def is_removal(self) -> bool:
        return self.rule in _REMOVAL_RULES


def by_importance(findings: Iterable[Finding]) -> list[Finding]:
    """New before known, severe before mild, backend leaks first, then what breaks most."""
    return sorted(findings, key=_importance)


def sections(report: Report, verbose: bool = False) -> list[Section]:
    """The findings that are not in the baseline. Each rule gets a share of the room."""
    fresh = by_importance(finding for finding in report.findings if not finding.baselined)
    if verbose or len(fresh) <= _ALL_IN_FULL_UP_TO:
        return _fit(fresh, _Room(full=len(fresh), brief=len(fresh)), fold=not verbose)
    compared = report.command is not Command.CHECK or len(fresh) < len(report.findings)
    failing = len(report.failing)
    notes = max(failing, sum(finding.severity is not Severity.NOTE for finding in fresh))
    return [
        *_fit(fresh[:failing], _ROOM_FOR_REGRESSIONS if compared else _ROOM_FOR_FAILING),
        *_fit(fresh[failing:notes], _ROOM_FOR_WARNINGS),
        *_fit(fresh[notes:], _ROOM_FOR_NOTES),
    ]


def _importance(finding: Finding) -> tuple[object, ...]:
    rule = finding.rule
    return (
        finding.baselined,
        finding.severity.rank,
        _BACKEND_RULES.index(rule) if rule in _BACKEND_RULES else len(_BACKEND_RULES),
        rule in _REMOVAL_RULES,
        rule,
        -len(finding.affected),
        -len(finding.members),
        finding.path,
        finding.line,
        finding.column,
        finding.subject,
    )


def _fit(findings: Sequence[Finding], room: _Room, fold: bool = True) -> list[Section]:
    groups = [
        _by_edit(group) if fold else [[finding] for finding in group]
        for _, group in groupby(findings, lambda f: (f.severity, f.rule))
    ]
    if len(findings) > room.full:
        groups = [_one_a_header_first(group) for group in groups]
    firsts = [[edit[0] for edit in group] for group in groups]
    # A removed header has no line to show, so a list says all there is.
    full = _share(room.full, [[] if _only_a_path(group) else group for group in firsts])
    rests = [_one_of_each_first(group[taken:]) for group, taken in zip(groups, full, strict=True)]
    brief = _share(room.brief, rests)
    return [
        Section(
            rule=group[0][0].rule,
            severity=group[0][0].severity,
            size=sum(map(len, group)),
            full=[_folded(edit) for edit in group[:taken]],
            brief=rest[:lines],
            left_out=len(rest) - lines,
        )
        for group, taken, rest, lines in zip(groups, full, rests, brief, strict=True)
    ]


def _by_edit(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Gathers a header's names that one include would mend, and its includes of one project."""
    edits: dict[object, list[Finding]] = {}
    for index, f in enumerate(findings):
        key = (f.path, f.help, f.configs, f.releases, f.affected, f.used_at, f.remarks)
        edits.setdefault(key if f.rule in _SHARE_A_FIX else index, []).append(f)
    return list(edits.values())


def _one_a_header_first(edits: Sequence[list[Finding]]) -> list[list[Finding]]:
    """So that one header with many faults does not take all the room."""
    seen: Counter[str] = Counter()

    def turn(edit: list[Finding]) -> int:
        seen[edit[0].path] += 1
        return seen[edit[0].path]

    return sorted(edits, key=turn)


def _folded(edit: Sequence[Finding]) -> Finding:
    first, *others = edit
    if not others:
        return first
    names = [f"`{finding.subject}` (line {finding.line})" for finding in others]
    remark = f"The same fix mends {listing(names, _NAMES_IN_A_FOLD)}."
    return replace(first, remarks=(*first.remarks, remark))


def _one_of_each_first(edits: Sequence[Sequence[Finding]]) -> list[Finding]:
    return [*(edit[0] for edit in edits), *(finding for edit in edits for finding in edit[1:])]


def _only_a_path(group: Sequence[Finding]) -> bool:
    return all(f.rule == "header-removed" and not f.used_at and not f.members for f in group)


def _share(room: int, groups: Sequence[Sequence[Finding]]) -> list[int]:
    """Deals the room out in rounds, in which backend leaks get three places and others one."""
    turns = sorted(
        (position // 3 if finding.rule in _BACKEND_RULES else position, index)
        for index, group in enumerate(groups)
        for position, finding in enumerate(group[:room])
    )
    dealt = Counter(index for _, index in turns[:room])
    return [dealt[index] for index in range(len(groups))]
