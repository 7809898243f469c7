"""Installs a copy of a package in another place, as its package manager would."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from headerlint.model.target import Target, TargetKind

_SYSTEM_PATH = re.compile(rb"(?<![\w./}-])(-[IL])?(/(?:usr|lib|opt)\b[\w./+-]*)")


def install_copy(target: Target, scratch: Path) -> list[Path]:
    """Copies the target under `scratch`. Returns its folder, and then those of its dependencies.

    Debian's and conda's packages share one prefix. A library in a shared prefix stays there.
    """
    if any(path.startswith("../") for path in target.package_files):
        return [target.folder, *_others(target)]
    is_managed = target.installed.is_rooted or target.kind is TargetKind.CONDA
    sharing = [each for each in target.supplied if is_managed and each.installed.package]
    home = scratch / "prefix"
    for package in (target, *sharing):
        _copy(package, home)
    for package in (target, *sharing):
        _rewrite(package, home)
    return [home, *_others(target, sharing)]


def _others(target: Target, copied: list[Target] | None = None) -> Iterator[Path]:
    return (each.folder for each in target.supplied if not any(each is c for c in copied or ()))


def _copy(package: Target, home: Path) -> None:
    def taken(folder: str, names: list[str]) -> list[str]:
        there = home / Path(folder).relative_to(package.folder)
        return [n for n in names if os.path.islink(there / n) or os.path.isfile(there / n)]

    shutil.copytree(package.folder, home, symlinks=True, dirs_exist_ok=True, ignore=taken)
    # CMake tests that each file of an export exists, and programs are not unpacked.
    omitted = package.installed.omitted
    folders = {parent for name in omitted for parent in Path(name).parents}
    for file in (home / name for name in sorted(omitted) if Path(name) not in folders):
        if file.parent.resolve().is_relative_to(home) and not os.path.lexists(file):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch(0o755)


def _rewrite(package: Target, home: Path) -> None:
    """Points the paths in the package files at the copy, where an installer would."""
    new = os.fsencode(home)

    def rooted(found: re.Match[bytes]) -> bytes:
        is_ours = os.path.lexists(new + found[2])
        return (found[1] or b"") + new + found[2] if is_ours else found[0]

    for file in (*package.folder.rglob("*.cmake"), *package.folder.rglob("*.pc")):
        if file.is_file() and not file.is_symlink():
            text = file.read_bytes()
            for placeholder in package.installed.placeholders:
                text = text.replace(os.fsencode(placeholder), new)
            text = _SYSTEM_PATH.sub(rooted, text) if package.installed.is_rooted else text
            (copy := home / file.relative_to(package.folder)).unlink()
            copy.write_bytes(text)
