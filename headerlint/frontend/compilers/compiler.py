"""One of the user's compilers: what it is, and how it is told a config."""

import os
import re
import shlex
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from headerlint.errors import SettingsError
from headerlint.frontend.compilers.process import FOR_HOST, OUTPUT, SOURCE, Exit, Runner
from headerlint.model.setup import Language, Origin, SearchDir, Setup, standard_title
from headerlint.toolchain import bundle
from headerlint.toolchain.platforms import Platform, platform_of_triple

_CANARY = "#include <stddef.h>\n#ifdef __cplusplus\n#include <cstddef>\n#endif\n"
_DEFINE = re.compile(r"^#define (\w+) ?(.*?)\r?$", re.MULTILINE)
_TARGET = re.compile(r"^Target: (\S+)", re.MULTILINE)
_SEARCH_LIST = re.compile(r"<\.\.\.> search starts here:(.*?)^End of", re.DOTALL | re.MULTILINE)
_COMPLAINT = re.compile(r"(?:error|fatal) *: (.*)")
_STANDARD = re.compile(r"--?std(?:=(.+))?")
_LONGEST_START = 60
_DRIVER_NAME = re.compile(r"(.*(?:\+\+|cc|clang))(?:-[\d.]+)?(?:\.exe)?")


class Family(StrEnum):
    GCC = "g++"
    CLANG = "clang++"
    NVCC = "nvcc"


_VERSION_MACROS = {
    Family.NVCC: "__CUDACC_VER_MAJOR__",
    Family.CLANG: "__clang_major__",
    Family.GCC: "__GNUC__",
}
_PLAIN_OUTPUT = {
    Family.GCC: (
        "-fmessage-length=0",
        "-fdiagnostics-color=never",
        "-fno-diagnostics-show-caret",
        "-fmax-errors=50",
    ),
    Family.CLANG: (
        "-fmessage-length=0",
        "-fno-color-diagnostics",
        "-fno-caret-diagnostics",
        "-fno-spell-checking",
        "-ferror-limit=50",
    ),
    Family.NVCC: (),
}


@dataclass(frozen=True, kw_only=True)
class Compiler:
    name: str
    """With its major version, such as `g++ 15`."""
    command: tuple[str, ...]
    """Without its `-std` options."""
    standards: tuple[str, ...]
    """What those name. They win over the config's."""
    family: Family
    machine: str
    stdlib: str
    folders: tuple[Path, ...]
    """Where it looks for system headers."""
    identity: str
    """Changes when the program or its predefined macros do."""

    @classmethod
    def find(cls, spelled: str, option: str, timeout: float = _LONGEST_START) -> "Compiler":
        """Identifies a program with any options of its own, as the user gave it to `option`."""
        command, standards = _without_standards(_command(spelled, option))
        runner = Runner(timeout=min(max(timeout, 1), _LONGEST_START))
        said = runner.run((*command, "--version"))
        is_nvcc = "Cuda compiler" in said.output
        listing = (
            ("-x", "cu", "-Xcompiler", "-dM,-v", SOURCE) if is_nvcc else ("-dM", "-v", "-xc++", "-")
        )
        if said.status is not None:
            said = runner.run((*command, "-E", *listing), _CANARY)
        macros = dict(_DEFINE.findall(said.output))
        family = next((each for each, macro in _VERSION_MACROS.items() if macro in macros), None)
        machine = _TARGET.search(said.output)
        if said.status != 0 or family is None or machine is None:
            raise SettingsError(
                f"{option}: '{spelled}' does not work as a C++ compiler: {complaint(said)}.",
                "It must be nvcc, or take the options of GCC, as g++ and clang++ do.",
            )
        # Behind a wrapper such as ccache, the compiler is a later word.
        programs = (os.path.basename(word) for word in command if not word.startswith("-"))
        drivers = (found[1] for name in programs if (found := _DRIVER_NAME.fullmatch(name)))
        program = os.stat(command[0])
        return cls(
            name=f"{next(drivers, family.value)} {macros[_VERSION_MACROS[family]]}",
            command=command,
            standards=standards,
            family=family,
            # With -m32, GCC still names its default target.
            machine=machine[1].replace("x86_64", "i686") if "__i386__" in macros else machine[1],
            stdlib="libc++" if "_LIBCPP_VERSION" in macros else "libstdc++",
            folders=search_list(said.output),
            identity=repr((command, program.st_size, program.st_mtime_ns, sorted(macros.items()))),
        )


def find_compilers(spellings: Sequence[str], timeout: float) -> list[Compiler]:
    """Identifies the compilers of `--compiler`, each with a name of its own."""
    found = {spelled: Compiler.find(spelled, "--compiler", timeout) for spelled in spellings}
    named = Counter(compiler.name for compiler in found.values())
    return [
        each if named[each.name] == 1 else replace(each, name=f"{each.name} ({spelled})")
        for spelled, each in found.items()
    ]


class UnfitError(Exception):
    """The compiler cannot stand for a config. The text says why."""


