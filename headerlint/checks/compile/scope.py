"""The selected headers under one config, and the builder of findings that stand in them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from posixpath import dirname
from typing import Any

from headerlint.catalog.rules import get_rule
from headerlint.context.target_context import TargetContext
from headerlint.cxx.name_index import NameIndex
from headerlint.model.facts import Facts
from headerlint.model.report import Finding, Related, Severity, Status

FAMILY = 4
"""From this many headers on, one cause is one finding."""


@dataclass(frozen=True)
class ConfigScope:
    facts: Facts
    library: TargetContext
    statuses: Mapping[str, Status]
    """Of the selected headers."""

    @property
    def names(self) -> NameIndex:
        return self.library.names

    def headers(self, *statuses: Status) -> list[str]:
        return [header for header, status in self.statuses.items() if status in statuses]

    @cached_property
    def usable(self) -> list[str]:
        """The headers that users of this config include themselves."""
        return self.headers(Status.CLEAN, Status.FAILED)

    def includer(self, path: str) -> str | None:
        """The selected header through which a file is best seen: a small one that compiles."""
        if self.statuses.get(path) is Status.CLEAN:
            return path
        graph = self.facts.graph
        direct = [h for h in self.direct_includers(path) if self.statuses.get(h) is Status.CLEAN]
        if direct:
            return direct[0]
        if self.statuses.get(path) in (Status.FAILED, Status.BACKEND):
            return path
        others = (*self.headers(Status.CLEAN), *self.headers(Status.FAILED, Status.BACKEND))
        return next((header for header in others if graph.reaches(header, path)), None)

    def direct_includers(self, path: str) -> list[str]:
        return sorted(set(self._includers.get(path, ())))

    def including(self, paths: Iterable[str]) -> set[str]:
        """The files that include any of these, directly or not."""
        found: set[str] = set()
        pending = list(paths)
        while pending:
            further = set(self._includers.get(pending.pop(), ())) - found
            found |= further
            pending += further
        return found

    def finding(self, rule: str, path: str, line: int, **fields: Any) -> Finding:
        """A finding at the rule's severity or that of `fields`; a note if no user can meet it."""
        source = self.names.source_line(path, line)
        fields.setdefault("severity", get_rule(rule).severity)
        fields.setdefault("column", column_of(fields.get("subject", ""), source))
        configs = (self.facts.setup.name,)
        finding = Finding(rule=rule, path=path, line=line, source=source, configs=configs, **fields)
        if self.library.is_generated(path):
            remark = "This header is generated, so the fix belongs in its generator."
            finding = replace(finding, remarks=(*finding.remarks, remark))
        if reason := self._reason_to_lower(finding):
            return replace(finding, severity=Severity.NOTE, remarks=(*finding.remarks, reason))
        return finding

    def _reason_to_lower(self, finding: Finding) -> str | None:
        if self.library.is_exposed(finding.path):
            return None
        vendored = self.library.is_vendored(finding.path)
        if vendored and finding.severity is not Severity.ERROR:
            return "Lowered: the header is a copy of another project's."
        if any(map(self.library.is_exposed, self.including([finding.path]) & self.statuses.keys())):
            return None
        kind = "a copy of another project's" if vendored else "not public"
        return f"Lowered: the header is {kind}, and no public header includes it."

    @cached_property
    def _includers(self) -> Mapping[str, list[str]]:
        includers = defaultdict(list)
        for path in sorted(self.facts.graph.includes):
            for include in self.facts.graph.includes[path]:
                if include.resolved:
                    includers[include.resolved].append(path)
        return includers


def column_of(name: str, source: str) -> int:
    """In bytes, as compilers count; 0 if the line does not hold the name."""
    for spelling in (name, name.rpartition("::")[2]):
        if spelling and (match := re.search(rf"(?<!\w){re.escape(spelling)}(?!\w)", source)):
            return len(source[: match.start()].encode(errors="surrogateescape")) + 1
    return 0


def group_repeats(
    findings: Iterable[Finding], *, across_folders: bool = False
) -> Iterator[Finding]:
    """Makes one finding of those that repeat a subject in many headers of a folder."""
    families = defaultdict(list)
    for finding in findings:
        folder = "" if across_folders else dirname(finding.path)
        families[finding.rule, finding.subject, finding.severity, folder].append(finding)
    repeated: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for (rule, subject, *_), family in families.items():
        if len(family) < FAMILY:
            yield from family
        else:
            # A family's identity is its rule and subject, so there can be only one of each.
            repeated[rule, subject] += family
    for family in repeated.values():
        first, *others = sorted(family, key=lambda each: (each.severity.rank, each.path))
        yield replace(
            first,
            grouped=True,
            affected=tuple(sorted({each.path for each in family})),
            related=(*first.related, *(Related(o.path, o.line, "also here") for o in others)),
        )
