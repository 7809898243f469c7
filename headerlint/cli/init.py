"""`headerlint init`."""

import os
from pathlib import Path

import click

from headerlint.cli import options
from headerlint.cli.reporting import terminal
from headerlint.commands.files import check_writable, write_file
from headerlint.errors import SettingsError
from headerlint.output.escape import for_terminal
from headerlint.settings.loading import FILE_NAME, find_settings


@click.command()
@click.argument("target", required=False)
@click.option("--package", metavar="NAME", help="An installed Python distribution as TARGET.")
@click.option("--device", metavar="NAME", help="Describe your own device, under this name.")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=options.PATH,
    default=FILE_NAME,
    help=f"Where to write, or - for standard output. [default: {FILE_NAME}]",
)
@click.option("--force", is_flag=True, help="Replace existing settings.")
def init(
    target: str | None, package: str | None, device: str | None, output: Path, force: bool
) -> None:
    """Write a commented settings file from what is found in TARGET.

    With no TARGET, it looks in the working directory.
    """
    from headerlint.commands.init import starting_settings

    if target and package:
        raise click.UsageError("Give TARGET or --package, not both.")
    if output == Path("-"):
        text = starting_settings(target, package, device, Path.cwd())
    else:
        folder = Path(os.path.abspath(output)).parent
        hint = "Add --force to write it all the same, or '--output -' to see what would be written."
        if not force:
            if os.path.lexists(output):
                raise SettingsError(f"{output} already exists.", hint)
            if output.name == FILE_NAME and find_settings(folder) == folder / "pyproject.toml":
                raise SettingsError(f"{output} would hide the settings in pyproject.toml.", hint)
        check_writable(output)
        write_file(output, starting_settings(target, package, device, folder).encode())
        text = for_terminal(f"Wrote {output}. Read it through, then run headerlint.") + "\n"
    with terminal() as console:
        console.out(text, end="")
