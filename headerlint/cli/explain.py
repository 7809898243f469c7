"""`headerlint explain`."""

import click

from headerlint.catalog.rules import get_rule
from headerlint.cli.reporting import terminal


@click.command("explain")
@click.argument("rule")
def command(rule: str) -> None:
    """Say what a rule finds, why it matters, and how to fix it."""
    page = get_rule(rule).page
    with terminal() as console:
        if console.is_terminal:
            from rich.markdown import Markdown

            console.print(Markdown(page, code_theme="ansi_dark"), width=min(console.width, 100))
        else:
            console.out(page, end="")
