"""What a library's pkg-config file asks of the code that uses it."""

import os
import re
import shlex
from pathlib import Path

from headerlint.inputs.usage import Usage
from headerlint.model.text import read_text

_ENTRY = re.compile(r"\s*([\w.]+)\s*([=:])\s*(.*?)\s*")
_COMMENT = re.compile(r"(?<!\\)#.*")
_REFERENCE = re.compile(r"\$\{([\w.]+)\}")
_LONGEST_VALUE = 1 << 16


def read_pkgconfig(file: Path, usage: Usage) -> None:
    prefix = _prefix_of(file)
    variables = {"pcfiledir": _escaped(file.parent)}
    built_for = ""
    pending = ""
    for number, line in enumerate(read_text(file).splitlines(), 1):
        if line.endswith("\\"):
            pending += line[:-1]
            continue
        entry, pending = _ENTRY.fullmatch(_COMMENT.sub("", pending + line)), ""
        if entry is None:
            continue
        name, kind, written = entry.groups()
        if name == "prefix" and "${" not in written:
            # The prefix that it was built for need not be where it now lies.
            built_for, written = written.rstrip("/"), _escaped(prefix)
        elif built_for and written.startswith(f"{built_for}/"):
            written = "${prefix}" + written.removeprefix(built_for)
        value = _REFERENCE.sub(lambda found: variables.get(found[1], ""), written)
        if kind == "=":
            variables[name] = value[:_LONGEST_VALUE]
        elif name.lower() == "cflags":
            try:
                usage.add_flags(shlex.split(value), (file, number))
            except ValueError:
                usage.add_flags(value.split(), (file, number))


def _prefix_of(file: Path) -> Path:
    """The folder above `lib/pkgconfig`, `share/pkgconfig` or `lib/x86_64-linux-gnu/pkgconfig`."""
    prefix = Path(os.path.normpath(file / "../../.."))
    return prefix.parent if prefix.name == "lib" else prefix


def _escaped(path: Path) -> str:
    return re.sub(r"""([\s'"\\])""", r"\\\1", path.as_posix())
