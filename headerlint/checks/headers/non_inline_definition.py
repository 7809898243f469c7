"""non-inline-definition: a symbol that every object which includes the header will hold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import ConfigScope, HeaderFault
from headerlint.checks.evidence import Group
from headerlint.checks.fixes import Fault, Fix, faults_of
from headerlint.checks.headers.declarations import hygiene_by_header
from headerlint.checks.registry import checks, fixes
from headerlint.cxx import placement
from headerlint.cxx.spellings import has_name, weak_names
from headerlint.frontend.diagnostics import Kind
from headerlint.model.facts import MAIN_FILE, Extract, Outcome, Probe, is_outside
from headerlint.model.hygiene import Definition, Entity
from headerlint.model.report import Description, Finding, Related
from headerlint.model.setup import Language

RULE = "non-inline-definition"
_BREAK = "Two source files that include this header cannot be linked together."
_NO_INLINE_VARIABLES = re.compile(r"\+\+(?:98|03|0x|11|1y|14)$")


@dataclass(frozen=True, kw_only=True)
class StrongDefinition(HeaderFault):
    definition: Definition
    compiles: bool
    """Whether the compile that showed it had no errors."""

    def describe(self, group: Group[Self]) -> Description:
        description, others = super().describe(group), group.evidence[1:]
        if not others:
            return description
        return replace(
            description,
            message=f"`{self.subject}` and {len(others)} more are defined without `inline`",
            help=f"{_BREAK} Move the definitions to a source file, or declare each `inline`.",
            members=tuple(each.subject for each in group.evidence),
            related=tuple(Related(o.path, o.line, f"`{o.subject}`") for o in others),
        )


@checks(ConfigContext, RULE, extract=Extract.HYGIENE)
def check(context: ConfigContext) -> Iterator[StrongDefinition]:
    weak_in = cache(lambda path: weak_names(context.names.text(path)))
    first: dict[tuple[str, str], tuple[Definition, Outcome]] = {}
    for definition, outcome in sorted(_strong_definitions(context), key=lambda pair: pair[0].site):
        if definition.name.rpartition("::")[2] not in weak_in(definition.site.path):
            first.setdefault((definition.site.path, definition.name), (definition, outcome))
    return (_fault(context.scope, *found) for found in first.values())


def _strong_definitions(context: ConfigContext) -> list[tuple[Definition, Outcome]]:
    """The definitions with a strong symbol, each with the compile that showed it."""
    found = []
    doubtful = []
    for header, outcome, hygiene in hygiene_by_header(context):
        definitions = [d for d in hygiene.definitions if not is_outside(d.site.path)]
        if not outcome.compiles:
            definitions = [d for d in definitions if not _is_misread(d, outcome)]
        can_be_inline = outcome.language is Language.CXX
        variables = [d for d in definitions if d.may_be_inline and can_be_inline]
        found += [(d, outcome) for d in definitions if d not in variables]
        if variables:
            doubtful.append((header, outcome, variables))
    answers = context.ask([(h, _inline_probe(h, variables)) for h, _, variables in doubtful])
    for (_, outcome, variables), answer in zip(doubtful, answers, strict=True):
        found += [(variable, outcome) for variable in _not_inline(variables, answer)]
    return found


def _is_misread(definition: Definition, outcome: Outcome) -> bool:
    """Whether the compiler may have made it up while it recovered from an error."""
    earlier = [
        error
        for error in (*outcome.errors, *outcome.later_errors)
        if error.position.path == definition.site.path
        and error.position.line <= definition.site.line
    ]
    if definition.entity is Entity.VARIABLE:
        # clang takes a function with unknown parameter types for a variable, and likewise a
        # member of a broken class.
        return bool(earlier or outcome.missing)
    # An unknown macro among the specifiers may have stood for `inline` or `static`.
    return any(
        error.position.line >= definition.start.line - 1 or Kind.MISREAD_DECLARATION.matches(error)
        for error in earlier
    )


def _inline_probe(header: str, variables: Sequence[Definition]) -> Probe:
    """Declares each variable again as inline, which is an error of its own if it was not."""
    lines = [f"inline decltype(::{v.name}) ({v.name});" for v in variables]
    return Probe(source="\n".join([f"#include <{header}>", *lines, ""]))


def _not_inline(variables: Sequence[Definition], outcome: Outcome) -> list[Definition]:
    """Those of `_inline_probe` that the compiler called non-inline."""
    lines = {
        error.position.line
        for error in (*outcome.errors, *outcome.later_errors)
        if error.position.path == MAIN_FILE and Kind.FOLLOWS_NON_INLINE.matches(error)
    }
    return [variable for line, variable in enumerate(variables, 2) if line in lines]


def _is_for_c(definition: Definition, language: Language, text: str) -> bool:
    """Whether C programs may read it, where plain `inline` leaves a symbol undefined."""
    return language is Language.C or (definition.c_linkage and has_name(text, "__cplusplus"))


def _fault(scope: ConfigScope, definition: Definition, outcome: Outcome) -> StrongDefinition:
    if not _is_for_c(definition, outcome.language, scope.names.text(definition.site.path)):
        keyword = "inline"
    else:
        keyword = "static inline" if definition.entity is Entity.FUNCTION else "extern"
    fix = f"Declare it `{keyword}`, or move the definition to a source file."
    if keyword == "extern":
        fix = "Declare it `extern` here, and define it in one source file."
    return StrongDefinition(
        scope=scope,
        rule=RULE,
        path=definition.site.path,
        line=definition.site.line,
        column=definition.site.column,
        subject=definition.name,
        message=f"{definition.entity} `{definition.name}` is defined without `inline`",
        help=f"{_BREAK} {fix}",
        definition=definition,
        compiles=bool(outcome.compiles),
    )


@fixes(RULE)
def fix(context: ConfigContext, findings: Sequence[Finding]) -> Iterator[Fix]:
    faults = {fault for finding in findings for fault in faults_of(finding)}
    scope = context.scope
    for definition, outcome in _strong_definitions(context):
        path = definition.site.path
        fault = Fault(path, RULE, definition.name)
        for_c = _is_for_c(definition, outcome.language, scope.names.text(path))
        too_old = _NO_INLINE_VARIABLES.search(scope.facts.setup.std)
        if fault not in faults or (definition.entity is Entity.VARIABLE and (for_c or too_old)):
            continue
        specifier = "static inline" if for_c else "inline"
        edit = placement.add_specifier(
            context.run.target.files[path].read_bytes(), definition, specifier
        )
        witness = path if path in scope.usable else scope.includer(path)
        if edit and witness:
            yield Fix(fault, (edit,), witness, f"make {definition.name} {specifier}")
