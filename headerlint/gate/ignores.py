"""Tells which faults the ignores of the settings and of comments cover.

A finding may gather many names in many files. Each is matched by itself, so that an ignore covers
the same faults however they are grouped.
"""

import re
from collections.abc import Callable, Collection, Iterator
from fnmatch import fnmatchcase
from functools import cache

from headerlint.cxx.ignore_comments import ignore_comments
from headerlint.cxx.lexer import strip_comments
from headerlint.errors import suggest
from headerlint.gate.baseline import names_of
from headerlint.gate.upgrading import are_kin, former_rule
from headerlint.model.globs import matches
from headerlint.model.report import Finding, Notice, Occurrence, Place
from headerlint.settings import Ignore


class Ignorer:
    def __init__(self, ignores: tuple[Ignore, ...], read: Callable[[str], str]) -> None:
        self._ignores = ignores
        self._used: set[Ignore] = set()
        self._read = cache(read)
        self._comments = cache(lambda path: ignore_comments(self._read(path)))
        self.reasons = cache(self._reasons)

    def is_ignored_in(self, finding: Finding, header: str) -> bool:
        """Whether the finding is ignored for this very header, and not for one that it includes."""
        reasons = self.reasons(finding)
        if own := [reason for fault, reason in reasons.items() if fault.path == header]:
            return None not in own
        for_header = [i for i in self._ignores if i.paths and matches(header, i.paths)]
        return all(any(_covers(i, finding, fault) for i in for_header) for fault in reasons)

    def _reasons(self, finding: Finding) -> dict[Occurrence, str | None]:
        """Why each of the finding's faults is ignored; None for one that is not."""
        faults = finding.occurrences or [
            Occurrence(place.path, place.line, name)
            for place in self._places(finding)
            for name in names_of(finding) or (finding.subject,)
        ]
        return {fault: self._reason(finding, fault) for fault in faults}

    def _places(self, finding: Finding) -> list[Place]:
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

    def _reason(self, finding: Finding, fault: Occurrence) -> str | None:
        applying = [
            ignore
            for ignore in self._ignores
            if (not ignore.paths or matches(fault.path, ignore.paths))
            and _covers(ignore, finding, fault)
        ]
        if applying:
            self._used.update(applying)
            return applying[0].reason
        for comment in self._comments(fault.path):
            if fault.line in comment.covers and _names_rule(comment.rules, finding.rule):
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


def _covers(ignore: Ignore, finding: Finding, fault: Occurrence) -> bool:
    """Whether the ignore's rules and subjects fit. Its paths are left to the caller."""
    if not ignore.subjects:
        formerly = former_rule(finding.rule, fault.name) if ignore.paths else None
        return not ignore.rules or finding.rule in ignore.rules or formerly in ignore.rules

    def is_named(name: str) -> bool:
        return any(name == glob or fnmatchcase(name, glob) for glob in ignore.subjects)

    if ignore.rules and not _names_rule(ignore.rules, finding.rule):
        return False
    if finding.occurrences:
        return is_named(fault.name) or (
            bool(finding.members) and all(map(is_named, finding.members))
        )
    # A symbol that is reported alone has its name without parameters for a subject.
    return any(map(is_named, (finding.subject, fault.name, fault.name.partition("(")[0])))


def _names_rule(rules: Collection[str], rule: str) -> bool:
    """Whether they name the rule, or one under which an earlier release reported its faults."""
    return any(each == rule or are_kin(each, rule) for each in rules)


def _line_of(needle: str, text: str) -> int:
    code = strip_comments(text).split("\n")
    return next((number for number, line in enumerate(code, 1) if needle in line), 0)
