"""Groups missing symbols by where they are declared, and faults of libraries by what they lack."""

import posixpath
import re
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from headerlint.checks.evidence import Group
from headerlint.checks.link.abi import AbiGap
from headerlint.checks.link.foreign_export import ForeignExport
from headerlint.checks.link.gaps import IN_BACKEND_LIBRARY, NOT_EXPORTED, CLibraryGap, Gap, Tie
from headerlint.checks.link.libraries import Library
from headerlint.checks.link.library_undefined_symbol import (
    Cause,
    UndefinedImport,
    UnresolvedImport,
    looks_like_class,
)
from headerlint.checks.link.needed_library_missing import MissingLibrary
from headerlint.checks.link.symbol_version_too_new import TooNew
from headerlint.checks.vendor.built_plugins import RemovedImport
from headerlint.triage.groups import grouping, join

G = TypeVar("G", bound=Gap)
U = TypeVar("U", bound=UnresolvedImport)

_FEWEST_GAPS = {Tie.NAMESPACE: 8, Tie.GENERATED: 3, Tie.PLACE: 3}
"""The fewest classes or functions that are reported as one finding."""
_FEWEST_OF_PREFIX = 6
"""This many imports of one namespace or prefix are one finding, as are two of one class."""
_FEWEST_UNLINKED = 3
_FEWEST_OF_BUILD = 3
_ONE_FINDING = frozenset(
    {
        *("unbuilt-component", "header-of-unbuilt-backend", "library-in-another-package"),
        *("symbol-seems-private", "parameter-never-defined", "plugin-entry-point"),
        *("optional-module", "unreadable-library", "named-as-internal"),
        *("export-macro-is-off", "tag-of-a-macro", "symbol-of-unbuilt-backend"),
        "only-python-modules",
    }
)
"""The excuses that guess at whole headers or kinds of function, and not at one symbol."""
_ONE_FINDING_IF_MANY = frozenset(
    {"unmarked-and-hidden", "unmarked-like-other-internals", "definition-may-be-unseen"}
)
"""Those that guess at one symbol. Many such findings are only noise."""
_MANY_GUESSES = 5
_PREFIX = re.compile(r"_*(?:[a-z0-9]+_?|[A-Z0-9]+_|[A-Z][a-z]+_?)")


class _WiderCause(NamedTuple):
    tie: Tie | None = None
    name: str = ""
    within: Hashable = None


@grouping(Gap)
def by_declaration(groups: list[Group[Gap]]) -> list[Group[Gap]]:
    """One finding for each function or class, or for a namespace or folder that lacks many."""
    owners = join(
        _one_for_each_symbol(groups),
        lambda group: (group.first.context, group.first.rule, group.first.path, group.first.owner),
        order=_by_place,
    )
    by_build = join(owners, _build, at_least=_FEWEST_OF_BUILD, tie=Tie.BUILD, order=_by_place)
    owners = [group for group in by_build if not group.tie]
    served = {
        context: {place for path in context.exports.served for place in _places(path)}
        for context in {group.first.context for group in owners}
    }

    def cause(group: Group[Gap]) -> _WiderCause:
        return _wider_cause(group, served[group.first.context])

    findings = [group for group in owners if not cause(group).tie]
    for tie, fewest in _FEWEST_GAPS.items():
        tied = [group for group in owners if cause(group).tie is tie]
        findings += join(
            tied, cause, at_least=fewest, tie=tie, name=lambda g: cause(g).name, order=_by_place
        )
    findings = join(findings, _linkage, at_least=2, tie=Tie.HEADERS_LINKAGE, order=_by_place)
    findings = join(findings, _line, at_least=2, tie=Tie.LINE, order=_by_place)
    for excuses, fewest in ((_ONE_FINDING, 2), (_ONE_FINDING_IF_MANY, _MANY_GUESSES)):
        guess = partial(_guess, excuses)
        findings = join(findings, guess, at_least=fewest, tie=Tie.GUESS, order=_by_place)
    return [*findings, *(group for group in by_build if group.tie)]


def _build(group: Group[Gap]) -> Hashable:
    """What the build left out, for a class that lacks only a table or the right `dllimport`."""
    causes = {gap.build_cause for gap in group.evidence}
    gap = group.first
    return None if None in causes else (gap.context, gap.rule, gap.build_cause)


def _linkage(group: Group[Gap]) -> Hashable:
    """The header, for functions that one `extern "C"` block in it would mend."""
    gap = group.first
    is_c = all(each.lacks_extern_c for each in group.evidence)
    return (gap.context, gap.rule, gap.path) if is_c and not group.tie else None


def _line(group: Group[Gap]) -> Hashable:
    """The line on which a macro declares all of a group, if there is one."""
    lines = {(gap.declaration.path, gap.declaration.line) for gap in group.evidence}
    gap = group.first
    if len(lines) > 1 or group.tie:
        return None
    macro, _ = gap.context.marks.written_by(gap.declaration, gap.signature.leaf)
    return gap.context, gap.rule, *lines, macro or gap.declaration.column


def _guess(excuses: Collection[str], group: Group[Gap]) -> Hashable:
    """The guess that lowered a group, if it is among these."""
    gap, excuse = group.first, group.lead.excuse
    return (gap.context, gap.rule, excuse) if excuse in excuses else None


