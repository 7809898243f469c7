"""Has the engine confirm what the one pass suspects, and follows failures up to their includers."""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

from headerlint.engine.quick.one_pass import Survey
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.sources import Source
from headerlint.model.facts import Outcome

_log = logging.getLogger(__name__)
Confirm = Callable[[Sequence[Source], Mapping[Source, Outcome]], dict[Source, Outcome]]
"""Compiles headers alone. It may take the other outcomes on trust, as witnesses."""


def confirmed(
    scan: Scan, headers: Collection[Source], survey: Survey, confirm: Confirm
) -> dict[Source, Outcome]:
    """Every failure among the outcomes is that of a compile of the header alone."""
    includers: dict[str, set[str]] = defaultdict(set)
    for reading in scan.scanner.readings:
        for line in reading.includes:
            includers[line.resolved or ""].add(line.path)
    cleared = {s: each for s, each in survey.cleared.items() if s.name not in survey.blamed}
    outcomes: dict[Source, Outcome] = {}

    def tainted(*, all_the_way: bool) -> set[str]:
        """The includers of what fails. A header that compiles alone shields those above it."""
        passing = {source.name for source, each in outcomes.items() if each.compiles}
        failing = {source.name for source in outcomes} - passing
        stops = set() if all_the_way else {source.name for source in cleared}
        pending = [*failing, *(survey.blamed - {source.name for source in headers})]
        reached = set(pending)
        while pending:
            above = includers[pending.pop()] - reached - passing
            reached |= above
            pending += above - stops
        return reached

    suspects = [source for source in headers if source not in cleared]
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
