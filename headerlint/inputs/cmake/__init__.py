"""What a library's installed CMake files ask of the code that uses it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from headerlint.inputs.cmake.expressions import generate
from headerlint.inputs.cmake.package import Imported, Package
from headerlint.inputs.usage import Usage

_CONFIG = re.compile(r"(.*?)[-_]?config\.cmake", re.IGNORECASE)
_EXPORTS = re.compile(r"(.*?)[-_]?(?:targets|exports?)\.cmake", re.IGNORECASE)
_VARIANT = re.compile(r"static|header[-_]?only", re.IGNORECASE)
_SYSTEMS = {
    "Linux": {"UNIX": "1", "LINUX": "1", "CMAKE_CXX_COMPILER_ID": "GNU"},
    "Darwin": {"UNIX": "1", "APPLE": "1", "CMAKE_CXX_COMPILER_ID": "AppleClang"},
    "Windows": {"WIN32": "1", "MSVC": "1", "CMAKE_CXX_COMPILER_ID": "MSVC"},
}


def read_cmake(files: Sequence[Path], system: str, usage: Usage) -> None:
    """Adds what the packages among `files` declare for a user on `system`."""
    variables = {"CMAKE_SYSTEM_NAME": system, "CMAKE_VERSION": "3.28.0", **_SYSTEMS[system]}
    readable = frozenset(files)
    seen: set[Path] = set()
    # An export file that no config file includes is a package of its own.
    for pattern in (_CONFIG, _EXPORTS):
        for file in files:
            if (named := pattern.fullmatch(file.name)) and file not in seen:
                package = Package(readable, variables)
                package.read(file)
                seen |= package.seen
                _add_package(package, named[1], file, usage)


def _add_package(package: Package, name: str, file: Path, usage: Usage) -> None:
    for target in _usual_targets(package.targets, name):
        for key, values in target.properties.items():
            for text, place in values:
                items = [i for i in generate(text, package.variables).split(";") if i]
                _add_property(key, items, place, usage)
    # Packages that predate imported targets declare their flags in variables.
    if not package.targets:
        for variable, text in package.variables.items():
            if variable.upper() in (f"{name.upper()}_INCLUDE_DIRS", f"{name.upper()}_INCLUDE_DIR"):
                usage.folders += map(Path, text.split(";"))
            elif variable.upper() in (f"{name.upper()}_DEFINITIONS", f"{name.upper()}_CXX_FLAGS"):
                usage.add_flags(re.split(r"[;\s]+", text), (file, 0))


def _add_property(key: str, items: list[str], place: tuple[Path, int], usage: Usage) -> None:
    match key:
        case "INTERFACE_COMPILE_DEFINITIONS":
            usage.add_flags([f"-D{item.removeprefix('-D')}" for item in items], place)
        case "INTERFACE_COMPILE_OPTIONS":
            for item in items:
                split = item.startswith("SHELL:") or " -" in item
                usage.add_flags(item.removeprefix("SHELL:").split() if split else [item], place)
        case "INTERFACE_INCLUDE_DIRECTORIES" | "INTERFACE_SYSTEM_INCLUDE_DIRECTORIES":
            usage.folders += map(Path, items)
        case "CXX_STANDARD":
            usage.add_flags([f"-std=c++{item}" for item in items], place)
        case "INTERFACE_COMPILE_FEATURES":
            for item in items:
                usage.add_minimum(item.replace("cxx_std_", "c++"))


def _usual_targets(targets: Mapping[str, Imported], package: str) -> list[Imported]:
    """The targets that most users link, without static variants and sets of optional flags."""
    plain = [name for name in targets if not _VARIANT.search(name)] or list(targets)
    pending = [
        name
        for name in plain
        if targets[name].kind != "INTERFACE"
        or "INTERFACE_INCLUDE_DIRECTORIES" in targets[name].properties
        or name.rpartition("::")[2].lower() == package.lower()
        or len(targets) == 1
    ]
    usual: dict[str, Imported] = {}
    for name in pending:
        if name in targets and name not in usual:
            usual[name] = targets[name]
            for text, _ in targets[name].properties.get("INTERFACE_LINK_LIBRARIES", ()):
                pending += text.split(";")
    return list(usual.values())
