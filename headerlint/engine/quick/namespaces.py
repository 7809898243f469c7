"""Keeps the pass from slowing down on a namespace that thousands of headers open.

To look up a namespace, clang walks back through all its openings until one is visible, and few
are to a submodule. One in the main file is visible to all, and so ends the walk.
"""

import re
from collections import Counter
from collections.abc import Sequence

from headerlint.engine.quick.blind_spots import code_of
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit

_FEWEST_OPENINGS = 200
_INCLUDES_BETWEEN = 16
_FIRST_OPENED = re.compile(r"\s*namespace\s+(\w+)\s*(?:\{|::)")
_NAMED_ALONE = re.compile(r"namespace\s+(?:\w+\s*=\s*)?(?:::)?(\w+)\s*;")


class CrowdedNamespaces:
    def __init__(self, scan: Scan, headers: Sequence[Visit]) -> None:
        starts = {each.source.name: _FIRST_OPENED.match(code_of(each.source)) for each in headers}
        opened = {path: start[1] for path, start in starts.items() if start}
        counts = Counter(opened.values())
        self._openers = {name: 0 for name in sorted(counts) if counts[name] >= _FEWEST_OPENINGS}
        """For each, the readings of the headers that start by opening it."""
        for path, name in opened.items():
            if name in self._openers:
                self._openers[name] |= scan.readings_named(path)

    def reopened_in(self, includes: str) -> str:
        """The text of a main file, with the namespaces opened between its lines."""
        openings = "".join(f"namespace {name} {{}}\n" for name in self._openers)
        lines = enumerate(includes.split("\n")[:-1], start=1)
        return "".join(f"{line}\n" + openings * (n % _INCLUDES_BETWEEN == 0) for n, line in lines)

    def would_help(self, header: Visit) -> bool:
        """Whether those openings could mend the header, as they do a lone `using namespace`."""
        named = self._openers.keys() & _NAMED_ALONE.findall(code_of(header.source))
        return any(not header.readings & self._openers[name] for name in named)
