"""The commands that write a report: `check`, `diff` and `vendor`."""

from typing import Any

import click

from headerlint.cli import options
from headerlint.cli.help import SectionedCommand, any_file
from headerlint.cli.reporting import reported
from headerlint.model.report import Progress, Report
from headerlint.settings import Settings
from headerlint.settings.values import ALLOWANCES


@click.command(cls=SectionedCommand)
@click.argument("target", nargs=-1, shell_complete=any_file)
@options.with_settings(
    options.PACKAGE, options.RUN, options.QUICK, options.CONSUMER, options.BASELINE, options.API
)
@click.option(
    "--suggest-patch",
    metavar="FILE",
    type=options.PATH,
    help="Write a unified diff that fixes the mechanical faults.",
)
@click.option("--fix", is_flag=True, default=None, help="Apply the proved fixes to the sources.")
@click.option(
    "--since", metavar="REV", help="Count only what is new since the merge base with REV."
)
@reported
def check(target: tuple[str, ...], settings: Settings, progress: Progress) -> Report:
    """Check every header and library of TARGET.

    TARGET is a CMake or Meson build folder, a checkout, an include directory, a package folder or
    install prefix, a .whl, .deb, .conda, .zip or .tar.* archive, or some header files. It is the
    working folder by default. Nothing in it is run or changed unless an option says so.
    """
    from headerlint.commands.check import check

    return check(target, settings, progress=progress)


@click.command(cls=SectionedCommand)
@click.argument("old", shell_complete=any_file)
@click.argument("new", required=False, shell_complete=any_file)
@click.option(
    "--allow",
    type=click.Choice(ALLOWANCES),
    help="Fail if the release needs a larger step. `declared` takes it from the two versions.",
)
@options.with_settings(options.RUN, options.BASELINE)
@reported
def diff(old: str, new: str | None, settings: Settings, progress: Progress) -> Report:
    """List what the release NEW breaks, removes and mends since OLD.

    Each is a target, as for check, a git revision, or a report saved with --format json. NEW is
    the work tree by default. The report ends with the step that the version needs.
    """
    from headerlint.commands.diff import diff

    return diff(old, new, settings, progress=progress)


@click.command(cls=SectionedCommand)
@click.argument("sources", shell_complete=any_file)
@click.option(
    "--against",
    metavar="TARGET",
    multiple=True,
    shell_complete=any_file,
    help="A release of the library. Repeatable.",
)
@click.option("--compile", is_flag=True, help="Report every error in your files. Needs your SDK.")
@click.option(
    "--compile-commands",
    metavar="FILE",
    type=options.PATH,
    help="[default: compile_commands.json in SOURCES or its build folder, if there is one]",
)
@click.option("--skip", metavar="GLOB", multiple=True, help="Leave out these files of SOURCES.")
@options.with_settings(options.PACKAGE, options.RUN, options.BASELINE)
@reported
def vendor(sources: str, against: tuple[str, ...], settings: Settings, **keywords: Any) -> Report:
    """Tell whether your code in SOURCES still builds against a release.

    Checks the library's headers that SOURCES include, under `thirdparty` or the device of your
    settings. With two releases, it compiles your files against both, and reports the changes to
    the API that break them. It needs neither your SDK nor a build. --lib names your built plugin,
    whose imports are checked against the release's exports. --package NAME adds an installed
    release.
    """
    from headerlint.commands.vendor import vendor

    return vendor(sources, [*against, None] if settings.package else against, settings, **keywords)
