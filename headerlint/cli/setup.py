"""The commands that set up a project or a machine: `init`, `doctor` and `cache`."""

import os
import platform
from pathlib import Path

import click

from headerlint import __version__
from headerlint.cli import options
from headerlint.cli.reporting import terminal
from headerlint.commands.files import check_writable, write_file
from headerlint.errors import SettingsError
from headerlint.output.escape import for_terminal
from headerlint.settings import Settings
from headerlint.settings.loading import FILE_NAME, find_settings

_STYLES = {"ok": "green", "absent": "yellow", "broken": "bold red"}
_MB = 1 << 20


@click.command()
@click.argument("target", required=False)
@click.option("--package", metavar="NAME", help="An installed Python distribution as TARGET.")
@click.option("--device", metavar="NAME", help="Describe your own device, under this name.")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=options.PATH,
    default=FILE_NAME,
    help=f"Where to write, or - for standard output. [default: {FILE_NAME}]",
)
@click.option("--force", is_flag=True, help="Replace existing settings.")
def init(
    target: str | None, package: str | None, device: str | None, output: Path, force: bool
) -> None:
    """Write a commented settings file from what is found in TARGET.

    With no TARGET, it looks in the working directory.
    """
    from headerlint.commands.init import starting_settings

    if target and package:
        raise click.UsageError("Give TARGET or --package, not both.")
    if output == Path("-"):
        text = starting_settings(target, package, device, Path.cwd())
    else:
        folder = Path(os.path.abspath(output)).parent
        hint = "Add --force to write it all the same, or '--output -' to see what would be written."
        if not force:
            if os.path.lexists(output):
                raise SettingsError(f"{output} already exists.", hint)
            if output.name == FILE_NAME and find_settings(folder) == folder / "pyproject.toml":
                raise SettingsError(f"{output} would hide the settings in pyproject.toml.", hint)
        check_writable(output)
        write_file(output, starting_settings(target, package, device, folder).encode())
        text = for_terminal(f"Wrote {output}. Read it through, then run headerlint.") + "\n"
    with terminal() as console:
        console.out(text, end="")


@click.command()
@options.with_settings(options.COMPILER)
def doctor(settings: Settings) -> int:
    """Show what this machine gives a check, and try the configs. Exits 2 if one is broken."""
    from rich.table import Table
    from rich.text import Text

    from headerlint.commands.doctor import Health, diagnose

    diagnoses = list(diagnose(settings))
    table = Table(box=None, pad_edge=False, show_header=False)
    table.add_column(no_wrap=True)
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    for diagnosis in diagnoses:
        table.add_row(
            Text(diagnosis.health, _STYLES[diagnosis.health]),
            Text(for_terminal(diagnosis.subject)),
            Text(for_terminal(diagnosis.detail)),
        )
    with terminal() as console:
        machine = f"{platform.system()} {platform.machine()}"
        console.print(f"headerlint {__version__}, Python {platform.python_version()}, {machine}\n")
        console.print(table)
    return 2 if any(diagnosis.health is Health.BROKEN for diagnosis in diagnoses) else 0


@click.command()
@click.argument("action", type=click.Choice(["show", "clear", "dir"]), default="show")
@options.with_settings(options.CACHE_DIR)
def cache(action: str, settings: Settings) -> None:
    """Show the result cache, clear it, or print its folder."""
    from headerlint.engine.cache.store import Cache

    cache = Cache(settings.cache_dir)
    folder = for_terminal(str(cache.folder))
    if action == "clear":
        size = cache.size()
        cache.clear()
        lines = [f"Cleared {size / _MB:,.1f} MB from {folder}."]
    elif action == "dir":
        lines = [folder]
    else:
        lines = [
            f"folder   {folder}",
            f"entries  {cache.entries():,}",
            f"size     {cache.size() / _MB:,.1f} MB of at most {settings.cache_limit_mb:,} MB",
        ]
    with terminal() as console:
        console.out("\n".join(lines))
