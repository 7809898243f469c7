"""macro-clash: code that breaks under a macro which a common system header defines."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from headerlint.analysis.scope import Scope, gather
from headerlint.catalog.hygiene import SystemMacro
from headerlint.model.facts import Diagnostic, Outcome, Probe, is_outside
from headerlint.model.hygiene_text import Mention
from headerlint.model.report import Finding, Related
from headerlint.model.setup import Language

RULE = "macro-clash"
_SYNTAX = re.compile(
    r"expected|macro invocation|cannot combine|does not declare|requires a name|not allowed"
)


def clash_probe(
    scope: Scope, headers: Sequence[str], macros: Sequence[SystemMacro], language: Language
) -> Probe:
    """Includes the headers with the macros in force.

    The system headers come first, as how those fare is not the library's affair. The macros are
    set again for each header, and one that includes another stands behind it, so that a header
    which undefines a macro shields only what it includes itself.
    """
    graph = scope.facts.graph
    closures = {header: graph.closure(header) for header in headers}
    system = dict.fromkeys(
        include.written
        for path in sorted(frozenset().union(*closures.values()))
        for include in graph.includes.get(path, ())
        if include.resolved and is_outside(include.resolved) and not include.after_code
    )
    lines = [f"#include <{written}>" for written in system]
    for header in sorted(headers, key=lambda header: (len(closures[header]), header)):
        for macro in macros:
            lines += [f"#undef {macro.name}", f"#define {macro.definition}"]
        lines.append(f"#include <{header}>")
    # A member whose name a macro has taken away is an error to GCC, and only a warning to Clang.
    arguments = ("-Werror=missing-declarations",)
    return Probe(source="\n".join([*lines, ""]), language=language, arguments=arguments)


def clashes(
    macros: Sequence[SystemMacro],
    mentions: Iterable[Mention],
    under_macros: Outcome,
    plain: Outcome | None,
) -> Iterator[tuple[Mention, Diagnostic]]:
    """The mentions that an error can be laid to. Other errors only follow from those.

    `plain` is the same compile without the macros, for headers that have errors of their own.
    """
    by_name = {macro.name: macro for macro in macros}
    by_line = defaultdict(list)
    for mention in mentions:
        if mention.name in by_name:
            by_line[mention.path, mention.line].append(mention)
    known = {(e.position, e.message) for e in _errors(plain)} if plain else set()
    for error in _errors(under_macros):
        if (error.position, error.message) in known:
            continue
        expansions = [note for note in error.notes if note.message.startswith("expanded from")]
        for place in (error.position, *(note.position for note in expansions)):
            here = by_line.get((place.path, place.line), ())
            named = [m for m in here if any(f"'{m.name}'" in n.message for n in expansions)]
            for mention in named or here:
                # `max(a, b)` may well work as a macro, where a plain name hardly ever does.
                certain = plain is None and not by_name[mention.name].takes_arguments
                if named or certain or _SYNTAX.search(error.message):
                    yield mention, error


def _errors(outcome: Outcome) -> tuple[Diagnostic, ...]:
    return (*outcome.errors, *outcome.later_errors)


def judge_clashes(
    scope: Scope, macro: SystemMacro, broken: Iterable[tuple[Mention, Diagnostic]]
) -> Iterator[Finding]:
    by_file: defaultdict[str, dict[int, Diagnostic]] = defaultdict(dict)
    for mention, error in broken:
        by_file[mention.path].setdefault(mention.line, error)
    if macro.takes_arguments:
        fix = f"Put the name in parentheses, as in `(std::{macro.name})(a, b)`."
    else:
        fix = f'Rename it, or shield the code with `#pragma push_macro("{macro.name}")`.'
    findings = []
    for path, errors in sorted(by_file.items()):
        first, *others = sorted(errors)
        findings.append(
            scope.finding(
                RULE,
                path,
                first,
                subject=macro.name,
                message=f"breaks under the macro `{macro.name}` of {macro.origin}: "
                f"{errors[first].message}",
                help=fix,
                related=tuple(Related(path, line, "also here") for line in others),
            )
        )
    return gather(findings, across_folders=True)
