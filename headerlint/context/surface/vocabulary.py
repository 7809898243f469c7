"""What the words in a header's path say that it is for. They come from `rules/surface.toml`."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from headerlint.catalog.tables import read_data

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+[a-z]*")


class Sign(Enum):
    """What shows that a header is not for the library's ordinary users, the weakest first."""

    PLATFORM_WORD = auto()
    REFUSAL = auto()
    FORTRAN = auto()
    ADAPTOR_WORD = auto()
    NAMED_AFTER_DEPENDENCY = auto()
    TEST_WORD = auto()
    INTERNAL_NAME = auto()
    INTERNAL_COMMENT = auto()
    INTERNAL_FOLDER = auto()
    PRIVATE_PRAGMA = auto()
    VENDORED_FOLDER = auto()
    PRIVATE_DEPENDENCY = auto()
    LISTED_VENDORED = auto()
    LISTED_PRIVATE = auto()

    @property
    def is_proof(self) -> bool:
        """Whether the library or the user states it, and it is not read from a word."""
        return self.value >= Sign.INTERNAL_FOLDER.value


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
    compiler_macros: tuple[str, ...]
    platform_macros: tuple[str, ...]

    def says_internal(self, banner: str) -> bool:
        return _any_of(self.internal_banners).search(banner.lower()) is not None

    def is_refusal(self, message: str) -> bool:
        return _any_of(self.refusals).search(message.lower()) is not None

    def is_compilers_macro(self, macro: str) -> bool:
        return _any_of(self.compiler_macros).fullmatch(macro) is not None

    def is_platform_macro(self, macro: str) -> bool:
        return _any_of(self.platform_macros).fullmatch(macro) is not None


@cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


@cache
def vocabulary() -> Vocabulary:
    return read_data(Vocabulary, "surface.toml")


@cache
def words(name: str) -> tuple[str, ...]:
    """Splits a name into lower-case words: `GpuIndex_p` gives `gpu`, `index` and `p`."""
    return tuple(word.lower() for word in _WORD.findall(name))


def stem(path: str) -> str:
    """A file's name without its last suffix."""
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def folders(path: str) -> list[str]:
    return path.split("/")[:-1]


def path_words(path: str) -> frozenset[str]:
    return frozenset(word for name in (*folders(path), stem(path)) for word in words(name))


@cache
def vendored_folder(folder: str) -> str | None:
    """The name in a folder's path that marks copies of other projects."""
    known = vocabulary().vendored_folders
    return next((name for name in folder.split("/") if "".join(words(name)) in known), None)


def internal_sign(path: str) -> tuple[Sign, str] | None:
    """What marks a path as internal, if anything, and the same in words."""
    known = vocabulary()
    for folder in folders(path):
        if folder.startswith("_") or folder.lower() in known.internal_folders:
            return Sign.INTERNAL_FOLDER, f"it lies under `{folder}/`"
    for folder in folders(path):
        if known.internal_folders.intersection(words(folder)[-1:]):
            return Sign.INTERNAL_NAME, f"it lies under `{folder}/`"
    # A single letter is a word only after punctuation: `log1p` does not end in `p`.
    name = stem(path)
    last = [word for word in words(name)[1:][-1:] if word[1:] or not name[-2:].isalnum()]
    if name.startswith("_") or known.internal_files.intersection(last):
        return Sign.INTERNAL_NAME, "its name marks it as internal"
    return None


def test_sign(path: str) -> str | None:
    found = vocabulary().test_words & path_words(path)
    return f"its path holds the word `{min(found)}`" if found else None
