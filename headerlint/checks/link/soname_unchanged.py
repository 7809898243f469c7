"""soname-unchanged: programs built against the old release break under the same soname."""

import re
from collections.abc import Iterator, Sequence

from headerlint.checks.api import abi
from headerlint.checks.api.change import Change, ChangeKind
from headerlint.checks.api.comparison import Comparison
from headerlint.checks.api.context import ReleasesContext
from headerlint.checks.api.index import CONSTRUCTORS
from headerlint.checks.api.public import is_hidden
from headerlint.checks.evidence import Observation
from headerlint.checks.link.context import LinkContext, open_link
from headerlint.checks.link.libraries import Library, is_instance
from headerlint.checks.registry import checks
from headerlint.context.run import Run
from headerlint.cxx.name_index import NameIndex
from headerlint.model.api import Entity, Flag, Kind
from headerlint.model.binaries import Role
from headerlint.model.facts import Extract, Facts
from headerlint.model.mangling import signature
from headerlint.model.wording import count

RULE = "soname-unchanged"
_VERSIONED = re.compile(r"\.so\.\d|-\d[\d.]*\.so$|\.\d[\d.]*\.dylib$")
_MISREAD = (ChangeKind.ABI_OFFSET, ChangeKind.ABI_PASSING, ChangeKind.ABI_STATIC)
_MOST_REMARKS = 5


def keeps_a_soname(old: Run, new: Run) -> bool:
    """Whether a versioned library has the same soname in both, which promises its ABI."""
    if not (old.has_libraries and new.has_libraries):
        return False
    with open_link(old) as before, open_link(new) as after:
        return any(_pairs(before.libraries, after.libraries))


@checks(ReleasesContext, RULE, extract=Extract.SYMBOLS)
def check(context: ReleasesContext) -> Iterator[Observation]:
    old, new = context.old.run, context.new.run
    if not (old and new and old.has_libraries and new.has_libraries):
        context.skip(RULE)
        return
    with open_link(old) as before, open_link(new) as after:
        for config in sorted(old.facts.keys() & new.facts.keys()):
            yield from _under(config, context, before, after)


def _under(
    config: str, context: ReleasesContext, before: LinkContext, after: LinkContext
) -> Iterator[Observation]:
    facts = before.run.facts[config]
    olds, news = before.libraries_for(facts.setup), after.libraries_for(facts.setup)
    comparison, changes = context.changes.get(config, (None, []))
    misread = [
        change
        for change in changes
        if comparison and _misleads(change, comparison)
        if not _is_untouched(change.entity, comparison, before.run.context.names)
    ]
    used = _symbols_of(facts)
    for was, now in _pairs(olds, news):
        # The loader also searches the libraries that this one needs.
        beside = [each for each in news if each.binary.soname in now.binary.needed]
        gone = was.exports.difference(
            now.binary.retired, *(each.exports for each in (now, *beside))
        )
        lost = sorted(
            {str(signature(s)) for s in gone if s in used or _is_offered_instance(s, comparison)}
        )
        own = [change for change in misread if _holder(change, olds) is was]
        if lost or own:
            yield _broken(now, lost, own, config)


def _pairs(olds: Sequence[Library], news: Sequence[Library]) -> Iterator[tuple[Library, Library]]:
    earlier = {(each.binary.soname, each.binary.arch): each for each in _shared(olds)}
    for new in _shared(news):
        if _VERSIONED.search(new.binary.soname) and (
            old := earlier.pop((new.binary.soname, new.binary.arch), None)
        ):
            yield old, new


def _shared(libraries: Sequence[Library]) -> list[Library]:
    return [each for each in libraries if each.binary.role is Role.SHARED and not each.is_bundled]


def _symbols_of(facts: Facts) -> set[str]:
    """The symbols that a program may have taken from the headers: their own, and inline code's."""
    found: set[str] = set()
    for symbols in filter(None, (outcome.symbols for outcome in facts.outcomes.values())):
        needed = (need.declaration for need in symbols.needs)
        offered = (
            each
            for each in symbols.declarations
            if not each.private and not is_hidden(signature(each.symbol).scope)
        )
        found.update(name for each in (*needed, *offered) for name in (each.symbol, *each.variants))
    return found


def _is_offered_instance(symbol: str, comparison: Comparison | None) -> bool:
    """Whether it is an instance of a public template that the old headers did not define."""
    if not (comparison and is_instance(symbol)) or (name := signature(symbol)).special:
        return False
    scope, _, leaf = name.key.rpartition("::")
    leaf = CONSTRUCTORS if leaf == scope.rpartition("::")[2] else leaf
    return not is_hidden(scope) and any(
        {Flag.INLINE, Flag.PRIVATE}.isdisjoint(each.flags)
        and len(each.parameters) == len(name.parameters or ())
        for each in comparison.old.scopes.get(scope, {}).get(leaf, ())
    )


def _misleads(change: Change, comparison: Comparison) -> bool:
    """Whether built programs surely read or call the wrong thing.

    A struct that only grew may be one that the library alone allocates, so that is not enough.
    """
    old, entity = comparison.old, change.entity
    if change.kind in (ChangeKind.ABI_VTABLE, ChangeKind.ABI_VTABLE_SLOT):
        return abi.moves_a_slot(old, comparison.new, entity, change.new[0])
    if change.kind is ChangeKind.ABI_SIZE:
        constructors = old.scopes.get(entity.qualified, {}).get(CONSTRUCTORS, ())
        is_made_by_users = any(
            each.symbol and Flag.PRIVATE not in each.flags for each in constructors
        )
        return is_made_by_users and (change.new[0].value or 0) > (entity.value or 0)
    return change.kind in _MISREAD and Flag.PRIVATE not in entity.flags


def _is_untouched(entity: Entity, comparison: Comparison, names: NameIndex) -> bool:
    """Whether it is a field of a plain internal struct, which no inline code or macro reaches."""
    scope = comparison.old.scopes.get(entity.scope, {})
    members = (each for named in scope.values() for each in named)
    if not is_hidden(entity.scope) or any(each.kind is not Kind.FIELD for each in members):
        return False
    access = re.compile(rf"(?:\.|->|::)\s*{re.escape(entity.name)}\b")
    return not any(access.search("\n".join(names.code(p))) for p in names.mentioning(entity.name))


def _holder(change: Change, libraries: Sequence[Library]) -> Library | None:
    """The library that has the changed class's code, or else the only one."""
    shared, entity = _shared(libraries), change.entity
    holders = [each for each in shared if {entity.qualified, entity.scope} & each.own_scopes]
    holders.sort(key=lambda each: entity.qualified not in each.own_scopes)
    return next(iter(holders), shared[0] if len(shared) == 1 else None)


def _broken(
    library: Library, lost: Sequence[str], misread: Sequence[Change], config: str
) -> Observation:
    soname = library.binary.soname.rpartition("/")[2]
    names = sorted({change.entity.qualified for change in misread})
    faults = [f"has lost {count(len(lost), 'symbol')}"] * bool(lost)
    faults += [f"has another ABI for {count(len(names), 'name')}"] * bool(names)
    return Observation(
        rule=RULE,
        path=library.path,
        subject=soname,
        grouped=True,
        message=f"`{soname}` keeps its soname, and {' and '.join(faults)} that old programs use",
        help="Raise the soname, or restore the old ABI beside the new one.",
        configs=(config,),
        members=(*lost, *names),
        remarks=tuple(f"{change.sentence()}." for change in misread[:_MOST_REMARKS]),
    )
