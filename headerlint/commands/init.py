"""A commented settings file to start from, filled in with what a target shows."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from headerlint.commands.overview import Overview, overview_of
from headerlint.errors import SettingsError, TargetError
from headerlint.inputs import open_target
from headerlint.model.target import Target
from headerlint.output.escape import visible
from headerlint.settings.loading import VERSION
from headerlint.toolchain import default_config

_DEVICE_NAME = re.compile(r"[a-z][a-z0-9_-]*")
_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f\x7f]')
_SURROGATE = re.compile("[\ud800-\udfff]")


def starting_settings(
    source: str | None, package: str | None, device: str | None, folder: Path
) -> str:
    """The text of a file to be saved in `folder`. Every guess in it is commented out."""
    if device is not None and not _DEVICE_NAME.fullmatch(device):
        hint = "Use lower-case letters, digits, '-' and '_'."
        raise SettingsError(f"{device!r} cannot name a device.", hint)
    if source or package:
        with open_target(source, package=package, libraries=False) as target:
            return _text(_about(target, source, package, folder), overview_of(target), device)
    with suppress(TargetError), open_target(".", libraries=False) as target:
        return _text(_about(target, None, None, folder), overview_of(target), device)
    about = ["# No headers were found here.", '# target = "build/install"', '# config = ["nocuda"]']
    return _text(about, Overview(), device)


def _quoted(value: str | Sequence[str]) -> str:
    if not isinstance(value, str):
        return f"[{', '.join(map(_quoted, value))}]"
    text = _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", _SURROGATE.sub("?", value))
    return f'"{text}"'


def _about(target: Target, source: str | None, package: str | None, folder: Path) -> list[str]:
    roots = [Path(os.path.relpath(root, target.folder)).as_posix() for root in target.roots]
    found = [f"{len(target.headers):,} headers under {', '.join(roots)}"]
    found += [f"the {target.profile} profile"] if target.profile else []
    found += [" ".join(filter(None, [target.std, *(f"-D{name}" for name in target.defines)]))]
    lines = [visible(f"# Found in {target.name}: {'; '.join(filter(None, found))}."), ""]
    lines.append("# What is checked when the command line names nothing.")
    if package:
        lines.append(f"package = {_quoted(package)}")
    elif source and os.path.isdir(source):
        lines.append(f"target = {_quoted(Path(os.path.relpath(source, folder)).as_posix())}")
    else:
        lines.append('# target = "build/install"')
    return [
        *lines,
        "",
        "# The situations in which users compile the headers; `headerlint configs` lists them.",
        f"# With none, it is the target's own platform, here {default_config(target)}.",
        '# config = ["nocuda", "aarch64", "thirdparty"]',
    ]


def _text(about: list[str], found: Overview, device: str | None) -> str:
    top = found.top or "mylib"
    lines = [
        "# Settings for headerlint. File paths start from this file's folder, and globs from the",
        "# include root. Take the # from a line to use it.",
        f"version = {VERSION}",
        "",
        *about,
        "",
        "# Known findings, which do not fail the run. Record them with --write-baseline.",
        '# baseline = "headerlint-baseline.json"',
        "",
        "# Headers that users are not meant to include. A fault that breaks only these is a note.",
        f"# private = {_quoted(found.private or [f'{top}/detail/**'])}",
        "",
        "# Other projects' headers that users are told to install.",
        f"# dependencies = {_quoted(found.external or ['fmt/**'])}",
        "",
        "# Rules to add to the default ones; `headerlint rules` lists them.",
        '# select = ["macro-clash"]',
        "",
        "# [severities]",
        '# macro-leak = "error"',
        "",
        "# [[ignores]]",
        f"# paths = {_quoted([f'{top}/legacy/**'])}",
        '# rules = ["not-self-contained"]',
        '# reason = "Goes away in the next major release."',
        "",
        "# Where installed headers lie in the repository, for annotations in CI.",
        "# [source-map]",
        f"# {_quoted(f'{top}/')} = {_quoted(f'include/{top}/')}",
        "",
        *_device(device, found),
    ]
    return "\n".join(lines) + "\n"


def _device(name: str | None, found: Overview) -> list[str]:
    mark = "" if name else "# "
    sdk = found.external if name or found.device else ()
    name = name or found.device or "npu"
    word = name.replace("-", "_")
    guard = next((macro for macro in found.switches if word in macro.lower().split("_")), None)
    return [
        "# For the vendor of a device: its name becomes a backend, and a config on `thirdparty`.",
        f"{mark}[device]",
        f"{mark}name = {_quoted(name)}",
        '# target = "aarch64-linux-gnu"',
        f"# guard = {_quoted(guard or f'USE_{word.upper()}')}",
        f"# defines = {_quoted([f'{word.upper()}_ARCH=1'])}",
        f"# include-dirs = {_quoted([f'/opt/{name}/include'])}",
        "# Its SDK's headers, as they are included, and the names that they declare.",
        f"# headers = {_quoted(sdk or [f'{word}_runtime.h'])}",
        f"# names = {_quoted([f'{word}[A-Z]*'])}",
    ]
