"""macro-leak: a macro with an everyday name that outlives its header."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from headerlint.catalog.hygiene import generic_macros
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import ConfigScope, HeaderFault, RepeatableFault
from headerlint.checks.registry import checks
from headerlint.cxx.macro_state import Action, macro_changes
from headerlint.model.facts import MAIN_FILE, MacroDefinition, Outcome, Probe
from headerlint.model.names import IncludeLine
from headerlint.model.report import Status
from headerlint.model.setup import Language

RULE = "macro-leak"


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> Iterator[HeaderFault]:
    for header in context.scope.headers(Status.CLEAN, Status.FAILED, Status.FRAGMENT):
        if (preprocessed := context.facts.preprocessed.get(header)) and preprocessed.macros:
            yield from _leaks(context.scope, header, preprocessed.macros)
    asked = [
        (include, language)
        for include in _leaky_includes(context)
        for language in _languages(context, include)
    ]
    outcomes = context.ask([(i.path, _system_probe(i, language)) for i, language in asked])
    for include in dict.fromkeys(include for include, _ in asked):
        answers = {
            language: outcome
            for (each, language), outcome in zip(asked, outcomes, strict=True)
            if each == include
        }
        yield from _system_leaks(context.scope, include, answers)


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
    """The languages in which the include line may be reached."""
    facts = context.facts
    recorded = facts.outcomes[include.path].language
    active = any(each.line == include.line for each in facts.graph.includes.get(include.path, ()))
    languages = [recorded] if active else []
    # A header for both languages was compiled as C++ only.
    for_c_alone = any("__cplusplus" in condition for condition in include.conditions)
    if recorded is Language.CXX and (active or for_c_alone):
        languages.append(Language.C)
    return languages


def _leaks(
    scope: ConfigScope, header: str, macros: Sequence[MacroDefinition]
) -> Iterator[HeaderFault]:
    generic = generic_macros()
    families = defaultdict(list)
    for macro in macros:
        # `#define ERROR ERROR` changes no code.
        if macro.name in generic and macro.body != macro.name and not _is_temporary(scope, macro):
            families[generic.family(macro.name)].append(macro)
    for head, family in families.items():
        first = min(family, key=lambda macro: (macro.name != head, macro.line))
        variants = " and its variants" if len(family) > 1 else ""
        yield RepeatableFault(
            scope=scope,
            rule=RULE,
            path=header,
            line=first.line,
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

    def takes_away(line: IncludeLine) -> bool:
        later = [each.resolved for each in names.includes(line.path) if each.line > line.line]
        parts = ((line.path, line.line), *((path, 0) for path in later if path))
        return any(
            change.line > start and change.action is not Action.DEFINE
            for path, start in parts
            for change in macro_changes(names.text(path), macro.name)
        )

    includers = names.includers(macro.path)
    return bool(includers) and all(map(takes_away, includers))


def _prefix(header: str) -> str:
    return re.sub(r"\W", "_", re.split(r"[/.]", header)[0]).upper()


def _system_probe(include: IncludeLine, language: Language) -> Probe:
    macros = generic_macros().system_headers[include.written.lower()].macros
    return macros_probe(include.path, macros, language)


def macros_probe(header: str, macros: Sequence[str], language: Language) -> Probe:
    """A probe that fails once for each of the macros that the header leaves defined."""
    tests = [f"#ifdef {macro}\n#error {macro}\n#endif\n" for macro in macros]
    return Probe(source="".join([f"#include <{header}>\n", *tests]), language=language)


def left_defined(macros: Sequence[str], outcome: Outcome) -> list[str]:
    """The macros of a `macros_probe` whose `#error` the compiler reached."""
    errors = (*outcome.errors, *outcome.later_errors)
    lines = {error.position.line for error in errors if error.position.path == MAIN_FILE}
    return [macro for number, macro in enumerate(macros, 1) if 3 * number in lines]


def _system_leaks(
    scope: ConfigScope, include: IncludeLine, outcomes: dict[Language, Outcome]
) -> Iterator[HeaderFault]:
    """Yields the macros that a system header leaves, in the languages that its includer suits."""
    known = generic_macros().system_headers[include.written.lower()]
    for macro in known.macros:
        languages = [
            language.upper()
            for language, outcome in outcomes.items()
            if not outcome.missing
            and all(error.position.path == MAIN_FILE for error in outcome.errors)
            and macro in left_defined(known.macros, outcome)
        ]
        if languages:
            yield HeaderFault(
                scope=scope,
                rule=RULE,
                path=include.path,
                line=include.line,
                column=0,
                subject=macro,
                message=f"<{include.written}> leaves the macro `{macro}` defined in "
                f"{' and '.join(sorted(languages))}",
                help=known.help,
            )
