"""indirect-std-include: a standard name that arrives only through another standard header."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from headerlint.catalog.hygiene import indirect_includes
from headerlint.catalog.standard_names import load_standard_names
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import ConfigScope, RepeatableFault
from headerlint.checks.fixes import Fault, Fix
from headerlint.checks.registry import checks, fixes
from headerlint.cxx import placement
from headerlint.cxx.spellings import column_of, standard_like_names
from headerlint.model.facts import is_outside
from headerlint.model.report import Finding, Status
from headerlint.model.setup import Language
from headerlint.model.wording import listing

RULE = "indirect-std-include"

_Uses = dict[str, int]
"""Names, each with the first line that has it."""


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> Iterator[RepeatableFault]:
    scope = context.scope
    lacking: dict[str, dict[str, _Uses]] = defaultdict(dict)
    includes = cache(lambda path: _brought_by(scope, path))
    for header in scope.headers(Status.CLEAN):
        needed = _needed(scope, header)
        files = (
            [p for p in scope.facts.graph.closure(header) if not is_outside(p)] if needed else []
        )
        for include in needed.keys() - frozenset().union(*map(includes, files)):
            uses = {n: line for n, line in needed[include].items() if not _is_own(scope, n, files)}
            if uses:
                lacking[include][header] = uses
    return (
        _fault(scope, header, include, by_header[header])
        for include, by_header in sorted(lacking.items())
        for header in _innermost(scope, list(by_header))
    )


@fixes(RULE)
def fix(context: ConfigContext, findings: Sequence[Finding]) -> Iterator[Fix]:
    for finding in findings:
        include = f"<{finding.subject}>"
        places = [(finding.path, finding.line), *((r.path, r.line) for r in finding.related)]
        for path, line in places:
            edit = placement.add_include(context.names.text(path), include, line)
            yield Fix(Fault(path, RULE, finding.subject), (edit,), path, f"include {include}")


def _needed(scope: ConfigScope, header: str) -> dict[str, _Uses]:
    """The standard headers whose names the file uses outside any `#if`."""
    language = scope.facts.outcomes[header].language
    needed: dict[str, _Uses] = defaultdict(dict)
    for name, line in standard_like_names(scope.names.text(header)):
        if include := _header_of(name, language, scope.facts.setup.std):
            needed[include].setdefault(name, line)
    return needed


@cache
def _header_of(name: str, language: Language, std: str) -> str | None:
    if name.removeprefix("std::") in indirect_includes().names_found_anywhere:
        return None
    standard = load_standard_names()
    known = standard.find(name, language, exact=False)
    # A name that the standard lacks can only be in the arguments of a macro that drops them.
    if known is None or (language is Language.CXX and known.is_newer_than(std)):
        return None
    return known.header if standard.has_header(known.header) else None


def _brought_by(scope: ConfigScope, path: str) -> set[str]:
    """The standard headers that one file's own includes are sure to bring, in both spellings."""
    standard = load_standard_names()
    written = [line.written for line in scope.names.includes(path)]
    written += (line.written for line in scope.facts.graph.includes.get(path, ()))
    brought = indirect_includes().closure(map(standard.cxx_form, written))
    return brought | {f"{header[1:]}.h" for header in brought if header.startswith("c")}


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


def _fault(scope: ConfigScope, header: str, include: str, uses: _Uses) -> RepeatableFault:
    first, line = next(iter(uses.items()))
    return RepeatableFault(
        scope=scope,
        rule=RULE,
        path=header,
        line=line,
        column=column_of(first, scope.names.source_line(header, line)),
        subject=include,
        message=f"uses {listing([f'`{name}`' for name in uses])}, "
        f"and gets `<{include}>` only by way of another header",
        help=f"Add `#include <{include}>`.",
    )
