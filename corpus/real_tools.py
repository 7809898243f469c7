"""Asks the real CMake and pkgconf what each module and target of a package gives its users."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from headerlint.checks.link.libraries import link_name
from headerlint.inputs.prefixes import prefix_of
from headerlint.model.target import Entrance, Target, Tool

# A package that is not in the prefix counts as found, and gives no flags.
_PROVIDER = """
macro(provide method name)
  if(NOT "${name}" IN_LIST OWN)
    set(${name}_FOUND TRUE)
    string(TOUPPER "${name}" upper)
    set(${upper}_FOUND TRUE)
  endif()
endmacro()
cmake_language(SET_DEPENDENCY_PROVIDER provide SUPPORTED_METHODS FIND_PACKAGE)
"""
_PROJECT = """
cmake_minimum_required(VERSION 3.24)
project(user C CXX)
find_package(${PACKAGE} CONFIG REQUIRED)
get_directory_property(every IMPORTED_TARGETS)
set(number 0)
foreach(target IN LISTS every)
  get_target_property(linked ${target} INTERFACE_LINK_LIBRARIES)
  get_target_property(old ${target} IMPORTED_LINK_INTERFACE_LIBRARIES_RELEASE)
  string(REGEX MATCHALL "[A-Za-z0-9_.+-]+(::[A-Za-z0-9_.+-]+)+" others "${linked};${old}")
  foreach(other IN LISTS others)
    if(NOT TARGET ${other})
      add_library(${other} INTERFACE IMPORTED)
    endif()
  endforeach()
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "EXECUTABLE|MODULE")
    math(EXPR number "${number} + 1")
    add_executable(user${number} main.cpp)
    target_link_libraries(user${number} ${target})
    file(APPEND "${CMAKE_BINARY_DIR}/users" "user${number} ${target}\\n")
  endif()
endforeach()
"""
_REQUIRES = re.compile(r"Package '([^']+)', required by")
_MOST_STUBS = 40


@dataclass(frozen=True)
class Given:
    """What a user's compiler and linker get."""

    folders: frozenset[str]
    """Those inside the package, relative to it."""
    macros: frozenset[str]
    libraries: frozenset[str]
    """As `-l` would name them, since CMake writes a system's libraries so."""


class RefusedError(Exception):
    """The tool could not read the package."""


def ours(entrance: Entrance, target: Target) -> Given:
    return _given(map(str, entrance.folders), entrance.defines, entrance.libraries, target.folder)


def theirs(target: Target, home: Path, work: Path) -> dict[tuple[Tool, str], Given]:
    """By tool and name, for the copy of the target at `home`."""
    found = {}
    files = [home / path for path in target.package_files]
    for module in (file for file in files if file.suffix == ".pc"):
        found[Tool.PKG_CONFIG, module.stem] = _pkgconf(module, files, home, work)
    configs = [file for file in files if file.suffix == ".cmake"]
    cased = {
        each.package.lower(): each.package for each in target.entrances if each.tool is Tool.CMAKE
    }
    names = {re.sub(r"(?:-c|C)onfig$", "", file.stem): file for file in configs}
    packages = {cased.get(name, name): file for name, file in names.items()}
    for package, file in packages.items():
        for name, given in _cmake(package, list(packages), prefix_of(file), home, work).items():
            found[Tool.CMAKE, name] = given
    return found


def _pkgconf(module: Path, files: Iterable[Path], home: Path, work: Path) -> Given:
    (stubs := work / "stubs").mkdir(exist_ok=True)
    folders = dict.fromkeys([module.parent, *(file.parent for file in files), stubs])
    environment = os.environ | {"PKG_CONFIG_LIBDIR": os.pathsep.join(map(str, folders))}
    environment["PKG_CONFIG_PATH"] = ""
    command = ["pkgconf", "--keep-system-cflags", "--cflags", "--libs", module.stem]
    for _ in range(_MOST_STUBS):
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        if not done.returncode:
            return _from_words(shlex.split(done.stdout), home)
        exact = re.findall(r"requires '(\S+) = (\S+)'|requirement '(\S+) = (\S+)'", done.stderr)
        absent = dict.fromkeys(_REQUIRES.findall(done.stderr), "9999")
        absent |= {a or c: b or d for a, b, c, d in exact}
        if not absent:
            break
        for name, version in absent.items():
            (stubs / f"{name}.pc").write_text(f"Name: -\nDescription: -\nVersion: {version}\n")
    raise RefusedError(done.stderr)


def _cmake(package: str, own: list[str], prefix: Path, home: Path, work: Path) -> dict[str, Given]:
    project, build = work / "project", work / "build"
    project.mkdir(exist_ok=True)
    for name, text in ("CMakeLists.txt", _PROJECT), ("provider.cmake", _PROVIDER), ("main.cpp", ""):
        (project / name).write_text(text)
    (users := build / "users").unlink(missing_ok=True)
    options = [f"-DPACKAGE={package}", f"-DOWN={';'.join(own)}", f"-DCMAKE_PREFIX_PATH={prefix}"]
    options += [f"-DCMAKE_PROJECT_TOP_LEVEL_INCLUDES={project / 'provider.cmake'}"]
    options += ["-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CXX_FLAGS_RELEASE=", "-GUnix Makefiles"]
    command = ["cmake", "-S", str(project), "-B", str(build), "-Wno-dev", *options]
    if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
        raise RefusedError(done.stderr)
    found = {}
    for user, name in map(str.split, users.read_text().splitlines() if users.exists() else ()):
        texts = (build / f"CMakeFiles/{user}.dir" / file for file in ("flags.make", "link.txt"))
        words = shlex.split(" ".join(file.read_text() for file in texts), comments=True)
        found[name] = _from_words([w for w in words if not w.endswith(("c++", ".o"))], home)
    return found


def _from_words(words: list[str], home: Path) -> Given:
    joined = shlex.split(re.sub(r"(?:^| )(?:-isystem|-idirafter|-I) ", " -I", shlex.join(words)))
    return _given(
        (word[2:] for word in joined if word.startswith("-I")),
        (word[2:] for word in joined if word.startswith("-D")),
        (word for word in joined if word.startswith(("-l", "/"))),
        home,
    )


def _given(folders: Iterable[str], macros: Iterable[str], files: Iterable[str], top: Path) -> Given:
    paths = (Path(os.path.normpath(folder)) for folder in folders)
    inside = (path for path in paths if path.is_relative_to(top) and path.is_dir())
    return Given(
        frozenset(path.relative_to(top).as_posix() for path in inside),
        frozenset(macros),
        frozenset(link_name(file.removeprefix("-l")) for file in files),
    )
