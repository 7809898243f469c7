"""The files that a library ships, before it is known which of them are its headers."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.utils import canonicalize_name

from headerlint.inputs.walk import walk
from headerlint.model.target import TargetKind
from headerlint.model.text import read_text


@dataclass(frozen=True, kw_only=True)
class Shipment:
    name: str
    folder: Path
    files: tuple[str, ...]
    """Sorted, relative to the folder. An installed package has some that start with `../`."""
    place: str = ""
    """The end of the folder's path that an include may spell. It omits temporary folders."""
    distribution: str = ""
    platform_tags: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    invalid_requirements: tuple[str, ...] = ()
    packaged: bool = False
    """The folder is the top of a wheel, or the `site-packages` that one was installed in."""
    temporary: bool = False
    unreadable: tuple[str, ...] = ()

    @property
    def kind(self) -> TargetKind:
        if self.packaged or self.distribution:
            return TargetKind.WHEEL
        return kind_of_prefix(prefix_around(self.folder))


def prefix_around(folder: Path) -> Path:
    """The prefix of which `folder` is `include` or a folder just below it; else `folder` itself."""
    return next((f.parent for f in (folder, *folder.parents[:2]) if f.name == "include"), folder)


def kind_of_prefix(prefix: Path) -> TargetKind:
    if os.path.isdir(prefix / "conda-meta") or os.path.isfile(prefix / "info/index.json"):
        return TargetKind.CONDA
    if prefix.name == "usr" or os.path.isdir(prefix / "usr/include"):
        return TargetKind.SYSTEM
    return TargetKind.PREFIX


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
    bundled = [
        f"../{top}/{path}"
        for top in sorted({f"{folder.name}.libs", f"{info.name.partition('-')[0]}.libs"})
        if os.path.isdir(folder.parent / top)
        for path in walk(folder.parent / top).files
    ]
    return with_metadata(replace(shipment, files=(*bundled, *listing.files)), info)


def with_metadata(shipment: Shipment, dist_info: Path) -> Shipment:
    """Adds what a `.dist-info` folder says. The tags that the shipment already has stay."""
    # These imports take longer than opening a plain folder, which has no metadata.
    from email.parser import HeaderParser

    from packaging.requirements import InvalidRequirement, Requirement

    metadata, wheel = (
        HeaderParser().parsestr(read_text(dist_info / name)) for name in ("METADATA", "WHEEL")
    )
    requires, invalid = set(), []
    for line in map(str, metadata.get_all("Requires-Dist", ())):
        try:
            requirement = Requirement(" ".join(line.split()))
        except InvalidRequirement:
            invalid.append(line)
        else:
            if "extra" not in str(requirement.marker):
                requires.add(canonicalize_name(requirement.name))
    tags = [str(tag).strip().rpartition("-")[2] for tag in wheel.get_all("Tag", ())]
    return replace(
        shipment,
        distribution=str(metadata.get("Name", shipment.distribution)).strip(),
        platform_tags=shipment.platform_tags or platforms(tags),
        requires=tuple(sorted(requires)),
        invalid_requirements=tuple(invalid),
    )


def platforms(tags: Iterable[str]) -> tuple[str, ...]:
    """Single platform tags from compressed sets of them. `any` names no platform."""
    return tuple(dict.fromkeys(t for tag in tags for t in tag.split(".") if t and t != "any"))


def _owner_of(package: Path) -> Path | None:
    """The `.dist-info` beside a package folder that lists it."""
    beside = sorted(package.parent.glob("*.dist-info"))
    # The one with the package's name is nearly always it, and saves reading the others.
    beside.sort(key=lambda info: not info.name.lower().startswith(f"{package.name.lower()}-"))
    line = f"\n{package.name}/"
    return next((info for info in beside if line in f"\n{read_text(info / 'RECORD')}"), None)
