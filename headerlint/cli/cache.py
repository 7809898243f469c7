"""`headerlint cache`."""

import click

from headerlint.cli import options
from headerlint.cli.reporting import terminal
from headerlint.output.escape import for_terminal
from headerlint.settings import Settings

_MB = 1 << 20


@click.command("cache")
@click.argument("action", type=click.Choice(["show", "clear", "dir"]), default="show")
@click.option("--clear", is_flag=True, help="The same as the action 'clear'.")
@options.with_settings(options.CACHE_DIR)
def command(action: str, clear: bool, settings: Settings) -> None:
    """Show the result cache, clear it, or print its folder."""
    from headerlint.engine.cache.store import Cache

    cache = Cache(settings.cache_dir)
    folder = for_terminal(str(cache.folder))
    if clear or action == "clear":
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
