"""A commented settings file to start from, filled in with what a target shows."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from headerlint.catalog.backends import load_backends
from headerlint.catalog.profiles import get_profile
from headerlint.context.surface import Surface
from headerlint.cxx.directives import condition_of
from headerlint.cxx.lexer import Directive, lex
from headerlint.cxx.name_index import NameIndex
from headerlint.errors import SettingsError, TargetError
from headerlint.inputs import open_target
from headerlint.inputs.inference import read_includes
from headerlint.model.files import read_text
from headerlint.model.globs import matches
from headerlint.model.report import Role
from headerlint.model.target import Target
from headerlint.output.escape import visible
from headerlint.settings.loading import VERSION
from headerlint.toolchain import default_config, resolve_setup

_DEVICE_NAME = re.compile(r"[a-z][a-z0-9_-]*")
_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f\x7f]')
_SURROGATE = re.compile("[\ud800-\udfff]")
_SWITCH = re.compile(r"!?\s*defined\W*(\w*(?:USE|WITH)_\w+)")
_DEVICE = re.compile(r"(?:^|/)torch_([a-z][a-z0-9]+)/")
_MOST = 8
_SAMPLE = 2000


@dataclass(frozen=True, kw_only=True)
class Overview:
    """What the text of a target's headers suggests for its settings."""

    top: str = ""
    """The folder that holds most headers."""
    roles: Mapping[Role, int] = field(default_factory=dict)
    """How many headers have each."""
    entry_points: tuple[str, ...] = ()
    private: tuple[str, ...] = ()
    """Globs for the largest folders that hold no public header."""
    external: tuple[str, ...] = ()
    """Globs for the includes that neither the target, a known backend nor the system supplies."""
    switches: tuple[str, ...] = ()
    """Macros that switch a feature on, the most tested first."""
    device: str = ""
    """The device's name, if the target is laid out as a `torch_NAME` plugin."""


def starting_settings(
    source: str | None, package: str | None, device: str | None, folder: Path
) -> str:
    """The text of a file to be saved in `folder`. Every guess in it is commented out."""
    if device is not None and not _DEVICE_NAME.fullmatch(device):
        hint = "Use lower-case letters, digits, '-' and '_'."
        raise SettingsError(f"{device!r} cannot name a device.", hint)
    if source or package:
        with open_target(source, package=package, libraries=False) as target:
            return _text(_about(target, source, package, folder), _overview_of(target), device)
    with suppress(TargetError), open_target(".", libraries=False) as target:
        return _text(_about(target, None, None, folder), _overview_of(target), device)
    about = ["# No headers were found here.", '# target = "build/install"', '# config = ["nocuda"]']
    return _text(about, Overview(), device)


def _overview_of(target: Target) -> Overview:
    headers = target.headers
    sample = headers[:: 1 + len(headers) // _SAMPLE]
    tops = Counter(header.partition("/")[0] for header in headers if "/" in header)
    surface = Surface(target, get_profile(target.profile), NameIndex(target))
    switches = Counter(name for h in sample for name in _switches(read_text(target.files[h])))
    devices = Counter(found[1] for header in headers if (found := _DEVICE.search(header)))
    return Overview(
        top=max(tops, key=tops.__getitem__, default=""),
        roles=Counter(map(surface.role, headers)),
        entry_points=surface.entry_points[:_MOST],
        private=_private(headers, surface),
        external=_external(target, frozenset(tops)),
        switches=tuple(name for name, _ in switches.most_common()),
        device=max(devices, key=devices.__getitem__, default=""),
    )


def _switches(text: str) -> list[str]:
    """Lists the macros that the text's conditions test first and that are named like switches."""
    openings = (p for p in lex(text) if isinstance(p, Directive) and p.name.startswith("if"))
    return [found[1] for each in openings if (found := _SWITCH.match(condition_of(each)))]


def _private(headers: Sequence[str], surface: Surface) -> tuple[str, ...]:
    public = {each for h in filter(surface.is_public, headers) for each in PurePosixPath(h).parents}
    private: Counter[PurePosixPath] = Counter()
    for header in headers:
        private.update([each for each in PurePosixPath(header).parents if each not in public][-1:])
    return tuple(f"{folder}/**" for folder, _ in private.most_common(_MOST) if folder.name)


def _external(target: Target, own_folders: frozenset[str]) -> tuple[str, ...]:
    profile = get_profile(target.profile)
    # An include under `#ifdef __APPLE__` is the system's too.
    setups = [resolve_setup(name, target, profile) for name in ("nocuda", "macos", "windows")]
    folders = {folder.path for setup in setups for folder in setup.search}
    backends = load_backends().values()
    checked = [header for header in target.headers if not matches(header, profile.vendored)]
    includes = read_includes(target.roots[0], checked, target.files.keys())
    projects: Counter[str] = Counter()
    for written, count in Counter(written for _, written in includes).items():
        project, slash, _ = written.partition("/")
        if not (
            project in (*own_folders, ".", "..", "")
            or matches(written, profile.dependencies)
            or any(backend.has_header(written) for backend in backends)
            or any(os.path.exists(folder / project) for folder in folders)
        ):
            projects[f"{project}/**" if slash else written] += count
    return tuple(glob for glob, _ in projects.most_common(_MOST))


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
        *_roles(found.roles),
        "# The headers that users start from.",
        f"# entry-points = {_quoted(found.entry_points or [f'{top}/{top}.h'])}",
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
        *(_device(device, found) if device or found.device else ()),
    ]
    return "\n".join(lines).rstrip() + "\n"


def _roles(roles: Mapping[Role, int]) -> list[str]:
    if not roles:
        return []
    return [
        "# What the headers are for, by their names and includes. A check with --verbose says why.",
        *(f"#   {roles[role]:,} {role}" for role in Role if role in roles),
        "",
    ]


def _device(name: str | None, found: Overview) -> list[str]:
    mark = "" if name else "# "
    sdk, name = found.external, name or found.device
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
