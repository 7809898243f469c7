"""The commands that look into one symbol or one header: `why` and `repro`."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from headerlint.cli import options, reporting
from headerlint.cli.progress import progress_bar
from headerlint.errors import SettingsError
from headerlint.model.report import Answers
from headerlint.output.escape import for_terminal, visible
from headerlint.settings import Settings

_SCHEMA_VERSION = 1


@click.command()
@click.argument("symbol")
@click.argument("target", required=False)
@options.with_settings(
    options.PACKAGE, options.COMPILER, options.LAYOUT, options.LINK, options.ENGINE
)
@click.option("--format", "format_", type=click.Choice(["text", "json"]), default="text")
def why(symbol: str, target: str | None, settings: Settings, format_: str) -> int:
    """Say where SYMBOL is declared, which library has it, and why it does not link.

    SYMBOL is a mangled or plain name, or an error pasted from GNU ld, lld, MSVC, Apple's ld or a
    loader. With '-' it is read from standard input. Exits 0 if TARGET delivers it, and 1 if not.
    """
    from headerlint.commands.why import why

    if symbol == "-":
        symbol = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
        if "\0" in symbol:
            raise SettingsError("Standard input is not UTF-8 text.", "Save the log as UTF-8.")
    with progress_bar() as progress:
        result = why(symbol, target, settings, progress=progress)
    if format_ == "json":
        click.echo(json.dumps({"schema_version": _SCHEMA_VERSION, **asdict(result)}, indent=2))
        return result.exit_code
    from rich.text import Text

    with reporting.terminal() as console:
        for label, text, style in _lines(result):
            line = Text(visible(text))  # The label comes first, so the text never starts a line.
            line.highlight_regex(r"`[^`]*`", "cyan")
            console.print(Text.assemble((label, style), line), soft_wrap=True)
    return result.exit_code


def _lines(result: Answers) -> Iterator[tuple[str, str, str]]:
    """Each line's label and text, and the style of the label."""
    for number, answer in enumerate(result.answers):
        if number:
            yield "", "", ""
        verdict, colour = ("links", "green") if answer.links else ("does not link", "red")
        yield f"{verdict}: ", f"`{answer.name}`", f"bold {colour}"
        for place in answer.declared:
            yield "  --> ", f"{place.path}:{place.line}: {place.message}", "blue"
            yield "   |  ", place.source.strip(), "blue"
        yield from (("  library: ", path, "bold") for path in answer.libraries)
        yield "  why: ", answer.reason, "bold"
        if answer.help:
            yield "  help: ", answer.help, "bold"
    for notice in result.notices:
        yield from (("", "", ""), ("note: ", notice.message, "bold"))


@click.command()
@click.argument("target", required=False)
@click.argument("header", required=False)
@options.with_settings(options.PACKAGE, options.COMPILER, options.LAYOUT, options.ENGINE)
@click.option("--compiler", metavar="CLANG", help="[default: the clang++ on the PATH]")
@click.option(
    "--unpack-to",
    metavar="DIR",
    type=options.PATH,
    help="Where to leave an archive's headers. [default: a new temporary folder]",
)
def repro(
    target: str | None,
    header: str | None,
    settings: Settings,
    compiler: str | None,
    unpack_to: Path | None,
) -> None:
    """Print a plain compiler command that compiles HEADER of TARGET as a check does.

    One line for each config. Run it, or pipe it to sh, to see the compiler's own errors.
    """
    from headerlint.commands.repro import repro

    if header is None and (settings.package or settings.target):
        target, header = None, target
    if header is None:
        raise click.UsageError("Give TARGET and HEADER.")
    commands, unpacked = repro(target, header, settings, compiler=compiler, unpack_to=unpack_to)
    if unpacked:
        click.echo(for_terminal(f"The headers are unpacked in {unpacked}."), err=True)
    for config, words in commands.items():
        if len(commands) > 1:
            click.echo(f"# {for_terminal(config)}")
        line = subprocess.list2cmdline(words) if os.name == "nt" else " ".join(map(_quote, words))
        click.echo(os.fsencode(line))


def _quote(word: str) -> str:
    """Quotes for sh. A control character must reach the compiler, and not the terminal."""
    if word.isprintable():
        return shlex.quote(word)
    octal = "".join(f"\\{byte:03o}" for byte in os.fsencode(word))
    return f"\"$(printf '{octal}')\""
