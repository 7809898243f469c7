"""Turns one header's errors into its independent causes."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from posixpath import basename

from headerlint.catalog.backends import Backend
from headerlint.checks.compile.backend_names import BackendNames
from headerlint.checks.compile.cascade import Cascade
from headerlint.checks.compile.cause import ERROR_DIRECTIVE, Cause, CompileRule
from headerlint.checks.compile.error_causes import ErrorCauses
from headerlint.checks.compile.include_causes import IncludeCauses
from headerlint.checks.compile.reach import Reachability
from headerlint.context.target_context import TargetContext
from headerlint.cxx.conditions import macros_in
from headerlint.model.facts import Diagnostic, Facts, Outcome, Position, is_outside
from headerlint.model.graph import reachable
from headerlint.model.names import IncludeLine
from headerlint.model.setup import Language


class Diagnoser:
    """The causes of the headers that failed under one config."""

    def __init__(self, facts: Facts, context: TargetContext) -> None:
        self.facts = facts
        self.reach = Reachability(facts)
        self.owners = BackendNames(context, facts)
        self.includes = IncludeCauses(context, facts, self.owners)
        self._errors = ErrorCauses(context, facts, self.owners, self.reach, self.includes)
        self._context = context
        self.causes = cache(self._causes)
        self._is_shared = cache(self._is_included_by_neutral)

    def backend_of(self, header: str) -> tuple[Backend, str] | None:
        """The backend that a failed header belongs to, and the evidence that it needs it."""
        marks = {backend.name: backend for backend in self.owners.marks(header)}
        if not marks:
            return self._beyond_config(header)
        # Most backend headers lack an SDK header, so their errors need not be analysed.
        for missing in self.facts.outcomes[header].missing:
            if backend := self.owners.of_include(missing.written, marks.values()):
                return backend, f"it needs `{missing.written}`"
        for cause in self._sdk_names_first(header, marks.values()):
            if cause.backend in marks:
                stops = cause.subject == ERROR_DIRECTIVE
                need = "stops with `#error` without it" if stops else f"needs `{cause.subject}`"
                return marks[cause.backend], f"it {need}"
        if backend := self.owners.needed_by(header):
            return backend, "its code uses that backend's names"
        return self._beyond_config(header)

    def _sdk_names_first(self, header: str, marks: Collection[Backend]) -> Iterator[Cause]:
        """The causes, SDK names first: one settles most headers with no further name lookup."""
        outcome = self.facts.outcomes[header]
        for error in outcome.errors:
            if self._errors.is_sdk_name(error, marks):
                yield from filter(None, [self._errors.about_name(error, outcome.language)])
        yield from self.causes(header)

    def gap_of(self, header: str) -> str | None:
        """What the toolchain lacks to check a header."""
        missing = self.facts.outcomes[header].missing
        return next(filter(None, (self.includes.gap(line.written) for line in missing)), None)

    def _beyond_config(self, header: str) -> tuple[Backend, str] | None:
        """The config's backend, if the header needs its compiler or a part that its SDK lacks."""
        outcome = self.facts.outcomes[header]
        for backend in self._context.marks(header):
            for missing in outcome.missing:
                if self.includes.in_partial_sdk(missing.written) == backend:
                    return backend, f"it needs `{missing.written}`, which this SDK lacks"
            for error in outcome.errors if backend.device_code else ():
                line = self._context.names.source_line(error.position.path, error.position.line)
                if backend.is_device_code(f"{error.message} {line}"):
                    return backend, "it is device code, which needs that backend's compiler"
        return None

    def neutral_causes(self, header: str) -> list[Cause]:
        """The causes, each one inside a backend header moved to the include that leads there."""
        causes = self.causes(header)
        needs = [c for c in causes if c.backend is not None and not self._is_shared(c.at.path)]
        if all(cause.at.path == header for cause in needs):
            return list(causes)
        leading = {path: self.reach.leading_to(path) for path in {c.at.path for c in causes}}
        crossings = []

        def neutral_includes(path: str) -> Iterator[str]:
            for include in self.reach.includes(path):
                file = include.resolved
                if file is None or file == header or not any(file in s for s in leading.values()):
                    continue
                marks = {backend.name: backend for backend in self.owners.marks(file)}
                behind = [c for c in needs if c.backend in marks and file in leading[c.at.path]]
                if behind:
                    backend = marks[behind[0].backend or ""]
                    crossings.append(self.includes.crossing(include, backend, behind[0]))
                else:
                    yield file

        neutral = reachable([header], neutral_includes)
        kept = [c for c in causes if c.at.path in neutral or (c.backend and c not in needs)]
        return [*crossings, *kept] or list(causes)

    def _is_included_by_neutral(self, path: str) -> bool:
        """Whether neutral code includes this neutral file, so that a leak in it is its own."""
        if is_outside(path) or self.owners.marks(path) or self._context.is_vendored(path):
            return False
        lines = self._context.names.includers(path)
        return any(
            not self.owners.marks(line.path) and not self._is_guarded(line) for line in lines
        )

    def _is_guarded(self, line: IncludeLine) -> bool:
        tested = [macro for condition in line.conditions for macro in macros_in(condition)]
        return any(self._context.is_guard(m, b) for m in tested for b in self.owners.absent)

    def _causes(self, header: str) -> Sequence[Cause]:
        outcome = self.facts.outcomes[header]
        missing = self.includes.explain(header, outcome.missing)
        found = self._of_errors(header, outcome)
        found += missing
        has_gap = self.gap_of(header) is not None
        found += [] if has_gap else self._after_missing(outcome, found)
        unique: dict[object, Cause] = {}
        for cause in found:
            unique.setdefault(cause.identity, cause)
        return list(unique.values()) if unique or has_gap else [_unexplained(header, outcome)]

    def _of_errors(self, header: str, outcome: Outcome) -> list[Cause]:
        causes: list[Cause] = []
        cascade = Cascade(self._context.names)
        system_headers: set[str] = set()
        errors = list(self._until_error_directive(outcome.errors))
        named = [
            None
            if index and self._errors.is_everyday(error)
            else self._named(header, error, outcome.language)
            for index, error in enumerate(errors)
        ]
        cascade.note_missing(filter(None, named))
        for error, cause in zip(errors, named, strict=True):
            at = self._errors.site(error)
            if at is None:
                if error.position.path not in system_headers:
                    system_headers.add(error.position.path)
                    causes += self._in_system_header(header, error, causes)
                cascade.derail()
                continue
            if cascade.is_macro_argument(cause.at if cause else at):
                cause = None
            elif cause is None:
                follows = not self._errors.is_directive(error) and (
                    cascade.uses_missing(at)
                    or (bool(causes) and self._errors.is_everyday(error))
                    or cascade.explains(error, at)
                )
                cause = None if follows else self._errors.plain(error, at)
            elif causes and cause.rule is CompileRule.COMPILE_ERROR and cascade.explains(error, at):
                cause = None
            if cause is not None and not _is_covered(cause, causes):
                causes.append(cause)
            # Clang went on with a namesake of the missing file, so later errors mean nothing.
            if cause is not None and cause.is_missing_file:
                break
            cascade.add(error, at, cause)
        return causes

    def _until_error_directive(self, errors: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
        """Drops each file's errors after its `#error`, which already says that it cannot work."""
        stopped: set[str] = set()
        for error in errors:
            if self._errors.is_directive(error):
                stopped.add(error.position.path)
                yield error
            elif error.position.path not in stopped:
                yield error

    def _in_system_header(self, header: str, error: Diagnostic, known: list[Cause]) -> list[Cause]:
        causes = self._errors.in_system_header(header, error)
        return [c for c in causes if c.backend is not None] if known else causes

    def _named(self, header: str, error: Diagnostic, language: Language) -> Cause | None:
        cause = self._errors.about_callee(header, error, language)
        cause = cause or self._errors.about_name(error, language)
        cause = cause or self._errors.about_stream(header, error)
        cause = cause or self._errors.about_type(error, language)
        return cause or self._errors.about_macro(header, error, language)

    def _after_missing(self, outcome: Outcome, known: list[Cause]) -> list[Cause]:
        """The causes after a missing include, for names that are known to come from elsewhere."""
        causes: list[Cause] = []
        if any(cause.is_misplaced_file for cause in known):
            # The file does ship, so its names would wrongly look like forgotten includes.
            return causes
        unshipped = [cause for cause in known if cause.rule is CompileRule.UNSHIPPED_INCLUDE]
        for error in filter(self._may_be_real, outcome.later_errors):
            cause = self._errors.about_name(error, outcome.language)
            if cause is None or cause.rule is CompileRule.COMPILE_ERROR:
                continue
            if _is_covered(cause, known) or self._may_be_in_missing_file(error, cause, outcome):
                continue
            if cause.declaration is None and cause.backend is None:
                # Nearly any header brings the C library's names along.
                if "::" in cause.subject:
                    causes.append(replace(cause, behind=outcome.missing[0].written))
            else:
                causes.append(replace(cause, behind=unshipped[0].subject) if unshipped else cause)
        return causes

    def _may_be_real(self, error: Diagnostic) -> bool:
        """Whether an error after a missing include may be real, and so merits a name lookup."""
        # A vendored file uses its own project's names, which the missing file may declare.
        if self._context.is_vendored(error.position.path) or self._errors.has_lost_qualifier(error):
            wanted = self._errors.wanted(error)
            is_standard = wanted is not None and wanted.written.startswith("std::")
            return is_standard or self._errors.is_sdk_name(error, self.owners.absent)
        return not self._errors.is_everyday(error)

    def _may_be_in_missing_file(self, error: Diagnostic, cause: Cause, outcome: Outcome) -> bool:
        if cause.declaration is None:
            return False
        path = cause.declaration.path
        absent = {line.written for line in outcome.missing}
        # A file that includes the same missing file probably just re-exports its name.
        if any(line.written in absent for line in self._context.names.includes(path)):
            return True
        # So may the missing file, if the declaration is in a variant that the header passed over.
        included = (line.resolved for line in self._context.names.includes(error.position.path))
        if cause.backend is None and path in included:
            return True
        # One third party's header includes another's, and a misplaced file declares its names.
        return (
            self._context.is_vendored(path)
            or any(basename(line.written) == basename(path) for line in outcome.missing)
            or not self._errors.is_certain(error, cause.declaration)
        )


def _is_covered(cause: Cause, known: Iterable[Cause]) -> bool:
    """Whether an SDK name is undeclared only because of an SDK include that is already a cause."""
    return (
        cause.rule is CompileRule.BACKEND_TYPE
        and cause.declaration is None
        and any(c.rule is CompileRule.BACKEND_INCLUDE and c.backend == cause.backend for c in known)
    )


def _unexplained(header: str, outcome: Outcome) -> Cause:
    """The cause when no line of the library is to blame, as when a dependency lacks a file."""
    outside = next((line for line in outcome.missing if is_outside(line.path)), None)
    if outside is None:
        rule, subject, message = CompileRule.COMPILE_ERROR, "", "does not compile alone"
    else:
        rule, subject = CompileRule.EXTERNAL_INCLUDE, outside.written
        message = f"needs `{subject}`, which `{outside.path}` includes and which was not found"
    at = Position(header, 1, 1)
    return Cause(rule=rule, subject=subject, at=at, message=message, needs_reproducing=True)


Record = Callable[[Sequence[str], tuple[str, ...]], Facts]
"""Compiles each of some headers alone, with flags added to the config's."""


class Compiles:
    """The run's compiles, and further ones on demand: no verdict depends on what was selected."""

    def __init__(self, facts: Facts, context: TargetContext, record: Record) -> None:
        self.selected = Diagnoser(facts, context)
        self.headers = frozenset(context.target.headers)
        self._context = context
        self._record = record
        self._further: dict[tuple[str, tuple[str, ...]], Diagnoser] = {}

    def of(self, header: str, flags: tuple[str, ...] = ()) -> Diagnoser:
        if not flags and header in self.selected.facts.outcomes:
            return self.selected
        self.prepare([header], flags)
        return self._further[header, flags]

    def prepare(self, headers: Sequence[str], flags: tuple[str, ...] = ()) -> None:
        """Compiles several headers together, which is quicker than one by one."""
        known = () if flags else self.selected.facts.outcomes
        if new := [h for h in headers if h not in known and (h, flags) not in self._further]:
            diagnoser = Diagnoser(self._record(new, flags), self._context)
            self._further.update({(header, flags): diagnoser for header in new})

    def compiles(self, header: str, flags: tuple[str, ...] = ()) -> bool | None:
        return self.of(header, flags).facts.outcomes[header].compiles
