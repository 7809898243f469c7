"""macro-needs-include: a macro whose body uses a name that its own header does not bring."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from headerlint.catalog.standard_names import load_standard_names
from headerlint.checks.compile.backend_names import BackendNames
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.providers import Providers
from headerlint.checks.compile.reach import Reachability
from headerlint.checks.compile.scope import ConfigScope, HeaderFault
from headerlint.checks.registry import checks
from headerlint.cxx.file_queries import whole_word
from headerlint.cxx.macro_uses import references
from headerlint.frontend.diagnostics import Wanted
from headerlint.model.facts import MacroDefinition, is_outside
from headerlint.model.graph import reachable
from headerlint.model.names import NameKind, Reference, TextDeclaration
from headerlint.model.report import Status
from headerlint.model.setup import Language

RULE = "macro-needs-include"


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> Iterator[HeaderFault]:
    scope = context.scope
    search = _Search(scope)
    for header in scope.headers(Status.CLEAN):
        by_include = defaultdict(list)
        lacking = list(search.lacking(header))
        needed = sorted({declaration.path for _, declaration in lacking})
        for macro, declaration in lacking:
            path = _outermost(scope, declaration.path, needed)
            by_include[search.providers.include(path, header)].append((macro, declaration))
        # A finding is known by its first macro, so each macro leads one finding at most.
        taken: set[str] = set()
        for include, uses in by_include.items():
            macro, declaration = next((use for use in uses if use[0].name not in taken), uses[0])
            taken.add(macro.name)
            macros = sorted({each.name for each, _ in uses})
            yield HeaderFault(
                scope=scope,
                rule=RULE,
                path=header,
                line=macro.line,
                subject=macro.name,
                members=tuple(macros) if len(macros) > 1 else (),
                message=f"macro `{macro.name}` uses `{declaration.qualified}`, "
                "which this header does not bring",
                help=f"Add `#include {include}`.",
                related=(
                    scope.library.related(declaration.path, declaration.line, "declared here"),
                ),
            )


def _outermost(scope: ConfigScope, path: str, needed: Sequence[str]) -> str:
    """The needed header that brings `path` and the most besides, so that one include serves."""
    graph = scope.facts.graph
    bringing = (other for other in needed if other == path or graph.reaches(other, path))
    return max(bringing, key=lambda other: len(graph.closure(other)))


class _Search:
    def __init__(self, scope: ConfigScope) -> None:
        self._scope = scope
        self._names = scope.names
        self._backends = BackendNames(scope.library, scope.facts)
        self.providers = Providers(scope.names, Reachability(scope.facts))
        self._may_read = cache(self._find_included)
        self._has_in_code = cache(self._find_in_code)

    def lacking(self, header: str) -> Iterator[tuple[MacroDefinition, TextDeclaration]]:
        facts = self._scope.facts
        macros = facts.preprocessed[header].macros if header in facts.preprocessed else ()
        by_name = {macro.name: macro for macro in macros}
        used = [(macro, name) for macro in macros for name in references(macro, by_name)]
        files = (
            [path for path in facts.graph.closure(header) if not is_outside(path)] if used else []
        )
        is_brought = cache(lambda word: any(self._has_in_code(path, word) for path in files))
        for macro, reference in used:
            fresh = [
                part for part in reference.parts if part not in by_name and not is_brought(part)
            ]
            declaration = self._declaration(reference, macro) if fresh else None
            if declaration and declaration.name in fresh:
                yield macro, declaration

    def _find_included(self, path: str) -> set[str]:
        """The files that one includes under any config, directly or not."""
        includes = self._names.includes
        return reachable([path], lambda each: (i.resolved for i in includes(each) if i.resolved))

    def _find_in_code(self, path: str, word: str) -> bool:
        """Whether a file's code holds the word. If it compiles, it then has the declaration."""
        if not whole_word(word).search(self._names.text(path)):
            return False
        in_code = any(word in words for words in self._names.words(path).values())
        return in_code or bool(self._names.declared_as(path, word))

    def _declaration(self, reference: Reference, macro: MacroDefinition) -> TextDeclaration | None:
        """What the name must mean wherever the macro is used, if an include could bring it."""
        name = str(reference)
        if not _is_distinctive(reference.parts) or load_standard_names().find(
            name, Language.CXX, exact=False
        ):
            return None
        found = self._backends.lookup.find(Wanted(reference.parts), macro.path, macro.line)
        if not found or self._backends.owner(name, macro.path, macro.line):
            return None
        if len({declaration.path for declaration in found}) > 1:
            # Each file that calls the macro defines the name first, or the config chooses one.
            return None
        declaration = found[0]
        if _extends(macro, declaration.path):
            return None
        # The declaring header may build on this one, and then this one cannot include it.
        is_above = macro.path in self._may_read(declaration.path)
        status = self._scope.statuses.get(declaration.path, Status.CLEAN)
        is_usable = status is Status.CLEAN and declaration.kind is not NameKind.FORWARD
        return declaration if is_usable and not is_above else None


def _extends(macro: MacroDefinition, path: str) -> bool:
    """Whether the macro adds to that header's API, as `LOG_TAG_NET` does to that of `log.h`."""
    *folders, stem = path.lower().rpartition(".")[0].split("/")
    return macro.name.lower().startswith(f"{stem}_") and bool(folders) and stem not in folders


def _is_distinctive(parts: Sequence[str]) -> bool:
    """Whether it is more than a plain word, such as `size`, which the macro's user may declare."""
    return len(parts) > 1 or "_" in parts[0].strip("_") or not parts[0][1:].islower()
