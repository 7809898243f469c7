"""Finds an installed Python distribution from its metadata, without importing it."""

import ast
import csv
import json
import os
import re
import sys
from collections.abc import Iterator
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
from headerlint.inputs.shipment import Shipment, list_folder, with_metadata
from headerlint.model.text import read_text

# setuptools' editable finder maps each import name to its folder.
_MAPPING = re.compile(r"^MAPPING\b[^=\n]*= *(\{.*\})$", re.MULTILINE)


def find_package(name: str) -> Shipment:
    installed = _installed()
    info = installed.get(canonicalize_name(name))
    if info is None:
        raise TargetError(f"The package '{name}' is not installed.", _hint(name, installed))
    site = info.parent
    recorded = [row[0] for row in csv.reader(read_text(info / "RECORD").splitlines()) if row]
    files = sorted(path for path in recorded if os.path.isfile(site / path))
    whole = Shipment(name=name, folder=site, files=tuple(files), packaged=True)
    sources = (list_folder(folder, name) for folder in _source_folders(info, files))
    for shipment in chain([whole], sources):
        if any(is_header(shipment.folder, path) for path in shipment.files):
            return with_metadata(replace(shipment, distribution=name), info)
    raise TargetError(f"The package '{name}', installed in {site}, holds no headers.")


def _installed() -> dict[str, Path]:
    """Each distribution's metadata folder, by name."""
    sites: list[Path] = []
    # Run as a tool from an environment of its own, headerlint is asked about the active one.
    if active := os.environ.get("VIRTUAL_ENV"):
        sites += [
            *Path(active).glob("lib/python*/site-packages"),
            Path(active, "Lib/site-packages"),
        ]
    found: dict[str, Path] = {}
    for site in (*map(Path, sys.path), *sites):
        for pattern in ("*.dist-info", "*.egg-info"):
            for info in sorted(site.absolute().glob(pattern)):
                found.setdefault(canonicalize_name(info.stem.partition("-")[0]), info)
    return found


def _hint(name: str, installed: dict[str, Path]) -> str:
    owners = [known for known, info in installed.items() if name in _top_level(info)]
    if close := owners or get_close_matches(name.lower(), installed, n=1, cutoff=0.75):
        return f"Did you mean '{close[0]}'?"
    return f"Install it for {sys.executable}, or give its folder or wheel as the target."


def _top_level(info: Path) -> list[str]:
    return read_text(info / "top_level.txt").split()


def _source_folders(info: Path, files: list[str]) -> Iterator[Path]:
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
