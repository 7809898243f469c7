"""The status of each header under one config, and the causes behind the failures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from headerlint.checks.compile import intended
from headerlint.checks.compile.backend_names import claimed_backends
from headerlint.checks.compile.cause import Cause, CompileRule, Verdict
from headerlint.checks.compile.diagnosis import Compiles, Record
from headerlint.checks.compile.fragments import Fragment, part_of_umbrella, recognise
from headerlint.checks.compile.missing_files import MissingFiles
from headerlint.checks.compile.parents import Parents
from headerlint.checks.compile.reach import Reachability
from headerlint.context.target_context import TargetContext
from headerlint.cxx.conditions import macros_in
from headerlint.cxx.directives import is_error_directive
from headerlint.model.facts import Facts, Include
from headerlint.model.globs import matches
from headerlint.model.report import HeaderRow, Notice, Role, Status, SurfaceRow
from headerlint.model.setup import Setup
from headerlint.model.wording import count, listing

_MAY_BE_MISPLACED = (CompileRule.COMPILE_ERROR, CompileRule.NOT_SELF_CONTAINED)


@dataclass(frozen=True)
class Verdicts:
    rows: tuple[HeaderRow, ...]
    by_header: Mapping[str, Verdict]
    roles: tuple[SurfaceRow, ...]
    """The roles that only a failed compile showed."""
    notices: tuple[Notice, ...]
    reach: Reachability


def judge(facts: Facts, context: TargetContext, record: Record) -> Verdicts:
    """Judges each header. `record` compiles further ones, such as a fragment's parent."""
    return _Classifier(facts, context, record).verdicts()


def sdk_bound(context: TargetContext, setup: Setup) -> Callable[[str, Sequence[Include]], bool]:
    """Tells the engine which headers are a backend's from their missing files alone."""
    absent, files = context.absent_backends(setup), MissingFiles(context)

    def is_bound(header: str, missing: Sequence[Include]) -> bool:
        claimed = claimed_backends(context, header, absent)
        return bool(claimed) and any(files.backend(each.written, claimed) for each in missing)

    return is_bound


