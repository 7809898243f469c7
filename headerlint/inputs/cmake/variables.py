"""CMake's variables, each with its likeliest value and whether that value is certain."""

import re
from collections.abc import Iterable, Mapping

from headerlint.inputs.cmake.syntax import Invocation, Word

_REFERENCE = re.compile(r"\\(.)|\$(ENV)?\{([^${}]*)\}", re.DOTALL)
_INNER_REFERENCE = re.compile(r"\$\{(\w+)\}")
# A few lines that double a variable would otherwise fill the memory.
_LONGEST_VALUE = 1 << 16


class Variables:
    def __init__(self, values: Mapping[str, str], known: Iterable[str]) -> None:
        self.values = dict(values)
        self.known = set(known)
        """The names whose value, or lack of one, is the same in every user's build."""

    def assign(self, name: str, items: Iterable[str], sure: bool) -> None:
        self.values[name] = ";".join(filter(None, items))[:_LONGEST_VALUE]
        (self.known.add if sure else self.known.discard)(name)

    def expand(self, command: Invocation) -> tuple[list[Word], bool]:
        """The command's arguments, and whether they are certain."""
        used: set[str] = set()

        def value(name: str) -> str:
            used.add(name)
            return self.values.get(name, "")

        words: list[Word] = []
        for word in command.words:
            text = word.text
            if "${" in text.partition("${")[2].partition("}")[0]:
                # The inner reference of `${${NAME}_DIR}` goes first.
                text = _INNER_REFERENCE.sub(lambda found: value(found[1]), text)
            text = _REFERENCE.sub(lambda m: m[1] or value(m[0] if m[2] else m[3]), text)
            text = text[:_LONGEST_VALUE].replace("\0", "")
            words += [Word(text, True)] if word.quoted else map(Word, filter(None, text.split(";")))
        return words, used <= self.known
