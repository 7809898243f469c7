"""package-changed: a package file, target or module is gone, or users need a newer standard."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from posixpath import dirname
from typing import Self

from headerlint.checks.context import RuleContext
from headerlint.checks.evidence import Evidence, Group
from headerlint.checks.registry import checks
from headerlint.model.report import Description, Offer, Offered
from headerlint.model.setup import CXX_YEARS
from headerlint.model.wording import listing

RULE = "package-changed"

_UNDECLARED = "c++17"
"""What GCC and clang use when a package names no standard."""


class OffersContext(RuleContext):
    """What a package offered and what it offers. Nothing is compared if either is unknown."""

    def __init__(
        self,
        configs: Iterable[str],
        before: Collection[Offer],
        after: Collection[Offer],
        *,
        is_baseline: bool = False,
    ) -> None:
        super().__init__(configs)
        self.before = before if after else ()
        self.after = after
        self.is_baseline = is_baseline


@dataclass(frozen=True)
class PackageChange(Evidence):
    before: Offer
    after: Offer | None
    """None if it is gone."""
    cause: Offer
    """The package file with which it went, or else itself."""
    is_against_baseline: bool
    rule = RULE

    def describe(self, group: Group[Self]) -> Description:
        names = sorted({each.before.name for each in group.evidence} - {"", self.cause.name})
        remarks = group.lead.reasons
        if self.after is None:
            if names:
                remarks = (f"Gone with it: {listing([f'`{name}`' for name in names])}.", *remarks)
            return Description(
                rule=RULE,
                path=self.cause.path,
                subject=self.cause.name,
                message=f"the {self.cause.kind} `{self.cause.name}` is gone",
                help="Install it again, or announce its removal and accept it with an ignore.",
                remarks=remarks,
            )
        named = [each.after for each in group.evidence if each.after and each.after.name]
        users = listing([f"`{each.name}`" for each in named]) if named else "the headers"
        was = f", and needed {self.before.std.upper()}" if self.before.std else ""
        return Description(
            rule=RULE,
            path=named[0].path if named else "",
            subject=self.after.std,
            message=f"users of {users} now need {self.after.std.upper()}{was}",
            help="Keep to the earlier standard, or announce the change and accept it.",
            remarks=remarks,
        )


@checks(OffersContext, RULE)
def check(context: OffersContext) -> Iterator[PackageChange]:
    offered = defaultdict(list)
    for offer in context.after:
        offered[_key(offer)].append(offer)
    gone = [offer for offer in context.before if _key(offer) not in offered]
    # A package's config file sorts before its version file.
    files = sorted((o for o in gone if o.kind is Offered.FILE), key=lambda o: -len(o.name))
    lost_file = {dirname(file.path): file for file in files}
    for offer in gone:
        cause = offer if offer.kind is Offered.MODULE else lost_file.get(dirname(offer.path), offer)
        yield PackageChange(offer, None, cause, context.is_baseline)
    for key in offered:
        earlier = [offer for offer in context.before if _key(offer) == key]
        before, after = max(earlier, key=_year, default=None), max(offered[key], key=_year)
        if before and after.std and _year(after) > _year(before):
            yield PackageChange(before, after, after, context.is_baseline)


def _key(offer: Offer) -> tuple[Offered, str]:
    """What identifies it wherever it is installed. CMake finds a file under either spelling."""
    is_file = offer.kind is Offered.FILE
    return offer.kind, offer.name.lower().replace("-", "") if is_file else offer.name


def _year(offer: Offer) -> int:
    year = (offer.std or _UNDECLARED)[-2:]
    return CXX_YEARS.index(year) if year in CXX_YEARS else len(CXX_YEARS)
