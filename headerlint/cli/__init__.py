"""The command line. A command's module is imported only when it is needed."""

import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from typing import NoReturn

import click

from headerlint import __version__
from headerlint.cli.exits import exit_code_of, flush_streams, prepare_process
from headerlint.errors import TargetError

_COMMANDS = {
    **dict.fromkeys(("check", "diff", "vendor"), "checking"),
    **dict.fromkeys(("why", "repro"), "questions"),
    "init": "setup",
    **dict.fromkeys(("explain", "rules", "configs"), "catalog"),
    **dict.fromkeys(("doctor", "cache"), "setup"),
}
"""The module of each command, in the order of the help."""
_OWN_OPTIONS = ("-h", "--help", "-V", "--version")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = vars(import_module(f"{__name__}.{_COMMANDS[cmd_name]}"))[cmd_name]
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in (*_COMMANDS, *_OWN_OPTIONS):
            _refuse_mistyped_command(args)
            args = ["check", *args]
        return super().parse_args(ctx, args)


def _refuse_mistyped_command(args: Sequence[str]) -> None:
    if not args or not args[0].isalpha() or os.path.lexists(args[0]):
        return
    for close in get_close_matches(args[0], (*_COMMANDS, "--help", "--version"), 1, cutoff=0.75):
        raise TargetError(
            f"'{args[0]}' is not a command, and no target of that name exists.",
            f"Did you mean 'headerlint {close}'?",
        )


@click.group(
    cls=_Commands,
    subcommand_metavar="[COMMAND] TARGET [OPTIONS]",
    options_metavar="",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="`headerlint check --help` lists the options. Exit codes: 0 passed, 1 findings, "
    "2 bad usage or input, 3 incomplete.",
)
@click.version_option(__version__, "-V", "--version", message="headerlint %(version)s")
def headerlint() -> None:
    """Tells whether the C++ headers that a library installs work for its users.

    With no command, `check` runs: headerlint torch/include --config nocuda
    """


def run(arguments: Sequence[str]) -> int:
    """Runs a command line in this process, and returns its exit code."""

    def invoke() -> object:
        # Click's own `main` would exit 1 on a broken pipe, and take any EOFError for Ctrl-C.
        with headerlint.make_context("headerlint", list(arguments)) as context:
            return headerlint.invoke(context)

    return exit_code_of(invoke)


def main() -> NoReturn:
    prepare_process()
    exit_code = run(sys.argv[1:])
    flush_streams()
    sys.exit(exit_code)
