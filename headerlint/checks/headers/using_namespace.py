"""using-namespace: a global `using`, which acts on every file which includes the header."""

from collections import defaultdict
from collections.abc import Iterator

from headerlint.catalog.standard_names import load_standard_names
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import group_repeats
from headerlint.checks.headers.declarations import hygiene_by_header
from headerlint.checks.registry import checks
from headerlint.cxx.name_index import NameIndex
from headerlint.model.facts import Extract, is_outside
from headerlint.model.hygiene import Site, UsingDeclaration, UsingDirective
from headerlint.model.names import NameKind
from headerlint.model.report import Finding
from headerlint.model.setup import Language

RULE = "using-namespace"


@checks(ConfigContext, RULE, extract=Extract.HYGIENE)
def check(context: ConfigContext) -> Iterator[Finding]:
    found = [hygiene for _, _, hygiene in hygiene_by_header(context)]
    yield from _directives(context, [using for each in found for using in each.usings])
    yield from _declarations(context, [using for each in found for using in each.used_names])


def _declarations(context: ConfigContext, usings: list[UsingDeclaration]) -> Iterator[Finding]:
    """One for each file, since one move mends them all."""
    by_file: defaultdict[str, dict[str, Site]] = defaultdict(dict)
    for using in sorted(usings, key=lambda using: using.site):
        if not is_outside(using.site.path) and _is_own(using.name, context.names):
            by_file[using.site.path].setdefault(using.name, using.site)
    for path, sites in by_file.items():
        name, site = next(iter(sites.items()))
        yield context.scope.finding(
            RULE,
            path,
            site.line,
            column=site.column,
            subject=name,
            members=tuple(sorted(sites)) if len(sites) > 1 else (),
            message=f"`using {name}` puts `{name.rpartition('::')[2]}` into the global namespace",
            help="Qualify the name, or move the declaration into the library's namespace.",
        )


def _is_own(name: str, names: NameIndex) -> bool:
    """C headers bring `std::size_t` to global scope on purpose, as the standard's own may."""
    first, *rest = name.split("::")
    if not rest or first == "std":
        return False
    # An overload of a C function, such as `sqrt`, has to stand next to that function.
    if load_standard_names().find(rest[-1], Language.C, exact=True):
        return False
    declared = (each for each in names.declarations(rest[-1]) if each.kind is not NameKind.USING)
    return any(each.hidden_scope or first in each.scope for each in declared)


def _directives(context: ConfigContext, usings: list[UsingDirective]) -> Iterator[Finding]:
    first: dict[tuple[str, str], UsingDirective] = {}
    for using in sorted(usings, key=lambda using: using.site):
        if not is_outside(using.site.path):
            first.setdefault((using.site.path, using.namespace), using)
    return group_repeats(
        context.scope.finding(
            RULE,
            using.site.path,
            using.site.line,
            column=using.site.column,
            subject=using.namespace,
            message=f"`using namespace {using.namespace}` at global scope",
            help="Qualify the names, or move the directive into the functions that need it.",
        )
        for using in first.values()
    )