def _one_for_each_symbol(groups: list[Group[G]]) -> Iterator[Group[G]]:
    """Keeps the most severe gap of each symbol, with an equally severe use of it if it has none."""

    def symbol(group: Group[G]) -> Hashable:
        gap = group.first
        # Each header that needs a backend's library has its own fix.
        return None if gap.rule == IN_BACKEND_LIBRARY else (gap.context, gap.symbol)

    for group in join(groups, symbol):
        lead, gap = group.lead, group.first
        uses = (m.evidence for m in group.members if m.rank == lead.rank and m.evidence.need)
        use = next(uses, gap)
        gap = replace(gap, need=use.need, header=use.header)
        yield replace(group, members=(replace(lead, evidence=gap),))


def _by_place(gap: Gap) -> tuple[object, ...]:
    # A vtable is missing because its key function is, so that function is listed first.
    is_table = bool(gap.signature.special) and not gap.need
    return gap.path, is_table, gap.declaration.line, str(gap.signature)


def _places(path: str) -> list[str]:
    """The folders that hold a file, outermost first, and then the file."""
    return [path[: slash.end()] for slash in re.finditer("/|$", path)]


def _wider_cause(group: Group[Gap], served: Collection[str]) -> _WiderCause:
    """What a function or class may share with others. Something links in the `served` places."""
    gap = group.first
    alike = gap.context, gap.rule, group.lead.rank
    unserved = next((place for place in _places(gap.path) if place not in served), None)
    absent = gap.absence.is_nowhere and not gap.declaration.inline
    generated = gap.context.target.is_generated(gap.path)
    if gap.rule == NOT_EXPORTED and served and unserved and absent and not generated:
        return _WiderCause(Tie.PLACE, unserved, alike)
    namespace = gap.signature.owner
    if gap.declaration.class_line:
        if not generated:
            return _WiderCause()
        namespace = re.sub(r"<.*", "", namespace).rpartition("::")[0]
    name = f"{namespace}::*" if namespace else "*"
    name += f" ({gap.backend.name})" if gap.backend else ""
    if generated:
        return _WiderCause(Tie.GENERATED, name, (alike, posixpath.dirname(gap.path)))
    return _WiderCause(Tie.NAMESPACE, name, (alike, gap.path))


@grouping(CLibraryGap)
def _by_linkage(groups: list[Group[CLibraryGap]]) -> list[Group[CLibraryGap]]:
    """One finding for all of a C library: leaving out `extern "C"` is one decision."""
    return join(
        _one_for_each_symbol(groups),
        lambda group: group.first.context,
        tie=Tie.LINKAGE,
        name=lambda group: 'extern "C"',
        order=_by_place,
    )


@grouping(AbiGap)
def _by_abi(groups: list[Group[AbiGap]]) -> list[Group[AbiGap]]:
    """One finding for all that a config finds under the other ABI."""
    return join(groups, lambda group: group.first.context)


def _linked_first(library: Library) -> tuple[bool, str]:
    return library.is_module, library.path


@grouping(MissingLibrary)
def _by_needed_name(groups: list[Group[MissingLibrary]]) -> list[Group[MissingLibrary]]:
    """One finding for all the libraries that need one file."""
    return join(
        groups,
        lambda group: (group.first.loader, group.first.name),
        order=lambda miss: _linked_first(miss.library),
    )


@grouping(TooNew)
def _by_version(groups: list[Group[TooNew]]) -> list[Group[TooNew]]:
    """One finding for all the libraries that need one version: one toolchain built them."""
    return join(
        groups,
        lambda group: (group.first.loader, group.first.name, group.first.limit),
        order=lambda need: _linked_first(need.library) if need.limit else (),
    )


@grouping(ForeignExport)
def _by_project(groups: list[Group[ForeignExport]]) -> list[Group[ForeignExport]]:
    """One finding for all the libraries that export one project."""
    return join(groups, lambda group: group.first.family)


@grouping(RemovedImport)
def _by_class(groups: list[Group[RemovedImport]]) -> list[Group[RemovedImport]]:
    """One finding for each class, or large namespace or prefix, that a plugin imports from."""
    return _by_family(groups, lambda item: item.release)


@grouping(UndefinedImport)
def _by_fix(groups: list[Group[UndefinedImport]]) -> list[Group[UndefinedImport]]:
    """One finding for each family of imports, or for several that one more `-l` would fix."""

    def link_option(group: Group[UndefinedImport]) -> Hashable:
        cause, other = group.first.cause()
        is_unlinked = cause in (Cause.NOT_LINKED, Cause.UNKNOWN)
        return (group.first.library, cause, other.name, group.lead.rank) if is_unlinked else None

    families = _by_family(groups, lambda item: item.loader.libraries)
    return join(families, link_option, at_least=_FEWEST_UNLINKED, tie=Cause.NOT_LINKED)


def _by_family(
    groups: list[Group[U]], libraries: Callable[[U], Sequence[Library]]
) -> list[Group[U]]:
    """Joins a library's imports by class, or by namespace or prefix if there are many."""

    def family(group: Group[U]) -> tuple[Library, str]:
        name = group.first.signature
        prefix = _PREFIX.match(name.leaf)
        return group.first.library, name.owner or f"{prefix[0] if prefix else name.leaf}*"

    names = join(groups, lambda group: (group.first.library, str(group.first.signature)))
    names.sort(key=lambda group: (group.lead.rank, str(group.first.signature)))
    families: dict[Hashable, list[Group[U]]] = {}
    for group in names:
        families.setdefault(family(group), []).append(group)
    joined = []
    for parts in families.values():
        is_class = any(
            g.first.signature.owner and looks_like_class(g.first.signature, libraries(g.first))
            for g in parts
        )
        joined += join(
            parts,
            family,
            at_least=2 if is_class else _FEWEST_OF_PREFIX,
            name=lambda group: family(group)[1],
            order=lambda item: str(item.signature),
        )
    return joined
