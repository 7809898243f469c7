"""using-namespace and std-specialization: declarations that act on all code which includes them."""

import re
from collections import defaultdict
from collections.abc import Iterator

from headerlint.catalog.standard_names import load_standard_names
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import HeaderFault, RepeatableFault
from headerlint.checks.registry import checks
from headerlint.cxx.name_index import NameIndex
from headerlint.cxx.pollution import may_pollute
from headerlint.cxx.spellings import may_add_to_std
from headerlint.model.facts import Extract, Outcome, Probe, is_outside
from headerlint.model.hygiene import Hygiene, Site, UsingDeclaration, UsingDirective
from headerlint.model.names import NameKind
from headerlint.model.report import Related, Status
from headerlint.model.setup import Language

USING_NAMESPACE = "using-namespace"
STD_SPECIALIZATION = "std-specialization"

# The traits of [meta.rqmts], the `_v` variables of [namespace.std], and the class templates whose
# own clauses forbid it. The exceptions are traits by name only, and are meant to be specialized.
_RESERVED = re.compile(
    r"std::(?!is_(?:error_code_enum|error_condition_enum|placeholder|bind_expression)$)"
    r"(?:is_\w+|(?:add|remove)_\w+|make_(?:un)?signed|aligned_(?:storage|union)|alignment_of"
    r"|has_(?:virtual_destructor|unique_object_representations)|rank|extent|decay|enable_if"
    r"|conditional|underlying_type|invoke_result|result_of|common_reference|type_identity"
    r"|integral_constant|conjunction|disjunction|negation|unwrap_ref\w+|\w+_v"
    r"|initializer_list|tuple|variant|allocator_traits|coroutine_handle|basic_format_arg"
    r"|compare_three_way_result)"
)


HeaderHygiene = tuple[str, Outcome, Hygiene]
"""A header, its compile, and what was extracted from it or from a fragment that it includes."""


def hygiene_by_header(context: ConfigContext) -> list[HeaderHygiene]:
    """What each usable header and each of its parts declares, as the compiler saw it."""
    outcomes = context.facts.outcomes
    found = [
        (header, outcomes[header], hygiene)
        for header in context.scope.usable
        if (hygiene := outcomes[header].hygiene)
    ]
    return found + _hygiene_of_parts(context)


def _hygiene_of_parts(context: ConfigContext) -> list[HeaderHygiene]:
    """What fragments and `.inc` files declare, as seen through a header that includes each."""
    scope, target = context.scope, context.run.target
    headers = set(target.headers)
    parts = [
        path
        for path in sorted({*scope.facts.graph.files, *scope.headers(Status.FRAGMENT)})
        if scope.statuses.get(path) is Status.FRAGMENT
        or (path not in headers and path in target.files)
    ]
    if not parts:
        return []
    text = scope.names.text

    def search() -> list[str]:
        return [part for part in parts if may_pollute(text(part)) or may_add_to_std(text(part))]

    suspects = context.remember("parts", parts, list[str], search)
    questions = [
        (
            parent,
            Probe(
                source=f"#include <{parent}>\n",
                language=scope.facts.outcomes[parent].language,
                extract=frozenset({Extract.HYGIENE}),
                extract_from=part,
            ),
        )
        for part in suspects
        if (parent := scope.includer(part)) and scope.statuses[parent] is Status.CLEAN
    ]
    return [
        (parent, outcome, outcome.hygiene)
        for (parent, _), outcome in zip(questions, context.ask(questions), strict=True)
        if outcome.hygiene
    ]


@checks(ConfigContext, USING_NAMESPACE, extract=Extract.HYGIENE)
def check_usings(context: ConfigContext) -> Iterator[HeaderFault]:
    found = [hygiene for _, _, hygiene in hygiene_by_header(context)]
    yield from _directives(context, [using for each in found for using in each.usings])
    yield from _declarations(context, [using for each in found for using in each.used_names])


def _declarations(context: ConfigContext, usings: list[UsingDeclaration]) -> Iterator[HeaderFault]:
    """Yields one fault for all the using-declarations of a file, since one move fixes them."""
    by_file: defaultdict[str, dict[str, Site]] = defaultdict(dict)
    for using in sorted(usings, key=lambda using: using.site):
        if not is_outside(using.site.path) and _is_own(using.name, context.names):
            by_file[using.site.path].setdefault(using.name, using.site)
    for path, sites in by_file.items():
        name, site = next(iter(sites.items()))
        yield HeaderFault(
            scope=context.scope,
            rule=USING_NAMESPACE,
            path=path,
            line=site.line,
            column=site.column,
            subject=name,
            members=tuple(sorted(sites)) if len(sites) > 1 else (),
            message=f"`using {name}` puts `{name.rpartition('::')[2]}` into the global namespace",
            help="Qualify the name, or move the declaration into the library's namespace.",
        )


def _is_own(name: str, names: NameIndex) -> bool:
    """Whether the library declares the name. C headers bring out `std::size_t` on purpose."""
    first, *rest = name.split("::")
    if not rest or first == "std":
        return False
    # An overload of a C function, such as `sqrt`, has to stand next to that function.
    if load_standard_names().find(rest[-1], Language.C, exact=True):
        return False
    declared = (each for each in names.declarations(rest[-1]) if each.kind is not NameKind.USING)
    return any(each.hidden_scope or first in each.scope for each in declared)


def _directives(context: ConfigContext, usings: list[UsingDirective]) -> Iterator[HeaderFault]:
    first: dict[tuple[str, str], UsingDirective] = {}
    for using in sorted(usings, key=lambda using: using.site):
        if not is_outside(using.site.path):
            first.setdefault((using.site.path, using.namespace), using)
    return (
        RepeatableFault(
            scope=context.scope,
            rule=USING_NAMESPACE,
            path=using.site.path,
            line=using.site.line,
            column=using.site.column,
            subject=using.namespace,
            message=f"`using namespace {using.namespace}` at global scope",
            help="Qualify the names, or move the directive into the functions that need it.",
        )
        for using in first.values()
    )


@checks(ConfigContext, STD_SPECIALIZATION, extract=Extract.HYGIENE)
def check_specializations(context: ConfigContext) -> Iterator[HeaderFault]:
    by_file: defaultdict[str, dict[Site, set[str]]] = defaultdict(dict)
    for _, _, hygiene in hygiene_by_header(context):
        for each in hygiene.specializations:
            if _RESERVED.fullmatch(each.template) and not is_outside(each.site.path):
                by_file[each.site.path].setdefault(each.site, set()).add(each.template)
    # One trait of the library's own replaces them all, so a header has one finding.
    for path, sites in by_file.items():
        first, *others = sorted(sites)
        subject, templates = min(sites[first]), sorted(set().union(*sites.values()))
        yield HeaderFault(
            scope=context.scope,
            rule=STD_SPECIALIZATION,
            path=path,
            line=first.line,
            subject=subject,
            message=f"specializes `{subject}`, which the standard reserves",
            help="Specialize a template of the library's own, which falls back on the standard's.",
            members=tuple(templates) if len(templates) > 1 else (),
            related=tuple(Related(path, site.line, f"`{min(sites[site])}`") for site in others),
        )
