"""A setup as the command line of a plain clang++, and the environment that would change it."""

import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

from headerlint.errors import SettingsError
from headerlint.model.setup import Language, Setup
from headerlint.toolchain.bundle import BUILTINS, LLVM_RELEASE

LEAKING_VARIABLES = (
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "OBJC_INCLUDE_PATH",
    "OBJCPLUS_INCLUDE_PATH",
    "CCC_OVERRIDE_OPTIONS",
    "SDKROOT",
)
"""Clang obeys these even under `-nostdinc`, so whatever starts it must unset them."""
# The release of the bundled libclang comes first, because it is the surest to agree.
_NAMES = (f"clang++-{LLVM_RELEASE}", "clang++", *(f"clang++-{n}" for n in range(30, 15, -1)))


def leaks() -> list[str]:
    """The leaking variables that are set in this process."""
    return [name for name in LEAKING_VARIABLES if os.environ.get(name)]


def find_clang() -> str | None:
    return next(filter(shutil.which, _NAMES), None)


def clang_command(
    setup: Setup, header: Path, language: Language, compiler: str | None = None
) -> tuple[str, ...]:
    """Compiles a file that holds nothing but an include of `header`."""
    program = compiler or find_clang() or "clang++"
    # A view is gone by the time that the command is run.
    setup = replace(setup, search=tuple(replace(d, path=d.view_of or d.path) for d in setup.search))
    if own := _builtin_headers(program):
        # Intrinsics headers work only with the release of clang that they came with.
        search = (replace(d, path=own) if d.label == BUILTINS else d for d in setup.search)
        setup = replace(setup, search=tuple(search))
    elif compiler:
        raise SettingsError(
            f"'{compiler}' is no clang that can be run here.",
            "Only clang takes a config's target. For GCC, use `headerlint check --confirm-with`.",
        )
    unset = [word for name in leaks() for word in ("-u", name)]
    return (
        *(("env", *unset) if unset and os.name == "posix" else ()),
        *(program, "-fsyntax-only", *setup.command(language)),
        *("-include", str(header), "-x", language.value, os.devnull),
    )


def _builtin_headers(program: str) -> Path | None:
    try:
        answer = subprocess.run(
            [program, "-print-resource-dir"], capture_output=True, timeout=30, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    folder = Path(os.fsdecode(answer.stdout).strip(), "include")
    return folder if folder.is_absolute() and folder.is_dir() else None
