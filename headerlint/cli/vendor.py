"""`headerlint vendor`."""

from pathlib import Path

import click

from headerlint.cli import options
from headerlint.cli.progress import progress_bar
from headerlint.cli.reporting import Reporter, with_reporter
from headerlint.settings import Settings


@click.command("vendor")
@click.argument("sources")
@click.option(
    "--against", metavar="TARGET", multiple=True, help="A release of the library. Repeatable."
)
@click.option("--compile", "compile_sources", is_flag=True, help="Compile your own files too.")
@click.option(
    "--compile-commands",
    metavar="FILE",
    type=options.PATH,
    help="[default: compile_commands.json in SOURCES or its build folder, if there is one]",
)
@click.option("--skip", metavar="GLOB", multiple=True, help="Leave out these files of SOURCES.")
@options.with_settings(options.PACKAGE, options.RUN, options.BASELINE)
@with_reporter
def command(
    sources: str,
    against: tuple[str, ...],
    compile_sources: bool,
    compile_commands: Path | None,
    skip: tuple[str, ...],
    settings: Settings,
    reporter: Reporter,
) -> int:
    """Tell whether your code in SOURCES still builds against a release.

    Checks the library's headers that SOURCES include, under `thirdparty` or the device of your
    settings. It needs neither your SDK nor a build. --lib names your built plugin, whose imports
    are checked against the release's exports. --package NAME adds an installed release.
    """
    from headerlint.commands.downstream import vendor

    with progress_bar() as progress:
        report = vendor(
            sources,
            [*against, None] if settings.package else against,
            settings,
            compile=compile_sources,
            compile_commands=compile_commands,
            skip=skip,
            progress=progress,
        )
    return reporter.write(report)
