"""needs-includer: headers fail alone, and only a guess says that they are parts of another."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from headerlint.checks.compile.cause import PartSign
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.evidence import Evidence, Group
from headerlint.checks.registry import checks
from headerlint.model.report import Description, Occurrence, Related, Status
from headerlint.model.wording import count

RULE = "needs-includer"

_MOST_RELATED = 3


@dataclass(frozen=True)
class SeemingPart(Evidence):
    """A header that fails alone, and seems meant to be included through another."""

    path: str
    includer: str
    sign: PartSign
    reason: str
    """The sign in words, and how far the header was checked."""
    rule = RULE

    @property
    def stops_build(self) -> bool:
        return True

    def describe(self, group: Group[Self]) -> Description:
        parts = group.evidence
        includers = Counter(part.includer for part in parts)
        includer = includers.most_common(1)[0][0]
        way = "after" if self.sign is PartSign.PRELUDE else "through"
        others = f" or {count(len(includers) - 1, 'other')}" if len(includers) > 1 else ""
        which, it = f"{len(parts):,} headers fail alone, and seem", "they are"
        if len(parts) == 1:
            which, it = "this header fails alone, and seems", "it is"
        return Description(
            rule=RULE,
            path=self.path,
            subject=includer,
            message=f"{which} meant to be included {way} `{includer}`{others}",
            help=f"If {it} not for users to include, say so under `fragments` in the settings, or "
            "with `// IWYU pragma: private`. Otherwise add the includes that `headerlint repro` "
            "shows to be missing.",
            affected=tuple(part.path for part in parts),
            related=tuple(Related(part.path, 0, part.reason) for part in parts[:_MOST_RELATED]),
            grouped=True,
            occurrences=tuple(Occurrence(part.path, 0, part.includer) for part in parts),
        )


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> Iterator[SeemingPart]:
    for header, verdict in context.verdicts.by_header.items():
        if verdict.guess and verdict.status is Status.FRAGMENT:
            yield SeemingPart(header, verdict.through, verdict.guess, verdict.reason or "")
