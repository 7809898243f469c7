"""Words the changes as findings: one for each class, or for each family of names."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from headerlint.catalog.rules import get_rule
from headerlint.checks.api.change import ApiRule, Change
from headerlint.checks.api.classes import takes_own_type
from headerlint.checks.api.comparison import Comparison
from headerlint.model.api import Entity, Flag, Kind
from headerlint.model.report import ApiChange, Finding
from headerlint.model.wording import count, listing

_MANY_IN_A_HEADER = 12
_MOST_REMARKS = 12
# libclang prints these words before some functions, as if they were attributes.
_MISPLACED = re.compile(r"^((?:override|final)(?: override| final)?) (.*?)( = 0|)$")
_VERBS = {
    ApiRule.REMOVED: "were removed",
    ApiRule.CHANGED: "changed",
    ApiRule.DEPRECATED: "are now deprecated",
    ApiRule.ABI: "changed their ABI",
}
_HELP = {
    ApiRule.REMOVED: "Keep a deprecated declaration for a release, or announce the removal.",
    ApiRule.CHANGED: "Keep the old form beside the new one, or announce the change.",
    ApiRule.DEPRECATED: "",
    ApiRule.ABI: "Code that was built against the old release must be rebuilt.",
}


def sentence(change: Change) -> str:
    return f"{_noun(change.entity)}`{change.entity.qualified}` {change.what}"


def declarations(change: Change) -> list[ApiChange]:
    sides = [*filter(None, [change.old]), *change.new]
    has_moved = len(set(map(_access, sides))) > 1

    def text(entity: Entity) -> str:
        written = _MISPLACED.sub(r"\2 \1\3", entity.text)
        return f"{_access(entity)}: {written}" if has_moved else written

    name, before = change.entity.qualified, text(change.old) if change.old else ""
    first, *added = [text(each) for each in change.new] or [""]
    return [ApiChange(name, before, first), *(ApiChange(name, "", each) for each in added)]


def _noun(entity: Entity) -> str:
    """What the name alone does not tell."""
    if entity.kind is Kind.CONSTRUCTOR:
        if entity.takes(1) and takes_own_type(entity, entity.scope):
            is_move = entity.parameters[0].type.endswith("&&")
            return f"the {'move' if is_move else 'copy'} constructor "
        return "the constructor "
    return "the macro " * (entity.kind is Kind.MACRO)


def _access(entity: Entity) -> str:
    return next((flag for flag in (Flag.PRIVATE, Flag.PROTECTED) if flag in entity.flags), "public")


def _remark(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def grouped(
    changes: Iterable[Change],
    comparison: Comparison,
    unshipped: Collection[str],
    source_line: Callable[[str, int], str],
) -> Iterator[Finding]:
    """`changes` are those of one rule. `source_line` reads the new release."""
    by_class: dict[str, list[Change]] = defaultdict(list)
    by_header: dict[str, list[Change]] = defaultdict(list)
    for change in dict.fromkeys(changes):
        entity = change.entity
        owner = comparison.old.class_of(entity.scope) or comparison.new.class_of(entity.scope)
        is_class = (
            entity.kind in (Kind.CLASS, Kind.ENUM)
            and change.new
            and not change.what.startswith("is now in ")
        )
        if is_class or (entity.scope and owner):
            by_class[entity.qualified if is_class else entity.scope].append(change)
        else:
            by_header[entity.path].append(change)
    families: dict[tuple[str, ...], list[Change]] = defaultdict(list)
    for path, alike in by_header.items():
        names = sorted({change.entity.name for change in alike}, key=len)
        stems = {n: next(s for s in names if f"{n}_".startswith(f"{s}_")) for n in names}
        is_whole = len(set(stems.values())) > (1 if path in unshipped else _MANY_IN_A_HEADER)
        for change in alike:
            outermost = change.entity.scope.partition("::")[0]
            family = posixpath.dirname(path), outermost, stems[change.entity.name]
            families[(path,) if is_whole and change.rule is not ApiRule.CHANGED else family].append(
                change
            )
    for owner_name, alike in by_class.items():
        yield _finding(alike, owner_name, comparison, source_line)
    for alike in families.values():
        yield _finding(alike, None, comparison, source_line)


def _finding(
    changes: Sequence[Change],
    owner: str | None,
    comparison: Comparison,
    source_line: Callable[[str, int], str],
) -> Finding:
    first = changes[0]
    names = list(dict.fromkeys(change.entity.qualified for change in changes))
    sentences = list(dict.fromkeys(map(sentence, changes)))
    remarks = list(
        dict.fromkeys(
            c.hint.replace("It", f"`{c.entity.name}`", 1) if len(names) > 1 else c.hint
            for c in changes
            if c.hint and c.rule is ApiRule.REMOVED
        )
    )
    if len(names) == 1:
        message, remarks = sentences[0], [*map(_remark, sentences[1:]), *remarks]
    else:
        short = [f"`{name.removeprefix(f'{owner}::')}`" for name in names]
        what = (
            f"{count(len(names), 'declaration')} of `{owner}`"
            if owner
            else count(len(names), "name")
        )
        message = f"{what} {_VERBS[first.rule]}: {listing(short)}"
        telling = (c for c in changes if c.what not in ("was removed", "is now deprecated"))
        remarks = [
            *dict.fromkeys(_remark(sentence(c).replace(f"`{owner}::", "`", 1)) for c in telling),
            *remarks,
        ]
    path, line = _place(first, owner, comparison)
    return Finding(
        rule=first.rule.value,
        severity=get_rule(first.rule).severity,
        path=path,
        line=line,
        source=source_line(path, line) if line else "",
        subject=owner if owner and len(names) > 1 else min(names, key=lambda n: (len(n), n)),
        message=message,
        help=_HELP[first.rule],
        grouped=True,
        members=tuple(sorted(names)) if len(names) > 1 else (),
        changes=tuple(dict.fromkeys(each for change in changes for each in declarations(change))),
        remarks=tuple(remarks[:_MOST_REMARKS]),
    )


def _place(change: Change, owner: str | None, comparison: Comparison) -> tuple[str, int]:
    """A line of the new release, or else just the header that had the name."""
    now: Entity | None = change.new[0] if change.new else None
    now = now or (comparison.new.class_of(owner) if owner else None)
    return (now.path, now.line) if now else (change.entity.path, 0)
