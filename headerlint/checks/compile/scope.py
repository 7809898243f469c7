"""The selected headers under one config, and the evidence of a fault that stands in one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from headerlint.checks.evidence import Group, Observation
from headerlint.context.target_context import TargetContext
from headerlint.cxx.file_queries import whole_word
from headerlint.cxx.name_index import NameIndex
from headerlint.cxx.spellings import column_of
from headerlint.model.facts import Facts
from headerlint.model.graph import reachable
from headerlint.model.report import Description, Occurrence, Related, Status

_AT_SUBJECT = -1
_FEW_OF_THE_TREE = 4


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

    def mentioning(self, word: str) -> list[str]:
        """Those of the target's files that the selected headers read, and that hold the word."""
        # Indexing the whole tree would take longer than checking a few headers.
        if len(self.files_read) * _FEW_OF_THE_TREE < len(self.library.target.files):
            return [
                path for path in self.files_read if whole_word(word).search(self.names.text(path))
            ]
        return [path for path in self.names.mentioning(word) if path in self.files_read]

    @cached_property
    def files_read(self) -> Mapping[str, None]:
        """The target's files that the selected headers read, sorted."""
        read = {*self.statuses, *self.facts.graph.files} & self.library.target.files.keys()
        return dict.fromkeys(sorted(read))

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
        direct = (includer for path in paths for includer in self._includers.get(path, ()))
        return reachable(direct, lambda path: self._includers.get(path, ()))

    @cached_property
    def _includers(self) -> Mapping[str, list[str]]:
        includers = defaultdict(list)
        for path in sorted(self.facts.graph.includes):
            for include in self.facts.graph.includes[path]:
                if include.resolved:
                    includers[include.resolved].append(path)
        return includers


@dataclass(frozen=True, kw_only=True)
class HeaderFault(Observation):
    """A fault on one line of a header, which harms the code that includes the header."""

    scope: ConfigScope = field(compare=False, repr=False)
    column: int = _AT_SUBJECT

    def describe(self, group: Group[Self]) -> Description:
        source = self.scope.names.source_line(self.path, self.line)
        column = column_of(self.subject, source) if self.column == _AT_SUBJECT else self.column
        remarks = list(self.remarks)
        if self.scope.library.is_generated(self.path):
            remarks.append("This header is generated, so the fix belongs in its generator.")
        remarks += filter(None, [group.lead.reason])
        return replace(self, source=source, column=column, remarks=tuple(remarks))


class RepeatableFault(HeaderFault):
    """A fault that is one finding for all the headers of a family that have it."""

    def describe(self, group: Group[Self]) -> Description:
        description = super().describe(group)
        if len(group.members) == 1:
            return description
        others = (Related(each.path, each.line, "also here") for each in group.evidence[1:])
        return replace(
            description,
            grouped=True,
            affected=tuple(sorted({each.path for each in group.evidence})),
            related=(*self.related, *others),
            occurrences=tuple(Occurrence(e.path, e.line, e.subject) for e in group.evidence),
        )
