"""What, besides macros, one file can leave behind that changes the meaning of later code.

Each such thing gets a bit in the macro state, and code that it may change reads that bit as it
would read a macro. So the order of the two is kept wherever files are preloaded.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from headerlint.engine.scan.macro_state import MacroLayout
from headerlint.engine.scan.program import Text
from headerlint.engine.scan.sources import Source

_SPECIALIZATION = re.compile(
    r"template\s*<\s*>\s*(?:struct|class)\s+[\w:]*?(\w+)\s*(<[^{;]*>)\s*[:{]"
)


class SideEffects:
    def __init__(self, sources: Iterable[Source], layout: MacroLayout) -> None:
        self.nested = layout.flag("inside braces")
        """Set while a file is included within a namespace or a class."""
        self.left_by: dict[Source, int] = {}
        self._general = self.nested
        self._specializations: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for source in sources:
            if source.system:
                continue
            program = source.program
            runs = (step.text for step in program.instructions if type(step) is Text)
            found = [each for run in runs for each in _SPECIALIZATION.findall(run)]
            general = program.lasting or program.has_global_using_directive()
            if general or found:
                self.left_by[source] = flag = layout.flag((source.name, "left behind"))
                self._general |= flag if general else 0
                for name, arguments in found:
                    self._specializations[name].append((name + _squeezed(arguments), flag))

    def read_by(self, text: str, names: set[str]) -> int:
        """The bits that matter to code with this text, which holds these names."""
        mask = self._general
        if templates := names & self._specializations.keys():
            text = _squeezed(text)
            for template in templates:
                for spelled, flag in self._specializations[template]:
                    if spelled in text:
                        mask |= flag
        return mask


def _squeezed(text: str) -> str:
    return "".join(text.split())
