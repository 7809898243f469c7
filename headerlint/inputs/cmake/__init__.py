"""What a library's installed CMake files ask of the code that uses it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from headerlint.inputs.cmake.expressions import generate
from headerlint.inputs.cmake.package import Imported, Package
from headerlint.inputs.prefixes import is_absolute, prefix_of
from headerlint.inputs.usage import INCLUDE_FOLDER, Line, Reference, Usage
from headerlint.model.graph import walk

_CONFIG = re.compile(r"(.*?)[-_]?config\.cmake", re.IGNORECASE)
_EXPORTS = re.compile(r"(.*?)[-_]?(?:targets|exports?)\.cmake", re.IGNORECASE)
_FINDABLE = re.compile(r"(.+)(?:-c|C)onfig\.cmake")
_TARGET = re.compile(r"[\w.+-]+(?:::[\w.+-]+)+")
_LIBRARY = re.compile(r"(?:-l)?(\w[\w.+-]*)")
_ROLES = {
    "INTERFACE_INCLUDE_DIRECTORIES": INCLUDE_FOLDER,
    "INTERFACE_LINK_LIBRARIES": "library",
    "INTERFACE_SOURCES": "source file",
    "IMPORTED_LOCATION": "file",
    "IMPORTED_IMPLIB": "library",
}
_VARIANT = re.compile(r"static|header[-_]?only", re.IGNORECASE)
_SYSTEMS = {
    "Linux": {"UNIX": "1", "LINUX": "1", "CMAKE_CXX_COMPILER_ID": "GNU"},
    "Darwin": {"UNIX": "1", "APPLE": "1", "CMAKE_CXX_COMPILER_ID": "AppleClang"},
    "Windows": {"WIN32": "1", "MSVC": "1", "CMAKE_CXX_COMPILER_ID": "MSVC"},
}


def read_cmake(files: Sequence[Path], system: str, usage: Usage) -> None:
    """Adds what the packages among `files` declare for a user on `system`."""
    readable = frozenset(files)
    seen: set[Path] = set()
    # An export file that no config file includes is a package of its own.
    for pattern in (_CONFIG, _EXPORTS):
        for file in files:
            if (named := pattern.fullmatch(file.name)) and file not in seen:
                package = Package(readable, {"CMAKE_SYSTEM_NAME": system, **_SYSTEMS[system]})
                package.read(file)
                seen |= package.seen
                _add_flags(package, named[1], file, usage)
                _add_entrances(package, named[1] if _is_findable(file) else "", file, usage)
                if _is_findable(file):
                    usage.package_files.append(file)
                    _add_references(package, named[1], usage)
            if named:
                usage.provides.add(named[1])


def _is_findable(file: Path) -> bool:
    """Whether `find_package` starts from it. Another file may rely on what its includer did."""
    if not (named := _FINDABLE.fullmatch(file.name)):
        return False
    folders = [part.lower() for part in file.parent.relative_to(prefix_of(file)).parts]
    return folders == ["cmake"] or any(name.startswith(named[1].lower()) for name in folders)


def _add_flags(package: Package, name: str, file: Path, usage: Usage) -> None:
    variables = package.variables.values
    usage.needs = {**package.needs, **usage.needs}
    for target in _usual_targets(package.targets, name):
        for key, values in target.properties.items():
            for value in values if key.startswith(("INTERFACE_", "CXX_")) else ():
                _add_property(key, generate(value.text, variables), value.line, usage)
    # Packages that predate imported targets declare their flags in variables.
    if not package.targets:
        for variable, text in variables.items():
            if variable.upper() in (f"{name.upper()}_INCLUDE_DIRS", f"{name.upper()}_INCLUDE_DIR"):
                usage.folders += ((folder, file) for folder in text.split(";"))
            elif variable.upper() in (f"{name.upper()}_DEFINITIONS", f"{name.upper()}_CXX_FLAGS"):
                usage.add_flags(re.split(r"[;\s]+", text), (file, 0))


def _add_entrances(package: Package, name: str, file: Path, usage: Usage) -> None:
    for title, imported in package.targets.items():
        if imported.kind in ("", "EXECUTABLE", "MODULE"):
            continue
        own = Usage()
        for target in _with_linked(package.targets, [title]).values():
            for key, values in target.properties.items():
                for value in values:
                    items = generate(value.text, package.variables.values)
                    _add_property(key, items, value.line, own)
                    own.libraries += items if key.startswith("IMPORTED_LOCATION") else ()
        usage.entrances.append((title, name, (file, 1), own))


def _add_property(key: str, items: list[str], line: Line, usage: Usage) -> None:
    match key:
        case "INTERFACE_COMPILE_DEFINITIONS":
            usage.add_flags([f"-D{item.removeprefix('-D')}" for item in items], line)
        case "INTERFACE_COMPILE_OPTIONS":
            for item in items:
                split = item.startswith("SHELL:") or " -" in item
                usage.add_flags(item.removeprefix("SHELL:").split() if split else [item], line)
        case "INTERFACE_INCLUDE_DIRECTORIES" | "INTERFACE_SYSTEM_INCLUDE_DIRECTORIES":
            usage.folders += ((folder, line[0]) for folder in items)
        case "INTERFACE_LINK_LIBRARIES" if "OpenMP::OpenMP_CXX" in items:
            usage.add_flags(["-fopenmp"], line)
        case "CXX_STANDARD":
            usage.add_flags([f"-std=c++{item}" for item in items], line)
        case "INTERFACE_COMPILE_FEATURES":
            for item in items:
                usage.add_minimum(item.replace("cxx_std_", "c++"))


def _add_references(package: Package, name: str, usage: Usage) -> None:
    """Adds the paths, targets and libraries that the package's targets name."""
    usage.paths += package.paths
    main = _main_targets(package.targets, name)
    for title, target in package.targets.items():
        for key, values in target.properties.items():
            # An export file looks for the files of all its targets as soon as it is read.
            only_for = "" if title in main or key.startswith("IMPORTED_") else title
            role = next((role for start, role in _ROLES.items() if key.startswith(start)), None)
            for value in values if role else ():
                sure = value.sure and key not in package.unsure_properties
                for item in generate(value.text, package.variables.values, linking=True):
                    reference = Reference(item, role or "", value.line, only_for)
                    if sure and is_absolute(item):
                        usage.paths.append(reference)
                    elif key != "INTERFACE_LINK_LIBRARIES" or item in package.targets:
                        continue
                    elif sure and _TARGET.fullmatch(item) and not package.may_define(item):
                        usage.undefined_targets.append(reference)
                    elif library := _LIBRARY.fullmatch(item):
                        usage.needs.setdefault(f"-l{library[1]}", value.line)


