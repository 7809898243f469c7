"""Picks out by their text the headers whose faults the one pass would hide."""

import re
from collections import defaultdict

from headerlint.engine.scan.program import Text
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit
from headerlint.engine.scan.sources import Source

_ATTRIBUTE = r"\w+\s+|\w+\([^;{}]*?\)\s*|\[\[[^\]]*\]\]\s*"
_CLASS = re.compile(
    rf"(?:struct|class)\s+(?:{_ATTRIBUTE}){{0,2}}?(?:\w+(?:<[^;{{}}]*?>)?::)*(\w+)\s*"
    r"(?:final\s*)?(;|\{|:(?!:))"
)
# These never need a complete class.
_OPAQUE = re.compile(r"\b(?:shared|weak)_ptr<[^<>]*>")
_ARGUMENT = re.compile(r"<\s*(?:const\s+)?(?:\w*::)*(\w+)\s*[>,]|[\s,:](\w+)\s*>")


def configures(header: Visit) -> bool:
    """Whether its macros change a file that it includes, which the pass reads without them."""
    own = 0
    for defines in header.own.defines:
        own |= defines.effect[0] if defines.effect else 0
    return any(child.values & own for child in header.children)


class Classes:
    """For each class, the readings of the files that declare it, and of those that define it."""

    def __init__(self, scan: Scan) -> None:
        self._declared: dict[str, int] = defaultdict(int)
        self._defined: dict[str, int] = defaultdict(int)
        for source in {each.source for each in scan.scanner.readings if not each.source.system}:
            if found := set(_CLASS.findall(code_of(source))):
                readings = scan.readings_named(source.name)
                for name, end in found:
                    (self._declared if end == ";" else self._defined)[name] |= readings

    def may_be_incomplete(self, header: Visit) -> bool:
        """Whether the header gives a template a class that it has only seen declared.

        The pass makes each instantiation once, maybe where the class is complete. So a class that
        no file defines is no risk.
        """
        code = _OPAQUE.sub("", code_of(header.source))
        names = {first or last for first, last in _ARGUMENT.findall(code)}
        return any(
            header.readings & self._declared[name] and not header.readings & self._defined[name]
            for name in names & self._declared.keys() & self._defined.keys()
        )


def code_of(source: Source) -> str:
    return "\n".join(step.text for step in source.program.instructions if type(step) is Text)
