"""The command line. A command's module is imported only when it is needed."""

import glob
import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

import click

from headerlint import __version__
from headerlint.cli.exits import exit_code_of, flush_streams, prepare_process
from headerlint.errors import TargetError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_COMMANDS = {
    **dict.fromkeys(("check", "diff", "vendor"), "checking"),
    **dict.fromkeys(("why", "repro"), "questions"),
    "init": "setup",
    **dict.fromkeys(("explain", "rules", "configs"), "catalog"),
    **dict.fromkeys(("doctor", "cache"), "setup"),
}
"""The module of each command, in the order of the help."""
_COMPLETE = "_HEADERLINT_COMPLETE"
_OWN_OPTIONS = ("-h", "--help", "-V", "--version")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = vars(import_module(f"{__name__}.{_COMMANDS[cmd_name]}"))[cmd_name]
        return command

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        """Completes the first word: a command, or else a target or an option of `check`."""
        from click.shell_completion import CompletionItem

        check = self.get_command(ctx, "check")
        if check and incomplete.startswith("-"):
            return check.shell_complete(click.Context(check, ctx), incomplete)
        is_path = incomplete and glob.glob(f"{glob.escape(incomplete)}*")
        commands = [] if is_path else super().shell_complete(ctx, incomplete)
        return commands or [CompletionItem(incomplete, type="file")]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # While a shell completes the first word, it may still become any command.
        is_first_word = ctx.resilient_parsing and not args
        if not is_first_word and (not args or args[0] not in (*_COMMANDS, *_OWN_OPTIONS)):
            _refuse_mistyped_command(() if ctx.resilient_parsing else args)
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
    if request := os.environ.get(_COMPLETE):
        from click.shell_completion import shell_complete

        sys.exit(shell_complete(headerlint, {}, "headerlint", _COMPLETE, request))
    prepare_process()
    exit_code = run(sys.argv[1:])
    flush_streams()
    sys.exit(exit_code)
