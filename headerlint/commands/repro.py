"""A plain compiler command that does what a check does with one header."""

import os
import re
import tempfile
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from headerlint.context.choices import choose_setups
from headerlint.context.copy import Copy
from headerlint.context.run import Run, Source, open_run
from headerlint.cxx.spellings import looks_like_cxx
from headerlint.errors import SettingsError, TargetError
from headerlint.model.setup import Language, Setup
from headerlint.model.target import Target
from headerlint.settings import Settings
from headerlint.toolchain.driver import clang_command


def repro(
    source: Source,
    header: str,
    settings: Settings,
    *,
    compiler: str | None = None,
    unpack_to: Path | None = None,
) -> tuple[dict[str, tuple[str, ...]], Path | None]:
    """The command of each config, and where an archive's headers were left for them to read."""
    with open_run(source, replace(settings, only=(), exclude=(), link=False)) as run:
        header = _find(header, run.target)
        copy, kept = _unpack(run, unpack_to) if run.target.temporary else (None, None)
        file = (copy or run.target).files[header]
        commands = {}
        # The commands outlive this process, and so must the toolchain's copies that they name.
        for setup in choose_setups(run.target, run.profile, replace(settings, cache=True)):
            language = _language(run, setup, header)
            moved = copy.setup(setup) if copy else setup
            commands[setup.name] = clang_command(moved, file, language, compiler)
        return commands, kept


def _find(header: str, target: Target) -> str:
    """Takes a header as a report names it, as it is included, or by its path on disk."""
    name = re.sub(r"(?::\d+){1,2}:?$", "", header).replace("\\", "/")
    if name in target.files:
        return name
    places = {os.path.abspath(name), *(os.path.normpath(root / name) for root in target.roots)}
    for known, path in target.files.items():
        if str(path) in places:
            return known
    last = name.rpartition("/")[2]
    namesakes = [known for known in target.files if known.rpartition("/")[2] == last]
    close = get_close_matches(
        name, namesakes or target.headers, n=1, cutoff=0 if namesakes else 0.7
    )
    raise TargetError(
        f"{target.name} has no header '{header}'.",
        f"Did you mean '{close[0]}'?" if close else "Give its path under the include root.",
    )


def _language(run: Run, setup: Setup, header: str) -> Language:
    """The language in which a check compiles it. One with no sign of C++ is compiled to see."""
    if looks_like_cxx(run.context.names.text(header)):
        return Language.CXX
    return run.engine.record(setup, [header]).outcomes[header].language


def _unpack(run: Run, folder: Path | None) -> tuple[Copy, Path]:
    try:
        if folder and folder.exists() and any(folder.iterdir()):
            raise SettingsError(f"{folder} is not empty.", "Give --unpack-to a new folder.")
        kept = folder.absolute() if folder else Path(tempfile.mkdtemp(prefix="headerlint-repro-"))
        return Copy(run, kept), kept
    except OSError as error:
        raise SettingsError(f"Cannot unpack to {error.filename}: {error.strerror}.") from error
