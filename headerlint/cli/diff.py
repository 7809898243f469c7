"""`headerlint diff`."""

import click

from headerlint.cli import options
from headerlint.cli.progress import progress_bar
from headerlint.cli.reporting import Reporter, with_reporter
from headerlint.settings import Settings


@click.command("diff")
@click.argument("old")
@click.argument("new")
@options.with_settings(options.RUN, options.BASELINE)
@with_reporter
def command(old: str, new: str, settings: Settings, reporter: Reporter) -> int:
    """List what the release NEW breaks, removes and mends since OLD.

    Each is a target, as for check, or a report saved with --format json. Exits 1 on a regression.
    """
    from headerlint.commands.diff import diff

    with progress_bar() as progress:
        report = diff(old, new, settings, progress=progress)
    return reporter.write(report)
