"""`headerlint configs`."""

import json
from dataclasses import asdict

import click

from headerlint.cli import options
from headerlint.cli.reporting import terminal
from headerlint.output.escape import for_terminal
from headerlint.settings import Settings


@click.command("configs")
@options.with_settings()
@click.option("--format", "format_name", type=click.Choice(["text", "json"]), default="text")
def command(settings: Settings, format_name: str) -> int:
    """List the configs, your own among them."""
    from rich.table import Table
    from rich.text import Text

    from headerlint.commands.configs import list_configs

    configs = list_configs(settings)
    if format_name == "json":
        click.echo(json.dumps([asdict(config) for config in configs], indent=2))
        return 0
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("config", style="bold", no_wrap=True)
    table.add_column("platform or flags", overflow="fold")
    table.add_column("stands for")
    for config in configs:
        cells = (
            config.name,
            " ".join(filter(None, (config.target, *config.arguments))),
            config.description if config.built_in else f"Yours: {config.description}".rstrip(": "),
        )
        table.add_row(*(Text(for_terminal(cell)) for cell in cells))
    with terminal() as console:
        console.print(table)
        console.print(
            "\nCompose them with +, as in thirdparty+aarch64+cxx20. "
            "With no platform named, a wheel's own is taken."
        )
    return 0
