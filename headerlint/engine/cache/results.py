"""Outcomes in the cache, under a digest of all that the compile read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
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
    def __init__(
        self, cache: Cache, setup: Setup, language: Language, *, exact: bool, quick: bool = False
    ) -> None:
        self._cache = cache
        # A run must not recall the results of one that took more on trust.
        self._family = digest(setup_digest(setup, language), exact, quick)
        self._surer = Results(cache, setup, language, exact=exact) if quick else None
        self._index = f"extracts:{self._family}:"
        """Each set of extracts that results were stored with has a key that starts so."""
        self._listed: set[frozenset[Extract]] = set()

    @property
    def surest(self) -> "Results":
        """The results of runs that take no shortcut."""
        return self._surer or self

    def recall(self, digests: Iterable[bytes], extract: frozenset[Extract]) -> dict[bytes, Result]:
        """Results that were recorded with these extracts, or with more."""
        wanted = set(digests) if self._cache.enabled else set()
        found = self._surer.recall(wanted, extract) if self._surer else {}
        for recorded in self._recorded_with(extract) if wanted else ():
            prefix = self._prefix(recorded)
            keys = {prefix + content.hex(): content for content in wanted - found.keys()}
            for key, result in self._cache.get_many(keys, Result).items():
                found[keys[key]] = _trimmed(result, extract) if recorded != extract else result
        return found

    def store(self, results: Mapping[bytes, Result], extract: frozenset[Extract]) -> None:
        prefix = self._prefix(extract)
        if extract not in self._listed:
            self._listed.add(extract)
            self._cache.put(self._index + ",".join(sorted(extract)), True)
        self._cache.put_many({prefix + content.hex(): each for content, each in results.items()})

    def _recorded_with(self, extract: frozenset[Extract]) -> list[frozenset[Extract]]:
        names = (key.removeprefix(self._index).split(",") for key in self._cache.keys(self._index))
        recorded = (frozenset(map(Extract, filter(None, each))) for each in names)
        return [extract, *sorted((each for each in recorded if each > extract), key=len)]

    def _prefix(self, extract: frozenset[Extract]) -> str:
        return f"result:{digest(self._family, sorted(map(str, extract)))}:"


def _trimmed(result: Result, extract: frozenset[Extract]) -> Result:
    unwanted: dict[str, Any] = {kind.value: None for kind in Extract if kind not in extract}
    return Result(replace(result.outcome, **unwanted), result.unless)
