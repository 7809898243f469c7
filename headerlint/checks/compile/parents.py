"""Judges a header through those that are meant to include it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from headerlint.checks.compile.cause import ERROR_DIRECTIVE, Verdict, as_directive
from headerlint.checks.compile.diagnosis import Compiles
from headerlint.checks.compile.fragments import Fragment
from headerlint.context.surface import Sign
from headerlint.context.surface.switches import surely_tests_platform, switches_for, tests_platform
from headerlint.context.target_context import TargetContext
from headerlint.model.names import IncludeLine
from headerlint.model.report import Role, Status

_INCLUDERS_TRIED = 3
_WAYS_TRIED = 6


@dataclass(frozen=True)
class _Way:
    """The include lines from a whole header down to a fragment."""

    parent: str
    lines: tuple[IncludeLine, ...]

    @property
    def conditions(self) -> list[str]:
        return [condition for line in self.lines for condition in line.conditions]


class Parents:
    def __init__(
        self,
        compiles: Compiles,
        context: TargetContext,
        fragment: Callable[[str], Fragment | None],
        verdict: Callable[[str], Verdict],
    ) -> None:
        self._compiles = compiles
        self._context = context
        self._fragment = fragment
        self._verdict = verdict
        self._arguments = compiles.selected.facts.setup.arguments

    def judge(self, header: str, fragment: Fragment) -> Verdict:
        """Judges a fragment by its parent, with the macros that reach it if none does without."""
        ways = list(islice(self._ways(fragment.parents, frozenset({header})), _WAYS_TRIED))
        verdict = self._where_reached(header, ways) or self._where_switched_on(header, ways)
        reason = f"{fragment.evidence}; {verdict.reason}"
        role = verdict.role or (Role.PART, fragment.evidence)
        # No warning is due if it is surely another platform's, or waits for a dependency.
        is_settled = fragment.sign.is_proof or verdict.awaits or (verdict.role and not verdict.sign)
        if is_settled or verdict.status is not Status.FRAGMENT:
            return replace(verdict, reason=reason, role=role)
        through = verdict.through or fragment.parents[0].path
        return replace(verdict, reason=reason, role=role, through=through, guess=fragment.sign)

    def for_other_platform(self, header: str) -> Verdict | None:
        """The verdict on a header that the library includes only where another platform is."""
        lines = self._context.names.includers(header)
        for test, sign in (surely_tests_platform, None), (tests_platform, Sign.PLATFORM_WORD):
            if lines and all(self._is_elsewhere(line, frozenset({header}), test) for line in lines):
                return replace(_other_platform(lines[0]), sign=sign)
        return None

    def _is_elsewhere(
        self, line: IncludeLine, seen: frozenset[str], test: Callable[[Sequence[str]], bool]
    ) -> bool:
        if line.path in seen:
            return True
        if test(line.conditions) and not switches_for(line.conditions, self._arguments):
            ways = islice(self._ways([line], seen), _WAYS_TRIED)
            active = (self._compiles.of(way.parent).reach.includes(line.path) for way in ways)
            if not any(each.line == line.line for lines in active for each in lines):
                return True
        # One platform's header may include more of its own.
        above = [each for each in self._context.names.includers(line.path) if each.path not in seen]
        return 0 < len(above) <= _INCLUDERS_TRIED and all(
            self._is_elsewhere(each, seen | {line.path}, test) for each in above
        )

    def _ways(self, lines: Sequence[IncludeLine], seen: frozenset[str]) -> Iterator[_Way]:
        """Yields the ways up to the nearest includers that are whole headers, likeliest first."""
        is_public = self._context.surface.is_public
        fresh = [line for line in lines if line.path not in seen]
        fresh.sort(key=lambda line: (len(line.conditions), not is_public(line.path), line.path))
        for line in fresh[:_INCLUDERS_TRIED]:
            if line.path not in self._compiles.headers:
                above = self._context.names.includers(line.path)
            elif fragment := self._fragment(line.path):
                above = fragment.parents
            else:
                yield _Way(line.path, (line,))
                continue
            for way in self._ways(above, seen | {line.path}):
                yield _Way(way.parent, (*way.lines, line))

    def _where_reached(self, header: str, ways: Sequence[_Way]) -> Verdict | None:
        failing = None
        for parent in dict.fromkeys(way.parent for way in ways):
            if self._compiles.of(parent).reach.reaches(parent, header):
                if self._compiles.compiles(parent):
                    return Verdict(Status.FRAGMENT, f"checked through `{parent}`", through=parent)
                failing = failing or parent
        selected = self._compiles.selected
        for other in sorted(selected.reach.leading_to(header) & selected.facts.outcomes.keys()):
            if self._compiles.compiles(other) and selected.reach.reaches(other, header):
                return Verdict(Status.FRAGMENT, f"checked through `{other}`", through=other)
        if failing is None:
            return None
        verdict = self._verdict(failing)
        if verdict.status is Status.FAILED:
            return replace(verdict, reason=f"checked through `{failing}`, which fails", role=None)
        reason = f"not checked, because `{failing}` is not: {verdict.reason}"
        status = Status.UNCHECKED if verdict.status is Status.UNCHECKED else Status.FRAGMENT
        return Verdict(status, reason, checked=False, awaits=verdict.awaits)

    def _where_switched_on(self, header: str, ways: Sequence[_Way]) -> Verdict:
        if elsewhere := self.for_other_platform(header):
            reason = f"not checked, because {elsewhere.reason}"
            return replace(elsewhere, status=Status.FRAGMENT, reason=reason, checked=False)
        for way in ways[:_INCLUDERS_TRIED]:
            flags = switches_for(way.conditions, self._arguments)
            if not flags or not self._compiles.compiles(way.parent):
                continue
            switched = self._compiles.of(way.parent, flags)
            outcome = switched.facts.outcomes[way.parent]
            if not switched.reach.reaches(way.parent, header):
                continue
            through = f"checked through `{way.parent}` with `{' '.join(flags)}`"
            if outcome.compiles:
                return Verdict(Status.FRAGMENT, through, through=way.parent)
            if verdict := self._through_entry_point(header, way.parent, flags):
                return verdict
            # A guessed switch may need more than it was given, which shows outside the fragment.
            if not outcome.missing and outcome.errors and outcome.errors[0].position.path == header:
                causes = [c for c in switched.causes(way.parent) if c.at.path == header]
                # A backend's switch comes with options or an SDK that the config lacks.
                is_backends = self._context.marks(" ".join((header, *flags)))
                refused = any(c.backend or c.subject == ERROR_DIRECTIVE for c in causes)
                if causes and not is_backends and not refused:
                    note = f" (with `{' '.join(flags)}`)"
                    causes = [replace(cause, message=cause.message + note) for cause in causes]
                    sign = self._context.surface.sign(way.parent)
                    return Verdict(Status.FAILED, through, causes, sign=sign)
        return Verdict(Status.FRAGMENT, f"not checked, because {_why_not(ways)}", checked=False)

    def _through_entry_point(
        self, header: str, parent: str, flags: tuple[str, ...]
    ) -> Verdict | None:
        """Tries the switch further up, since its includer may need preparing too."""
        surface = self._context.surface
        above = [each for each in surface.includers(parent) if each in surface.entry_points]
        for entry in above[:_INCLUDERS_TRIED]:
            is_reached = self._compiles.of(entry, flags).reach.reaches(entry, header)
            if is_reached and self._compiles.compiles(entry, flags):
                reason = f"checked through `{entry}` with `{' '.join(flags)}`"
                return Verdict(Status.FRAGMENT, reason, through=entry)
        return None


def _other_platform(line: IncludeLine) -> Verdict:
    where = f"`{line.path}` includes it only "
    if tests_platform(line.conditions):
        test = next(c for c in reversed(line.conditions) if tests_platform([c]))
        where += f"under `{as_directive(test)}`"
    else:
        where += "on another platform"
    return Verdict(Status.BACKEND, where, role=(Role.OTHER_PLATFORM, where))


def _why_not(ways: Sequence[_Way]) -> str:
    for line in (line for way in ways for line in reversed(way.lines) if line.conditions):
        return f"`{line.path}` includes it only under `{as_directive(line.conditions[-1])}`"
    return "no header includes it under this config"
