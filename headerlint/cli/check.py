"""`headerlint check`."""

import click

from headerlint.cli import options
from headerlint.cli.progress import progress_bar
from headerlint.cli.reporting import Reporter, with_reporter
from headerlint.settings import Settings


@click.command("check")
@click.argument("target", required=False)
@options.with_settings(options.PACKAGE, options.RUN, options.BASELINE)
@click.option(
    "--suggest-patch",
    metavar="FILE",
    type=options.PATH,
    help="Write a unified diff that mends the mechanical faults.",
)
@with_reporter
def command(target: str | None, settings: Settings, reporter: Reporter) -> int:
    """Check every header and library of TARGET.

    TARGET is an include directory, a package folder or install prefix, or a .whl, .zip or .tar.*
    archive. Nothing in it is run or changed.
    """
    from headerlint.commands.check import check

    with progress_bar() as progress:
        report = check(target, settings, progress=progress)
    return reporter.write(report)
