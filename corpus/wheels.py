"""Fetches the pinned wheels of `wheels.toml`, with pip."""

import hashlib
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from headerlint.catalog.tables import read_table, read_toml
from headerlint.errors import HeaderlintError, suggest

_PYTHON_VERSION = "3.11"


@dataclass(frozen=True, kw_only=True)
class Wheel:
    name: str
    file: str
    platform: str
    sha256: str
    hint: str | None = None
    """What to do if pip cannot find it."""


@cache
def load_wheels() -> Mapping[str, Wheel]:
    path = Path(__file__).with_name("wheels.toml")
    tables = read_toml(path)
    return {name: read_table(Wheel, tables[name], str(path), at=name, name=name) for name in tables}


def folder() -> Path:
    """Where wheels are kept between runs."""
    return Path(os.environ.get("HEADERLINT_CORPUS") or user_cache_path("headerlint-corpus"))


def fetch(name: str) -> Path:
    """The wheel's file, downloaded unless it is there already. Its hash is checked either way."""
    wheels = load_wheels()
    if name not in wheels:
        raise HeaderlintError(f"The corpus has no wheel '{name}'.", suggest(name, wheels))
    wheel = wheels[name]
    path = folder() / wheel.file
    if not path.exists():
        _download(wheel, path)
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != wheel.sha256:
            raise HeaderlintError(f"{path} does not have the pinned hash.", "Delete it.")
    return path


def unpacked(name: str) -> Path:
    """The folder that holds the wheel's contents. Callers must not change it."""
    wheel = fetch(name)
    path = wheel.with_suffix("")
    if not path.exists():
        with (
            tempfile.TemporaryDirectory(dir=folder()) as scratch,
            zipfile.ZipFile(wheel) as archive,
        ):
            archive.extractall(Path(scratch, "wheel"))
            Path(scratch, "wheel").rename(path)
    return path


def _download(wheel: Wheel, path: Path) -> None:
    project, version = wheel.file.split("-")[:2]
    path.parent.mkdir(parents=True, exist_ok=True)
    print(f"Downloading {wheel.file}", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        command += ["--only-binary=:all:", "--python-version", _PYTHON_VERSION]
        command += ["--platform", wheel.platform, "--dest", scratch, f"{project}=={version}"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if not Path(scratch, wheel.file).exists():
            said = done.stderr.strip().rpartition("\n")[2] or "it fetched another file"
            raise HeaderlintError(f"pip could not download {wheel.file}: {said}", wheel.hint)
        Path(scratch, wheel.file).rename(path)
