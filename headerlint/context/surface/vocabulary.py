"""The words by which libraries say what a header is for, from `rules/surface.toml`."""

import re
from dataclasses import dataclass
from functools import cache

from headerlint.catalog.tables import read_data


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    entry_names: frozenset[str]
    internal_folders: frozenset[str]
    internal_files: frozenset[str]
    internal_banners: tuple[str, ...]
    test_words: frozenset[str]
    adaptor_words: frozenset[str]
    vendored_folders: frozenset[str]
    refusals: tuple[str, ...]
    platform_macros: tuple[str, ...]

    def says_internal(self, banner: str) -> bool:
        return _any_of(self.internal_banners).search(banner.lower()) is not None

    def is_refusal(self, message: str) -> bool:
        return _any_of(self.refusals).search(message.lower()) is not None

    def is_platform_macro(self, macro: str) -> bool:
        return _any_of(self.platform_macros).fullmatch(macro) is not None


@cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


@cache
def vocabulary() -> Vocabulary:
    return read_data(Vocabulary, "surface.toml")
