"""The rules about headers that fail alone. One diagnosis names each cause, and so its rule."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Self

from headerlint.checks.compile.cause import Cause, CompileRule
from headerlint.checks.compile.compilers import CompilerContext
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.reach import Reachability
from headerlint.checks.compile.verdicts import Verdicts
from headerlint.checks.evidence import Evidence, Group, Weighed
from headerlint.checks.registry import checks
from headerlint.context.surface import Sign
from headerlint.context.target_context import TargetContext
from headerlint.model.graph import reachable
from headerlint.model.report import Description, NeededInclude, Occurrence, Place, Related, Severity
from headerlint.model.wording import listing

NO_PUBLIC_HEADER = "It breaks no public header."
_OTHER_FILES_SHOWN = 3


class Tie(Enum):
    """What the failures of a finding share, if they need not stand in one file."""

    MISSING_FILE = auto()
    FAMILY = auto()
    GUESS = auto()
    """One guess lowers them all."""


@dataclass(frozen=True, kw_only=True)
class Failure(Evidence):
    """One cause in one file, and the headers that it breaks."""

    rule: str
    cause: Cause
    affected: Mapping[str, Sign | None]
    """Each header, with any sign that it is not for the library's ordinary users."""
    compiler: str
    """The `--compiler` that shows it; empty for libclang."""
    library: TargetContext
    reach: Reachability

    @property
    def stops_build(self) -> bool:
        # That rule's own severity is for a spelling that still compiles.
        return self.cause.rule is CompileRule.INCLUDE_CASE

    @property
    def breaks_public_header(self) -> bool:
        return None in self.affected.values()

    def describe(self, group: Group[Self]) -> Description:
        shown = min(group.members, key=lambda each: (each.rank, each.evidence._prominence()))
        cause, at = shown.evidence.cause, shown.evidence.cause.at
        causes = sorted((each.cause for each in group.evidence), key=lambda each: each.at)
        firsts: dict[str, Cause] = {}
        for each in causes:
            firsts.setdefault(each.at.path, each)
        names = {name for each in causes for name in each.members or (each.subject,) if name}
        remarks = _reasons(group, shown)
        others = [first.at for path, first in firsts.items() if path != at.path]
        if len(others) > _OTHER_FILES_SHOWN:
            remarks = (*remarks, f"Also in {len(others):,} other files.")
            others = []
        needs = self._needs(causes)
        own = [need.include for need in needs if need.path == at.path]
        if len(own) > 1 or (own and cause.include and own != [cause.include]):
            wanted = listing([f"`#include {include}`" for include in own], len(own))
            cause = replace(cause, help=f"Add {wanted}.")
        return Description(
            rule=self.rule,
            path=at.path,
            line=at.line,
            column=at.column,
            subject=cause.subject,
            backend=cause.backend,
            message=cause.message,
            help=shown.evidence._advice(cause.help),
            affected=tuple(sorted({header for each in group.evidence for header in each.affected})),
            related=(*cause.related, *(Related(o.path, o.line, "also here") for o in others)),
            chain=shown.evidence._chain(),
            source=self.library.names.source_line(at.path, at.line),
            grouped=group.tie is not None,
            members=tuple(sorted(names)) if len(names) > 1 else (),
            occurrences=tuple(sorted(Occurrence(c.at.path, c.at.line, c.subject) for c in causes)),
            remarks=remarks,
            needs=needs,
            compilers=(self.compiler,) if self.compiler else (),
        )

    def _prominence(self) -> tuple[object, ...]:
        """Sorts first the certain causes, and of those the ones in files that users include."""
        at, library = self.cause.at, self.library
        is_uncertain = self.cause.behind is not None
        return is_uncertain, library.is_vendored(at.path), not library.is_exposed(at.path), at

    def _needs(self, causes: Sequence[Cause]) -> tuple[NeededInclude, ...]:
        """The includes that each file lacks, without those that another of them brings."""
        lacking: dict[str, dict[str, Cause]] = {}
        for cause in causes:
            if cause.include is not None:
                lacking.setdefault(cause.at.path, {}).setdefault(cause.include, cause)
        needs = []
        for path, by_include in lacking.items():
            line = min(cause.at.line for cause in by_include.values())
            kept = list(by_include)
            for include in by_include:
                if any(self._brings(other, include, path) for other in kept if other != include):
                    kept.remove(include)
            needs += [NeededInclude(path, line, include) for include in kept]
        return tuple(needs)

    def _brings(self, include: str, other: str, user: str) -> bool:
        """Whether one of the library's headers includes another, without leading back to `user`."""
        start, end = (self.library.names.resolve(each[1:-1], "") for each in (include, other))
        if start is None or end is None:
            return False
        names = self.library.names

        def always_read(path: str) -> Iterator[str]:
            lines = names.includes(path)
            return (line.resolved for line in lines if line.resolved and not line.conditions)

        read = reachable([start], always_read)
        return end in read and user not in read

    def _advice(self, advice: str) -> str:
        cause = self.cause
        if cause.needs_reproducing and self.compiler:
            advice += f"{self.compiler} shows the error in a file that includes only the header."
        elif cause.needs_reproducing:
            advice += "`headerlint repro` prints a command that shows the error."
        if not cause.is_missing_file and self.library.is_generated(cause.at.path):
            advice += " The file is generated, so the fix belongs in its generator."
        return advice

    def _chain(self) -> tuple[Place, ...]:
        """The include chain from the affected header that users most likely include."""
        path, library = self.cause.at.path, self.library
        start = min(
            self.affected.keys() - {path},
            key=lambda h: (not library.is_exposed(h), library.names.spelling(h).count("/"), h),
            default=path,
        )
        return self.reach.chain(start, path)


def _reasons(group: Group[Failure], shown: Weighed[Failure]) -> tuple[str, ...]:
    """The excuses of the failure that is shown, as far as they hold for its whole group."""
    if shown.evidence.breaks_public_header:
        return shown.reasons
    further = tuple(reason for reason in shown.reasons if reason != shown.reason)
    if any(each.breaks_public_header for each in group.evidence):
        return further
    # What one proof says may not hold for the headers that another proof covers.
    is_alike = all(m.reason == shown.reason for m in group.members if m.rank == shown.rank)
    return (
        shown.reason if is_alike or shown.rank < Severity.NOTE.rank else NO_PUBLIC_HEADER,
        *further,
    )


@checks(ConfigContext, *CompileRule)
def check(context: ConfigContext) -> Iterator[Failure]:
    return _failures(context.verdicts, context.run.context, "")


@checks(CompilerContext, *CompileRule)
def check_with_compiler(context: CompilerContext) -> Iterator[Failure]:
    if context.verdicts is not None:
        yield from _failures(context.verdicts, context.run.context, context.row.name)


def _failures(verdicts: Verdicts, library: TargetContext, compiler: str) -> Iterator[Failure]:
    alike: dict[object, list[tuple[str, Cause]]] = {}
    for header, verdict in verdicts.by_header.items():
        for cause in verdict.causes:
            alike.setdefault(cause.identity, []).append((header, cause))
    for found in alike.values():
        cause = min((cause for _, cause in found), key=lambda c: (c.behind is not None, c.at))
        yield Failure(
            rule=cause.rule.value,
            cause=cause,
            affected={header: verdicts.by_header[header].sign for header, _ in found},
            compiler=compiler,
            library=library,
            reach=verdicts.reach,
        )
