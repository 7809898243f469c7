"""What, besides macros, one file can leave behind that changes the meaning of later code.

Each such thing gets a bit in the macro state, and code that it may change reads that bit as it
would read a macro. So the order of the two is kept wherever files are preloaded.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from headerlint.cxx import skim
from headerlint.cxx.lexer import identifiers
from headerlint.engine.scan import pragmas
from headerlint.engine.scan.macro_state import MacroLayout
from headerlint.engine.scan.program import Text
from headerlint.engine.scan.sources import Source


class SideEffects:
    def __init__(self, sources: Iterable[Source], layout: MacroLayout) -> None:
        self.nested = layout.flag("inside braces")
        """Set while a file is included within a namespace or a class."""
        settings = {name for name in layout.of_library if name.startswith(pragmas.PREFIX)}
        self.pragmas = layout.uses(settings)
        """The library's own pragmas, which also change the system files read under them."""
        self._specializations: dict[str, list[tuple[str, int]]] = defaultdict(list)
        # Some systems have headers that only set the packing, for the code between them.
        self._general = self.nested | layout.uses({pragmas.PACKING})
        in_macros = _pragmas_in_macros(layout)
        for source in sources:
            if source.system:
                continue
            runs = [step for step in source.program.instructions if type(step) is Text]
            pops = any("diagnostic pop" in run.text or "_POP" in run.text for run in runs)
            for run in runs:
                run.leaves = 0
                for name, arguments in skim.specializations(run.text):
                    run.leaves = layout.flag((source.name, "specializes"))
                    self._specializations[name].append((name + _squeezed(arguments), run.leaves))
                if _leaves_a_pragma(run.text, in_macros, pops):
                    run.leaves |= (flag := layout.flag((source.name, "pragma in a macro")))
                    self.pragmas |= flag
            for run in source.program.global_using_directives():
                run.leaves |= (flag := layout.flag((source.name, "using-directive")))
                self._general |= flag
        self._general |= self.pragmas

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


def _pragmas_in_macros(layout: MacroLayout) -> dict[str, set[pragmas.Change]]:
    """For each macro that may expand to pragmas of lasting effect, their changes."""
    definitions = list(layout.library_definitions())
    found: dict[str, set[pragmas.Change]] = {}
    for name, macro in definitions:
        if changes := pragmas.hidden_in(macro.body):
            found.setdefault(name, set()).update(changes)
    named = [(name, identifiers(macro.body)) for name, macro in definitions] if found else []
    grown = set(found)
    while grown:
        inner, grown = grown, set()
        for name, names in named:
            for used in names & inner:
                if not found[used] <= found.setdefault(name, set()):
                    found[name] |= found[used]
                    grown.add(name)
    return found


def _leaves_a_pragma(code: str, in_macros: dict[str, set[pragmas.Change]], pops: bool) -> bool:
    """Whether the macros in a run of code may set more than they restore.

    `pops` says that the file restores the state of the diagnostics.
    """
    changes = pragmas.hidden_in(pragmas.without_operators(code))
    depth = sum(change.push - change.pop for change in changes)
    for name in identifiers(code) & in_macros.keys() if in_macros else ():
        changes += in_macros[name]
        step = any(c.push for c in in_macros[name]) - any(c.pop for c in in_macros[name])
        depth += step * len(re.findall(rf"\b{re.escape(name)}\b", code))
    if pops:
        changes = [change for change in changes if "diagnostic" not in change.setting]
    if any(change.push for change in changes):
        return depth != 0
    return bool(changes)


def _squeezed(text: str) -> str:
    return "".join(text.split())
