"""Finds the macros that a header leaves to its users, and judges their names and bodies."""

from collections.abc import Iterator

from headerlint.catalog.hygiene import generic_macros
from headerlint.checks.backend_in_macro import judge_macros
from headerlint.checks.macro_leak import judge_leaks, judge_system_leaks, system_probe
from headerlint.context.config import Inquiry
from headerlint.cxx.hygiene_text import references
from headerlint.model.names import IncludeLine
from headerlint.model.report import Finding, Status
from headerlint.model.setup import Language


def find_leaks(inquiry: Inquiry) -> Iterator[Finding]:
    yield from judge_leaks(inquiry.scope)
    asked = [
        (include, language)
        for include in _leaky_includes(inquiry)
        for language in _languages(inquiry, include)
    ]
    outcomes = inquiry.ask([(i.path, system_probe(i.path, i, language)) for i, language in asked])
    for include in dict.fromkeys(include for include, _ in asked):
        answers = {
            language: outcome
            for (each, language), outcome in zip(asked, outcomes, strict=True)
            if each == include
        }
        yield from judge_system_leaks(inquiry.scope, include, answers)


def _leaky_includes(inquiry: Inquiry) -> list[IncludeLine]:
    names, headers = inquiry.scope.context.names, inquiry.run.headers
    leaky = generic_macros().system_headers

    def search() -> list[IncludeLine]:
        return [
            include
            for header in headers
            if (text := names.text(header).lower()) and any(name in text for name in leaky)
            for include in names.includes(header)
            if include.written.lower() in leaky and include.resolved is None
        ]

    found = inquiry.scan("leaky-includes", (headers, *leaky), list[IncludeLine], search)
    return [include for include in found if inquiry.scope.statuses[include.path] is Status.CLEAN]


def _languages(inquiry: Inquiry, include: IncludeLine) -> list[Language]:
    """Those in which the line may be reached."""
    facts = inquiry.scope.facts
    recorded = facts.outcomes[include.path].language
    active = any(each.line == include.line for each in facts.graph.includes.get(include.path, ()))
    languages = [recorded] if active else []
    # A header for both languages was compiled as C++ only.
    for_c_alone = any("__cplusplus" in condition for condition in include.conditions)
    if recorded is Language.CXX and (active or for_c_alone):
        languages.append(Language.C)
    return languages


def find_backend_macros(inquiry: Inquiry) -> list[Finding]:
    scope, facts = inquiry.scope, inquiry.scope.facts
    macros = [
        macro
        for header in scope.headers(Status.CLEAN, Status.FAILED, Status.FRAGMENT)
        if header in facts.preprocessed
        for macro in facts.preprocessed[header].macros
    ]
    if not any(macro.body for macro in macros):
        return []

    def search() -> list[Finding]:
        by_name = {macro.name: macro for macro in macros}
        bodies = (
            # A macro that this config defines is judged on its own.
            (macro, [name for name in references(macro, by_name) if str(name) not in by_name])
            for macro in macros
        )
        return list(judge_macros(scope, bodies))

    setup, context = facts.setup, scope.context
    inputs = (
        (setup.name, setup.flags(), sorted(setup.backends)),
        (context.profile, context.backends),
        [(macro.path, macro.line) for macro in macros],
        [(header, status.value) for header, status in scope.statuses.items()],
    )
    return inquiry.scan("backend-macros", inputs, list[Finding], search)
