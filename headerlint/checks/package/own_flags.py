"""broken-package-file: headers fail with the flags of one module or target.

The main compile has the flags of all the usual ones together, which no user has.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest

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
from headerlint.model.target import VARIANT, Entrance, Target, Tool
from headerlint.model.wording import count, listing

RULE = "broken-package-file"
_BATCH = 600
_SAMPLE = 2
"""This many headers are tried first. If one fails, that is the finding, and the rest can wait."""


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
    for entrance in _ways_in(target):
        alike.setdefault(_difference(context, entrance), []).append(entrance)
    for entrances in (same for difference, same in alike.items() if any(difference)):
        yield from _faults(context, entrances)


def _ways_in(target: Target) -> Iterator[Entrance]:
    """Yields the entrances that users can find, each with the flags of the targets that it names.

    One that gives neither a library nor a folder of the package is a placeholder, unless all do.
    """
    findable = [each for each in target.entrances if each.package]
    by_option = {f"-l{each.name}": each for each in findable if each.tool is Tool.CMAKE}
    giving = [e for e in findable if e.libraries or not {*target.roots}.isdisjoint(e.folders)]
    for entrance in giving or findable:
        # A variable such as `ACME_LIBRARIES` may list targets of another of the package's configs.
        names = () if entrance.is_target else entrance.libraries
        parts = [entrance, *(by_option[name] for name in names if name in by_option)]
        yield replace(
            entrance,
            defines=tuple(dict.fromkeys(each for part in parts for each in part.defines)),
            folders=tuple(dict.fromkeys(each for part in parts for each in part.folders)),
        )


def _difference(context: ConfigContext, entrance: Entrance) -> tuple[frozenset[str], ...]:
    """The definitions that its users lack or add, and the folders that they lack."""
    target = context.run.target
    ours, joined = set(entrance.defines), set(target.defines)
    named = {folder for each in target.entrances for folder in each.folders}
    inner = (root for root in target.roots if any(top in root.parents for top in target.roots))

    def matters(definitions: set[str]) -> frozenset[str]:
        return frozenset(d for d in definitions if context.scope.mentioning(macro_name(d)))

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
    files = {path for macro in macros for path in context.scope.mentioning(macro)}
    files |= _relying_on(context, _difference(context, entrances[0])[2])
    # A header reads as before unless one of its files names a macro or a folder that differs.
    reached = (context.scope.including(files) | files) & {*context.scope.headers(Status.CLEAN)}
    own = {each: reached & _headers_for(each, context) for each in entrances}
    wanted = set().union(*own.values())
    failed = _sample(context, setup, own.values(), files) if len(wanted) > _SAMPLE else {}
    is_counted = not failed or any(each and each.isdisjoint(failed) for each in own.values())
    if is_counted:
        # Only such a file can have a branch of its own, and so forget an include there.
        suspects = wanted & (files | _suspects(context, setup, wanted))
        bound = sdk_bound(context.run.context, setup)
        outcomes = context.run.engine.record(setup, sorted(suspects), sdk_bound=bound).outcomes
        for header, outcome in outcomes.items():
            context.note_lost(header, outcome)
        failed = {h: each for h, each in outcomes.items() if each.compiles is False}
    for entrance in entrances:
        if broken := {h: failed[h] for h in sorted(own[entrance].intersection(failed))}:
            read = set().union(*map(context.facts.graph.closure, broken))
            blamed = [m for m in macros if not read.isdisjoint(context.scope.mentioning(m))]
            yield _fault(context, entrance, broken, blamed, is_counted=is_counted)


def _relying_on(context: ConfigContext, folders: Collection[str]) -> set[str]:
    """The files with an include that is written from one of these include folders."""
    files = context.run.target.files
    return {
        line.path
        for lines in context.facts.graph.includes.values()
        for line in lines
        for folder in folders
        if line.resolved and line.resolved in files
        if str(files[line.resolved]) == os.path.normpath(os.path.join(folder, line.written))
    }


def _sample(
    context: ConfigContext, setup: Setup, groups: Iterable[set[str]], files: set[str]
) -> dict[str, Outcome]:
    """Compiles a few small headers of each group, `files` first, and gives the failures."""
    facts = context.facts

    def promise(header: str) -> tuple[bool, int, str]:
        return header not in files, facts.graph.closures[header].bits.bit_count(), header

    chosen = sorted({header for group in groups for header in nsmallest(_SAMPLE, group, promise)})
    probes = [
        Probe(source=f"#include <{h}>\n", language=facts.outcomes[h].language) for h in chosen
    ]
    outcomes = zip(chosen, context.run.engine.compile(setup, probes), strict=True)
    return {header: outcome for header, outcome in outcomes if outcome.compiles is False}


def _suspects(context: ConfigContext, setup: Setup, headers: set[str]) -> set[str]:
    """Parses the headers together, and gives those that read a file which has an error there.

    This takes no scan, which would cost more than the parse for each of many targets.
    """
    facts = context.facts
    in_c = {h for h in headers if facts.outcomes[h].language is Language.C}
    tops = facts.graph.covering(headers - in_c, headers - in_c)
    batches = [tops[start : start + _BATCH] for start in range(0, len(tops), _BATCH)]
    probes = [Probe(source="".join(f"#include <{h}>\n" for h in b)) for b in batches]
    found = in_c
    for batch, outcome in zip(batches, context.run.engine.compile(setup, probes), strict=True):
        if not outcome.compiles:
            errors = (*outcome.errors, *outcome.later_errors)
            sites = {*map(site, errors), *(line.path for line in outcome.missing)}
            found |= headers & (sites | context.scope.including(sites)) or set(batch)
    return found


def _headers_for(entrance: Entrance, context: ConfigContext) -> set[str]:
    """Its users' headers: all, or for a component those that bear its name."""
    headers = set(context.scope.statuses)
    word = re.split(r"[\W_]+", entrance.name.lower())[-1]
    if not (entrance.is_main or VARIANT.search(entrance.name)):
        return {header for header in headers if word in path_words(header)}
    # Where no target has the package's name all count as main, also one for a single folder.
    has_folder = any(header.startswith(f"{word}/") for header in context.run.target.headers)
    if has_folder and word not in entrance.package.lower():
        return {header for header in headers if header.startswith(f"{word}/")}
    return headers


def _fault(
    context: ConfigContext,
    entrance: Entrance,
    broken: dict[str, Outcome],
    macros: Sequence[str],
    *,
    is_counted: bool,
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
        for other in _ways_in(target)
        if other.tool is entrance.tool and not VARIANT.search(other.name)
        if other != entrance and not any(_difference(context, other))
    )
    return LackingFlags(
        rule=RULE,
        path=entrance.place.path,
        line=entrance.place.line,
        subject=entrance.name,
        message=f"with the flags of `{entrance.name}` alone, {'' if is_counted else 'at least '}"
        f"{count(len(broken), 'header')} cannot be compiled ({listing(list(broken))})",
        help=f"Give its users {quoted}, as the package's other files do."
        if flags
        else f"Make the headers compile with its {listing([f'`{m}`' for m in macros])}.",
        related=(place,),
        entrance=entrance,
        rival=next(rivals, None) if flags else None,
    )
