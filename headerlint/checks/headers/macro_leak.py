"""macro-leak: a macro with an everyday name that outlives its header."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from headerlint.catalog.hygiene import generic_macros
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import ConfigScope, group_repeats
from headerlint.checks.registry import checks
from headerlint.model.facts import MAIN_FILE, MacroDefinition, Outcome, Probe
from headerlint.model.names import IncludeLine
from headerlint.model.report import Finding, Status
from headerlint.model.setup import Language

RULE = "macro-leak"


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> Iterator[Finding]:
    yield from _judge_leaks(context.scope)
    asked = [
        (include, language)
        for include in _leaky_includes(context)
        for language in _languages(context, include)
    ]
    outcomes = context.ask([(i.path, _system_probe(i.path, i, language)) for i, language in asked])
    for include in dict.fromkeys(include for include, _ in asked):
        answers = {
            language: outcome
            for (each, language), outcome in zip(asked, outcomes, strict=True)
            if each == include
        }
        yield from _judge_system_leaks(context.scope, include, answers)


def _leaky_includes(context: ConfigContext) -> list[IncludeLine]:
    names, headers = context.names, context.run.headers
    leaky = generic_macros().system_headers

    def search() -> list[IncludeLine]:
        return [
            include
            for header in headers
            if (text := names.text(header).lower()) and any(name in text for name in leaky)
            for include in names.includes(header)
            if include.written.lower() in leaky and include.resolved is None
        ]

    found = context.remember("leaky-includes", (headers, *leaky), list[IncludeLine], search)
    statuses = context.scope.statuses
    return [include for include in found if statuses.get(include.path) is Status.CLEAN]


def _languages(context: ConfigContext, include: IncludeLine) -> list[Language]:
    """Those in which the line may be reached."""
    facts = context.facts
    recorded = facts.outcomes[include.path].language
    active = any(each.line == include.line for each in facts.graph.includes.get(include.path, ()))
    languages = [recorded] if active else []
    # A header for both languages was compiled as C++ only.
    for_c_alone = any("__cplusplus" in condition for condition in include.conditions)
    if recorded is Language.CXX and (active or for_c_alone):
        languages.append(Language.C)
    return languages


def _judge_leaks(scope: ConfigScope) -> Iterator[Finding]:
    return group_repeats(
        finding
        for header in scope.headers(Status.CLEAN, Status.FAILED, Status.FRAGMENT)
        if (preprocessed := scope.facts.preprocessed.get(header)) and preprocessed.macros
        for finding in _leaks(scope, header, preprocessed.macros)
    )


def _leaks(scope: ConfigScope, header: str, macros: Sequence[MacroDefinition]) -> Iterator[Finding]:
    generic = generic_macros()
    families = defaultdict(list)
    for macro in macros:
        # `#define ERROR ERROR` changes no code.
        if macro.name in generic and macro.body != macro.name and not _is_temporary(scope, macro):
            families[generic.family(macro.name)].append(macro)
    for head, family in families.items():
        first = min(family, key=lambda macro: (macro.name != head, macro.line))
        variants = " and its variants" if len(family) > 1 else ""
        yield scope.finding(
            RULE,
            header,
            first.line,
            subject=first.name,
            message=f"leaves the generic macro `{first.name}`{variants} defined",
            help=f"Rename it `{_prefix(header)}_{first.name.upper()}`, or `#undef` it at the end "
            "of the header.",
            members=tuple(macro.name for macro in family) if variants else (),
        )


def _is_temporary(scope: ConfigScope, macro: MacroDefinition) -> bool:
    """Whether each file that includes the header takes the macro away again."""
    names = scope.names
    if scope.statuses[macro.path] is not Status.FRAGMENT and scope.library.is_exposed(macro.path):
        return False
    undefine = re.compile(rf'#\s*(?:undef\s+|pragma\s+pop_macro\s*\(\s*"){macro.name}\b')

    def takes_away(line: IncludeLine) -> bool:
        later = [each.resolved for each in names.includes(line.path) if each.line > line.line]
        rest = names.text(line.path).split("\n", line.line)[-1]
        return any(undefine.search(text) for text in (rest, *(names.text(p) for p in later if p)))

    includers = names.includers(macro.path)
    return bool(includers) and all(map(takes_away, includers))


def _prefix(header: str) -> str:
    return re.sub(r"\W", "_", re.split(r"[/.]", header)[0]).upper()


def _system_probe(header: str, include: IncludeLine, language: Language) -> Probe:
    """Fails in the main file once for each of the system header's macros that is left."""
    macros = generic_macros().system_headers[include.written.lower()].macros
    tests = [f"#ifdef {macro}\n#error {macro}\n#endif\n" for macro in macros]
    return Probe(source="".join([f"#include <{header}>\n", *tests]), language=language)


def _judge_system_leaks(
    scope: ConfigScope, include: IncludeLine, outcomes: dict[Language, Outcome]
) -> Iterator[Finding]:
    """`outcomes` are those of `_system_probe`. A language that the header fails in has no users."""
    known = generic_macros().system_headers[include.written.lower()]
    for macro in known.macros:
        languages = [
            language.upper()
            for language, outcome in outcomes.items()
            if not outcome.missing
            and all(error.position.path == MAIN_FILE for error in outcome.errors)
            and any(error.message == macro for error in outcome.errors)
        ]
        if languages:
            yield scope.finding(
                RULE,
                include.path,
                include.line,
                column=0,
                subject=macro,
                message=f"<{include.written}> leaves the macro `{macro}` defined in "
                f"{' and '.join(sorted(languages))}",
                help=known.help,
            )
