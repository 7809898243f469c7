"""How the process ends: with a cause and an exit code, and never a traceback."""

import errno
import io
import os
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from types import FrameType

import click

from headerlint.errors import HeaderlintError
from headerlint.output.escape import for_terminal

BAD_INPUT = 2
INCOMPLETE = 3
_DEBUG = "HEADERLINT_DEBUG"
_SIGNAL_BASE = 128


class Terminated(BaseException):
    """A signal asked the process to end. Like Ctrl-C it unwinds, so that scratch files go."""


def prepare_process() -> None:
    """Sets up the standard streams, signals and logging when headerlint is the main program."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, io.TextIOWrapper(io.FileIO(os.devnull, "w")))
        getattr(sys, name).reconfigure(errors="backslashreplace")
    process = os.getpid()

    def unwind(number: int, frame: FrameType | None) -> None:
        if os.getpid() != process:
            # A forked child must not run its parent's clean-up.
            os._exit(_SIGNAL_BASE + number)
        raise KeyboardInterrupt if number == signal.SIGINT else Terminated(number)

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), unwind)
    if os.environ.get(_DEBUG):
        import logging

        logging.basicConfig(format="%(relativeCreated)6d ms  %(message)s")
        logging.getLogger("headerlint").setLevel(logging.DEBUG)


def exit_code_of(command: Callable[[], object]) -> int:
    try:
        result = command()
    except click.exceptions.Exit as done:
        return done.exit_code
    except HeaderlintError as error:
        return _fail(BAD_INPUT, error.message, error.hint)
    except click.UsageError as error:
        usage = f"Try '{error.ctx.command_path} --help'." if error.ctx else None
        return _fail(BAD_INPUT, error.format_message(), usage)
    except KeyboardInterrupt:
        say("Interrupted.")
        return _SIGNAL_BASE + signal.SIGINT
    except Terminated as stop:
        say("Terminated.")
        return _SIGNAL_BASE + int(stop.args[0])
    except Exception as error:
        return _unexpected(error)
    return result if isinstance(result, int) else 0


def flush_streams() -> None:
    """Flushes the output. Python's own last flush would exit 120 if the reader has left."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def say(*lines: str) -> None:
    """Writes to standard error, if anyone is still listening."""
    with suppress(OSError, ValueError):
        for line in lines:
            print(for_terminal(line), file=sys.stderr, flush=True)


def _fail(code: int, message: str, hint: str | None = None) -> int:
    say(*f"error: {message}".split("\n"), *(f"hint: {hint}".split("\n") if hint else ()))
    return code


def _unexpected(error: Exception) -> int:
    if os.environ.get(_DEBUG):
        traceback.print_exception(error)
    if isinstance(error, OSError) and error.strerror:
        where = f": {error.filename}" if error.filename else ""
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        hint = "Free some space, or move TMPDIR and --cache-dir to another disk." if full else None
        return _fail(BAD_INPUT, f"{error.strerror}{where}.", hint)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    # Never 1, which a gate would read as a verdict on the library.
    return _fail(
        INCOMPLETE,
        f"headerlint itself failed: {error!r} at {frame.filename}:{frame.lineno}",
        f"This is a bug. Run again with {_DEBUG}=1 for the details to report.",
    )
