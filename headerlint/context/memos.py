"""Caches the name index's answers, so that the next run parses only the files that changed."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from headerlint.cxx.file_queries import Exchange, Memo
from headerlint.engine.cache.store import Cache
from headerlint.engine.cache.versions import digest, product_version
from headerlint.model.target import Target
from headerlint.settings import Settings


@contextmanager
def open_memos(target: Target, settings: Settings) -> Iterator[Exchange | None]:
    if not settings.cache:
        yield None
        return
    filled: dict[str, Memo] = {}
    with closing(Cache(settings.cache_dir, settings.cache_limit_mb)) as cache:

        def exchange(memo: Memo) -> Memo | None:
            # A memo checks its files by digest, so the key need only find a similar tree.
            tops = sorted({path.partition("/")[0] for path in target.headers if "/" in path})
            key = f"names:{digest(product_version(), tops, settings.only, settings.configs)}"
            filled.setdefault(key, memo)
            return cache.get(key, Memo)

        yield exchange
        cache.put_many(filled)
