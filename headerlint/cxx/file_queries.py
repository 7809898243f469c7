"""Asks every file of a tree one question, or only those that have changed since an earlier run."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import chain, islice
from typing import TypeVar

from headerlint.model.names import IncludeLine, TextDeclaration

T = TypeVar("T")
Answers = dict[str, dict[str, T]]
"""For each question, each file's answer by path. A search leaves out the empty ones."""

# With more changed files, searching each for each word costs more than indexing the tree.
_MOST_CHANGED = 200
_ONLY_WORDS = bytes(
    byte if chr(byte).isalnum() or byte == ord("_") or byte > 127 else ord(" ")
    for byte in range(256)
)
_BLOCK_LENGTH = 24_000


@dataclass(frozen=True)
class Memo:
    """One run's answers. Each depends on one file's text alone, so it holds until that changes."""

    digests: dict[str, bytes] = field(default_factory=dict)
    declarations: Answers[list[TextDeclaration]] = field(default_factory=dict)
    usings: Answers[list[tuple[tuple[str, ...], tuple[str, ...]]]] = field(default_factory=dict)
    mentions: Answers[bool] = field(default_factory=dict)
    includes: Answers[list[IncludeLine]] = field(default_factory=dict)
    """Not resolved, since that depends on which other files there are."""
    derived: Answers[list[tuple[str, int]]] = field(default_factory=dict)
    """What the rules make of one file: words or sentences, each with a line."""

    def adopt(self, other: "Memo") -> None:
        """Takes over the answers of a run on the same texts."""
        self.declarations.update(other.declarations)
        self.usings.update(other.usings)
        self.mentions.update(other.mentions)
        self.includes.update(other.includes)
        self.derived.update(other.derived)


Exchange = Callable[[Memo], Memo | None]
"""Takes the memo that this run will fill, and gives an earlier run's."""


class FileQueries:
    """Runs queries over all files, reusing an earlier run's answers for the unchanged ones."""

    def __init__(
        self, paths: Sequence[str], text: Callable[[str], str], exchange: Exchange | None
    ) -> None:
        self._paths = paths
        self._text = text
        self._exchange = exchange
        self._words = _WordIndex(paths, text)
        self._memo = Memo()

    def ask(
        self,
        table: Callable[[Memo], Answers[T]],
        question: str,
        word: str,
        answer: Callable[[str], T],
        enough: int | None = None,
    ) -> dict[str, T]:
        """The answers by path, sorted. Only a file that holds `word` can have one.

        With `enough`, the search may stop at so many.
        """
        earlier, changed = self._earlier
        known = table(earlier).get(question)
        kept = {path: each for path, each in (known or {}).items() if path not in changed}
        paths: Iterable[str] = (path for path in changed if word in self._text(path))
        if known is None or (enough and len(known) >= enough > len(kept)):
            kept, paths = {}, self._words.near(word)
        kept.update(islice(((path, each) for path in paths if (each := answer(path))), enough))
        answers = table(self._memo)[question] = dict(sorted(kept.items()))
        return answers

    def ask_one(
        self,
        table: Callable[[Memo], Answers[T]],
        path: str,
        answer: Callable[[str], T],
        question: str = "",
    ) -> T:
        """One file's answer."""
        # Finding what has changed reads the whole tree, which one file is not worth.
        if not self._memo.digests:
            return answer(path)
        earlier, changed = self._earlier
        known = table(earlier).get(question, {})
        found = known[path] if path in known and path not in changed else answer(path)
        table(self._memo).setdefault(question, {})[path] = found
        return found

    @cached_property
    def _earlier(self) -> tuple[Memo, set[str]]:
        """An earlier memo, and the files that have come, gone or changed since."""
        if self._exchange is None:
            return Memo(), set()
        digests = self._memo.digests
        for path in self._paths:
            data = self._text(path).encode(errors="surrogateescape")
            digests[path] = blake2b(data, digest_size=16).digest()
        earlier = self._exchange(self._memo) or Memo()
        changed = {path for path, _ in digests.items() ^ earlier.digests.items()}
        if not changed:
            # This run may ask less than the next, as when a rule's own result is in the cache.
            self._memo.adopt(earlier)
        return (earlier, changed) if len(changed) <= _MOST_CHANGED else (Memo(), set())


class _WordIndex:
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
