"""The commands about this machine: `doctor` and `cache`."""

import platform

import click

from headerlint import __version__
from headerlint.cli import options
from headerlint.cli.reporting import terminal
from headerlint.output.escape import for_terminal
from headerlint.settings import Settings

_STYLES = {"ok": "green", "absent": "yellow", "broken": "bold red"}
_MB = 1 << 20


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
