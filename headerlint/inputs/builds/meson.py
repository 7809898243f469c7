"""Reads a Meson build folder, from the introspection files that Meson keeps in it."""

import configparser
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from headerlint.errors import TargetError
from headerlint.inputs.builds.plan import Installed, Plan, check_not_moved, normal, run_tool
from headerlint.model.files import read_text

T = TypeVar("T")

BUILD_FILE = "meson.build"
MARK = "meson-private/coredata.dat"

_INFO = "meson-info"


@dataclass(frozen=True)
class _Directories:
    source: str
    build: str


@dataclass(frozen=True)
class _Info:
    directories: _Directories
    error: bool = False


@dataclass(frozen=True)
class _Option:
    name: str
    section: str
    value: object


@dataclass(frozen=True)
class _Excluded:
    exclude_dirs: tuple[str, ...] = ()
    exclude_files: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Compile:
    language: str = ""
    parameters: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Target:
    target_sources: tuple[_Compile, ...] = ()


@dataclass(frozen=True)
class _Dependency:
    compile_args: tuple[str, ...] = ()


def source_of(folder: Path) -> Path:
    return normal(_read(folder, _INFO, _Info).directories.source)


def read_plan(given: Path) -> Plan:
    info = _read(given, _INFO, _Info)
    if info.error:
        raise _unfinished(given, "its last setup failed")
    folder, source = normal(info.directories.build), normal(info.directories.source)
    check_not_moved(given, folder, source)
    options = {each.name: each.value for each in _read(given, "intro-buildoptions", list[_Option])}
    inputs = tuple(map(normal, _read(given, "intro-buildsystem_files", list[str])))
    compiles = [
        each.parameters
        for target in _read(given, "intro-targets", list[_Target])
        for each in target.target_sources
        if each.language
    ]
    compiles += (
        each.compile_args for each in _read(given, "intro-dependencies", list[_Dependency])
    )
    return Plan(
        source=source,
        folder=folder,
        prefix=normal(str(options.get("prefix", "/usr/local"))),
        files=tuple(_installed(folder, source, frozenset(inputs))),
        flags=tuple(word for words in dict.fromkeys(compiles) for word in words),
        inputs=inputs,
        stamp=folder / _INFO / f"{_INFO}.json",
        refresh=f"meson setup --reconfigure {given} {source}",
    )


def configure(source: Path, folder: Path, arguments: Sequence[str]) -> None:
    run_tool("meson", ["setup", folder, source, *arguments])


def configure_like(model: Plan, source: Path, folder: Path) -> None:
    """Passes the options that the model was given, less those that these sources lack."""
    given = configparser.ConfigParser(interpolation=None, delimiters=("=",))
    given.optionxform = str  # type: ignore[assignment,method-assign]
    given.read_dict({"options": {}, "properties": {}})
    given.read_string(read_text(model.folder / "meson-private/cmd_line.txt"))
    options = _read(model.folder, "intro-buildoptions", list[_Option])
    own = {option.name for option in options if option.section == "user"}
    defined = read_text(source / "meson.options") + read_text(source / "meson_options.txt")
    arguments = [
        f"-D{name}={value}"
        for name, value in given["options"].items()
        if name not in own or ":" in name or f"'{name}'" in defined
    ]
    for name, files in given["properties"].items():
        # Each is written as a Python list, such as `cross_file = ['/a/arm.ini']`.
        arguments += (f"--{name.replace('_', '-')}={file}" for file in files.split("'")[1::2])
    if os.path.isdir(source / "subprojects"):
        for downloaded in model.source.glob("subprojects/*/"):
            if not os.path.lexists(place := source / "subprojects" / downloaded.name):
                place.symlink_to(downloaded, target_is_directory=True)
    configure(source, folder, arguments)


def _installed(folder: Path, source: Path, inputs: frozenset[Path]) -> Iterator[Installed]:
    installed = _read(folder, "intro-installed", dict[str, str])
    plan = _read(folder, "intro-install_plan", dict[str, dict[str, _Excluded]])
    excluded = {name: each for section in plan.values() for name, each in section.items()}
    homes = dict.fromkeys(Path(name).parent for name in plan.get("targets", ()))
    for name, destination in installed.items():
        file, to = normal(name), normal(destination)
        around = (each / BUILD_FILE for each in (file, *file.parents))
        build_file = next(filter(inputs.__contains__, around), source / BUILD_FILE)
        if not file.is_absolute():
            # A symbolic link is listed by its name. A library's has a twin beside the library.
            twin = next(filter(os.path.islink, (home / name for home in homes)), folder / name)
            yield Installed(twin, to, build_file, os.readlink(twin) if twin.is_symlink() else "")
        elif os.path.isdir(file):
            for path in _files_under(file, excluded.get(name, _Excluded())):
                yield Installed(file / path, to / path, build_file)
        else:
            yield Installed(file, to, build_file)


def _files_under(folder: Path, excluded: _Excluded) -> Iterator[Path]:
    skipped = set(map(normal, (*excluded.exclude_dirs, *excluded.exclude_files)))
    for parent, folders, files in os.walk(folder):
        inside = Path(parent).relative_to(folder)
        folders[:] = [name for name in sorted(folders) if inside / name not in skipped]
        yield from (inside / name for name in sorted(files) if inside / name not in skipped)


def _read(folder: Path, name: str, type_: type[T]) -> T:
    try:
        return msgspec.json.decode((folder / _INFO / f"{name}.json").read_bytes(), type=type_)
    except (OSError, msgspec.DecodeError) as error:
        raise _unfinished(folder, f"{_INFO}/{name}.json is missing or damaged") from error


def _unfinished(folder: Path, why: str) -> TargetError:
    return TargetError(
        f"Cannot read the build folder {folder}: {why}.",
        "Run `meson setup --reconfigure` with Meson 0.60 or later, and see that it succeeds.",
    )
