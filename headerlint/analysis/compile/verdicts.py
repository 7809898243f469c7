"""The status of each header under one config, and the findings behind the failures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from headerlint.analysis.compile.advice import as_directive
from headerlint.analysis.compile.backend_names import claimed_backends
from headerlint.analysis.compile.cause import ERROR_DIRECTIVE, Cause, CompileRule
from headerlint.analysis.compile.diagnosis import Diagnoser
from headerlint.analysis.compile.findings import group_causes
from headerlint.analysis.compile.fragments import Fragment, recognise
from headerlint.analysis.target_context import TargetContext
from headerlint.cxx.conditions import macros_in
from headerlint.model.facts import Facts, Include
from headerlint.model.globs import matches
from headerlint.model.report import Finding, HeaderRow, Status
from headerlint.model.setup import Setup

_PARENTS_TRIED = 3
_MAY_BE_MISPLACED = (CompileRule.COMPILE_ERROR, CompileRule.NOT_SELF_CONTAINED)


@dataclass(frozen=True)
class Verdicts:
    rows: tuple[HeaderRow, ...]
    findings: tuple[Finding, ...]


def judge(
    facts: Facts, context: TargetContext, record: Callable[[Sequence[str]], Facts] | None = None
) -> Verdicts:
    """`record` compiles further headers: a fragment's parent need not be among those selected."""
    return _Classifier(facts, context, record).verdicts()


def sdk_bound(context: TargetContext, setup: Setup) -> Callable[[str, Sequence[Include]], bool]:
    """Tells the engine which headers are a backend's from their missing files alone."""
    absent = context.absent_backends(setup)

    def is_bound(header: str, missing: Sequence[Include]) -> bool:
        return any(
            backend.has_header(include.written) or context.marks(include.written, (backend,))
            for backend in claimed_backends(context, header, absent)
            for include in missing
        )

    return is_bound


