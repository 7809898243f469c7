"""Guesses a target's settings from the text of its headers, for `init`."""

import os
import re
from collections import Counter
from dataclasses import dataclass

from headerlint.catalog.backends import load_backends
from headerlint.catalog.profiles import get_profile
from headerlint.inputs.inference import read_includes
from headerlint.model.globs import matches
from headerlint.model.target import Target
from headerlint.model.text import read_text
from headerlint.toolchain import resolve_setup

_PRIVATE_FOLDER = re.compile(r"(?:.*?/)??(?:details?|internal|impl|private|tests?|testing)(?=/)")
_SWITCH = re.compile(r"^\s*#\s*(?:ifn?def|if\s+defined)\W*(\w*(?:USE|WITH)_\w+)", re.MULTILINE)
_DEVICE = re.compile(r"(?:^|/)torch_([a-z][a-z0-9]+)/")
_MOST = 8
_SAMPLE = 2000


@dataclass(frozen=True, kw_only=True)
class Overview:
    top: str = ""
    """The folder that holds most headers."""
    private: tuple[str, ...] = ()
    """Globs for the folders with names such as `detail` or `internal`."""
    external: tuple[str, ...] = ()
    """Globs for the includes that neither the target, a known backend nor the system supplies."""
    switches: tuple[str, ...] = ()
    """Macros that switch a feature on, the most tested first."""
    device: str = ""
    """The device's name, if the target is laid out as a `torch_NAME` plugin."""


def overview_of(target: Target) -> Overview:
    headers = target.headers
    sample = headers[:: 1 + len(headers) // _SAMPLE]
    tops = Counter(header.partition("/")[0] for header in headers if "/" in header)
    private = Counter(found[0] for h in headers if (found := _PRIVATE_FOLDER.match(h)))
    switches = Counter(name for h in sample for name in _SWITCH.findall(read_text(target.files[h])))
    devices = Counter(found[1] for header in headers if (found := _DEVICE.search(header)))
    return Overview(
        top=max(tops, key=tops.__getitem__, default=""),
        private=tuple(f"{folder}/**" for folder, _ in private.most_common(_MOST)),
        external=_external(target, frozenset(tops)),
        switches=tuple(name for name, _ in switches.most_common()),
        device=max(devices, key=devices.__getitem__, default=""),
    )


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
