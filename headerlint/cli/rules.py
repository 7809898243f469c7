"""`headerlint rules`."""

import click

from headerlint.catalog.rules import load_rules
from headerlint.cli.reporting import terminal


@click.command("rules")
def command() -> None:
    """List the rules."""
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for title in ("rule", "severity", "default"):
        table.add_column(title, no_wrap=True)
    table.add_column("finds", overflow="fold")
    for rule in load_rules().values():
        table.add_row(rule.name, rule.severity, "on" if rule.default else "off", Text(rule.summary))
    with terminal() as console:
        console.print(table)
        console.print("\n'headerlint explain RULE' says more. --select RULE switches one on.")
