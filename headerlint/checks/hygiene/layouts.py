"""Compiles the headers whose types a macro could reshape, with the macro set both ways."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from headerlint.catalog.hygiene import switches
from headerlint.checks.layout_depends_on_macro import changes, judge_layouts
from headerlint.context.config import Inquiry
from headerlint.cxx.hygiene_switches import find_switches
from headerlint.model.facts import Extract, Outcome
from headerlint.model.hygiene_text import Switch
from headerlint.model.report import Finding, Status
from headerlint.model.setup import Setup

_EXTRACT = frozenset({Extract.HYGIENE, Extract.LAYOUTS})


def find(inquiry: Inquiry) -> Iterator[Finding]:
    setup = inquiry.scope.facts.setup
    trials = [
        (switch.macro, flag, headers)
        for switch in _switches(inquiry)
        if (headers := _within_reach(inquiry, switch))
        for flag in _flags(switch, setup)
    ]
    if not trials:
        return iter(())
    before = _record(inquiry, setup, sorted({h for _, _, headers in trials for h in headers}))
    found = []
    for macro, flag, headers in trials:
        others = tuple(word for word in setup.arguments if _macro_of(word) != macro)
        after = _record(inquiry, replace(setup, arguments=(*others, flag)), headers)
        found += [c for h in headers for c in changes(macro, flag, before[h], after[h])]
    return judge_layouts(inquiry.scope, found)


def _switches(inquiry: Inquiry) -> list[Switch]:
    run, scope = inquiry.run, inquiry.scope
    paths = sorted({*scope.statuses, *scope.facts.graph.files} & run.target.files.keys())
    files = ((path, scope.context.names.text(path)) for path in paths)
    found = inquiry.scan(
        "switches",
        paths,
        list[Switch],
        lambda: list(find_switches(files, switches().users_may_set)),
    )
    # What a library's CMake and pkg-config files define is its own choice, not its users'.
    declared = {define.partition("=")[0] for define in (*run.target.defines, *run.profile.defines)}
    return [switch for switch in found if switch.macro not in declared]


def _within_reach(inquiry: Inquiry, switch: Switch) -> list[str]:
    scope = inquiry.scope
    return [
        path
        for path in switch.paths
        if scope.statuses.get(path) is Status.CLEAN
        and not scope.context.is_vendored(path)
        and not scope.facts.graph.closure(path).isdisjoint(switch.tested_in)
    ]


def _flags(switch: Switch, setup: Setup) -> list[str]:
    given = [word for word in setup.arguments if _macro_of(word) == switch.macro]
    if given and given[-1].startswith("-D"):
        return [f"-U{switch.macro}"]
    return [f"-D{switch.macro}" + ("" if value == "1" else f"={value}") for value in switch.values]


def _macro_of(argument: str) -> str | None:
    return argument[2:].partition("=")[0] if argument.startswith(("-D", "-U")) else None


def _record(inquiry: Inquiry, setup: Setup, headers: Sequence[str]) -> Mapping[str, Outcome]:
    outcomes = inquiry.run.engine.record(setup, headers, extract=_EXTRACT).outcomes
    for header, outcome in outcomes.items():
        inquiry.note(header, outcome)
    return outcomes
