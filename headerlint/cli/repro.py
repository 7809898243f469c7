"""`headerlint repro`."""

import os
import shlex
import subprocess
from pathlib import Path

import click

from headerlint.cli import options
from headerlint.output.escape import for_terminal
from headerlint.settings import Settings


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
