"""Parses many headers in one file, and tells which of them need no compile of their own.

It leaves out the headers whose text shows that the pass would hide their faults.
"""

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from operator import or_

from headerlint.cxx import skim
from headerlint.engine.options import Quick
from headerlint.engine.plan.costs import CostModel, Prices
from headerlint.engine.quick import module_map
from headerlint.engine.quick.module_map import CrowdedNamespaces, ModuleMap
from headerlint.engine.run.queue import OnProgress, TaskQueue
from headerlint.engine.run.workers import Workers
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit
from headerlint.engine.scan.sources import Source
from headerlint.frontend.protocol import Unit
from headerlint.model.bits import members
from headerlint.model.facts import Extract, Outcome

_log = logging.getLogger(__name__)
# A part of this estimated cost takes about 3 GB.
_MOST_SECONDS_A_PART = 60
_GROWTH = 1.05


@dataclass
class PassResult:
    cleared: dict[Source, Outcome] = field(default_factory=dict)
    """The headers that have no error of their own."""
    blamed: set[str] = field(default_factory=set)
    """The files that have one, which is only a suspicion."""
    repeatable: set[Source] = field(default_factory=set)
    """The unguarded headers that have none in a second include either."""


def one_pass(
    scan: Scan,
    workers: Workers,
    headers: Sequence[Visit],
    quick: Quick,
    extract: frozenset[Extract],
    report: OnProgress,
) -> PassResult:
    sound = [each for each in headers if not each.readings & scan.scanner.failing]
    modules, classes = ModuleMap(scan, sound, quick.known_failures), _Classes(scan)
    namespaces = CrowdedNamespaces(scan, sound)

    def is_taken(header: Visit) -> bool:
        if _configures(header) or namespaces.would_help(header) or _lacks_support(scan, header):
            return False
        # The pass enters a cycle at one file only.
        return modules.is_alone(header.source) and not classes.may_be_incomplete(header)

    taken = list(filter(is_taken, sound))
    seconds = CostModel(scan.scanner.readings, Prices()).seconds
    overlay = modules.overlay()
    result, tasks = PassResult(), TaskQueue(report)

    def parse(part: list[Visit], cost: float) -> None:
        sources = {each.source.path: each.source for each in part}
        main = scan.sources.main_file(sources.values())
        assert main and main.text
        copies = {modules.copies[s]: s for s in sources.values() if s in modules.copies}
        text = main.text + "".join(f'#include "{path}"\n' for path in copies)
        text = namespaces.reopened_in(text)
        unit = Unit(text, None, extract, overlay, headers=(*sources, *copies))
        quiet = () if scan.may_fail_on_warnings(_union(part)) else ("-w",)
        job = workers.job(scan.sources, (unit,), (), module_map.ARGUMENTS + quiet)
        [answer] = workers.run(workers.widen_limits(job)).answers
        if answer.outcome.lost:
            _log.warning("compiling %d headers alone: %s", len(part), answer.outcome.lost)
        passed = answer.cleared
        result.cleared.update({s: passed[path] for path, s in sources.items() if path in passed})
        result.repeatable.update(source for path, source in copies.items() if path in passed)
        result.blamed.update(answer.blamed)
        tasks.credit(cost)

    for part in _parts(scan, taken, seconds, workers.count) if taken else ():
        cost = seconds(_union(part))
        _log.debug("a part of the pass has %d headers, for about %.0f s", len(part), cost)
        tasks.add(partial(parse, part, cost), -cost, cost)
    workers.drain(tasks, len(tasks))
    result.cleared = {s: each for s, each in result.cleared.items() if s.name not in quick.always}
    for source in modules.copies.keys() - result.repeatable:
        # With no baseline to know the fault, the engine is the cheapest way to confirm it.
        if source.name not in quick.known_clean:
            result.cleared.pop(source, None)
    return result


def _parts(
    scan: Scan, headers: list[Visit], seconds: Callable[[int], float], jobs: int
) -> list[list[Visit]]:
    """Divides the headers into about one part for each job.

    A header goes with the first part that reads it anyway.
    """
    # The heaviest bring most others along, and what remains needs little of theirs.
    costs = {header: seconds(header.readings) for header in headers}
    headers = sorted(headers, key=lambda each: -costs[each])
    whole = seconds(_union(headers))
    count = math.ceil(whole / _MOST_SECONDS_A_PART / jobs) * jobs
    most = max(whole / count, costs[headers[0]]) if count else 0
    while len(unions := _filled(headers, seconds, most)) > max(count, 1):
        most *= _GROWTH
    waiting = {header.source: header for header in headers}
    # A file is numbered after those that it includes, which keeps the includes from nesting.
    read = ((scan.scanner.readings[index].source for index in members(each)) for each in unions)
    parts = [[waiting.pop(source) for source in sources if source in waiting] for sources in read]
    return list(filter(None, parts))


def _filled(headers: list[Visit], seconds: Callable[[int], float], most: float) -> list[int]:
    unions = [0]
    for header in headers:
        if unions[-1] and seconds(unions[-1] | header.readings) > most * _GROWTH:
            if any(each | header.readings == each for each in unions):
                continue
            unions.append(0)
        unions[-1] |= header.readings
    return unions


def _union(headers: Sequence[Visit]) -> int:
    return reduce(or_, (header.readings for header in headers), 0)


def _configures(header: Visit) -> bool:
    """Whether its macros change a file that it includes, which the pass reads without them."""
    own = 0
    for defines in header.own.defines:
        own |= defines.effect[0] if defines.effect else 0
    return any(child.values & own for child in header.children)


def _lacks_support(scan: Scan, header: Visit) -> bool:
    """Whether it uses a feature, such as `typeid`, without the standard header that it needs.

    clang looks their declarations up once, or in hidden submodules too.
    """
    needed = skim.support_headers(header.source.program.code)
    return not all(scan.has_standard(name, header.readings) for name in needed)


class _Classes:
    """For each class, the readings of the files that declare it, and of those that define it."""

    def __init__(self, scan: Scan) -> None:
        self._declared: dict[str, int] = defaultdict(int)
        self._defined: dict[str, int] = defaultdict(int)
        for source in {each.source for each in scan.scanner.readings if not each.source.system}:
            if found := skim.classes(source.program.code):
                readings = scan.readings_named(source.name)
                for name, is_defined in found:
                    (self._defined if is_defined else self._declared)[name] |= readings

    def may_be_incomplete(self, header: Visit) -> bool:
        """Whether the header gives a template a class that it has only seen declared.

        The pass makes each instantiation once, maybe where the class is complete. So a class that
        no file defines is no risk.
        """
        names = skim.template_arguments(header.source.program.code)
        return any(
            header.readings & self._declared[name] and not header.readings & self._defined[name]
            for name in names & self._declared.keys() & self._defined.keys()
        )
