"""Builds one program against an installed package, with the real CMake or pkg-config."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from headerlint.errors import ToolchainError
from headerlint.frontend.compilers.process import OUTPUT, Exit, Runner
from headerlint.model.target import Entrance, Tool

_PROGRAMS = {Tool.CMAKE: ("cmake",), Tool.PKG_CONFIG: ("pkg-config", "pkgconf")}
_PROJECT = """\
cmake_minimum_required(VERSION 3.16...3.28)
project(consumer C CXX)
find_package("${PACKAGE}" CONFIG REQUIRED)
add_executable(consumer "${SOURCE}")
if(WITH_VARIABLES)
  string(TOUPPER "${PACKAGE}" UPPER)
  foreach(name "${PACKAGE}" "${UPPER}")
    target_include_directories(consumer PRIVATE ${${name}_INCLUDE_DIRS} ${${name}_INCLUDE_DIR})
    target_compile_options(consumer PRIVATE ${${name}_DEFINITIONS})
    target_link_libraries(consumer PRIVATE ${${name}_LIBRARIES} ${${name}_LIBRARY})
  endforeach()
else()
  target_link_libraries(consumer PRIVATE "${LINKED}")
endif()
"""
_FIRST_ERROR = re.compile(
    r"CMake Error[^\n]*\n((?:\s.*\n)+?)(?=\S|\Z)|^(.*(?:error:|undefined reference|cannot find).*)",
    re.MULTILINE,
)
_NOT_FOUND = re.compile(
    r"Could NOT find ([\w.+-]+)|package configuration file provided by\s+\"([^\"]+)\""
    r"|Package '([^']+)', required by|cannot find (-l[\w.+-]+)"
)
_LONGEST_MESSAGE = 400


@dataclass(frozen=True)
class Refusal:
    """Why a tool could not build the program."""

    step: str
    words: str
    """The tool's own."""
    absent: str = ""
    """The other package or library that it did not find."""
    is_answer: bool = True
    """False if the tool did not run to its end."""


def find_tool(tool: Tool | None) -> str:
    """The program for a tool; for None, the C++ compiler."""
    names = _PROGRAMS[tool] if tool else (os.environ.get("CXX") or "c++",)
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    raise ToolchainError(f"--consumer needs {names[0]}, which is not on PATH.", "Install it.")


@dataclass(frozen=True)
class Consumer:
    runner: Runner
    scratch: Path
    home: Path
    """Where the target's folder now lies."""
    prefixes: Sequence[Path]
    """The package's own first."""
    flags: Sequence[str]
    """Those that the user has asked for."""
    relocates: bool
    """A `.pc` file names the prefix that it was built for, so pkg-config must work it out."""

    def build(self, entrance: Entrance, source: str) -> Refusal | None:
        file = self.scratch / f"main{len(list(self.scratch.glob('main*')))}.cpp"
        file.write_bytes(os.fsencode(source))
        return (self._cmake if entrance.tool is Tool.CMAKE else self._pkg_config)(entrance, file)

    def _cmake(self, entrance: Entrance, source: Path) -> Refusal | None:
        cmake, project, build = find_tool(Tool.CMAKE), self.scratch / "use", self.scratch / "build"
        project.mkdir(exist_ok=True)
        (project / "CMakeLists.txt").write_text(_PROJECT)
        variables = {
            "PACKAGE": entrance.package,
            "LINKED": entrance.name,
            "WITH_VARIABLES": "" if entrance.is_target else "ON",
            "SOURCE": source.as_posix(),
            "CMAKE_BUILD_TYPE": "Release",
            "CMAKE_CXX_FLAGS": shlex.join(self.flags),
            "CMAKE_PREFIX_PATH": ";".join(each.as_posix() for each in self.prefixes),
        }
        options = (f"-D{name}={value}" for name, value in variables.items())
        said = self._run([cmake, "-S", project, "-B", build, "-Wno-dev", *options])
        return self._refusal("find_package", said) or self._refusal(
            "the build", self._run([cmake, "--build", build])
        )

    def _pkg_config(self, entrance: Entrance, source: Path) -> Refusal | None:
        module = os.path.normpath(self.home / entrance.place.path)
        options = ["--define-prefix"] if self.relocates else []
        options += ["--static"] if not entrance.is_main else []
        command = [find_tool(Tool.PKG_CONFIG), *options, "--print-errors", "--cflags", "--libs"]
        said = self._run([*command, "--", entrance.package], Path(module).parent)
        if refusal := self._refusal("pkg-config", said):
            return refusal
        printed = said.output.strip().rpartition("\n")[2]
        try:
            flags = shlex.split(printed)
        except ValueError:
            return Refusal("pkg-config", f"its output has a quote that is never closed: {printed}")
        compiled = self._run([find_tool(None), *self.flags, source, *flags, "-o", OUTPUT])
        return self._refusal("the build", compiled)

    def _run(self, command: Sequence[str | Path], *modules: Path) -> Exit:
        def below(*patterns: str) -> list[str]:
            found = (f for top in self.prefixes for each in patterns for f in top.glob(each))
            return list(map(str, found))

        libraries = below("lib", "lib64", "lib/*-linux-*")
        modules_in = below("lib*/pkgconfig", "lib/*/pkgconfig", "share/pkgconfig")
        paths = {"PKG_CONFIG_PATH": [*map(str, modules), *modules_in]}
        if not self.relocates:
            # A system's or a conda environment's compiler searches these unasked.
            paths |= {"CPATH": below("include", "include/*-linux-*"), "LIBRARY_PATH": libraries}
        variables = {name: os.pathsep.join(found) for name, found in paths.items() if found}
        # The linker looks here for what the shared libraries need.
        variables["LD_RUN_PATH"] = os.pathsep.join(libraries)
        return self.runner.run(list(map(str, command)), variables=variables)

    def _refusal(self, step: str, said: Exit) -> Refusal | None:
        if said.status == 0:
            return None
        found = _FIRST_ERROR.search(f"{said.output}\n")
        words = " ".join((found[1] or found[2] if found else said.output).split())
        for folder in (self.home, self.scratch):
            words = words.replace(f"{folder.as_posix()}/", "")
        absent = _NOT_FOUND.search(said.output)
        name = next(filter(None, absent.groups())) if absent else ""
        words = re.sub(r"\S*/cc\w{6}\.o: |main\d+\.cpp:\S* ", "", words)
        return Refusal(step, words[:_LONGEST_MESSAGE], name, said.status is not None)
