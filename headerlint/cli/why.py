"""`headerlint why`."""

import json
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from headerlint.cli import options, reporting
from headerlint.cli.progress import progress_bar
from headerlint.model.answer import Answer
from headerlint.model.text import decode_user_text
from headerlint.output.escape import visible
from headerlint.settings import Settings

if TYPE_CHECKING:
    from rich.console import Console

_SCHEMA_VERSION = 1


@click.command("why")
@click.argument("symbol")
@click.argument("target", required=False)
@options.with_settings(
    options.PACKAGE, options.COMPILER, options.LAYOUT, options.LINK, options.ENGINE
)
@click.option("--format", "format_", type=click.Choice(["text", "json"]), default="text")
def command(symbol: str, target: str | None, settings: Settings, format_: str) -> int:
    """Say where SYMBOL is declared, which library has it, and why it does not link.

    SYMBOL is a mangled or plain name, or an error pasted from GNU ld, lld, MSVC, Apple's ld or a
    loader. With '-' it is read from standard input. Exits 0 if TARGET delivers it, and 1 if not.
    """
    from headerlint.commands.why import why

    if symbol == "-":
        symbol = decode_user_text(sys.stdin.buffer.read(), errors="replace")
    with progress_bar() as progress:
        result = why(symbol, target, settings, progress=progress)
    if format_ == "json":
        click.echo(json.dumps({"schema_version": _SCHEMA_VERSION, **asdict(result)}, indent=2))
        return result.exit_code
    with reporting.terminal() as console:
        for number, answer in enumerate(result.answers):
            console.line(int(number > 0))
            _print(answer, console)
        for notice in result.notices:
            console.line()
            _line(console, "note: ", notice.message, "bold")
    return result.exit_code


def _line(console: "Console", label: str, text: str, style: str) -> None:
    from rich.text import Text

    line = Text(visible(text))  # The label comes first, so the text never starts a line.
    line.highlight_regex(r"`[^`]*`", "cyan")
    console.print(Text.assemble((label, style), line), soft_wrap=True)


def _print(answer: Answer, console: "Console") -> None:
    verdict, colour = ("links", "green") if answer.links else ("does not link", "red")
    _line(console, f"{verdict}: ", f"`{answer.name}`", f"bold {colour}")
    for place in answer.declared:
        _line(console, "  --> ", f"{place.path}:{place.line}: {place.message}", "blue")
        _line(console, "   |  ", place.source.strip(), "blue")
    for path in answer.libraries:
        _line(console, "  library: ", path, "bold")
    _line(console, "  why: ", answer.reason, "bold")
    if answer.help:
        _line(console, "  help: ", answer.help, "bold")
