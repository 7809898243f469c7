"""Where reports go: `--format`, `--output` and `--verbose`."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from headerlint.cli.exits import say
from headerlint.cli.help import one_of
from headerlint.cli.progress import progress_bar
from headerlint.commands.files import check_writable, write_file
from headerlint.errors import SettingsError
from headerlint.model.report import Report
from headerlint.output import DIFF_FORMATS, FORMATS, check_format, render
from headerlint.output.wording import outcome, totals

if TYPE_CHECKING:
    from rich.console import Console

_BY_SUFFIX = {
    ".json": "json",
    ".sarif": "sarif",
    ".xml": "junit",
    ".md": "markdown",
    ".html": "html",
}


@dataclass(frozen=True)
class Output:
    format: str
    file: Path | None = None
    """None for standard output."""


def _write(report: Report, outputs: Sequence[Output], verbose: bool) -> None:
    def document(format: str) -> bytes:
        return render(report, format, verbose=verbose).encode(errors="backslashreplace")

    # Files first: they must not depend on whoever reads standard output.
    for output in sorted(outputs, key=lambda output: output.file is None):
        if output.file:
            write_file(output.file, document(output.format))
        elif output.format == "text":
            from headerlint.output.text import print_report

            with terminal() as console:
                print_report(report, console, verbose)
        else:
            with _unless_reader_left():
                sys.stdout.buffer.write(document(output.format))
    if all(output.file for output in outputs):
        # A CI log would otherwise show a failed step and no word of why.
        files = ", ".join(str(output.file) for output in outputs)
        say(f"{outcome(report)}: {totals(report).rstrip('.')}. Wrote {files}.")


@contextmanager
def terminal() -> Iterator["Console"]:
    """A console on standard output. A reader that leaves early (`| head`) is no error."""
    from rich.console import Console

    class QuietConsole(Console):
        def on_broken_pipe(self) -> None:
            # rich would exit 1, which is a verdict.
            raise BrokenPipeError

    with _unless_reader_left():
        yield QuietConsole(highlight=False, emoji=False)


@contextmanager
def _unless_reader_left() -> Iterator[None]:
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            raise SettingsError(f"Cannot write to standard output: {error.strerror}.") from error


def plan_outputs(
    formats: Sequence[str], files: Sequence[str], command: str = "check"
) -> tuple[Output, ...]:
    """Pairs each `--format NAME` with an `--output`, in order. `NAME=FILE` names its own."""
    words = [part for word in formats for part in ([word] if "=" in word else word.split(","))]
    pairs = [(name, file) for name, _, file in (word.partition("=") for word in words) if file]
    names = [word.rstrip("=") for word in words if not word.partition("=")[2]]
    if files and not names:
        names = [_BY_SUFFIX.get(Path(file).suffix.lower(), "text") for file in files]
    for name in (*names, *dict(pairs)):
        check_format(name, command)
    hint = "Give each its own file: --format text --format sarif=report.sarif"
    if len(files) > len(names):
        raise SettingsError("There are more --output files than formats.", hint)
    # Text and annotations are for a log, so with too few files they are the ones that go without.
    shown = [name for name in reversed(names) if name in ("text", "github")]
    for name in shown[: len(names) - len(files)]:
        names.remove(name)
        pairs.append((name, "-"))
    pairs += zip_longest(names, files, fillvalue="-")
    outputs = [Output(name, None if file == "-" else Path(file)) for name, file in pairs]
    printed = {output.format for output in outputs if output.file is None}
    if len(printed) > 1 and printed != {"text", "github"}:
        raise SettingsError(f"{' and '.join(sorted(printed))} would share standard output.", hint)
    paths = [os.path.abspath(output.file) for output in outputs if output.file]
    if len(set(paths)) < len(paths):
        raise SettingsError("Two formats would be written to one file.", hint)
    return tuple(dict.fromkeys(outputs)) or (Output("text"),)


def reported(command: Callable[..., Report]) -> Callable[..., Any]:
    """Gives a command the options about reports and a `progress` bar, and writes its report."""
    known = DIFF_FORMATS if command.__name__ == "diff" else FORMATS

    @click.option(
        "--format",
        "formats",
        metavar="NAME[=FILE]",
        multiple=True,
        shell_complete=one_of(lambda: known),
        help=f"Repeatable: {', '.join(known)}. [default: text]",
    )
    @click.option(
        "-o", "--output", "files", metavar="FILE", multiple=True, help="Write the report here."
    )
    @click.option("-v", "--verbose", is_flag=True, help="Show every finding, in full.")
    @wraps(command)
    def invoke(formats: Sequence[str], files: Sequence[str], verbose: bool, **rest: Any) -> Any:
        outputs = plan_outputs(formats, files, command.__name__)
        for output in outputs:
            if output.file:
                check_writable(output.file)
        with progress_bar() as progress:
            report = command(progress=progress, **rest)
        _write(report, outputs, verbose)
        return report.exit_code

    return invoke