def _usual_targets(targets: Mapping[str, Imported], package: str) -> list[Imported]:
    """The targets that most users link, without static variants and sets of optional flags."""
    plain = [name for name in targets if not _VARIANT.search(name)] or list(targets)
    usual = [
        name
        for name in plain
        if targets[name].kind not in ("INTERFACE", "EXECUTABLE")
        or "INTERFACE_INCLUDE_DIRECTORIES" in targets[name].properties
        or name.rpartition("::")[2].lower() == package.lower()
        or len(targets) == 1
    ]
    return list(_with_linked(targets, usual).values())


def _main_targets(targets: Mapping[str, Imported], package: str) -> dict[str, Imported]:
    """Those that have the package's name, and what they link; all, if none has."""
    own = re.compile(rf"(?i)(?:.*::)?(?:lib)?{re.escape(package)}(?:[-_](?:shared|static))?")
    return _with_linked(targets, list(filter(own.fullmatch, targets)) or list(targets))


def _with_linked(targets: Mapping[str, Imported], names: list[str]) -> dict[str, Imported]:
    def linked(name: str) -> list[str]:
        values = targets[name].properties.get("INTERFACE_LINK_LIBRARIES", ())
        return [item for value in values for item in value.text.split(";") if item in targets]

    return {name: targets[name] for name, _ in walk(names, linked)}
