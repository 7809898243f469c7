"""indirect-std-include: a standard name that arrives only through another standard header."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

from headerlint.catalog.hygiene import indirect_includes
from headerlint.catalog.standard_names import load_standard_names
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import ConfigScope, HeaderFault
from headerlint.checks.evidence import Group
from headerlint.checks.fixes import Fault, Fix
from headerlint.checks.registry import checks, fixes
from headerlint.cxx import placement
from headerlint.cxx.spellings import column_of, standard_like_names
from headerlint.model.facts import is_outside
from headerlint.model.globs import matches
from headerlint.model.report import Description, Finding, NeededInclude, Occurrence, Status
from headerlint.model.setup import Language
from headerlint.model.wording import listing

RULE = "indirect-std-include"

_Uses = dict[str, int]
"""Names, each with the first line that has it."""


@dataclass(frozen=True, kw_only=True)
class IndirectInclude(HeaderFault):
    """One header's uses of the names of a standard header that it does not include."""

    include: str
    """As this header should write it."""

    def describe(self, group: Group[Self]) -> Description:
        description, faults = super().describe(group), group.evidence
        forms = " or ".join(sorted({f"`#include {each.include}`" for each in faults}))
        return replace(
            description,
            help=f"Add {forms}{' to each' if faults[1:] else ''}.",
            grouped=True,
            affected=tuple(sorted(each.path for each in faults)),
            needs=tuple(sorted(NeededInclude(e.path, e.line, e.include) for e in faults)),
            occurrences=tuple(Occurrence(e.path, e.line, e.subject) for e in faults),
        )


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> Iterator[IndirectInclude]:
    scope = context.scope
    lacking: dict[str, dict[str, _Uses]] = defaultdict(dict)
    served = _served(scope)
    for header in scope.headers(Status.CLEAN):
        for include, names in _needed(scope, header).items():
            if header in served(include):
                continue
            files = [path for path in scope.facts.graph.closure(header) if not is_outside(path)]
            if uses := {n: line for n, line in names.items() if not _is_own(scope, n, files)}:
                lacking[include][header] = uses
    return (
        _fault(scope, header, include, by_header[header])
        for include, by_header in sorted(lacking.items())
        for header in _innermost(scope, list(by_header))
        if not _reads_unselected_user(context, header, include)
    )


@fixes(RULE)
def fix(context: ConfigContext, findings: Sequence[Finding]) -> Iterator[Fix]:
    for need in (need for finding in findings for need in finding.needs):
        edit = placement.add_include(context.names.text(need.path), need.include, need.line)
        fault = Fault(need.path, RULE, load_standard_names().cxx_form(need.include[1:-1]))
        yield Fix(fault, (edit,), need.path, f"include {need.include}")


def _needed(scope: ConfigScope, header: str) -> dict[str, _Uses]:
    """The standard headers whose names the file uses on the branches that are taken."""
    names, std = scope.names, scope.facts.setup.std

    def on_any_branch(path: str) -> list[tuple[str, int]]:
        return [use for use in standard_like_names(names.text(path)) if _header_of(use[0], std)]

    needed: dict[str, _Uses] = defaultdict(dict)
    for name, line in names.derived(f"names of {std}", header, on_any_branch):
        if (include := _header_of(name, std)) and not scope.facts.graph.skips(header, line):
            needed[include].setdefault(name, line)
    return needed


@cache
def _header_of(name: str, std: str) -> str | None:
    if name.removeprefix("std::") in indirect_includes().names_found_anywhere:
        return None
    standard = load_standard_names()
    known = standard.find(name, Language.CXX, exact=False)
    # A name that the standard lacks can only be in the arguments of a macro that drops them.
    if known is None or known.is_newer_than(std):
        return None
    return known.header if standard.has_header(known.header) else None


def _served(scope: ConfigScope) -> Callable[[str], set[str]]:
    """Gives, for a standard header, the files whose includes are sure to bring it."""
    standard = load_standard_names()
    brought = cache(lambda written: indirect_includes().closure([standard.cxx_form(written)]))
    direct = defaultdict(set)
    for path, lines in scope.facts.graph.includes.items():
        for line in () if is_outside(path) else lines:
            for include in brought(line.written) if is_outside(line.resolved or "") else ():
                direct[include].add(path)
    return cache(lambda include: direct[include] | scope.including(direct[include]))


def _is_own(scope: ConfigScope, name: str, files: Sequence[str]) -> bool:
    """Whether the library declares a name of that spelling itself, such as a member `round`."""
    names, word = scope.names, name.removeprefix("std::")
    holding = (path for path in files if word in names.text(path))
    return any(
        name == word or declaration.scope[:1] == ("std",)
        for path in holding
        for declaration in names.declared_as(path, word)
    )


def _innermost(scope: ConfigScope, headers: Sequence[str]) -> Iterator[str]:
    """Yields the headers that include none of the others, since their fix serves those too."""
    reaches = scope.facts.graph.reaches
    among = set(headers)
    for header in headers:
        inner = (scope.facts.graph.closure(header) & among) - {header}
        if all(header < other and reaches(other, header) for other in inner):
            yield header


def _reads_unselected_user(context: ConfigContext, header: str, include: str) -> bool:
    """Whether it includes a header that a whole run would report in its place."""
    scope, run = context.scope, context.run
    if not run.partial:
        return False
    files = [path for path in scope.facts.graph.closure(header) if not is_outside(path)]
    unselected = set(files).difference(scope.facts.outcomes).intersection(run.target.headers)
    return any(
        not _is_own(scope, name, files)
        for path in unselected
        if not matches(path, run.settings.exclude)
        for name in _needed(scope, path).get(include, ())
    )


def _fault(scope: ConfigScope, header: str, include: str, uses: _Uses) -> IndirectInclude:
    first, line = next(iter(uses.items()))
    written = include
    if "::" not in first and (
        scope.facts.outcomes[header].language is Language.C
        or scope.library.audiences.may_be_for_c(header)
    ):
        written = load_standard_names().c_form(include)
    return IndirectInclude(
        scope=scope,
        rule=RULE,
        path=header,
        line=line,
        column=column_of(first, scope.names.source_line(header, line)),
        subject=include,
        message=f"uses {listing([f'`{name}`' for name in uses])}, "
        f"and gets `<{written}>` only by way of another header",
        include=f"<{written}>",
    )
