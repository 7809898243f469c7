"""Gathers missing symbols into one finding for each cause."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from headerlint.checks.link.exports import State
from headerlint.checks.link.gaps import IN_BACKEND_LIBRARY, NOT_EXPORTED, Gap
from headerlint.context.target_context import TargetContext
from headerlint.model.report import Severity

_MANY = 8
"""The fewest classes or functions that are reported as one finding."""
_FEW = 3
"""The same, where the headers are generated or nothing in them links."""
_MANY_C_HEADERS = 3


class Grouping(Enum):
    """What the members of a family have in common."""

    NAME = auto()
    """One name, with its overloads."""
    CLASS = auto()
    NAMESPACE = auto()
    PLACE = auto()
    """No library exports anything that the header or the folder declares."""
    LINKAGE = auto()
    """They are C functions, in headers that have no `extern "C"`."""


@dataclass(frozen=True)
class GapFamily:
    tie: Grouping
    subject: str
    gaps: tuple[Gap, ...]
    """The most severe first."""
    across_headers: bool = False


def path_of(gap: Gap) -> str:
    """Where the fix goes."""
    return gap.header if gap.rule == IN_BACKEND_LIBRARY else gap.declaration.path


def _family(tie: Grouping, subject: str, gaps: Sequence[Gap], *, across: bool = False) -> GapFamily:
    def order(gap: Gap) -> tuple[object, ...]:
        # A vtable is missing because its key function is, so that function is listed first.
        is_table = bool(gap.signature.special) and not gap.need
        return gap.severity.rank, path_of(gap), is_table, gap.declaration.line, str(gap.signature)

    return GapFamily(tie, subject, tuple(sorted(gaps, key=order)), across)


def _owner(gap: Gap) -> str:
    return gap.signature.owner if gap.declaration.class_line else gap.signature.name


def group_gaps(
    gaps: Sequence[Gap], context: TargetContext, served: Collection[str]
) -> Iterator[GapFamily]:
    """`served` are the headers that declare something which links."""
    if c_api := _c_api(gaps, served):
        yield c_api
        gaps = [gap for gap in gaps if not _is_c_function(gap)]
    small: dict[tuple[str, str, str], list[Gap]] = {}
    for gap in gaps:
        small.setdefault((gap.rule, path_of(gap), _owner(gap)), []).append(gap)
    places = {place for path in served for place in _places(path)}
    large: dict[tuple[object, ...], list[GapFamily]] = {}
    for (_, path, owner), members in small.items():
        names = {gap.signature.name for gap in members if not gap.signature.special}
        single = len(names) == 1 and not any(g.signature.special and g.need for g in members)
        family = _family(
            Grouping.NAME if single else Grouping.CLASS, names.pop() if single else owner, members
        )
        large.setdefault(_wider_cause(family, path, context, places), []).append(family)
    for (tie, subject, across, *_), families in large.items():
        if isinstance(tie, Grouping) and len(families) >= (_FEW if across else _MANY):
            members = [gap for family in families for gap in family.gaps]
            yield _family(tie, str(subject), members, across=bool(across))
        else:
            yield from families


def _is_c_function(gap: Gap) -> bool:
    absence = gap.absence
    return absence.state is State.OTHER_LINKAGE and not absence.instead.startswith(("_Z", "?"))


def _c_api(gaps: Sequence[Gap], served: Collection[str]) -> GapFamily | None:
    """A C library may leave `extern "C"` to its C++ users throughout, which is one decision."""
    in_c = list(filter(_is_c_function, gaps))
    headers = set(map(path_of, in_c))
    if len(headers) < _MANY_C_HEADERS or len(headers) <= len(served):
        return None
    remark = 'It is a C library: C++ users have to include it inside `extern "C" { }`.'
    alike = (replace(gap, rule=NOT_EXPORTED, need=None, remark=remark) for gap in in_c)
    lowered = [gap.lowered(Severity.WARNING, remark) for gap in alike]
    return _family(Grouping.LINKAGE, 'extern "C"', lowered, across=True)


def _places(path: str) -> list[str]:
    """The folders that hold a file, outermost first, and then the file."""
    return [path[: slash.end()] for slash in re.finditer("/|$", path)]


def _wider_cause(
    family: GapFamily, path: str, context: TargetContext, served: Collection[str]
) -> tuple[object, ...]:
    gap = family.gaps[0]
    unserved = next((place for place in _places(path) if place not in served), None)
    absent = gap.absence.state in (State.ABSENT, State.UNEXPORTED) and not gap.declaration.inline
    generated = context.is_generated(path)
    if gap.rule == NOT_EXPORTED and served and unserved and absent and not generated:
        return Grouping.PLACE, unserved, True, gap.severity
    namespace = gap.signature.owner
    if gap.declaration.class_line:
        if not generated:
            return None, family.subject, False, gap.rule, path
        namespace = re.sub(r"<.*", "", namespace).rpartition("::")[0]
    backend = gap.backend.name if gap.backend else ""
    subject = f"{namespace}::*" if namespace else "*"
    place = posixpath.dirname(path) if generated else path
    subject += f" ({backend})" if backend else ""
    return Grouping.NAMESPACE, subject, generated, gap.rule, place, gap.severity
