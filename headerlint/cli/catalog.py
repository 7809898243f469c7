"""The commands that show the catalog: `explain`, `rules` and `configs`."""

import json
from dataclasses import asdict

import click

from headerlint.catalog.rules import get_rule, load_rules
from headerlint.cli import options
from headerlint.cli.reporting import terminal
from headerlint.output.escape import for_terminal
from headerlint.settings import Settings


@click.command()
@click.argument("name")
def explain(name: str) -> None:
    """Say what a rule finds and how to fix it, or when an excuse applies."""
    excuses = {} if name in load_rules() else _excuses()
    page = f"# {name}\n\n{excuses[name]}\n" if name in excuses else get_rule(name).page
    with terminal() as console:
        if console.is_terminal:
            from rich.markdown import Markdown

            console.print(Markdown(page, code_theme="ansi_dark"), width=min(console.width, 100))
        else:
            console.out(page, end="")


def _excuses() -> dict[str, str]:
    """By each excuse's name, when it applies and what it then does."""
    from headerlint.triage.stage import all_excuses

    texts = {}
    for each in sorted(all_excuses(), key=lambda each: each.name):
        when = " ".join((each.why.__doc__ or "").strip().partition("\n\n")[0].split())
        kind = "proof" if each.is_proof else "guess"
        texts[each.name] = f"{when} This {kind} lowers a finding to a {each.severity}."
    return texts


@click.command()
@click.option("--excuses", is_flag=True, help="List the reasons that lower a finding instead.")
def rules(excuses: bool) -> None:
    """List the rules."""
    from rich.table import Table
    from rich.text import Text

    if excuses:
        click.echo("\n".join(f"{name}: {text}" for name, text in _excuses().items()))
        return
    table = Table(box=None, pad_edge=False, header_style="bold")
    for title in ("rule", "severity", "default"):
        table.add_column(title, no_wrap=True)
    table.add_column("finds", overflow="fold")
    for rule in load_rules().values():
        table.add_row(rule.name, rule.severity, "on" if rule.default else "off", Text(rule.summary))
    with terminal() as console:
        console.print(table)
        console.print("\n'headerlint explain RULE' says more. --select RULE switches one on.")


@click.command()
@options.with_settings()
@click.option("--format", "format_name", type=click.Choice(["text", "json"]), default="text")
def configs(settings: Settings, format_name: str) -> None:
    """List the configs, your own among them."""
    from rich.table import Table
    from rich.text import Text

    from headerlint.commands.configs import list_configs

    configs = list_configs(settings)
    if format_name == "json":
        click.echo(json.dumps([asdict(config) for config in configs], indent=2))
        return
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