class _Classifier:
    def __init__(self, facts: Facts, context: TargetContext, record: Record) -> None:
        self._facts = facts
        self._context = context
        self._compiles = Compiles(facts, context, record)
        self._fragment = cache(self._recognise)
        self._verdict = cache(self._judge)
        self._parents = Parents(self._compiles, context, self._fragment, self._verdict)

    def verdicts(self) -> Verdicts:
        verdicts = {header: self._verdict(header) for header in sorted(self._facts.outcomes)}
        notices = self._await_dependencies(verdicts)
        return Verdicts(
            tuple(self._row(header, verdict) for header, verdict in verdicts.items()),
            verdicts,
            tuple(SurfaceRow(header, *v.role) for header, v in verdicts.items() if v.role),
            notices,
            self._compiles.selected.reach,
        )

    def _row(self, header: str, verdict: Verdict) -> HeaderRow:
        outcome, is_lost = self._facts.outcomes[header], verdict.status is Status.UNCHECKED
        faulty = [*(e.position.path for e in outcome.errors), *(i.path for i in outcome.missing)]
        return HeaderRow(
            path=header,
            config=self._facts.setup.name,
            status=verdict.status,
            compiles=None if is_lost else outcome.compiles,
            reason=verdict.reason,
            language=outcome.language.value,
            checked=verdict.checked and not is_lost,
            fails_in=faulty[0] if faulty else "",
        )

    def _await_dependencies(self, verdicts: dict[str, Verdict]) -> tuple[Notice, ...]:
        """Reports the dependencies to supply: incomplete if an entry point or most headers wait."""
        waiting = {header: verdict for header, verdict in verdicts.items() if verdict.awaits}
        if not waiting:
            return ()
        entry_points = waiting.keys() & self._context.surface.entry_points
        is_essential = bool(entry_points) or 2 * len(waiting) > len(verdicts)
        for header, verdict in waiting.items():
            if is_essential and not verdict.causes:
                verdicts[header] = replace(verdict, status=Status.UNCHECKED, role=None)
        names = sorted({f"`{name}`" for verdict in waiting.values() for name in verdict.awaits})
        message = (
            f"{count(len(waiting), 'header')} could not be checked without {listing(names)}, on "
            "which the library depends. Pass its prefix or package with `--with`."
        )
        return (Notice(message=message, incomplete=is_essential),)

    def _judge(self, header: str) -> Verdict:
        diagnoser = self._compiles.of(header)
        outcome = diagnoser.facts.outcomes[header]
        if outcome.compiles is None:
            return Verdict(Status.UNCHECKED, outcome.lost or "the compiler was lost")
        if outcome.compiles:
            return Verdict(Status.CLEAN)
        if macro := self._refusal(header):
            why = f"outside the API that `{macro}` allows, as an `#error` says"
            return Verdict(Status.EXCLUDED, why, checked=False)
        if belongs := diagnoser.backend_of(header):
            return Verdict(Status.BACKEND, f"marked for {belongs[0].title}, and {belongs[1]}")
        if fragment := self._fragment(header):
            return self._parents.judge(header, fragment)
        if refusal := intended.refusal(header, self._compiles, self._context):
            return refusal
        if self._may_be_a_variant(header) and (variant := self._parents.for_other_platform(header)):
            return variant
        if not (causes := diagnoser.neutral_causes(header)):
            return Verdict(Status.UNCHECKED, diagnoser.gap_of(header))
        return self._failure(header, [self._at_includer(header, cause) for cause in causes])

    def _may_be_a_variant(self, header: str) -> bool:
        """Whether to ask if it is for another platform. A forgotten include fails on them all."""
        causes = self._compiles.of(header).causes(header)
        is_entry_point = self._context.surface.role(header) is Role.ENTRY_POINT
        return not is_entry_point and not (causes and all(cause.include for cause in causes))

    def _failure(self, header: str, causes: Sequence[Cause]) -> Verdict:
        outcome = self._compiles.of(header).facts.outcomes[header]
        sign, role = self._context.surface.sign(header), None
        # An error above the missing include is met by those who have the other library too.
        if not outcome.errors and (adaptor := intended.adaptor(header, causes, self._context)):
            sign, role = adaptor[0], (Role.ADAPTOR, adaptor[1])
        declared = [cause for cause in causes if cause.is_dependency]
        if not declared:
            return Verdict(Status.FAILED, None, causes, role=role, sign=sign)
        # A project with no folder of its own is known by globs, which make a poor name.
        projects = {cause.supplier or cause.subject: cause.subject for cause in declared}
        awaits = tuple(sorted(p if p.isalnum() else file for p, file in projects.items()))
        # The dependency may well bring the names that are missing behind it.
        own = [cause for cause in causes if cause not in declared and cause.behind is None]
        status = Status.FAILED if own else Status.EXCLUDED
        reason = f"not checked behind `{declared[0].subject}`, a dependency that was not supplied"
        return Verdict(status, reason, own, False, role, sign, awaits)

    def _refusal(self, header: str) -> str | None:
        """The macro under which the config expects this header to stop with `#error`."""
        setup = self._facts.setup
        if not setup.refusals or matches(header, setup.api):
            return None
        errors = self._compiles.of(header).facts.outcomes[header].errors
        macros = (self._refused_by(e.position.path, e.position.line) for e in errors)
        return next(filter(None, macros), None)

    def _refused_by(self, path: str, line: int) -> str | None:
        names = self._context.names
        if not is_error_directive(names.source_line(path, line)):
            return None
        conditions = names.surroundings(path, line).conditions
        tested = (macro for condition in conditions for macro in macros_in(condition))
        return next((macro for macro in tested if macro in self._facts.setup.refusals), None)

    def _recognise(self, header: str) -> Fragment | None:
        if header not in self._compiles.headers or self._compiles.compiles(header) is not False:
            return None
        diagnoser = self._compiles.of(header)
        preprocessed = diagnoser.facts.preprocessed.get(header)
        fragment = recognise(header, diagnoser.causes(header), preprocessed, self._context)
        return fragment or part_of_umbrella(header, self._compiles, self._context)

    def _at_includer(self, header: str, cause: Cause) -> Cause:
        """Moves a cause from a file that is not at fault to the line that includes it wrongly."""
        path, reach = cause.at.path, self._compiles.of(header).reach
        if path == header or cause.rule not in _MAY_BE_MISPLACED:
            return cause
        if macro := self._refused_by(path, cause.at.line):
            chain = reach.chain(header, path)
            inside = [step for step in chain if matches(step.path, self._facts.setup.api)]
            problem = f"stops with `#error` under `{macro}`"
            advice = "Include only headers of the same API here."
            return self._moved(header, cause, inside[-1].path, inside[-1].line, problem, advice)
        # A file that was not selected is worth a compile only if its text suggests a fragment.
        is_known = path in self._facts.outcomes or recognise(path, [cause], None, self._context)
        fragment = self._fragment(path) if is_known else None
        if fragment is None or not fragment.parents:
            return cause
        chain, parent = reach.chain(header, path), fragment.parents[0].path
        if not chain or any(reach.reaches(header, p.path) for p in fragment.parents):
            return cause
        advice = f"Include `<{self._context.names.spelling(parent)}>` instead."
        last = chain[-1]
        return self._moved(header, cause, last.path, last.line, f"is a part of `{parent}`", advice)

    def _moved(
        self, header: str, cause: Cause, path: str, line: int, problem: str, advice: str
    ) -> Cause:
        diagnoser = self._compiles.of(header)
        include = next(i for i in diagnoser.reach.includes(path) if i.line == line)
        return replace(
            cause,
            rule=CompileRule.COMPILE_ERROR,
            subject=include.written,
            at=diagnoser.includes.position(include),
            message=f"includes `{include.written}`, which {problem}",
            help=advice,
            related=(self._context.related(cause.at.path, cause.at.line, "fails here"),),
            include=None,
            needs_reproducing=False,
            refusal="",
        )
