"""What a configured build would install, whichever tool configured it."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from headerlint.errors import TargetError
from headerlint.inputs.revisions import environment

_INCLUDE_FLAG = re.compile(r"(?:[-/]I|-isystem|[-/]external:I)(.*)")
_STANDARD_FLAG = re.compile(r"[-/]std[=:](?:c|gnu)\+\+\w\w")
_LAST_LINES = 12


@dataclass(frozen=True)
class Installed:
    """One file of an install rule."""

    source: Path
    destination: Path
    """Absolute, and so under the install prefix as a rule."""
    build_file: Path
    """The `CMakeLists.txt` or `meson.build` that has the rule."""
    link: str = ""
    """What it points to, if it is installed as a symbolic link."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    source: Path
    folder: Path
    prefix: Path
    files: tuple[Installed, ...]
    flags: tuple[str, ...] = ()
    """The words of all the build's compile commands."""
    found: tuple[Path, ...] = ()
    """The include folders of the packages that the build looked for."""
    inputs: tuple[Path, ...] = ()
    """The files that configuring read. Empty if the tool does not say."""
    stamp: Path
    """A file that is written whenever the folder is configured."""
    scripts: tuple[Path, ...] = ()
    """The build files whose rules run code that may install further files."""
    refresh: str
    """The command that configures the folder again."""

    def is_source(self, file: Path) -> bool:
        """Whether the file belongs to the checkout, and is not written by the build."""
        is_built = self.folder != self.source and file.is_relative_to(self.folder)
        return not is_built or self.source.is_relative_to(self.folder)

    @property
    def edited(self) -> list[Path]:
        """The inputs that have changed since the folder was configured."""
        configured = modified(self.stamp)
        own = (file for file in self.inputs if self.is_source(file))
        return [file for file in own if not 0 < modified(file) <= configured]

    @property
    def include_dirs(self) -> list[Path]:
        words, names = iter(self.flags), []
        for word in words:
            if flag := _INCLUDE_FLAG.fullmatch(word):
                names.append(flag[1] or next(words, ""))
        return [normal(self.folder / name) for name in dict.fromkeys(names)]

    @property
    def standards(self) -> list[str]:
        """The flags that choose a C++ standard."""
        return list(filter(_STANDARD_FLAG.fullmatch, dict.fromkeys(self.flags)))


class BuildSystem(Protocol):
    """What the modules `cmake` and `meson` both offer."""

    BUILD_FILE: str
    MARK: str
    """The file that makes a folder a build folder."""

    def source_of(self, folder: Path) -> Path: ...

    def read_plan(self, folder: Path) -> Plan: ...

    def configure(self, source: Path, folder: Path, arguments: Sequence[str]) -> None: ...

    def configure_like(self, model: Plan, source: Path, folder: Path) -> None:
        """Configures other sources of the same project with the options of `model`."""


def normal(path: str | Path) -> Path:
    return Path(os.path.normpath(path))


def modified(file: Path) -> int:
    """When the file was last written; 0 if it does not exist."""
    try:
        return file.stat().st_mtime_ns
    except OSError:
        return 0


def split_flags(lines: Iterable[str]) -> Iterator[str]:
    """Splits each distinct command line into words. One that no shell would take gives none."""
    for line in dict.fromkeys(lines):
        try:
            yield from shlex.split(line, posix=os.name != "nt")
        except ValueError:
            continue


def check_not_moved(folder: Path, recorded: Path, source: Path) -> None:
    """Refuses a build folder whose absolute paths no longer hold."""
    hint = "Configure the project in a new folder, or give its checkout with --configure."
    if os.path.realpath(folder) != os.path.realpath(recorded):
        raise TargetError(f"The build folder {folder} was configured as {recorded}.", hint)
    if not os.path.isdir(source):
        raise TargetError(f"The sources of the build folder {folder} are gone: {source}.", hint)


def run_tool(program: str, arguments: Sequence[str | Path]) -> None:
    """Runs `cmake` or `meson`, and reports a failure in the tool's own words."""
    if not (found := shutil.which(program)):
        raise TargetError(f"Cannot configure the project: {program} is not on PATH.")
    done = subprocess.run(
        [found, *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=environment(),
        check=False,
    )
    if done.returncode:
        said = done.stderr if "Error" in done.stderr else done.stdout + done.stderr
        error = re.search(r"^.*(?:CMake Error|ERROR:)", said, re.MULTILINE)
        lines = said[error.start() if error else 0 :].split("\n")
        shown = lines[:_LAST_LINES] if error else lines[-_LAST_LINES:]
        raise TargetError(
            f"{program} could not configure the project: {' '.join(' '.join(shown).split())}",
            "Options for it go in --configure-arg, or in a build folder of your own.",
        )