class _Classifier:
    def __init__(
        self, facts: Facts, context: TargetContext, record: Callable[[Sequence[str]], Facts] | None
    ) -> None:
        self._facts = facts
        self._context = context
        self._record = record
        self._diagnosis = Diagnoser(facts, context)
        self._reach = self._diagnosis.reach
        self._unselected: dict[str, Diagnoser] = {}
        self._causes: dict[str, Sequence[Cause]] = {}
        self._headers = frozenset(context.target.headers)
        self._fragment = cache(self._recognise)

    def verdicts(self) -> Verdicts:
        setup, rows = self._facts.setup, []
        for header, outcome in sorted(self._facts.outcomes.items()):
            status, reason = self._status(header)
            row = HeaderRow(
                path=header,
                config=setup.name,
                status=status,
                compiles=None if status is Status.UNCHECKED else outcome.compiles,
                reason=reason,
                language=outcome.language.value,
            )
            rows.append(row)
        findings = group_causes(self._causes, setup.name, self._context, self._reach)
        return Verdicts(tuple(rows), tuple(findings))

    def _status(self, header: str) -> tuple[Status, str | None]:
        outcome = self._facts.outcomes[header]
        if outcome.compiles is None:
            return Status.UNCHECKED, outcome.lost or "the compiler was lost"
        if outcome.compiles:
            return Status.CLEAN, None
        if macro := self._refusal(header):
            return Status.EXCLUDED, f"outside the API that `{macro}` allows, as an `#error` says"
        if belongs := self._diagnosis.backend_of(header):
            return Status.BACKEND, f"marked for {belongs[0].title}, and {belongs[1]}"
        if fragment := self._fragment(header):
            return Status.FRAGMENT, f"{fragment.evidence}; {self._through_parent(header, fragment)}"
        causes = self._diagnosis.neutral_causes(header)
        if not causes:
            return Status.UNCHECKED, self._diagnosis.gap_of(header)
        self._causes[header] = [self._at_includer(header, cause) for cause in causes]
        return Status.FAILED, None

    def _refusal(self, header: str) -> str | None:
        """The macro under which the config expects this header to stop with `#error`."""
        setup = self._facts.setup
        if not setup.refusals or matches(header, setup.api):
            return None
        errors = self._facts.outcomes[header].errors
        macros = (self._refused_by(e.position.path, e.position.line) for e in errors)
        return next(filter(None, macros), None)

    def _refused_by(self, path: str, line: int) -> str | None:
        names = self._context.names
        if not names.source_line(path, line).replace(" ", "").startswith(ERROR_DIRECTIVE):
            return None
        conditions = names.surroundings(path, line).conditions
        tested = (macro for condition in conditions for macro in macros_in(condition))
        return next((macro for macro in tested if macro in self._facts.setup.refusals), None)

    def _diagnosis_of(self, header: str) -> Diagnoser | None:
        if header in self._facts.outcomes:
            return self._diagnosis
        if self._record is None or header not in self._headers:
            return None
        if header not in self._unselected:
            self._unselected[header] = Diagnoser(self._record([header]), self._context)
        return self._unselected[header]

    def _recognise(self, header: str) -> Fragment | None:
        diagnosis = self._diagnosis_of(header)
        if diagnosis is None or diagnosis.facts.outcomes[header].compiles is not False:
            return None
        preprocessed = diagnosis.facts.preprocessed.get(header)
        return recognise(header, diagnosis.causes(header), preprocessed, self._context)

    def _parents(self, fragment: Fragment, seen: frozenset[str]) -> list[str]:
        """The nearest includers that are whole headers themselves."""
        parents = []
        for path in sorted({line.path for line in fragment.parents} - seen)[:_PARENTS_TRIED]:
            above = self._fragment(path)
            if path not in self._headers:
                above = Fragment("", tuple(self._context.names.includers(path)))
            parents += [path] if above is None else self._parents(above, seen | {path})
        return parents

    def _through_parent(self, header: str, fragment: Fragment) -> str:
        """Judges a fragment where it is included, and says how that went."""
        failing = None
        for parent in self._parents(fragment, frozenset({header})):
            diagnosis = self._diagnosis_of(parent)
            if diagnosis is None or not diagnosis.reach.reaches(parent, header):
                continue
            compiles = diagnosis.facts.outcomes[parent].compiles
            if compiles:
                return f"checked through `{parent}`"
            if compiles is False and failing is None:
                failing = parent, diagnosis
        if failing is None:
            return self._why_unchecked(fragment)
        parent, diagnosis = failing
        if belongs := diagnosis.backend_of(parent):
            return f"not checked, because `{parent}` needs {belongs[0].title}"
        if parent not in self._facts.outcomes:
            self._causes[header] = [c for c in diagnosis.causes(parent) if c.at.path == header]
        return f"checked through `{parent}`, which fails"

    def _why_unchecked(self, fragment: Fragment) -> str:
        for line in fragment.parents:
            if line.conditions:
                directive = as_directive(line.conditions[-1])
                return f"not checked, because `{line.path}` includes it only under `{directive}`"
        return "not checked, because no header includes it under this config"

    def _at_includer(self, header: str, cause: Cause) -> Cause:
        """Moves a cause from a file that is not at fault to the line that includes it wrongly."""
        path = cause.at.path
        if path == header or cause.rule not in _MAY_BE_MISPLACED:
            return cause
        if macro := self._refused_by(path, cause.at.line):
            chain = self._reach.chain(header, path)
            inside = [step for step in chain if matches(step.path, self._facts.setup.api)]
            problem = f"stops with `#error` under `{macro}`"
            advice = "Include only headers of the same API here."
            return self._moved(cause, inside[-1].path, inside[-1].line, problem, advice)
        # A file that was not selected is worth a compile only if its text suggests a fragment.
        is_known = path in self._facts.outcomes or recognise(path, [cause], None, self._context)
        fragment = self._fragment(path) if is_known else None
        if fragment is None or not fragment.parents:
            return cause
        chain, parent = self._reach.chain(header, path), fragment.parents[0].path
        if not chain or any(self._reach.reaches(header, p.path) for p in fragment.parents):
            return cause
        advice = f"Include `<{self._context.names.spelling(parent)}>` instead."
        last = chain[-1]
        return self._moved(cause, last.path, last.line, f"is a part of `{parent}`", advice)

    def _moved(self, cause: Cause, path: str, line: int, problem: str, advice: str) -> Cause:
        include = next(i for i in self._reach.includes(path) if i.line == line)
        return replace(
            cause,
            rule=CompileRule.COMPILE_ERROR,
            subject=include.written,
            at=self._diagnosis.includes.position(include),
            message=f"includes `{include.written}`, which {problem}",
            help=advice,
            related=(self._context.related(cause.at.path, cause.at.line, "fails here"),),
            include=None,
        )
