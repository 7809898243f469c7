"""Has the engine confirm what the one pass suspects, and follows failures up to their includers."""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import islice

from headerlint.engine.options import Quick
from headerlint.engine.quick.one_pass import PassResult
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit
from headerlint.engine.scan.sources import Source
from headerlint.model.facts import Outcome, is_outside
from headerlint.model.graph import reachable

_log = logging.getLogger(__name__)
_FIRST_BATCH = 4
_FEWEST_READERS_OF_CORE = 50
Confirm = Callable[[Sequence[Source], Mapping[Source, Outcome]], dict[Source, Outcome]]
"""Compiles headers alone. It may take the other outcomes on trust, as witnesses."""


def confirmed(
    scan: Scan,
    headers: Sequence[Visit],
    result: PassResult,
    quick: Quick,
    confirm: Confirm,
) -> dict[Source, Outcome]:
    """Gives the headers' outcomes, each failure being that of a compile of the header alone.

    A core header that has stopped compiling decides the run, so its readers are left out, unless
    they have errors of their own and are too few for those to be its doing.
    """
    outcomes, broken = _core_suspects(scan, headers, result, quick.known_clean, confirm)
    readers = [header.source for header in headers if header.readings & broken]
    blamed = {source.name for source in readers} & result.blamed
    kept = quick.always | (blamed if len(blamed) <= _FEWEST_READERS_OF_CORE else set())
    if asked := [source for source in readers if source.name in kept and source not in outcomes]:
        outcomes |= confirm(asked, outcomes)
    left = {header.source: None for header in headers if not header.readings & broken}
    return _followed_up(scan, left, result, outcomes, confirm)


def _core_suspects(
    scan: Scan,
    headers: Sequence[Visit],
    result: PassResult,
    known_clean: Collection[str],
    confirm: Confirm,
) -> tuple[dict[Source, Outcome], int]:
    """Compiles suspects that many headers read, lowest first. Also gives the failed readings."""
    outcomes: dict[Source, Outcome] = {}
    broken, size = 0, _FIRST_BATCH

    def is_core_suspect(header: Visit) -> bool:
        name = header.source.name
        if name not in known_clean or header.readings & broken:
            return False
        own = scan.readings_named(name)
        if name not in result.blamed and not own & header.readings & scan.scanner.failing:
            return False
        return sum(bool(each.readings & own) for each in headers) > _FEWEST_READERS_OF_CORE

    suspects = filter(is_core_suspect, sorted(headers, key=lambda each: each.readings.bit_count()))
    while batch := [header.source for header in islice(suspects, size)]:
        outcomes |= confirm(batch, outcomes)
        for source in batch:
            broken |= scan.readings_named(source.name) if outcomes[source].compiles is False else 0
        size *= _FIRST_BATCH
    return outcomes, broken


def _followed_up(
    scan: Scan,
    headers: Collection[Source],
    result: PassResult,
    outcomes: dict[Source, Outcome],
    confirm: Confirm,
) -> dict[Source, Outcome]:
    includers: dict[str, set[str]] = defaultdict(set)
    for reading in scan.scanner.readings:
        for line in reading.includes:
            includers[line.resolved or ""].add(line.path)
    cleared = {
        source: outcome
        for source, outcome in result.cleared.items()
        if source in headers and source.name not in result.blamed
    }
    # A system file's error is blamed on the library's file that led to it too.
    blamed_parts = {name for name in result.blamed if not is_outside(name)}
    blamed_parts -= {source.name for source in headers}

    def tainted(*, all_the_way: bool) -> set[str]:
        """The includers of what fails. A header that compiles alone shields those above it."""
        passing = {source.name for source, each in outcomes.items() if each.compiles}
        failing = {source.name for source in outcomes} - passing
        stops = set() if all_the_way else {source.name for source in cleared}
        starts = failing | blamed_parts
        stops -= starts
        return reachable(starts, lambda name: () if name in stops else includers[name] - passing)

    suspects = [source for source in headers if source not in cleared and source not in outcomes]
    # Most files that fail alone are parts of the header that includes them, so that is tried first.
    for step in range(3):
        if step:
            names = tainted(all_the_way=step == 2)
            suspects = [source for source in cleared if source.name in names]
            cleared = {source: each for source, each in cleared.items() if source.name not in names}
        _log.debug("%d suspects are compiled alone; %d are cleared", len(suspects), len(cleared))
        if suspects:
            outcomes |= confirm(suspects, cleared | outcomes)
    return cleared | outcomes
