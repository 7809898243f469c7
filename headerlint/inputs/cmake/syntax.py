"""Splits a CMake file into its commands and blocks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

# Nothing here is possessive, as Python 3.11.2 matches such groups wrongly. An unclosed bracket
# runs to the end of the text, so that the search for its end is not repeated for each later one.
_TOKEN = re.compile(
    r"""(?P<skip> \s+ | \#\[(?P<c>=*)\[.*?(?:\](?P=c)\]|\Z) | \#[^\n]* )
      | \[(?P<b>=*)\[(?P<bracket>.*?)(?:\](?P=b)\]|\Z)
      | "(?P<quoted>[^"\\]*(?:\\.[^"\\]*)*)"
      | (?P<paren>[()])
      | (?P<plain>(?:\\.|[^\s()\#"\\]+|(?<==)"[^"\n]*")+)""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Word:
    text: str
    quoted: bool = False


@dataclass(frozen=True)
class Invocation:
    name: str
    words: tuple[Word, ...]
    line: int


Clause = tuple[Invocation, list["Node"]]
Node = Invocation | list[Clause]
"""A command, or a block: each of its `if`, `elseif`, `else` or other heads, with its body."""

_BLOCKS = ("if", "function", "macro", "foreach", "while")


def nest(commands: Iterable[Invocation]) -> list[Node]:
    top: list[Node] = []
    blocks: list[list[Clause]] = []
    for command in commands:
        body = blocks[-1][-1][1] if blocks else top
        if command.name in _BLOCKS:
            blocks.append([(command, [])])
            body.append(blocks[-1])
        elif blocks and command.name in ("elseif", "else"):
            blocks[-1].append((command, []))
        elif blocks and command.name.removeprefix("end") in _BLOCKS:
            blocks.pop()
        else:
            body.append(command)
    return top


def parse(text: str) -> Iterator[Invocation]:
    """Yields the commands in the text. What does not fit the grammar is skipped."""
    name, depth, line, counted = "", 0, 1, 0
    words: list[Word] = []
    for token in _TOKEN.finditer(text):
        if token["skip"] is not None:
            continue
        if depth == 0:
            if token["paren"] == "(":
                depth, words = 1, []
            else:
                name = token[0].lower()
                line += text.count("\n", counted, token.start())
                counted = token.start()
            continue
        depth += {"(": 1, ")": -1}.get(token["paren"], 0)
        if depth == 0:
            yield Invocation(name, tuple(words), line)
        elif token["bracket"] is not None:
            words.append(Word(re.sub(r"([\\$])", r"\\\1", token["bracket"]), quoted=True))
        elif token["quoted"] is not None:
            words.append(Word(token["quoted"], quoted=True))
        else:
            words.append(Word(token[0]))
