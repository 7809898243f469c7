"""The files that a library ships, before it is known which of them are its headers."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from headerlint.inputs.walk import walk


@dataclass(frozen=True, kw_only=True)
class Shipment:
    name: str
    folder: Path
    files: tuple[str, ...]
    """Sorted, relative to the folder. An installed package has some that start with `../`."""
    place: str = ""
    """As much of the path to the folder as is the library's to choose."""
    distribution: str = ""
    platform_tags: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    packaged: bool = False
    """The folder is the top of a wheel, or the `site-packages` that one was installed in."""
    temporary: bool = False
    unreadable: tuple[str, ...] = ()


def list_folder(folder: Path, name: str) -> Shipment:
    """A folder, with what the metadata of a wheel in it or around it says."""
    listing = walk(folder)
    shipment = Shipment(
        name=name,
        folder=folder,
        files=tuple(listing.files),
        place=folder.as_posix(),
        unreadable=tuple(listing.unreadable),
    )
    inside = [path for path in listing.files if re.fullmatch(r"[^/]+\.dist-info/WHEEL", path)]
    if len(inside) == 1:
        return with_metadata(replace(shipment, packaged=True), (folder / inside[0]).parent)
    if not (info := _owner_of(folder)):
        return shipment
    # auditwheel and delvewheel put the libraries that a package needs in a folder beside it.
    grafted = [
        f"../{top}/{path}"
        for top in sorted({f"{folder.name}.libs", f"{info.name.partition('-')[0]}.libs"})
        if os.path.isdir(folder.parent / top)
        for path in walk(folder.parent / top).files
    ]
    return with_metadata(replace(shipment, files=(*grafted, *listing.files)), info)


def with_metadata(shipment: Shipment, dist_info: Path) -> Shipment:
    """Adds what a `.dist-info` folder says. The tags that the shipment already has stay."""
    metadata = read_text(dist_info / "METADATA").partition("\n\n")[0]
    needed = [line for line in _fields(metadata, "Requires-Dist") if "extra" not in _marker(line)]
    tags = [tag.rpartition("-")[2] for tag in _fields(read_text(dist_info / "WHEEL"), "Tag")]
    return replace(
        shipment,
        distribution=next(iter(_fields(metadata, "Name")), shipment.distribution),
        platform_tags=shipment.platform_tags or platforms(tags),
        requires=tuple(sorted({re.split(r"[^\w.-]", line)[0] for line in needed})),
    )


def platforms(tags: Iterable[str]) -> tuple[str, ...]:
    """Single platform tags from compressed sets of them. `any` names no platform."""
    return tuple(dict.fromkeys(t for tag in tags for t in tag.split(".") if t and t != "any"))


def read_text(path: Path) -> str:
    """A file of metadata; empty if there is none."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    except OSError:
        return ""


def _fields(text: str, name: str) -> list[str]:
    return [value.strip() for value in re.findall(rf"^{name}:(.*)$", text, re.MULTILINE)]


def _marker(requirement: str) -> str:
    return requirement.partition(";")[2]


def _owner_of(package: Path) -> Path | None:
    """The `.dist-info` beside a package folder that lists it."""
    beside = sorted(package.parent.glob("*.dist-info"))
    # The one with the package's name is nearly always it, and saves reading the others.
    beside.sort(key=lambda info: not info.name.lower().startswith(f"{package.name.lower()}-"))
    for info in beside:
        if f"\n{package.name}/" in f"\n{read_text(info / 'RECORD')}":
            return info
    return None
