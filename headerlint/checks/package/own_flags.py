"""broken-package-file: headers fail with the flags of one module or target.

The main compile has the flags of all the usual ones together, which no user has.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.sifting import site
from headerlint.checks.compile.verdicts import sdk_bound
from headerlint.checks.package.broken_package_file import BrokenEntrance
from headerlint.checks.registry import checks
from headerlint.context.choices import choose_setups
from headerlint.context.surface.vocabulary import path_words
from headerlint.model.facts import Outcome, Probe
from headerlint.model.report import Related, Status
from headerlint.model.setup import Language, Setup, macro_name, macros_of
from headerlint.model.target import VARIANT, Entrance
from headerlint.model.wording import count, listing

RULE = "broken-package-file"
_BATCH = 600


@dataclass(frozen=True, kw_only=True)
class LackingFlags(BrokenEntrance):
    rival: Entrance | None
    """Another of the same tool that has the flags, and whose users the headers may be for."""


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> Iterator[LackingFlags]:
    target = context.run.target
    if target.package_faults is None:
        context.skip(RULE)
        return
    alike: dict[tuple[object, ...], list[Entrance]] = {}
    for entrance in (each for each in target.entrances if each.package):
        alike.setdefault(_difference(context, entrance), []).append(entrance)
    for entrances in (same for difference, same in alike.items() if any(difference)):
        yield from _faults(context, entrances)


def _difference(context: ConfigContext, entrance: Entrance) -> tuple[frozenset[str], ...]:
    """The definitions that its users lack or add, and the folders that they lack."""
    target = context.run.target
    ours, joined = set(entrance.defines), set(target.defines)
    named = {folder for each in target.entrances for folder in each.folders}
    inner = (root for root in target.roots if any(top in root.parents for top in target.roots))

    def matters(definitions: set[str]) -> frozenset[str]:
        return frozenset(
            d for d in definitions if context.names.mentioning(macro_name(d), enough=1)
        )

    return (
        matters(joined - ours),
        matters(ours - joined),
        frozenset(str(root) for root in inner if root in named and root not in entrance.folders),
    )


def _setup_for(context: ConfigContext, entrance: Entrance) -> Setup:
    run, base = context.run, context.facts.setup
    lacking = _difference(context, entrance)[2]
    roots = tuple(root for root in run.target.roots if str(root) not in lacking)
    target = replace(run.target, defines=entrance.defines, roots=roots)
    [setup] = choose_setups(target, run.profile, replace(run.settings, configs=(base.name,)))
    return setup


def _faults(context: ConfigContext, entrances: Sequence[Entrance]) -> Iterator[LackingFlags]:
    setup, base = _setup_for(context, entrances[0]), context.facts.setup
    before, after = macros_of(base.arguments), macros_of(setup.arguments)
    macros = sorted(name for name in {*before, *after} if before.get(name) != after.get(name))
    own = {each: set(filter(_is_for(each), context.scope.statuses)) for each in entrances}
    files = {path for macro in macros for path in context.names.mentioning(macro)}
    wanted = set().union(*own.values())
    if len(setup.search) == len(base.search):
        # A header reads as before unless one of its files names a macro that differs.
        wanted &= context.scope.including(files) | files
    wanted = {h for h in context.scope.headers(Status.CLEAN) if h in wanted}
    # Only a file that names a macro can have a branch of its own, and so forget an include there.
    suspects = wanted & (files | _suspects(context, setup, wanted))
    bound = sdk_bound(context.run.context, setup)
    facts = context.run.engine.record(setup, sorted(suspects), sdk_bound=bound)
    for header, outcome in facts.outcomes.items():
        context.note_lost(header, outcome)
    failed = {h: each for h, each in facts.outcomes.items() if each.compiles is False}
    for entrance in entrances:
        if broken := {h: failed[h] for h in sorted(own[entrance].intersection(failed))}:
            read = set().union(*map(facts.graph.closure, broken))
            blamed = [m for m in macros if not read.isdisjoint(context.names.mentioning(m))]
            yield _fault(context, entrance, broken, blamed)


def _suspects(context: ConfigContext, setup: Setup, headers: set[str]) -> set[str]:
    """Parses the headers together, and gives those that read a file which has an error there.

    This takes no scan, which would cost more than the parse for each of many targets.
    """
    facts, spelling = context.facts, context.names.spelling
    in_c = {h for h in headers if facts.outcomes[h].language is Language.C}
    tops = facts.graph.covering(headers - in_c, headers - in_c)
    batches = [tops[start : start + _BATCH] for start in range(0, len(tops), _BATCH)]
    probes = [Probe(source="".join(f"#include <{spelling(h)}>\n" for h in b)) for b in batches]
    found = in_c
    for batch, outcome in zip(batches, context.run.engine.compile(setup, probes), strict=True):
        if not outcome.compiles:
            errors = (*outcome.errors, *outcome.later_errors)
            sites = {*map(site, errors), *(line.path for line in outcome.missing)}
            found |= headers & (sites | context.scope.including(sites)) or set(batch)
    return found


def _is_for(entrance: Entrance) -> Callable[[str], bool]:
    """Tells its users' headers: all, or for a further component those that bear its name."""
    word = re.split(r"[\W_]+", entrance.name.lower())[-1]
    is_whole = entrance.is_main or VARIANT.search(entrance.name)
    return lambda header: bool(is_whole) or word in path_words(header)


def _fault(
    context: ConfigContext, entrance: Entrance, broken: dict[str, Outcome], macros: Sequence[str]
) -> LackingFlags:
    target, outcome = context.run.target, next(iter(broken.values()))
    lacked, _, folders = _difference(context, entrance)
    if outcome.missing and not outcome.errors:
        line = outcome.missing[0]
        place = Related(line.path, line.line, f"`{line.written}` is not found")
    else:
        at = outcome.errors[0].position
        place = Related(at.path, at.line, outcome.errors[0].message)
    flags = [f"-D{each}" for each in sorted(lacked) if macro_name(each) in macros]
    if outcome.missing:
        flags += (f"-I{os.path.relpath(folder, target.folder)}" for folder in sorted(folders))
    quoted = listing([f"`{flag}`" for flag in flags])
    rivals = (
        other
        for other in target.entrances
        if other.tool is entrance.tool and other.package and not VARIANT.search(other.name)
        if other != entrance and not any(_difference(context, other))
    )
    return LackingFlags(
        rule=RULE,
        path=entrance.place.path,
        line=entrance.place.line,
        subject=entrance.name,
        message=f"with the flags of `{entrance.name}` alone, {count(len(broken), 'header')} "
        f"cannot be compiled ({listing(list(broken))})",
        help=f"Give its users {quoted}, as the package's other files do."
        if flags
        else f"Make the headers compile with its {listing([f'`{m}`' for m in macros])}.",
        related=(place,),
        entrance=entrance,
        rival=next(rivals, None) if flags else None,
    )
