"""What a wheel's metadata says, and where installing puts its files."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.utils import canonicalize_name

from headerlint.errors import TargetError
from headerlint.inputs.shipment import Shipment, walk
from headerlint.model.files import read_text
from headerlint.model.report import Place
from headerlint.model.target import Dependency

SITE = "lib/python3/site-packages"
"""Where a wheel is unpacked in its scratch folder, which stands for the environment."""
_TO_PREFIX = "../../../"
_MOVED = re.compile(r"[^/]+\.data/(platlib|purelib|data)/")
_SYSTEMS = {"win": ("win32", "Windows", "nt"), "macosx": ("darwin", "Darwin", "posix")}
_MACHINE = re.compile(r"(?:many|musl)?(?:linux|macosx|win)[\d_]*_(.+)")
_MACHINES = {"amd64": ["AMD64"], "win32": ["x86"], "universal2": ["arm64", "x86_64"]}
_PYTHONS = range(8, 16)


def installed_path(path: str) -> str:
    """Where pip puts a member, seen from `site-packages`. Its `headers` are roots as they lie."""
    moved = _MOVED.match(path)
    return (_TO_PREFIX if moved[1] == "data" else "") + path[moved.end() :] if moved else path


def install(shipment: Shipment) -> Shipment:
    """Moves the files of a wheel that was unpacked at `SITE`, as pip would."""
    site = shipment.folder
    # pip makes no links, and one that was moved could lead out of the scratch folder.
    moves = {
        path: installed_path(path)
        for path in shipment.files
        if _MOVED.match(path) and not os.path.islink(site / path)
    }
    for path, installed in moves.items():
        try:
            os.renames(site / path, os.path.normpath(site / installed))
        except OSError as error:
            raise TargetError(f"Cannot install '{path}' of {shipment.name}: {error}.") from error
    files = tuple(sorted({moves.get(path, path) for path in shipment.files}))
    return replace(shipment, files=files, omitted=frozenset(map(installed_path, shipment.omitted)))


def with_wheel_around(shipment: Shipment) -> Shipment:
    """Adds what the metadata of a wheel in the folder, or of one that installed it, says."""
    folder = shipment.folder
    inside = [path for path in shipment.files if re.fullmatch(r"[^/]+\.dist-info/WHEEL", path)]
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
    return with_metadata(replace(shipment, files=(*bundled, *shipment.files)), info)


def with_metadata(shipment: Shipment, dist_info: Path) -> Shipment:
    """Adds what a `.dist-info` folder says. The tags that the shipment already has stay."""
    # These imports take longer than opening a plain folder, which has no metadata.
    from email.parser import HeaderParser

    from packaging.requirements import InvalidRequirement, Requirement

    text = read_text(dist_info / "METADATA")
    metadata, wheel = map(HeaderParser().parsestr, (text, read_text(dist_info / "WHEEL")))
    tags = [str(tag).strip() for tag in wheel.get_all("Tag", ())]
    platform_tags = shipment.platform_tags or platforms(tag.rpartition("-")[2] for tag in tags)
    environments = list(_environments(tags, platform_tags))
    path = Path(os.path.relpath(dist_info / "METADATA", shipment.folder)).as_posix()
    lines = [n for n, s in enumerate(text.split("\n"), 1) if s.lower().startswith("requires-dist:")]
    needs: dict[str, Dependency] = {}
    invalid = []
    for written, line in zip(map(str, metadata.get_all("Requires-Dist", ())), lines, strict=False):
        try:
            requirement = Requirement(" ".join(written.split()))
            holds = not requirement.marker or any(map(requirement.marker.evaluate, environments))
        except (InvalidRequirement, ValueError, KeyError):
            invalid.append(written)
            continue
        if holds:
            name = canonicalize_name(requirement.name)
            needs.setdefault(name, Dependency(name=name, place=Place(path, line)))
    return replace(
        shipment,
        distribution=str(metadata.get("Name", shipment.distribution)).strip(),
        site=dist_info.parent,
        platform_tags=platform_tags,
        dependencies=tuple(needs.values()),
        invalid_requirements=tuple(invalid),
    )


def platforms(tags: Iterable[str]) -> tuple[str, ...]:
    """Single platform tags from compressed sets of them. `any` names no platform."""
    return tuple(dict.fromkeys(t for tag in tags for t in tag.split(".") if t and t != "any"))


def _environments(tags: Sequence[str], platform_tags: Sequence[str]) -> Iterator[dict[str, str]]:
    """The values of the markers wherever the wheel installs, whatever machine this is."""
    tag = next(iter(platform_tags), "linux_x86_64")
    fitting = (names for start, names in _SYSTEMS.items() if tag.startswith(start))
    platform, system, family = next(fitting, ("linux", "Linux", "posix"))
    machine = found[1] if (found := _MACHINE.fullmatch(tag)) else tag
    machine = machine.upper() if system == "Windows" and machine == "arm64" else machine
    pinned = {
        int(found[1]) for each in tags if (found := re.match(r"[cp]p3(\d+)-(?:cp|pypy)", each))
    }
    is_pypy = any(each.startswith("pp") for each in tags)
    for name in _MACHINES.get(machine, [machine]):
        for minor in pinned or _PYTHONS:
            yield {
                "sys_platform": platform,
                "platform_system": system,
                "os_name": family,
                "platform_machine": name,
                "platform_release": "0",
                "platform_version": "",
                "python_version": f"3.{minor}",
                "python_full_version": f"3.{minor}.0",
                "implementation_name": "pypy" if is_pypy else "cpython",
                "platform_python_implementation": "PyPy" if is_pypy else "CPython",
                "extra": "",
            }


def _owner_of(package: Path) -> Path | None:
    """The `.dist-info` beside a package folder that lists it."""
    beside = sorted(package.parent.glob("*.dist-info"))
    # The one with the package's name is nearly always it, and saves reading the others.
    beside.sort(key=lambda info: not info.name.lower().startswith(f"{package.name.lower()}-"))
    line = f"\n{package.name}/"
    return next((info for info in beside if line in f"\n{read_text(info / 'RECORD')}"), None)
