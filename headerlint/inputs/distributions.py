"""What the metadata of a Debian package, a conda package or a conda environment says."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path

from headerlint.errors import TargetError
from headerlint.inputs.shipment import Shipment
from headerlint.model.files import read_text
from headerlint.model.report import Place
from headerlint.model.target import Dependency

_CONTROL = "DEBIAN/control"
_INDEX = "info/index.json"
_PATHS = "info/paths.json"
_RECORD = re.compile(r"conda-meta/[^/]+\.json")
_CHANGELOG = re.compile(r"(?:usr/)?share/doc/[^/]+/changelog\.Debian")
_NAME = re.compile(r"\s*([\w.+-]+)")
_PINNED = re.compile(r"\(\s*=|==|^\S+ \d[\w.]* \S+$")
_CONDA_SYSTEMS = {"linux": "linux", "osx": "macosx", "win": "win"}
_MACHINES = {"64": "x86_64", "32": "i686", "armhf": "armv7", "ppc64el": "ppc64le"}


def with_distribution(shipment: Shipment) -> Shipment:
    if _CONTROL in shipment.files:
        return _with_control(shipment)
    if _INDEX in shipment.files:
        files = tuple(path for path in shipment.files if not path.startswith("info/"))
        package = replace(shipment, files=files, placeholders=_placeholders(shipment))
        return _with_records(package, [_INDEX])
    if records := list(filter(_RECORD.fullmatch, shipment.files)):
        return _with_records(shipment, records)
    # Debian packages that were unpacked by hand have lost their metadata.
    return replace(shipment, split=any(map(_CHANGELOG.match, shipment.files)))


def is_one_part(prefix: Path) -> bool:
    """Whether the prefix came from a package manager's package, whose others may be absent."""
    marks = (prefix / _INDEX, prefix.parent / _CONTROL)
    return any(map(os.path.exists, marks)) or any(prefix.glob("share/doc/*/changelog.Debian*"))


def _placeholders(shipment: Shipment) -> tuple[str, ...]:
    if _PATHS not in shipment.files:
        return ()
    try:
        entries = json.loads(read_text(shipment.folder / _PATHS))["paths"]
        named = {(each.get("prefix_placeholder") or "").replace("\\", "/") for each in entries}
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError) as error:
        raise TargetError(f"{_PATHS} of {shipment.name} is no conda record: {error}.") from error
    return tuple(sorted(named - {""}))


def _with_control(shipment: Shipment) -> Shipment:
    from email.parser import HeaderParser

    text = read_text(shipment.folder / _CONTROL)
    fields = HeaderParser().parsestr(text.lstrip())
    listed = ",".join(str(fields.get(key, "")) for key in ("Pre-Depends", "Depends"))
    names = [found[1] for each in re.split("[,|]", listed) if (found := _NAME.match(each))]
    machine = str(fields.get("Architecture", "all")).strip()
    return replace(
        shipment,
        dependencies=tuple(
            _dependency(name, _CONTROL, text, private=not name.endswith(("-dev", "-headers")))
            for name in dict.fromkeys(names)
        ),
        built_for="" if machine == "all" else f"linux_{_MACHINES.get(machine, machine)}",
        split=bool(_PINNED.search(listed)),
        package=str(fields.get("Package", "")).strip(),
        is_rooted=True,
    )


def _with_records(shipment: Shipment, paths: list[str]) -> Shipment:
    """Adds what conda's records say.

    A package has one record, and an environment one for each package in it.
    """
    present, split, built_for = set(), False, ""
    wanted: list[tuple[str, str, str]] = []
    for path in paths:
        text = read_text(shipment.folder / path)
        try:
            record = json.loads(text)
            present.add(record.get("name"))
            wanted += ((spec.strip(), path, text) for spec in record.get("depends") or ())
            system, _, machine = record.get("subdir", "").partition("-")
        except (ValueError, AttributeError, TypeError, RecursionError) as error:
            raise TargetError(f"{path} of {shipment.name} is no conda record: {error}.") from error
        if path == _INDEX:
            shipment = replace(shipment, package=str(record.get("name", "")))
        if system in _CONDA_SYSTEMS and path == _INDEX:
            built_for = f"{_CONDA_SYSTEMS[system]}_{_MACHINES.get(machine, machine)}"
    absent: dict[str, Dependency] = {}
    for spec, path, text in wanted:
        # A name such as `__glibc` stands for the system.
        if (name := _NAME.match(spec)) and name[1] not in present and not spec.startswith("__"):
            absent.setdefault(name[1], _dependency(name[1], path, text, private=False))
            split = split or bool(_PINNED.search(spec))
    return replace(shipment, dependencies=tuple(absent.values()), built_for=built_for, split=split)


def _dependency(name: str, path: str, text: str, *, private: bool) -> Dependency:
    found = re.search(rf"(?is)depends.*?(?<![\w.+-]){re.escape(name)}(?![\w.+-])", text)
    line = text.count("\n", 0, found.end()) + 1 if found else 0
    return Dependency(name=name, place=Place(path, line), private=private)