class Invocation:
    """A compiler under one config: with the target's folders and flags, and its own libraries."""

    def __init__(self, compiler: Compiler, setup: Setup) -> None:
        """Tries the config's options, and raises `UnfitError` if the compiler cannot take them."""
        self.compiler = compiler
        for std in compiler.standards:
            setup = replace(setup, std=std) if "++" in std else replace(setup, c_std=std)
        self.setup = setup
        platform = platform_of_triple(setup.triple)
        if _platform(compiler.machine) != platform:
            raise UnfitError(f"it compiles for {compiler.machine}, not {setup.triple}")
        system = platform.system
        for_libclang = {*system.arguments, *system.libcxx_arguments, *bundle.LIBCXX_ARGUMENTS}
        self.flags = [word for word in setup.arguments if word not in for_libclang]
        self.dropped: list[str] = []
        """The config's options that this compiler does not know."""
        if self._try(self.flags).status != 0:
            self.dropped = self._unknown(self.flags)
            self.flags = [word for word in self.flags if word not in self.dropped]
            if (said := self._try(self.flags)).status != 0:
                raise UnfitError(f"it fails under the config's options: {complaint(said)}")

    @property
    def folders(self) -> list[SearchDir]:
        """The config's folders, less those that stand in for a compiler's own."""
        ours = (bundle.bundle_folder(), bundle.SHIMS)
        return [
            folder
            for folder in self.setup.search_for(Language.CXX)
            if folder.origin is not Origin.SYSTEM
            or not (
                folder.cxx_only
                or folder.label == bundle.BUILTINS
                or any(map(folder.path.is_relative_to, ours))
            )
        ]

    def check(self, language: Language) -> list[str]:
        """The command that tells whether a source compiles."""
        return self._command(language, self.flags, ["-fsyntax-only"])

    def warn(self, language: Language, warnings: Sequence[str]) -> list[str]:
        """The command that lists a source's warnings. The config's own flags win over these."""
        flags = [*warnings, *without_werror(self.flags)]
        if self.compiler.family is Family.GCC:
            # GCC follows the flow of control only in the functions for which it generates code.
            return self._command(language, flags, ["-S", "-fkeep-inline-functions", "-o", OUTPUT])
        if self.compiler.family is Family.NVCC:
            # The host compiler gets generated code, whose line markers are not standard.
            flags = [word for word in flags if "pedantic" not in word]
        return self._command(language, flags, ["-fsyntax-only"])

    def preprocess(self, language: Language, *options: str) -> list[str]:
        """The command that only preprocesses, without any file that the config forces in."""
        flags = without_werror(self.flags)
        while "-include" in flags:
            del flags[flags.index("-include") : flags.index("-include") + 2]
        return self._command(language, [*flags, *options], ["-E"])

    def _command(self, language: Language, flags: Sequence[str], action: list[str]) -> list[str]:
        family = self.compiler.family
        std = self.setup.std if language is Language.CXX else self.setup.c_std
        start, flags = self.compiler.command, [*flags, *_PLAIN_OUTPUT[family]]
        search = [
            word for each in self.folders for word in (self._option_for(each), str(each.path))
        ]
        if family is not Family.NVCC:
            return [*start, *search, f"-std={std}", *flags, *action, "-x", language.value, "-"]
        dialect = (
            ["-x", "c"]
            if language is Language.C
            else ["-x", "cu", f"-std={standard_title(std).lower()}"]
        )
        action = action if "-E" in action else ["-c", "-o", OUTPUT]
        return [*start, *dialect, *action, SOURCE, FOR_HOST, *search, *flags]

    def _option_for(self, folder: SearchDir) -> str:
        if folder.origin is not Origin.SYSTEM:
            return "-I"
        # A supplied folder must win over this machine's packages, but not replace the C library.
        has_libc = (folder.path / "stdio.h").exists()
        return "-idirafter" if has_libc and self.compiler.family is not Family.NVCC else "-isystem"

    def _try(self, flags: Sequence[str]) -> Exit:
        return Runner().run(self._command(Language.CXX, flags, ["-fsyntax-only"]), _CANARY)

    def _unknown(self, flags: Sequence[str]) -> list[str]:
        """The warning and dialect options that it refuses. Others decide what code is read."""
        if self._try([]).status != 0:
            return []
        optional = (word for word in flags if word.startswith(("-W", "-f")))
        strict = ["-Werror"] if "-Werror" in flags else []
        return [word for word in optional if self._try([*strict, word]).status != 0]


def without_werror(flags: Sequence[str]) -> list[str]:
    """The same warnings, none of them an error."""
    plain = (
        word.replace("-Werror=", "-W").replace("-pedantic-errors", "-pedantic") for word in flags
    )
    return [word for word in plain if word != "-Werror"]


def search_list(output: str) -> tuple[Path, ...]:
    """The include folders that a compiler lists under `-v`."""
    lines = "".join(_SEARCH_LIST.findall(output)[:1]).splitlines()
    folders = (line.strip() for line in lines if os.path.isdir(line.strip()))
    return tuple(dict.fromkeys(Path(os.path.realpath(folder)) for folder in folders))


def complaint(said: Exit) -> str:
    """Why a run of a compiler did not do what was asked."""
    if said.status is None:
        return said.output
    found = _COMPLAINT.search(said.output)
    return found[1].strip() if found else f"it stopped with status {said.status} and no error"


def _command(spelled: str, option: str) -> tuple[str, ...]:
    try:
        words = (
            [spelled] if os.path.isfile(spelled) else shlex.split(spelled, posix=os.name != "nt")
        )
    except ValueError as error:
        raise SettingsError(f"{option} {spelled}: {error}.") from error
    # On Windows the words keep their quotes.
    words = [word.strip('"') if os.name == "nt" else word for word in words]
    program = shutil.which(words[0]) if words else None
    if program is None:
        raise SettingsError(
            f"{option}: there is no program '{spelled}'.",
            "Name a compiler on the PATH, such as g++, or give its path.",
        )
    return (os.path.abspath(program), *words[1:])


def _without_standards(command: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The command without its `-std` options, and the standards that they name."""
    kept, standards, words = [], [], iter(command)
    for word in words:
        if found := _STANDARD.fullmatch(word):
            standards.append(found[1] or next(words, ""))
        else:
            kept.append(word)
    return tuple(kept), tuple(standards)


def _platform(machine: str) -> Platform | None:
    try:
        return platform_of_triple(machine)
    except SettingsError:
        return None
