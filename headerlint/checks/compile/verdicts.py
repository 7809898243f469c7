"""The status of each header under one config, and the causes behind the failures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from headerlint.catalog.backends import Backend
from headerlint.checks.compile import intended
from headerlint.checks.compile.backend_names import claimed_backends
from headerlint.checks.compile.cause import Cause, CompileRule, PartSign, Verdict
from headerlint.checks.compile.diagnosis import Compiles, Record
from headerlint.checks.compile.fragments import Fragments, from_text
from headerlint.checks.compile.missing_files import MissingFiles
from headerlint.checks.compile.parents import Parents
from headerlint.checks.compile.reach import Reachability
from headerlint.context.surface import Sign
from headerlint.context.target_context import TargetContext
from headerlint.cxx.conditions import macros_in
from headerlint.cxx.directives import is_error_directive
from headerlint.model.facts import Facts, Include
from headerlint.model.globs import matches
from headerlint.model.report import HeaderRow, Notice, Role, Status, SurfaceRow
from headerlint.model.setup import Setup
from headerlint.model.wording import count, listing

_HEADERS_SAMPLED = 50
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


def _to_supply(cause: Cause) -> list[str]:
    """Names what would bring a missing file: its package, if one is declared."""
    # A project with no folder of its own is known by globs, which make a poor name.
    project = cause.supplier if cause.supplier and cause.supplier.isalnum() else cause.subject
    return [f"`{name}`" for name in cause.packages or (project,)]


class _Classifier:
    def __init__(self, facts: Facts, context: TargetContext, record: Record) -> None:
        self._facts = facts
        self._context = context
        self._compiles = Compiles(facts, context, record)
        self._fragments = Fragments(self._compiles, context)
        self._is_mostly_needed = cache(self._find_need)
        self._sdks: dict[str, str] = {}
        """For each backend that a header needed, the declared package that makes it required."""
        self._verdict = cache(self._judge)
        self._parents = Parents(self._compiles, context, self._fragments.of, self._verdict)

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
            if is_essential and verdict.status is not Status.FAILED:
                verdicts[header] = replace(verdict, status=Status.UNCHECKED, role=None)
        names = sorted({name for verdict in waiting.values() for name in verdict.awaits})
        message = (
            f"{count(len(waiting), 'header')} could not be checked without {listing(names)}, on "
            "which the library depends. Pass its prefix or package with `--with`."
        )
        for name in sorted(self._context.backends):
            if (sdk := self._sdks.get(name)) and f"`{sdk}`" in names:
                message += f" For `{sdk}`, pass `--config {name}` instead."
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
        if fragment := self._fragments.of(header):
            return self._parents.judge(header, fragment)
        if refusal := intended.refusal(header, self._compiles, self._context):
            return refusal
        if option := intended.users_switch(header, self._compiles, self._context):
            return self._with_switch(header, option)
        if fortran := intended.fortran(header, self._compiles, self._context):
            return fortran
        causes = [self._at_includer(header, cause) for cause in diagnoser.neutral_causes(header)]
        if variant := self._variant(header, causes):
            return variant
        if not causes:
            return Verdict(Status.UNCHECKED, diagnoser.gap_of(header))
        if pair := self._fragments.preludes(header):
            why = f"it compiles after `{pair[0]}` or `{pair[1]}`, which exclude each other"
            role = (Role.PART, why)
            return Verdict(Status.FRAGMENT, why, role=role, guess=PartSign.PRELUDE, through=pair[0])
        return self._failure(header, [self._as_dependency(cause) for cause in causes])

    def _with_switch(self, header: str, option: str) -> Verdict:
        """The verdict on a header for the users who define the macro that its `#error` asks for."""
        obeyed = self._compiles.of(header, (option,))
        compiles = obeyed.facts.outcomes[header].compiles
        if compiles:
            stop = replace(
                self._compiles.of(header).causes(header)[0],
                help=f"If users are meant to pass something like `{option}`, do so here too.",
            )
            why = f"it stops with `#error` on purpose; it compiles with `{option}`"
            return Verdict(Status.EXCLUDED, why, [stop], sign=Sign.REFUSAL)
        causes = obeyed.neutral_causes(header) if compiles is False else ()
        if not causes:
            return Verdict(Status.UNCHECKED, obeyed.gap_of(header) or "the compiler was lost")
        return self._failure(header, [self._as_dependency(cause) for cause in causes])

    def _variant(self, header: str, causes: Sequence[Cause]) -> Verdict | None:
        """The verdict on a header for another platform. A forgotten include fails on them all."""
        is_entry_point = self._context.surface.role(header) is Role.ENTRY_POINT
        if is_entry_point or (causes and all(cause.include for cause in causes)):
            return None
        variant = self._parents.for_other_platform(header)
        if variant is None or variant.sign is None:
            return variant
        if intended.is_plain_fault(header, self._compiles, self._context):
            return None
        # A backend's guard and a file of that backend's agree, which is more than a name.
        if self._context.surface.is_surely_private(header) or any(c.backend for c in causes):
            return variant
        return replace(variant, causes=causes[:1])

    def _as_dependency(self, cause: Cause) -> Cause:
        """Turns the need for an SDK that the package requires into a dependency to supply."""
        if (name := cause.backend) is None:
            return cause
        backend = self._context.backends[name]
        if (package := self._sdk_package(backend)) is None:
            return cause
        folder = self._top_folder(cause.at.path)
        if not (cause.is_built_in or self._is_mostly_needed(backend, folder)):
            return cause
        self._sdks[name] = package
        packages = (package,) if package else ()
        return replace(cause, is_dependency=True, packages=packages, is_unlisted=not package)

    def _sdk_package(self, backend: Backend) -> str | None:
        """The declared package that has this backend's SDK; "" if the declarations are lost.

        A user who names a config without the backend asks for its leaks, as does a profile that
        gives its guard.
        """
        context, target = self._context, self._context.target
        if context.is_config_named or backend.condition or backend.name in context.profile.guards:
            return None
        declared = (each.name for each in target.dependencies if not each.private)
        sdks = (name for name in declared if backend.is_marked(name) and not backend.is_vague(name))
        return next(sdks, "" if target.lacks_metadata else None)

    def _top_folder(self, path: str) -> str:
        return "".join(self._context.names.spelling(path).split("/")[:-1][:1])

    def _find_need(self, backend: Backend, folder: str) -> bool:
        """Whether most entry points need the SDK, or most public headers if there are none.

        Only those under one top folder count, since a package may bundle other libraries.
        """
        surface, headers = self._context.surface, self._context.target.headers
        own = [header for header in headers if self._top_folder(header) == folder]
        starts = [header for header in surface.entry_points if header in own]
        headers = tuple(starts or filter(surface.is_public, own))
        sample = headers[:: 1 + len(headers) // _HEADERS_SAMPLED]
        self._compiles.prepare(sample)
        outcomes = (self._compiles.of(header).facts.outcomes[header] for header in sample)
        needing = sum(any(backend.has_header(i.written) for i in o.missing) for o in outcomes)
        return 2 * needing > len(sample)

    def _failure(self, header: str, causes: Sequence[Cause]) -> Verdict:
        outcome = self._compiles.of(header).facts.outcomes[header]
        sign, role = self._context.surface.sign(header), None
        # An error above the missing include is met by those who have the other library too.
        if not outcome.errors and (adaptor := intended.adaptor(header, causes, self._context)):
            sign = sign if sign and sign.is_proof else adaptor[0]
            role = (Role.ADAPTOR, adaptor[1])
        is_guess = sign is not None and not sign.is_proof
        if is_guess and intended.is_plain_fault(header, self._compiles, self._context):
            sign = None
        declared = [cause for cause in causes if cause.is_dependency]
        if not declared:
            return Verdict(Status.FAILED, None, causes, role=role, sign=sign)
        awaits = tuple(sorted({name for cause in declared for name in _to_supply(cause)}))
        # The dependency may well bring the names and the files that are missing behind it.
        first = next((cause.packages for cause in declared if cause.packages), ())
        own = [
            replace(cause, packages=first) if cause.rule is CompileRule.EXTERNAL_INCLUDE else cause
            for cause in causes
            if cause not in declared and cause.behind is None
        ]
        status = Status.FAILED if own else Status.EXCLUDED
        own += [cause for cause in declared if cause.is_unlisted]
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
        is_known = path in self._facts.outcomes or from_text(path, [cause], None, self._context)
        fragment = self._fragments.of(path) if is_known else None
        if fragment is None or not fragment.parents:
            return cause
        chain, parent = reach.chain(header, path), fragment.parents[0].path
        if not chain or any(reach.reaches(header, p.path) for p in fragment.parents):
            return cause
        advice = f"Include `<{self._context.names.spelling(parent)}>` instead."
        last = chain[-1]
        moved = self._moved(header, cause, last.path, last.line, f"is a part of `{parent}`", advice)
        return replace(moved, supplier=parent)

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
