"""Which files hold a word."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain

_ONLY_WORDS = bytes(
    byte if chr(byte).isalnum() or byte == ord("_") or byte > 127 else ord(" ")
    for byte in range(256)
)
_BLOCK_LENGTH = 24_000


class Mentions:
    """An inverted index from words to files, built in one pass over the tree.

    It indexes blocks of neighbouring files: they share most lines, which are then split only once.
    """

    def __init__(self, paths: Sequence[str], text: Callable[[str], str]) -> None:
        self._paths = paths
        self._text = text

    def near(self, word: str) -> Iterator[str]:
        """All the files that hold the word, and some of their neighbours."""
        return chain.from_iterable(self._blocks.get(word.encode(errors="surrogateescape"), ()))

    @cached_property
    def _blocks(self) -> Mapping[bytes, list[list[str]]]:
        blocks = defaultdict(list)
        for block in self._neighbours():
            lines = set("\n".join(map(self._text, block)).split("\n"))
            for word in set(words_of(" ".join(lines))):
                blocks[word].append(block)
        return blocks

    def _neighbours(self) -> Iterator[list[str]]:
        block: list[str] = []
        length = 0
        for path in self._paths:
            length += len(self._text(path))
            if length > _BLOCK_LENGTH:
                yield block
                block, length = [], len(self._text(path))
            block.append(path)
        yield block


@lru_cache(256)
def whole_word(word: str, after: str = "") -> re.Pattern[str]:
    """Finds the word where `after` matches behind it. In that pattern, NAME stands for the word."""
    # The word comes first, so that the search runs at the speed of `find`.
    return re.compile(rf"NAME(?<!\wNAME)\b{after}".replace("NAME", re.escape(word)))


def words_of(text: str) -> list[bytes]:
    return text.encode(errors="surrogateescape").translate(_ONLY_WORDS).split()
