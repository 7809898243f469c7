"""non-inline-definition: a symbol that every object which includes the header will hold."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import ConfigScope
from headerlint.checks.fixes import Fault, Fix, faults_of
from headerlint.checks.headers.declarations import hygiene_by_header
from headerlint.checks.registry import checks, fixes
from headerlint.cxx import placement
from headerlint.model.facts import MAIN_FILE, Extract, Outcome, Probe, is_outside
from headerlint.model.hygiene import Definition, Entity
from headerlint.model.report import Finding, Related, Severity
from headerlint.model.setup import Language

RULE = "non-inline-definition"
_PARSE_ERROR = re.compile(r"^(?:expected|extraneous|variable has incomplete type)")
_MACRO = re.compile(r"\b[A-Z][A-Z0-9_]{2,}\b")
_BREAK = "Two source files that include this header cannot be linked together."
_MANY = 8
"""A header with more is a source file in disguise, which is one cause."""
_NO_INLINE_VARIABLES = re.compile(r"\+\+(?:98|03|0x|11|1y|14)$")


@checks(ConfigContext, RULE, extract=Extract.HYGIENE)
def check(context: ConfigContext) -> Iterator[Finding]:
    return _judge_definitions(context.scope, _strong_definitions(context))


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
        error.position.line >= definition.start.line - 1 or _PARSE_ERROR.search(error.message)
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
        if error.position.path == MAIN_FILE and "follows non-inline definition" in error.message
    }
    return [variable for line, variable in enumerate(variables, 2) if line in lines]


def _is_for_c(definition: Definition, language: Language, text: str) -> bool:
    """Whether C programs may read it, where plain `inline` leaves a symbol undefined."""
    return language is Language.C or (definition.c_linkage and "__cplusplus" in text)


def _judge_definitions(
    scope: ConfigScope, definitions: Iterable[tuple[Definition, Outcome]]
) -> Iterator[Finding]:
    """Each definition comes with the compile that it was seen in."""
    by_file: defaultdict[str, dict[str, Finding]] = defaultdict(dict)
    for definition, outcome in sorted(definitions, key=lambda pair: pair[0].site):
        text = scope.names.text(definition.site.path)
        name = definition.name.rpartition("::")[2]
        if not re.search(rf"#\s*pragma\s+weak\s+{re.escape(name)}\b", text):
            found = by_file[definition.site.path]
            found.setdefault(definition.name, _finding(scope, definition, outcome, text))
    for found in by_file.values():
        first, *others = found.values()
        if len(found) <= _MANY:
            yield from found.values()
            continue
        yield replace(
            first,
            message=f"`{first.subject}` and {len(others)} more are defined without `inline`",
            help=f"{_BREAK} Move the definitions to a source file, or declare each `inline`.",
            members=tuple(found),
            related=tuple(Related(o.path, o.line, f"`{o.subject}`") for o in others),
        )


def _finding(scope: ConfigScope, definition: Definition, outcome: Outcome, text: str) -> Finding:
    if not _is_for_c(definition, outcome.language, text):
        keyword = "inline"
    else:
        keyword = "static inline" if definition.entity is Entity.FUNCTION else "extern"
    fix = f"Declare it `{keyword}`, or move the definition to a source file."
    if keyword == "extern":
        fix = "Declare it `extern` here, and define it in one source file."
    doubts = {}
    if not outcome.compiles:
        # The compiler guessed its way past errors, and the header may never be included twice.
        remark = "Lowered: the header does not compile alone, so no link was shown to fail."
        doubts = {"severity": Severity.WARNING, "remarks": (remark,)}
    if macro := _inline_elsewhere(scope, definition):
        remark = (
            f"Lowered: `{macro}` is `inline` in a header-only build, "
            "and no header includes this file in the build that was checked."
        )
        doubts = {"severity": Severity.NOTE, "remarks": (remark,)}
    return scope.finding(
        RULE,
        definition.site.path,
        definition.site.line,
        column=definition.site.column,
        subject=definition.name,
        message=f"{definition.entity} `{definition.name}` is defined without `inline`",
        help=f"{_BREAK} {fix}",
        **doubts,
    )


def _inline_elsewhere(scope: ConfigScope, definition: Definition) -> str | None:
    """The macro that makes it inline in another build, if only that build's headers include it.

    A library that is either compiled or header-only keeps its definitions in such a file.
    """
    path, names = definition.site.path, scope.names
    includers = names.includers(path)
    was_read = any(line.path in scope.facts.graph.files for line in includers)
    if not was_read or scope.direct_includers(path):
        return None
    lines = range(definition.start.line - 1, definition.site.line + 1)
    for macro in _MACRO.findall(" ".join(names.source_line(path, n) for n in lines if n)):
        as_inline = re.compile(rf"#\s*define\s+{macro}\b.*\b(?:inline|static)\b")
        if any(as_inline.search(names.text(other)) for other in names.mentioning(macro)):
            return str(macro)
    return None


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
