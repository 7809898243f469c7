"""Compiles the files that mention a system macro's name with that macro in force."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from headerlint.analysis.platform_guards import exposed
from headerlint.catalog.hygiene import SystemMacro, system_macros
from headerlint.checks.macro_clash import clash_probe, clashes, judge_clashes
from headerlint.context.config import Inquiry
from headerlint.cxx.hygiene_text import mentions
from headerlint.model.facts import Diagnostic
from headerlint.model.hygiene_text import Mention
from headerlint.model.report import Finding
from headerlint.model.setup import Language

_BATCH = 100
"""Headers of one library share most of what they include, so many cost little more than one."""


@dataclass(frozen=True)
class _Trial:
    macros: tuple[SystemMacro, ...]
    headers: tuple[str, ...]
    language: Language
    sound: bool
    """The headers compile without the macros."""


def find(inquiry: Inquiry) -> Iterator[Finding]:
    found = _mentions(inquiry)
    broken: defaultdict[str, list[tuple[Mention, Diagnostic]]] = defaultdict(list)
    trials = [trial for macros in system_macros() for trial in _plan(inquiry, macros, found)]
    while trials:
        probes = [clash_probe(inquiry.scope, t.headers, t.macros, t.language) for t in trials]
        unsound = [trial for trial in trials if not trial.sound]
        probes += [clash_probe(inquiry.scope, t.headers, (), t.language) for t in unsound]
        outcomes = inquiry.compile(probes)
        controls = dict(zip(unsound, outcomes[len(trials) :], strict=True))
        retries = []
        for trial, outcome in zip(trials, outcomes, strict=False):
            control = controls.get(trial)
            lost = next((o for o in (outcome, control) if o and o.compiles is None), None)
            if lost is None:
                for pair in clashes(trial.macros, found, outcome, control):
                    broken[pair[0].name].append(pair)
            elif len(trial.headers) > 1:
                retries += _halves(trial)
            else:
                inquiry.note(trial.headers[0], lost)
        trials = retries
    for macros in system_macros():
        for macro in macros:
            yield from judge_clashes(inquiry.scope, macro, broken[macro.name])


def _mentions(inquiry: Inquiry) -> list[Mention]:
    """In the selected headers, and in all of the target's files that they include."""
    scope = inquiry.scope
    paths = sorted({*scope.statuses, *scope.facts.graph.files} & inquiry.run.target.files.keys())
    macros = [macro for together in system_macros() for macro in together]
    plain = [macro.name for macro in macros if not macro.takes_arguments]
    called = [macro.name for macro in macros if macro.takes_arguments]
    names = scope.context.names

    def search() -> list[Mention]:
        found = [m for path in paths for m in mentions(path, names.text(path), plain, called)]
        return [mention for macro in macros for mention in exposed(macro, found, names)]

    return inquiry.scan("mentions", (paths, macros), list[Mention], search)


def _plan(
    inquiry: Inquiry, macros: Sequence[SystemMacro], found: Sequence[Mention]
) -> Iterator[_Trial]:
    scope = inquiry.scope
    names = {macro.name for macro in macros}
    paths = sorted({mention.path for mention in found if mention.name in names})
    groups = defaultdict(list)
    for header in sorted({header for path in paths if (header := scope.includer(path))}):
        outcome = scope.facts.outcomes[header]
        groups[outcome.language, bool(outcome.compiles)].append(header)
    for (language, sound), headers in groups.items():
        for start in range(0, len(headers), _BATCH):
            yield _Trial(tuple(macros), tuple(headers[start : start + _BATCH]), language, sound)


def _halves(trial: _Trial) -> list[_Trial]:
    middle = len(trial.headers) // 2
    return [replace(trial, headers=h) for h in (trial.headers[:middle], trial.headers[middle:])]
