"""Splits a CMake file into its commands and blocks, and refuses what CMake refuses."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

# Nothing here is possessive, as Python 3.11.2 matches such groups wrongly. An unclosed bracket or
# quote runs to the end of the text, so that the search for its end is not repeated.
_TOKEN = re.compile(
    r"""(?P<skip> \s+ | \#\[(?P<c>=*)\[.*?\](?P=c)\] | \#(?!\[=*\[)[^\n]* )
      | \[(?P<b>=*)\[\n?(?P<bracket>.*?)\](?P=b)\]
      | "(?P<quoted>[^"\\]*(?:\\.[^"\\]*)*)"
      | (?P<unclosed>(?:\#?\[=*\[|").*)
      | (?P<paren>[()])
      | (?P<plain>(?:\\.?|\$\(\w*\)|\$|[^\s()\#"\\$]+|"[^"\n()\#]*")+)""",
    re.VERBOSE | re.DOTALL,
)
_NAME = re.compile(r"[A-Za-z_]\w*")
_BLOCKS = ("if", "function", "macro", "foreach", "while", "block")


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


class MalformedError(Exception):
    """The file does not parse, so CMake runs none of it."""

    def __init__(self, line: int, text: str, why: str) -> None:
        super().__init__(why)
        self.line = line
        self.text = text
        self.why = why


def nest(commands: Iterable[Invocation]) -> list[Node]:
    """Puts the commands of each block into its body."""
    top: list[Node] = []
    blocks: list[list[Clause]] = []
    for command in commands:
        name = command.name
        body = blocks[-1][-1][1] if blocks else top
        opened = blocks[-1][0][0].name if blocks else ""
        if name in _BLOCKS:
            blocks.append([(command, [])])
            body.append(blocks[-1])
        elif name in ("elseif", "else") and opened == "if" and blocks[-1][-1][0].name != "else":
            blocks[-1].append((command, []))
        elif opened and name == f"end{opened}":
            blocks.pop()
        elif name in ("elseif", "else") or name.removeprefix("end") in _BLOCKS:
            raise MalformedError(command.line, name, "belongs to no open block")
        else:
            body.append(command)
    if blocks:
        head = blocks[-1][0][0]
        raise MalformedError(head.line, head.name, f"has no `end{head.name}`")
    return top


def commands_in(nodes: Iterable[Node]) -> Iterator[Invocation]:
    """Yields every command in order, with the heads and bodies of blocks."""
    pending = list(nodes)[::-1]
    while pending:
        node = pending.pop()
        if isinstance(node, Invocation):
            yield node
        else:
            pending += (each for head, body in node[::-1] for each in (*body[::-1], head))


def parse(text: str) -> Iterator[Invocation]:
    """Yields the commands in the text."""
    name, depth, line, counted, is_line_free = "", 0, 1, 0, True
    words: list[Word] = []
    for token in _TOKEN.finditer(text):
        if token["skip"] is not None:
            is_line_free |= "\n" in token[0]
        elif depth:
            if token["unclosed"]:
                break
            depth += {"(": 1, ")": -1}.get(token["paren"], 0)
            if depth:
                words.append(_word(token))
            else:
                yield Invocation(name.lower(), tuple(words), line)
                name, is_line_free = "", False
        elif name:
            if token["paren"] != "(":
                break
            depth, words = 1, []
        else:
            name = token[0].partition("\n")[0][:60]
            line += text.count("\n", counted, token.start())
            counted = token.start()
            if not _NAME.fullmatch(name):
                break
            if not is_line_free:
                raise MalformedError(line, name, "does not start its line")
    if name:
        raise MalformedError(line, name, "is never closed" if depth else "is not a command")


def _word(token: re.Match[str]) -> Word:
    if token["bracket"] is not None:
        return Word(re.sub(r"([\\$])", r"\\\1", token["bracket"]), quoted=True)
    if token["quoted"] is not None:
        return Word(token["quoted"], quoted=True)
    return Word(token[0])
