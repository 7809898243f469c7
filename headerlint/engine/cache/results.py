"""Outcomes in the cache, under a digest of all that the compile read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from headerlint.engine.cache.store import Cache
from headerlint.engine.cache.versions import digest, setup_digest
from headerlint.model.facts import Extract, Outcome
from headerlint.model.setup import Language, Setup


@dataclass(frozen=True, slots=True)
class Result:
    outcome: Outcome
    unless: tuple[bytes, ...] = ()
    """It holds only if the witnesses with these digests compile, which was not yet known."""


class Results:
    def __init__(self, cache: Cache, setup: Setup, language: Language, *, exact: bool) -> None:
        self._cache = cache
        # `--exact` is the reference, so it must not recall results of the fast engine.
        self._family = digest(setup_digest(setup, language), exact)

    def recall(self, digests: Iterable[bytes], extract: frozenset[Extract]) -> dict[bytes, Result]:
        """Results that were recorded with these extracts, or with more."""
        wanted = set(digests) if self._cache.enabled else set()
        found: dict[bytes, Result] = {}
        others = sorted(set(Extract) - extract)
        for more in (c for size in range(len(others) + 1) for c in combinations(others, size)):
            prefix = self._prefix(extract.union(more))
            keys = {prefix + content.hex(): content for content in wanted - found.keys()}
            for key, result in self._cache.get_many(keys, Result).items():
                found[keys[key]] = _trimmed(result, extract) if more else result
        return found

    def store(self, results: Mapping[bytes, Result], extract: frozenset[Extract]) -> None:
        prefix = self._prefix(extract)
        self._cache.put_many({prefix + content.hex(): each for content, each in results.items()})

    def _prefix(self, extract: frozenset[Extract]) -> str:
        return f"result:{digest(self._family, sorted(map(str, extract)))}:"


def _trimmed(result: Result, extract: frozenset[Extract]) -> Result:
    unwanted: dict[str, Any] = {kind.value: None for kind in Extract if kind not in extract}
    return Result(replace(result.outcome, **unwanted), result.unless)
