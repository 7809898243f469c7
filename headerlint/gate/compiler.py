"""Runs one of the user's own compilers on a header."""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import psutil

from headerlint.errors import SettingsError
from headerlint.model.facts import Position
from headerlint.model.setup import Language, Origin, Setup

_PROBE_SECONDS = 60
_SEARCH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "DEPENDENCIES_OUTPUT")
_PLACE = re.compile(r"^(?P<path>[^\n]+?):(?P<line>\d+):(?:\d+:)? +(?P<text>.*)$", re.MULTILINE)
_ERROR = re.compile(r"(?:fatal )?error: (.*)")
_PORTABLE_FLAGS = ("-D", "-U", "-march=", "-mavx", "-msse", "-mfma", "-mf16c", "-fno-exceptions")
_ARCH_ALIASES = {"arm64": "aarch64", "amd64": "x86_64", "ppc64le": "powerpc64le"}
_SYSTEMS = ("musl", "android", "linux", "msvc", "mingw", "darwin", "macos", "windows")
_SYSTEM_ALIASES = {"darwin": "macos", "windows": "mingw"}


@dataclass(frozen=True, kw_only=True)
class CompilerVerdict:
    """The outcome of compiling one header."""

    compiles: bool | None
    """None if it gave no verdict; `first_error` then says why."""
    first_error: str = ""
    stopped_early: bool = False
    """It met a missing file, and read no further."""
    places: frozenset[Position] = frozenset()
    """The lines that its errors and their notes point to, with column 0."""
    errors: tuple[str, ...] = ()


@dataclass(frozen=True)
class Compiler:
    name: str
    command: tuple[str, ...]
    machine: str
    stdlib: str

    @classmethod
    def find(cls, name: str) -> "Compiler":
        """`name` is a program that takes GCC's options, with any options of its own."""
        try:
            words = [name] if os.path.isfile(name) else shlex.split(name, posix=os.name != "nt")
        except ValueError as error:
            raise SettingsError(f"--confirm-with {name}: {error}.") from error
        program = shutil.which(words[0]) if words else None
        if program is None:
            raise SettingsError(
                f"--confirm-with: there is no program '{name}'.",
                "Name a compiler on the PATH, such as g++, or give its path.",
            )
        command = (os.path.abspath(program), *words[1:])
        _, machine = _run((*command, "-dumpmachine"), "", _PROBE_SECONDS)
        canary = (*command, "-x", "c++", "-E", "-dM", "-")
        code, macros = _run(canary, "#include <cstddef>\n", _PROBE_SECONDS)
        if code != 0 or "__cplusplus" not in macros:
            said = next(iter(_ERROR.findall(macros)), "it does not preprocess <cstddef>")
            raise SettingsError(
                f"--confirm-with: '{name}' does not work as a C++ compiler: {said}.",
                "It must take the options of GCC, as g++ and clang++ do.",
            )
        stdlib = "libc++" if "_LIBCPP_VERSION" in macros else "libstdc++"
        return cls(name, command, machine.strip(), stdlib)

    def objection(self, setup: Setup) -> str | None:
        """Why this compiler cannot reproduce the config; None if it can."""
        if _platform(self.machine) != _platform(setup.triple):
            return f"it compiles for {self.machine}, not {setup.triple}"
        code, said = _run(self._command(setup, Language.CXX), "", _PROBE_SECONDS)
        if code != 0:
            return f"it refuses the config's options: {next(iter(_ERROR.findall(said)), said)}"
        return None

    def compile(
        self, header: str, setup: Setup, language: Language, timeout: float
    ) -> CompilerVerdict:
        code, said = _run(self._command(setup, language), f"#include <{header}>\n", timeout)
        if code == 0:
            return CompilerVerdict(compiles=True)
        if code is None:
            return CompilerVerdict(compiles=None, first_error=f"it took over {timeout:g} seconds")
        roots = [folder.path for folder in setup.search if folder.origin is Origin.LIBRARY]
        places, errors = set(), []
        for match in _PLACE.finditer(said):
            path = _relative(match["path"], roots)
            places.add(Position(path, int(match["line"]), 0))
            if error := _ERROR.match(match["text"]):
                errors.append(f"{path}:{match['line']}: {error[1]}")
        if not errors or "internal compiler error" in said:
            return CompilerVerdict(compiles=None, first_error=f"it stopped with status {code}")
        return CompilerVerdict(
            compiles=False,
            first_error=errors[0],
            stopped_early="fatal error:" in said,
            places=frozenset(places),
            errors=tuple(errors),
        )

    def _command(self, setup: Setup, language: Language) -> tuple[str, ...]:
        """Uses the target's include paths and macros, and the compiler's own standard libraries."""
        std = setup.std if language is Language.CXX else setup.c_std
        words = [*self.command, "-fsyntax-only", "-w", f"-std={std}", "-x", language.value]
        words += (
            flag
            for flag in setup.arguments
            if flag.startswith(_PORTABLE_FLAGS) and not flag[2:].startswith(("_LIBCPP_", "__GLIBC"))
        )
        for folder in setup.search_for(language):
            if folder.origin is not Origin.SYSTEM:
                words += ["-I", str(folder.path)]
            elif folder.label.startswith(("python", "cuda", "sdk")):
                words += ["-isystem", str(folder.path)]
        return (*words, "-")


def _platform(triple: str) -> tuple[str, str]:
    arch = triple.partition("-")[0]
    system = next((name for name in _SYSTEMS if name in triple), triple.rpartition("-")[2])
    return _ARCH_ALIASES.get(arch, arch), _SYSTEM_ALIASES.get(system, system)


def _relative(path: str, roots: list[Path]) -> str:
    """The path as findings spell it. A file outside the target becomes `<name>`."""
    file = Path(os.path.normpath(path))
    holders = [root for root in roots if file.is_relative_to(root)]
    if not holders:
        return f"<{file.name}>"
    return file.relative_to(min(holders, key=lambda root: len(root.parts))).as_posix()


def _run(command: tuple[str, ...], source: str, timeout: float) -> tuple[int | None, str]:
    """The exit status, None after a timeout, and all that the program printed."""
    environment = {k: v for k, v in os.environ.items() if k not in _SEARCH_VARIABLES}
    try:
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**environment, "LC_ALL": "C"},
        )
    except OSError as error:
        raise SettingsError(f"Cannot run {command[0]}: {error.strerror}.") from error
    with process:
        try:
            output, _ = process.communicate(os.fsencode(source), timeout)
        except subprocess.TimeoutExpired:
            return None, ""
        finally:
            if process.poll() is None:
                _stop(process.pid)
    return process.returncode, os.fsdecode(output)


def _stop(pid: int) -> None:
    """Kills the driver and its children, since `cc1plus` would otherwise keep running."""
    with contextlib.suppress(psutil.Error):
        driver = psutil.Process(pid)
        for process in (*driver.children(recursive=True), driver):
            with contextlib.suppress(psutil.Error):
                process.kill()
