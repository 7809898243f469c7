"""Reads `compile_commands.json`: which files a vendor builds, and with which flags."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from headerlint.cxx.lexer import decode
from headerlint.errors import SettingsError
from headerlint.model.defines import macro_name

DATABASE = "compile_commands.json"

_WITH_VALUE = re.compile(
    r"(-D|-U|-I|-isystem|-iquote|-idirafter|-include(?!-)|-imacros|--?std=|/std:|/FI)=?(.*)", re.S
)
# Other flags do not affect parsing, or are unknown to clang.
_MEANINGFUL = re.compile(
    r"-f(?:no-)?(?:exceptions|rtti|signed-char|unsigned-char|char8_t|ms-extensions)|-fopenmp"
    r"|-pthread|-m(?:avx|sse|ssse|fma|f16c|bmi|amx|popcnt|lzcnt|pclmul|aes)[\w.-]*"
    r"|-march=armv\S+|-Wno-(?:error=)?(?:narrowing|c\+\+11-narrowing|register)"
)
_HINT = "CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON."


@dataclass(frozen=True, kw_only=True)
class Flags:
    include_dirs: tuple[Path, ...] = ()
    system_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    undefines: tuple[str, ...] = ()
    std: str | None = None
    arguments: tuple[str, ...] = ()


@dataclass(frozen=True)
class SourceUnit:
    """One file that the vendor compiles."""

    file: Path
    flags: Flags = Flags()
    forced: tuple[Path, ...] = ()
    """The files of its `-include` flags."""


def find_database(folder: Path) -> Path | None:
    """The database in the folder itself, or else the newest in a build folder under it."""
    if (folder / DATABASE).is_file():
        return folder / DATABASE
    patterns = ("build*", "build*/*", "_build", "cmake-build-*", "out", "out/build/*")
    found = [path for pattern in patterns for path in folder.glob(f"{pattern}/{DATABASE}")]
    return max(filter(Path.is_file, found), key=os.path.getmtime, default=None)


def read_database(path: Path, root: Path | None) -> list[SourceUnit]:
    """If the database was written elsewhere, as in a container, its paths move under `root`."""
    try:
        entries = json.loads(decode(path.read_bytes()))
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.", _HINT) from error
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path} is not valid JSON: {error}.", _HINT) from error
    if not isinstance(entries, list) or not entries:
        raise SettingsError(f"{path} is no list of compile commands, or an empty one.", _HINT)
    units = []
    for number, entry in enumerate(entries, 1):
        try:
            units.append(_unit(entry, path.absolute().parent))
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            problem = f"it has no {error}" if isinstance(error, KeyError) else str(error)
            raise SettingsError(f"{path}: entry {number} is wrong: {problem}.", _HINT) from error
    if root and not any(unit.file.is_relative_to(root) for unit in units):
        units = _relocated(units, root)
    return list(dict.fromkeys(units))


def _unit(entry: dict[str, object], beside: Path) -> SourceUnit:
    folder, file = entry["directory"], entry["file"]
    words = entry.get("arguments") or entry["command"]
    if not (isinstance(folder, str) and isinstance(file, str) and isinstance(words, str | list)):
        raise TypeError("'directory', 'file' and 'command' must be text, and 'arguments' a list")
    start = beside / folder
    values: dict[str, list[str]] = {}
    macros: dict[str, str | None] = {}
    for flag, value in _flags(_expanded(_split(words) if isinstance(words, str) else words, start)):
        if flag in ("-D", "-U"):
            macros[macro_name(value)] = value if flag == "-D" else None
        values.setdefault(flag, []).append(value)

    def paths(*flags: str) -> tuple[Path, ...]:
        named = (value for flag in flags for value in values.get(flag, ()))
        return tuple(dict.fromkeys(Path(os.path.realpath(start / value)) for value in named))

    standards = [*values.get("/std:", ()), *values.get("--std=", ()), *values.get("-std=", ())]
    flags = Flags(
        include_dirs=paths("-iquote", "-I"),
        system_dirs=paths("-isystem", "-idirafter"),
        defines=tuple(filter(None, macros.values())),
        undefines=tuple(name for name, definition in macros.items() if definition is None),
        std=standards[-1].replace("latest", "23") if standards else None,
        arguments=tuple(values.get("", ())),
    )
    return SourceUnit(
        Path(os.path.realpath(start / file)), flags, paths("-imacros", "-include", "/FI")
    )


def _split(command: str) -> list[str]:
    return shlex.split(command.replace("\\", "/") if os.name == "nt" else command)


def _expanded(words: Sequence[str], start: Path) -> Iterator[str]:
    """The arguments, with each `@file` replaced by its contents and without `-Xclang`."""
    for word in words:
        if word.startswith("@") and os.path.isfile(start / word[1:]):
            yield from _split(decode((start / word[1:]).read_bytes()))
        elif word != "-Xclang":
            yield word


def _flags(words: Iterator[str]) -> Iterator[tuple[str, str]]:
    """Each flag with its value. A flag that stands alone is the value of the empty flag."""
    is_msvc = re.search(r"(?i)\bcl(?:\.exe)?$", next(words, ""))
    for word in words:
        if is_msvc and word.startswith(("/D", "/U", "/I")):
            word = f"-{word[1:]}"
        if _MEANINGFUL.fullmatch(word):
            yield "", word
        elif found := _WITH_VALUE.fullmatch(word):
            yield found[1], found[2] or next(words, "")


def _relocated(units: list[SourceUnit], root: Path) -> list[SourceUnit]:
    def origins(file: Path) -> Iterator[Path]:
        tails = ((parent, file.relative_to(parent)) for parent in reversed(file.parents))
        return (parent for parent, tail in tails if os.path.isfile(root / tail))

    origin = next((origin for unit in units for origin in origins(unit.file)), None)
    if origin is None:
        return units

    def moved(*paths: Path) -> tuple[Path, ...]:
        return tuple(root / p.relative_to(origin) if p.is_relative_to(origin) else p for p in paths)

    return [
        SourceUnit(
            moved(unit.file)[0],
            replace(
                unit.flags,
                include_dirs=moved(*unit.flags.include_dirs),
                system_dirs=moved(*unit.flags.system_dirs),
            ),
            moved(*unit.forced),
        )
        for unit in units
    ]
