"""Tells a broken toolchain from broken headers."""

from collections.abc import Iterable
from dataclasses import replace

from headerlint.engine.cache.store import Cache
from headerlint.engine.cache.versions import digest, setup_digest
from headerlint.engine.run.workers import Workers
from headerlint.engine.scan.sources import Lexed, Query, Sources
from headerlint.errors import ToolchainError
from headerlint.frontend.protocol import Unit
from headerlint.model.facts import Outcome, is_outside
from headerlint.model.setup import Language, Origin, Setup

_HEADERS = ("vector", "thread", "cmath")


def may_be_toolchains_fault(outcomes: Iterable[Outcome]) -> bool:
    """Whether any compile was lost, lacked an include, or failed outside the library's lines."""
    return any(
        outcome.lost
        or outcome.missing
        or any(is_outside(error.position.path) for error in outcome.errors)
        for outcome in outcomes
    )


def check_toolchain(setup: Setup, workers: Workers, cache: Cache, lexed: Lexed) -> None:
    if "-include" not in setup.arguments:
        # A library that shadows a standard header is at fault itself.
        search = tuple(folder for folder in setup.search if folder.origin is not Origin.LIBRARY)
        setup = replace(setup, search=search)
    sources = Sources(setup, Language.CXX, lexed)
    spots = filter(None, (sources.locate(Query(name, None, 0)) for name in _HEADERS))
    files = sorted((s.name, s.digest) for s in sources.reachable(map(sources.at_spot, spots)))
    key = f"canary:{digest(setup_digest(setup, Language.CXX), files)}"
    if cache.get(key, bool):
        return
    text = "".join(f"#include <{name}>\n" for name in _HEADERS)
    job = workers.job(sources, (Unit(text),))
    [answer] = workers.local.run(workers.relax_limits(job)).answers
    outcome = answer.outcome
    if outcome.compiles:
        cache.put(key, True)
        return
    causes = [f"{error.position.path}: {error.message}" for error in outcome.errors]
    causes += [f"<{include.written}> is not found" for include in outcome.missing]
    raise ToolchainError(
        f"the standard headers do not compile under config '{setup.name}', so no header can be "
        f"judged: {outcome.lost or causes[0]}",
        "Check your -D, -U, -I and --std options, try `--stdlib libc++`, "
        "or run `headerlint doctor`.",
    )
