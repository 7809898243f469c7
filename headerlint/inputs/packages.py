"""Finds an installed Python distribution from its metadata, without importing it."""

import ast
import csv
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from packaging.utils import canonicalize_name

from headerlint.errors import TargetError
from headerlint.inputs.kinds import is_header
from headerlint.inputs.shipment import Shipment, list_folder
from headerlint.inputs.wheels import with_metadata
from headerlint.model.files import read_text

# setuptools' editable finder maps each import name to its folder.
_MAPPING = re.compile(r"^MAPPING\b[^=\n]*= *(\{.*\})$", re.MULTILINE)


def find_package(name: str) -> Shipment:
    installed = installed_in(_sites())
    info = installed.get(canonicalize_name(name))
    if info is None:
        raise TargetError(f"The package '{name}' is not installed.", _hint(name, installed))
    whole = recorded(name, info, bool)
    sources = (list_folder(folder, name) for folder in _source_folders(info, whole.files))
    for shipment in chain([whole], sources):
        if any(is_header(shipment.folder, path) for path in shipment.files):
            return with_metadata(replace(shipment, distribution=name), info)
    raise TargetError(f"The package '{name}', installed in {info.parent}, holds no headers.")


def recorded(name: str, info: Path, wanted: Callable[[str], bool]) -> Shipment:
    """The wanted files among those that the metadata folder `info` lists."""
    rows = csv.reader(read_text(info / "RECORD").splitlines())
    paths = (row[0] for row in rows if row and wanted(row[0]))
    files = sorted(path for path in paths if os.path.isfile(info.parent / path))
    return Shipment(name=name, folder=info.parent, files=tuple(files), packaged=True)


def installed_in(sites: Iterable[Path]) -> dict[str, Path]:
    """Each distribution's metadata folder, by name."""
    found: dict[str, Path] = {}
    for site in sites:
        for pattern in ("*.dist-info", "*.egg-info"):
            for info in sorted(site.absolute().glob(pattern)):
                found.setdefault(canonicalize_name(info.stem.partition("-")[0]), info)
    return found


def _sites() -> list[Path]:
    sites = list(map(Path, sys.path))
    # Run as a tool from an environment of its own, headerlint is asked about the active one.
    if active := os.environ.get("VIRTUAL_ENV"):
        sites += Path(active).glob("lib/python*/site-packages")
        sites.append(Path(active, "Lib/site-packages"))
    return sites


def _hint(name: str, installed: dict[str, Path]) -> str:
    owners = [known for known, info in installed.items() if name in _top_level(info)]
    if close := owners or get_close_matches(name.lower(), installed, n=1, cutoff=0.75):
        return f"Did you mean '{close[0]}'?"
    return f"Install it for {sys.executable}, or give its folder or wheel as the target."


def _top_level(info: Path) -> list[str]:
    return read_text(info / "top_level.txt").split()


def _source_folders(info: Path, files: Sequence[str]) -> Iterator[Path]:
    """Where the files are if RECORD does not list them: an editable or a system's install."""
    site = info.parent
    bases = [site]
    mapped: list[Path] = []
    for file in files:
        if file.endswith(".pth"):
            lines = [line.strip() for line in read_text(site / file).splitlines()]
            bases += [site / line for line in lines if line and os.path.isdir(site / line)]
        elif file.startswith("__editable__") and (found := _MAPPING.search(read_text(site / file))):
            with suppress(ValueError, SyntaxError, TypeError, AttributeError):
                mapped += map(Path, ast.literal_eval(found[1]).values())
    tops = _top_level(info) or [info.stem.partition("-")[0].lower()]
    packages = [base / top for base in bases for top in tops]
    return filter(os.path.isdir, dict.fromkeys([*mapped, *packages, *_project_of(info)]))


def _project_of(info: Path) -> list[Path]:
    with suppress(ValueError, LookupError, TypeError):
        origin = json.loads(read_text(info / "direct_url.json"))
        if origin["dir_info"]["editable"]:
            return [Path(url2pathname(urlparse(origin["url"]).path))]
    return []
