"""Applies what a project has decided: its severities, its ignores and its ignore comments."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache

from headerlint.errors import suggest
from headerlint.gate.comments import ignore_comments
from headerlint.model.globs import matches
from headerlint.model.report import Command, Finding, Notice, Place, Report
from headerlint.settings import Ignore, Settings


def apply_policy(
    report: Report, settings: Settings, read: Callable[[str], str], rules: Collection[str]
) -> Report:
    """`read` gives a file's text, empty if there is none. `rules` are all that exist."""
    ignorer = _Ignorer(settings.ignores, read)
    kept, ignored = [], []
    for finding in report.findings:
        finding = replace(finding, severity=settings.severities.get(finding.rule, finding.severity))
        reasons = {place: ignorer.reason(finding, place) for place in ignorer.places(finding)}
        left = [place for place, reason in reasons.items() if reason is None]
        if not left:
            remarks = dict.fromkeys(f"Ignored: {reason}" for reason in reasons.values())
            ignored.append(replace(finding, remarks=(*finding.remarks, *remarks)))
        elif len(left) < len(reasons):
            kept.append(_without(finding, reasons.keys() - set(left), left[0], read))
        else:
            kept.append(finding)
    notices = list(ignorer.bad_comments(report.findings, rules))
    if report.command is Command.CHECK and report.complete and not report.partial:
        notices += ignorer.unused(report.rules)
    return replace(
        report,
        findings=tuple(kept),
        ignored=(*report.ignored, *ignored),
        notices=(*report.notices, *notices),
        fail_on=settings.fail_on,
    )


class _Ignorer:
    def __init__(self, ignores: tuple[Ignore, ...], read: Callable[[str], str]) -> None:
        self._ignores = ignores
        self._used: set[Ignore] = set()
        self._read = cache(read)
        self._comments = cache(lambda path: ignore_comments(self._read(path)))

    def places(self, finding: Finding) -> list[Place]:
        """Each place where the cause is written, so that ignoring one does not hide the rest."""
        places = [Place(finding.path, finding.line)]
        if not finding.grouped or not (self._ignores or self._comments(finding.path)):
            return places
        words = re.findall(r"[^\s:()<>]+", finding.subject.partition("(")[0])
        needle = words[-1] if words else finding.source.strip()
        for header in finding.affected:
            text = self._read(header)
            if header != finding.path and (needle in text or not text):
                places.append(Place(header, _line_of(needle, text)))
        return places

    def reason(self, finding: Finding, place: Place) -> str | None:
        applying = [ignore for ignore in self._ignores if _applies(ignore, finding, place.path)]
        if applying:
            self._used.update(applying)
            return applying[0].reason
        for comment in self._comments(place.path):
            if finding.rule in comment.rules and place.line in comment.covers:
                return comment.reason or "a comment in the header says so"
        return None

    def unused(self, ran: Collection[str]) -> Iterator[Notice]:
        for ignore in self._ignores:
            if ignore not in self._used and all(rule in ran for rule in ignore.rules):
                what = ", ".join((*ignore.rules, *ignore.subjects, *ignore.paths))
                yield Notice(message=f"The ignore for {what} matches no finding of this run.")

    def bad_comments(
        self, findings: Collection[Finding], rules: Collection[str]
    ) -> Iterator[Notice]:
        for path in sorted({finding.path for finding in findings}):
            for comment in self._comments(path):
                where = f"{path}:{comment.line}: this ignore comment names"
                if not comment.rules:
                    yield Notice(message=f"{where} no rule. Write `headerlint: ignore[RULE]`.")
                for rule in comment.rules:
                    if rule not in rules:
                        yield Notice(message=f"{where} no rule, '{rule}'. {suggest(rule, rules)}")


def _applies(ignore: Ignore, finding: Finding, path: str) -> bool:
    def names(name: str) -> bool:
        return any(name == glob or fnmatchcase(name, glob) for glob in ignore.subjects)

    subject = names(finding.subject) or (bool(finding.members) and all(map(names, finding.members)))
    return (
        (not ignore.rules or finding.rule in ignore.rules)
        and (not ignore.subjects or subject)
        and (not ignore.paths or matches(path, ignore.paths))
    )


def _line_of(needle: str, text: str) -> int:
    code = (line.partition("//")[0] for line in text.split("\n"))
    return next((number for number, line in enumerate(code, 1) if needle in line), 0)


def _without(
    finding: Finding, ignored: Collection[Place], first: Place, read: Callable[[str], str]
) -> Finding:
    """The grouped finding without its ignored headers, moved to `first` if its own is ignored."""
    gone = {place.path for place in ignored}
    finding = replace(
        finding,
        affected=tuple(header for header in finding.affected if header not in gone),
        related=tuple(related for related in finding.related if related.path not in gone),
    )
    if finding.path not in gone:
        return finding
    source = read(first.path).split("\n")[first.line - 1] if first.line else ""
    return replace(finding, path=first.path, line=first.line, column=0, source=source, chain=())
