"""Turns findings into the edits that should mend them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from headerlint.analysis import placement
from headerlint.analysis.edits import Edit
from headerlint.checks import include_guard as guards
from headerlint.checks import non_inline_definition as definitions
from headerlint.checks.hygiene.declarations import strong_definitions
from headerlint.context.config import Inquiry
from headerlint.cxx.hygiene_text import opening_guard
from headerlint.model.hygiene import Entity
from headerlint.model.report import Finding, NeededInclude, Severity, Status

NOT_SELF_CONTAINED = "not-self-contained"
MENDABLE = frozenset({NOT_SELF_CONTAINED, definitions.RULE, guards.RULE})
_NO_INLINE_VARIABLES = re.compile(r"\+\+(?:98|03|0x|11|1y|14)$")


@dataclass(frozen=True, order=True)
class Fault:
    """What one fix is for. It stays the same while lines move."""

    path: str
    rule: str
    what: str
    """The include that is missing, the name that is defined, or the guard."""


@dataclass(frozen=True)
class Fix:
    fault: Fault
    edits: tuple[Edit, ...]
    witness: str
    """The header whose compile shows the fault."""
    summary: str


def faults_of(finding: Finding) -> list[Fault]:
    if finding.rule == NOT_SELF_CONTAINED:
        return [Fault(need.path, finding.rule, need.include) for need in finding.needs]
    paths = finding.affected if finding.grouped else (finding.path,)
    names = finding.members or (finding.subject,)
    return [Fault(path, finding.rule, name) for path in paths for name in names]


def propose(inquiry: Inquiry, findings: Iterable[Finding]) -> Iterator[Fix]:
    """The fixes for one config's findings, none of them tried yet."""
    undefined = set()
    for finding in findings:
        if finding.rule == NOT_SELF_CONTAINED:
            for need in finding.needs:
                if witness := witness_of(inquiry, need.path, finding):
                    yield include_fix(inquiry, need, witness)
        elif finding.rule == definitions.RULE:
            undefined.update(faults_of(finding))
        # A note says that the guard may be meant to be as it is.
        elif finding.rule == guards.RULE and finding.severity is not Severity.NOTE:
            yield from filter(None, (_guard_fix(inquiry, fault) for fault in faults_of(finding)))
    if undefined:
        yield from _inline_fixes(inquiry, undefined)


def witness_of(inquiry: Inquiry, path: str, finding: Finding) -> str | None:
    scope = inquiry.scope
    if scope.statuses.get(path) is Status.FAILED:
        return path
    failing = (header for header in finding.affected if header in scope.statuses)
    return next((header for header in failing if scope.facts.graph.reaches(header, path)), None)


def include_fix(inquiry: Inquiry, need: NeededInclude, witness: str) -> Fix:
    text = inquiry.scope.context.names.text(need.path)
    edit = placement.add_include(text, need.include, need.line)
    fault = Fault(need.path, NOT_SELF_CONTAINED, need.include)
    return Fix(fault, (edit,), witness, f"include {need.include}")


def _inline_fixes(inquiry: Inquiry, faults: set[Fault]) -> Iterator[Fix]:
    scope = inquiry.scope
    for definition, outcome in strong_definitions(inquiry):
        path = definition.site.path
        fault = Fault(path, definitions.RULE, definition.name)
        for_c = definitions.is_for_c(definition, outcome.language, scope.context.names.text(path))
        too_old = _NO_INLINE_VARIABLES.search(scope.facts.setup.std)
        if fault not in faults or (definition.entity is Entity.VARIABLE and (for_c or too_old)):
            continue
        specifier = "static inline" if for_c else "inline"
        edit = placement.add_specifier(
            inquiry.run.target.files[path].read_bytes(), definition, specifier
        )
        witness = path if path in scope.usable else scope.includer(path)
        if edit and witness:
            yield Fix(fault, (edit,), witness, f"make {definition.name} {specifier}")


def _guard_fix(inquiry: Inquiry, fault: Fault) -> Fix | None:
    path, facts = fault.path, inquiry.scope.facts
    if path not in facts.preprocessed:
        return None
    text = inquiry.scope.context.names.text(path)
    data = inquiry.run.target.files[path].read_bytes()
    guard = opening_guard(text)
    if guard and guard.defined and guards.is_slip(guard):
        edit = placement.rename(data, guard.define_line, guard.defined, guard.macro)
        return Fix(fault, (edit,), path, f"define the guard {guard.macro}") if edit else None
    if guard is None or facts.preprocessed[path].reenters:
        return Fix(fault, (placement.add_pragma_once(text),), path, "add #pragma once")
    name = re.sub(r"[\W_]+", "_", path, flags=re.ASCII).strip("_0123456789").upper()
    while inquiry.scope.context.names.mentioning(name):
        name += "_"
    # The comment behind `#endif` repeats the guard.
    renames = (placement.rename(data, n, guard.macro, name) for n in _lines_with(data, guard.macro))
    return Fix(fault, tuple(filter(None, renames)), path, f"rename the guard to {name}")


def _lines_with(data: bytes, macro: str) -> list[int]:
    name = macro.encode(errors="surrogateescape")
    return [number for number, line in enumerate(data.splitlines(), 1) if name in line]
