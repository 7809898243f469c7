"""Outcomes in the cache, under a digest of all that the compile read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

from headerlint.engine.cache import Cache
from headerlint.engine.versions import digest, setup_digest
from headerlint.model.facts import Harvest, Outcome
from headerlint.model.setup import Language, Setup


@dataclass(frozen=True, slots=True)
class Result:
    outcome: Outcome
    unless: tuple[bytes, ...] = ()
    """It holds only if the witnesses with these digests compile, which was not yet known."""


class Results:
    def __init__(self, cache: Cache, setup: Setup, language: Language, *, exact: bool) -> None:
        self._cache = cache
        # The reference keeps its own results: it must not be answered by the fast engine.
        self._family = digest(setup_digest(setup, language), exact)

    def recall(self, digests: Iterable[bytes], harvest: frozenset[Harvest]) -> dict[bytes, Result]:
        """Results that were recorded with this harvest, or with more."""
        wanted = set(digests) if self._cache.enabled else set()
        found: dict[bytes, Result] = {}
        others = sorted(set(Harvest) - harvest)
        for more in (c for size in range(len(others) + 1) for c in combinations(others, size)):
            prefix = self._prefix(harvest.union(more))
            keys = {prefix + content.hex(): content for content in wanted - found.keys()}
            for key, result in self._cache.get_many(keys, Result).items():
                found[keys[key]] = _trimmed(result, harvest) if more else result
        return found

    def store(self, results: Mapping[bytes, Result], harvest: frozenset[Harvest]) -> None:
        prefix = self._prefix(harvest)
        self._cache.put_many({prefix + content.hex(): each for content, each in results.items()})

    def _prefix(self, harvest: frozenset[Harvest]) -> str:
        return f"result:{digest(self._family, sorted(map(str, harvest)))}:"


def _trimmed(result: Result, harvest: frozenset[Harvest]) -> Result:
    outcome = result.outcome
    if Harvest.SYMBOLS not in harvest:
        outcome = replace(outcome, symbols=None)
    if not harvest & {Harvest.HYGIENE, Harvest.LAYOUTS}:
        outcome = replace(outcome, hygiene=None)
    return Result(outcome, result.unless)
