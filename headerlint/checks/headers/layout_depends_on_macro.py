"""layout-depends-on-macro: a type that two files of one program can see differently.

The headers whose types a macro could reshape are compiled with the macro set both ways.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from headerlint.catalog.hygiene import switches
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import ConfigScope, HeaderFault
from headerlint.checks.evidence import Group
from headerlint.checks.registry import checks
from headerlint.cxx.switches import find_switches, names_depending_on
from headerlint.model.facts import Extract, Outcome
from headerlint.model.graph import reachable
from headerlint.model.hygiene import Layout, Member
from headerlint.model.names import Switch
from headerlint.model.report import Description, Related, Status
from headerlint.model.setup import Setup, macro_name, macros_of

RULE = "layout-depends-on-macro"
_EVERYONES = "NDEBUG"
"""The one macro that is tried unasked: every user's debug and release builds differ in it."""
_LAYOUTS = frozenset({Extract.HYGIENE, Extract.LAYOUTS})


@dataclass(frozen=True, kw_only=True)
class LayoutChange(HeaderFault):
    macro: str

    def describe(self, group: Group[Self]) -> Description:
        description = super().describe(group)
        others = dict.fromkeys(f"`{e.macro}`" for e in group.evidence if e.macro != self.macro)
        remarks = [f"It also changes with {', '.join(others)}."] if others else []
        return replace(description, remarks=(*remarks, *description.remarks))


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> Iterator[HeaderFault]:
    setup = context.facts.setup
    trials = [
        (switch.macro, flag, headers)
        for switch in _switches(context)
        if (headers := _within_reach(context, switch))
        for flag in _flags(switch, setup)
    ]
    if not trials:
        return
    before = _record(context, setup, sorted({h for _, _, headers in trials for h in headers}))
    for macro, flag, headers in trials:
        others = tuple(word for word in setup.arguments if macro not in macros_of([word]))
        after = _record(context, replace(setup, arguments=(*others, flag)), headers)
        for header in headers:
            yield from _changes(context.scope, macro, flag, before[header], after[header])


def _switches(context: ConfigContext) -> list[Switch]:
    run, scope = context.run, context.scope
    is_asked = RULE in run.selected
    paths = list(scope.files_read) if is_asked else _may_depend_on(_EVERYONES, scope)
    files = ((path, scope.names.text(path)) for path in paths)
    found = context.remember(
        "switches",
        paths,
        list[Switch],
        lambda: list(find_switches(files, switches().users_may_set)),
    )
    # What a library's CMake and pkg-config files define is its own choice, not its users'.
    declared = set(map(macro_name, (*run.target.defines, *run.profile.defines)))
    return [s for s in found if s.macro not in declared and (is_asked or s.macro == _EVERYONES)]


def _may_depend_on(macro: str, scope: ConfigScope) -> list[str]:
    """The files that name the macro, or a macro or alias that is declared under a test of it."""
    found: set[str] = set()

    def derived(name: str) -> Iterator[str]:
        for path in scope.mentioning(name):
            found.add(path)
            yield from names_depending_on(scope.names.text(path), name)

    reachable([macro], derived)
    return sorted(found)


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


def _changes(
    scope: ConfigScope, macro: str, flag: str, before: Outcome, after: Outcome
) -> Iterator[LayoutChange]:
    """Yields the types whose own members differ. One that only holds such a type is left out."""
    # A setting that breaks the header has no users, and leaves members out.
    if not (before.compiles and after.compiles and before.layouts and after.layouts):
        return
    by_name = {layout.name: layout for layout in before.layouts}
    for new in after.layouts:
        if (old := by_name.get(new.name)) and (difference := _difference(old, new)):
            (detail, line), site = difference, old.site
            sizes = f" (from {old.size} to {new.size} bytes)" if old.size != new.size else ""
            yield LayoutChange(
                scope=scope,
                rule=RULE,
                path=site.path,
                line=site.line,
                column=site.column,
                subject=old.name,
                message=f"with `{flag}`, `{old.name}` {detail}{sizes}",
                help=f"Keep the layout the same either way, or fix `{macro}` in an installed "
                "config header.",
                related=(Related(site.path, line, "this member"),) if line else (),
                macro=macro,
            )


def _difference(old: Layout, new: Layout) -> tuple[str, int | None] | None:
    """Says how two layouts differ, with the line of the member if one is to blame."""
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
