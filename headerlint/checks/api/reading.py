"""Gathers a release's API from a recorded run, and keeps it in a saved report."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec

from headerlint.checks.api.macros import read_macros
from headerlint.context.bisection import bisect, halves
from headerlint.context.run import Run
from headerlint.errors import SettingsError
from headerlint.model.api import Api, Entity
from headerlint.model.facts import Extract, Facts, Outcome, Probe, is_outside
from headerlint.model.report import Report, Role
from headerlint.model.setup import Language

_VERSION = 1
_PROBE_DECLARATION = "typedef int headerlint_probe;\n"


class _Stored(msgspec.Struct):
    version: int
    configs: dict[str, Api]


def read_api(run: Run, facts: Facts) -> Api:
    """The declarations of every file that a header which compiles brings with it."""
    own = {h: o.api for h, o in facts.outcomes.items() if o.compiles and o.api is not None}
    entities = dict.fromkeys(entity for found in own.values() for entity in found)
    files = set(own)
    for language in Language:
        headers = [header for header in own if facts.outcomes[header].language is language]
        wanted = {p for p in facts.graph.files if not is_outside(p) and p not in files}
        for umbrellas, found in _probed(
            run, facts, facts.graph.covering(wanted, headers), language
        ):
            reached = wanted & frozenset().union(*map(facts.graph.closure, umbrellas))
            entities |= dict.fromkeys(each for each in found if each.path in reached)
            files |= reached
            wanted -= reached
    context = run.context
    macros = read_macros(sorted(files), context.names.text, {h: facts.preprocessed[h] for h in own})
    parts = {p for p in files if p not in own or context.surface.role(p) is Role.PART}
    skipped = set(run.target.headers).difference(run.headers)
    return Api(
        entities=(*entities, *macros),
        files=tuple(sorted(files)),
        public=tuple(sorted(p for p in files - skipped if context.surface.is_exposed(p))),
        parts=tuple(sorted(parts - skipped)),
        includes={
            path: tuple(sorted({each.resolved for each in lines if each.resolved in files}))
            for path, lines in sorted(facts.graph.includes.items())
            if path in files
        },
    )


def stored_api(run: Run) -> object:
    """The run's API under each config, as the JSON values of `Report.api`."""
    configs = {name: read_api(run, facts) for name, facts in run.facts.items()}
    return msgspec.to_builtins(_Stored(_VERSION, configs))


def saved_api(report: Report) -> Mapping[str, Api]:
    """A report's API by config; empty if it was saved without one."""
    if report.api is None:
        return {}
    version = report.api.get("version") if isinstance(report.api, dict) else None
    if isinstance(version, int) and version > _VERSION:
        raise SettingsError(
            f"The API in the report of {report.target} is from a newer headerlint.",
            "Upgrade headerlint.",
        )
    try:
        return msgspec.convert(report.api, _Stored).configs
    except msgspec.ValidationError as error:
        raise SettingsError(
            f"The API in the report of {report.target} is damaged: {error}.",
            "Write it again with `headerlint TARGET --with-api --format json --output FILE`.",
        ) from error


def _probed(
    run: Run, facts: Facts, headers: Sequence[str], language: Language
) -> Iterator[tuple[Sequence[str], Sequence[Entity]]]:
    """Compiles the headers together, or in halves if they conflict, for all that they include."""

    def compile_all(groups: Sequence[Sequence[str]]) -> Sequence[Outcome]:
        probes = [
            Probe(
                source="".join(f"#include <{run.context.names.spelling(h)}>\n" for h in group)
                + _PROBE_DECLARATION,
                language=language,
                extract=frozenset({Extract.API}),
            )
            for group in groups
        ]
        return run.engine.compile(facts.setup, probes)

    whole = [headers] if headers else []
    tried = bisect(
        whole, compile_all, lambda group, outcome: [] if outcome.compiles else halves(group)
    )
    return ((group, outcome.api or ()) for group, outcome in tried if outcome.compiles)
