"""layout-depends-on-macro: a type that two files of one program can see differently.

The headers whose types a macro could reshape are compiled with the macro set both ways.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from headerlint.catalog.hygiene import switches
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import ConfigScope
from headerlint.checks.registry import checks
from headerlint.cxx.switches import find_switches
from headerlint.model.facts import Extract, Outcome
from headerlint.model.hygiene import Layout, Member
from headerlint.model.names import Switch
from headerlint.model.report import Finding, Related, Status
from headerlint.model.setup import Setup, macro_name, macros_of

RULE = "layout-depends-on-macro"
_LAYOUTS = frozenset({Extract.HYGIENE, Extract.LAYOUTS})


@dataclass(frozen=True)
class Change:
    macro: str
    flag: str
    """As a user would pass it."""
    before: Layout
    after: Layout
    detail: str
    line: int | None = None
    """Of the member that differs."""


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> Iterator[Finding]:
    setup = context.facts.setup
    trials = [
        (switch.macro, flag, headers)
        for switch in _switches(context)
        if (headers := _within_reach(context, switch))
        for flag in _flags(switch, setup)
    ]
    if not trials:
        return iter(())
    before = _record(context, setup, sorted({h for _, _, headers in trials for h in headers}))
    found = []
    for macro, flag, headers in trials:
        others = tuple(word for word in setup.arguments if macro not in macros_of([word]))
        after = _record(context, replace(setup, arguments=(*others, flag)), headers)
        found += [c for h in headers for c in _changes(macro, flag, before[h], after[h])]
    return _judge_layouts(context.scope, found)


def _switches(context: ConfigContext) -> list[Switch]:
    run, scope = context.run, context.scope
    paths = sorted({*scope.statuses, *scope.facts.graph.files} & run.target.files.keys())
    files = ((path, scope.names.text(path)) for path in paths)
    found = context.remember(
        "switches",
        paths,
        list[Switch],
        lambda: list(find_switches(files, switches().users_may_set)),
    )
    # What a library's CMake and pkg-config files define is its own choice, not its users'.
    declared = set(map(macro_name, (*run.target.defines, *run.profile.defines)))
    return [switch for switch in found if switch.macro not in declared]


def _within_reach(context: ConfigContext, switch: Switch) -> list[str]:
    scope = context.scope
    return [
        path
        for path in switch.paths
        if scope.statuses.get(path) is Status.CLEAN
        and not scope.library.is_vendored(path)
        and not scope.facts.graph.closure(path).isdisjoint(switch.tested_in)
    ]


def _flags(switch: Switch, setup: Setup) -> list[str]:
    if macros_of(setup.arguments).get(switch.macro) is not None:
        return [f"-U{switch.macro}"]
    return [f"-D{switch.macro}" + ("" if value == "1" else f"={value}") for value in switch.values]


def _record(context: ConfigContext, setup: Setup, headers: Sequence[str]) -> Mapping[str, Outcome]:
    outcomes = context.run.engine.record(setup, headers, extract=_LAYOUTS).outcomes
    for header, outcome in outcomes.items():
        context.note_lost(header, outcome)
    return outcomes


def _changes(macro: str, flag: str, before: Outcome, after: Outcome) -> Iterator[Change]:
    """The types whose own members differ. One that only holds such a type is no further cause."""
    if before.layouts is None or after.layouts is None or not _is_comparable(before, after):
        return
    old = {layout.name: layout for layout in before.layouts}
    pairs = [(old[new.name], new) for new in after.layouts if new.name in old]
    for first, second in pairs:
        if difference := _difference(first, second):
            yield Change(macro, flag, first, second, *difference)


def _is_comparable(before: Outcome, after: Outcome) -> bool:
    """A setting that breaks the header has no users, and leaves members out."""
    return bool(before.compiles and after.compiles)


def _difference(old: Layout, new: Layout) -> tuple[str, int | None] | None:
    if old.bases != new.bases:
        return "has other bases", None
    if old.virtuals != new.virtuals:
        return "has other virtual functions", None
    if _shape(old) == _shape(new) and (old.size >= 0 or _types(old) == _types(new)):
        return None
    old_members, new_members = _by_name(old), _by_name(new)
    for verb, have, lack in (
        ("gains", new_members, old_members),
        ("loses", old_members, new_members),
    ):
        if extra := [member for name, member in have.items() if name not in lack]:
            return f"{verb} the member `{extra[0].name}`", extra[0].line
    for name, member in new_members.items():
        was = old_members[name]
        if was.type != member.type and (was.size != member.size or old.size < 0):
            return f"has a `{name}` of another type", member.line
        if was.size != member.size and _is_scalar(member):
            return f"has a `{name}` of another width", member.line
    if list(old_members) != list(new_members):
        return "has its members in another order", None
    if old.bases or [m.size for m in old.members] != [m.size for m in new.members]:
        return None
    return "is packed or aligned differently" if old.members else "has another size", None


def _shape(layout: Layout) -> tuple[object, ...]:
    places = {member.name: (member.offset, member.size) for member in layout.members}
    if len(places) == len(layout.members) and layout.size >= 0:
        return layout.size, layout.alignment, places
    return layout.size, layout.alignment, [(m.name, m.offset, m.size) for m in layout.members]


def _types(layout: Layout) -> list[str]:
    return [member.type for member in layout.members]


def _by_name(layout: Layout) -> Mapping[str, Member]:
    return {member.name: member for member in layout.members}


def _is_scalar(member: Member) -> bool:
    return member.type.rpartition(" ")[2] in ("bool", "char", "short", "int", "long")


def _judge_layouts(scope: ConfigScope, found: Iterable[Change]) -> Iterator[Finding]:
    by_type = defaultdict(list)
    for change in found:
        by_type[change.before.site.path, change.before.name].append(change)
    for first, *others in by_type.values():
        before, after, site = first.before, first.after, first.before.site
        sizes = f" (from {before.size} to {after.size} bytes)" if before.size != after.size else ""
        macros = dict.fromkeys(o.macro for o in others if o.macro != first.macro)
        also = ", ".join(f"`{macro}`" for macro in macros)
        yield scope.finding(
            RULE,
            site.path,
            site.line,
            column=site.column,
            subject=before.name,
            message=f"with `{first.flag}`, `{before.name}` {first.detail}{sizes}",
            help=f"Keep the layout the same either way, or fix `{first.macro}` in an installed "
            "config header.",
            related=(Related(site.path, first.line, "this member"),) if first.line else (),
            remarks=(f"It also changes with {also}.",) if also else (),
        )
