"""Lowers the faults of hygiene that few users can meet, or that may be meant."""

import re

from headerlint.catalog.rules import get_rule
from headerlint.checks.compile.scope import HeaderFault
from headerlint.checks.headers.header_conflict import ConflictingHeaders
from headerlint.checks.headers.include_guard import DependencysGuard, SharedGuard, UnguardedHeader
from headerlint.checks.headers.non_inline_definition import StrongDefinition
from headerlint.cxx.lexer import identifiers
from headerlint.cxx.macro_state import macro_changes
from headerlint.cxx.spellings import macro_like_names
from headerlint.model.report import Severity
from headerlint.triage.excuses import excuse

_PART = re.compile(r"[-_.](?:inl|impl|inc)\.\w+$")


@excuse("part-of-one-header", UnguardedHeader, Severity.WARNING)
def _part_of_one_header(fault: UnguardedHeader) -> str | None:
    """An unguarded file is included and named like a part, or has one includer, below its code."""
    lines = fault.scope.names.includers(fault.path)
    is_single = len({line.path for line in lines}) == 1
    if lines and (_PART.search(fault.path) or (is_single and any(i.after_code for i in lines))):
        return (
            f"Lowered: it seems to be a part of `{lines[0].path}`. "
            "If it is, list it under `fragments`."
        )
    return None


@excuse("alternative-headers", SharedGuard, Severity.WARNING)
def _alternative_headers(fault: SharedGuard) -> str | None:
    """One file includes all the headers that share a guard, each under another `#if`."""
    lines = [fault.scope.names.includers(path) for path in fault.holders]
    for path in sorted(set.intersection(*({line.path for line in each} for each in lines))):
        conditions = {next(line.conditions for line in each if line.path == path) for each in lines}
        if len(conditions) == len(lines) and all(conditions):
            return f"Lowered: `{path}` includes just one of them, so they may be alternatives."
    return None


@excuse("alternative-folders", SharedGuard, Severity.WARNING)
def _alternative_folders(fault: SharedGuard) -> str | None:
    """Two folders share several guards, as two variants of one library do."""
    named = " and ".join(f"`{folder}/`" for folder in fault.folders)
    return f"Lowered: {named} share several guards, so users may choose one." if named else None


@excuse("variants-of-one-header", SharedGuard, Severity.WARNING)
def _variants(fault: SharedGuard) -> str | None:
    """The headers that share a guard declare the same names, so skipping one loses none."""
    if fault.are_variants:
        return "Lowered: they declare the same names, so users may choose one."
    return None


@excuse("inline-when-header-only", StrongDefinition, Severity.NOTE, is_proof=True)
def _inline_when_header_only(fault: StrongDefinition) -> str | None:
    """A macro makes the definition inline in a header-only build, which alone includes its file."""
    scope, names = fault.scope, fault.scope.names
    was_read = any(line.path in scope.facts.graph.files for line in names.includers(fault.path))
    if not was_read or scope.direct_includers(fault.path):
        return None
    lines = names.code(fault.path)[max(fault.definition.start.line - 2, 0) : fault.line]
    for macro in macro_like_names(" ".join(lines)):
        changes = (c for p in names.mentioning(macro) for c in macro_changes(names.text(p), macro))
        if any(identifiers(change.body) & {"inline", "static"} for change in changes):
            return (
                f"Lowered: `{macro}` is `inline` in a header-only build, "
                "and no header includes this file in the build that was checked."
            )
    return None


@excuse("definition-in-failing-header", StrongDefinition, Severity.WARNING)
def _definition_in_failing_header(fault: StrongDefinition) -> str | None:
    """A definition without `inline` is in a header that does not compile alone."""
    if fault.compiles:
        return None
    return "Lowered: the header does not compile alone, so no link was shown to fail."


@excuse("vendored-header", HeaderFault, Severity.NOTE, is_proof=True)
def _vendored_header(fault: HeaderFault) -> str | None:
    """A fault of hygiene that is less than an error is in a copy of another project's header."""
    library = fault.scope.library
    if library.is_exposed(fault.path) or get_rule(fault.rule).severity is Severity.ERROR:
        return None
    is_copy = library.is_vendored(fault.path)
    return "Lowered: the header is a copy of another project's." if is_copy else None


def _met_through(fault: HeaderFault) -> set[str]:
    """The header with the fault, and the checked headers that include it."""
    return {fault.path, *(fault.scope.including([fault.path]) & fault.scope.statuses.keys())}


@excuse("no-public-includer", HeaderFault, Severity.NOTE, is_proof=True)
def _no_public_includer(fault: HeaderFault) -> str | None:
    """A fault of hygiene is in a private header, which only private headers include."""
    surface = fault.scope.library.surface
    if surface.sign(fault.path) and all(map(surface.is_surely_private, _met_through(fault))):
        kind = "a copy of another project's" if surface.is_vendored(fault.path) else "not public"
        return f"Lowered: the header is {kind}, and no public header includes it."
    return None


@excuse("header-seems-private", HeaderFault, Severity.WARNING)
def _seems_private(fault: HeaderFault) -> str | None:
    """A fault of hygiene is met only through headers whose name or comment calls them private."""
    surface = fault.scope.library.surface
    if surface.sign(fault.path) and all(map(surface.sign, _met_through(fault))):
        return f"Lowered: {surface.reason(fault.path)}. If it is private, list it under `private`."
    return None


@excuse("conflict-with-private-header", ConflictingHeaders, Severity.NOTE, is_proof=True)
def _conflict_with_private_header(fault: ConflictingHeaders) -> str | None:
    """One of two headers that cannot be included together is not public."""
    return None if fault.is_public else "Lowered: one of the two headers is not public."


@excuse("copy-of-dependency", DependencysGuard, Severity.WARNING)
def _copy_of_dependency(fault: DependencysGuard) -> str:
    """A header has the guard of a supplied dependency's, and may be a copy that is meant to."""
    return "If it is a copy of that header, list it under `vendored`."
