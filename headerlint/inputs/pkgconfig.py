"""What a library's pkg-config file asks of the code that uses it."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from headerlint.inputs.prefixes import is_absolute, prefix_of
from headerlint.inputs.usage import INCLUDE_FOLDER, Line, Reference, Usage
from headerlint.model.files import read_text

_ENTRY = re.compile(r"\s*([\w.]+)\s*([=:])\s*(.*?)\s*")
_COMMENT = re.compile(r"(?<!\\)#.*")
_REFERENCE = re.compile(r"\$\{([\w.]+)\}")
_VERSION = re.compile(r"[<>=!]+\s*[^\s,]*")
_LONGEST_VALUE = 1 << 16


def read_pkgconfig(file: Path, usage: Usage) -> None:
    own = Usage()
    _read(file, usage)
    _read(file, own)
    usage.package_files.append(file)
    usage.entrances.append((file.stem, file.stem, (file, 1), own))


def _read(file: Path, usage: Usage) -> None:
    usage.provides.add(file.stem)
    prefix = _escaped(prefix_of(file))
    variables = {"pcfiledir": _escaped(file.parent)}
    built_for: Reference | None = None
    for name, kind, written, line in _entries(file):
        if name == "prefix" and "${" not in written:
            # The prefix that it was built for need not be where it now lies.
            built_for = Reference(written.strip("\"'").rstrip("/"), "prefix", line)
            written = prefix
        elif built_for and built_for.written:
            start = rf"(?<!\S)(-[IL])?{re.escape(built_for.written)}(?=/)"
            written = re.sub(start, r"\1${prefix}", written)
        value = _REFERENCE.sub(lambda found: variables.get(found[1], ""), written)
        if kind == "=":
            variables[name] = value[:_LONGEST_VALUE]
            continue
        keyword = name.lower()
        if keyword in ("requires", "requires.private"):
            for package in _VERSION.sub(" ", value).replace(",", " ").split():
                usage.needs.setdefault(package, line)
        elif keyword == "cflags":
            known = len(usage.folders)
            usage.add_flags(_split(value), line)
            usage.paths += (Reference(f, INCLUDE_FOLDER, line) for f, _ in usage.folders[known:])
        elif keyword in ("libs", "libs.private"):
            _add_libraries(_split(value), line, usage, always=keyword == "libs")
        if built_for and keyword in ("cflags", "libs") and prefix in value:
            usage.prefixes.append(built_for)


def _add_libraries(words: list[str], line: Line, usage: Usage, *, always: bool) -> None:
    for word in words:
        if always and (word.startswith("-l") or is_absolute(word)):
            usage.libraries.append(word)
        if word.startswith("-l"):
            usage.needs.setdefault(word, line)
        elif always and is_absolute(word):
            usage.paths.append(Reference(word, "library", line))
    # Any other library may be the system's, but its own must be in the folder that it names.
    own = line[0].stem.removeprefix("lib")
    folders = [word[2:] for word in words if word.startswith("-L")]
    if always and f"-l{own}" in words and len(set(folders)) == 1:
        usage.paths.append(Reference(f"{folders[0]}/-l{own}", "library", line))


def _entries(file: Path) -> Iterator[tuple[str, str, str, Line]]:
    pending = ""
    for number, line in enumerate(read_text(file).replace("\0", "").splitlines(), 1):
        if line.endswith("\\"):
            pending += line[:-1]
            continue
        entry, pending = _ENTRY.fullmatch(_COMMENT.sub("", pending + line)), ""
        if entry:
            yield entry[1], entry[2], entry[3], (file, number)


def _split(value: str) -> list[str]:
    try:
        return shlex.split(value)
    except ValueError:
        return value.split()


def _escaped(path: Path) -> str:
    return re.sub(r"""([\s'"\\])""", r"\\\1", path.as_posix())
