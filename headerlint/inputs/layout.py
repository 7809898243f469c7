"""Decides which folders of a target are its include roots."""

import os
import posixpath
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from headerlint.catalog.profiles import load_profiles
from headerlint.errors import TargetError
from headerlint.inputs.inference import infer_root, read_includes
from headerlint.inputs.kinds import is_header
from headerlint.inputs.shipment import Shipment

_INCLUDE_FOLDER = re.compile(
    r"""(?: [^/]+\.data/headers                                 # in a wheel
          | (?:\.\./)+include/(?:site/)?python[\d.]+\w?/[^/]+   # where pip puts that
          | (?:[^/]+/)*?[Ii]nclude
        )(?=/)""",
    re.VERBOSE,
)
_AUXILIARY = re.compile(r"(?:^|/)(?:tests?|testing|examples?|docs?|_?build|third_?party)/")


@dataclass(frozen=True)
class Root:
    path: Path
    under: str = ""
    """The target is only this folder of the root."""
    shared: bool = False
    """The rest of the root belongs to other projects."""
    temporary: bool = False


def is_include_folder(folder: Path) -> bool:
    """Whether the folder's name, or a profile, says that it is a root."""
    return folder.name.lower() == "include" or any(
        all(os.path.isfile(folder / path) for path in profile.detect)
        for profile in load_profiles().values()
    )


def chosen_roots(shipment: Shipment, names: Sequence[str]) -> list[Root]:
    """The roots that the user names."""
    for name in names:
        if not os.path.isdir(shipment.folder / name):
            raise TargetError(
                f"The include root '{name}' is not a folder of {shipment.name}.",
                "A root is relative to the target, such as 'acme/include'.",
            )
    return [Root(Path(os.path.abspath(shipment.folder / name))) for name in names]


def find_layout(
    shipment: Shipment, declared: Sequence[Path], scratch: Callable[[], Path]
) -> tuple[list[Root], list[str]]:
    """The roots, and the headers outside them. `declared` are the folders that build files name."""
    folder = shipment.folder
    if not shipment.packaged and is_include_folder(folder):
        return [Root(folder)], []
    headers = [path for path in shipment.files if is_header(folder, path)]
    names = _include_folders(shipment, headers)
    names += [
        name
        for name in (path.relative_to(folder).as_posix() for path in declared)
        if not f"{name}/".startswith(tuple(f"{known}/" for known in names))
        and any(header.startswith(f"{name}/") for header in headers)
    ]
    if not names:
        return (_inferred_roots(shipment, headers, scratch) if headers else []), []
    roots = [_installed_root(shipment, name, headers, scratch) for name in names]
    prefixes = tuple(f"{name}/" for name in names)
    return roots, [header for header in headers if not header.startswith(prefixes)]


def _include_folders(shipment: Shipment, headers: Sequence[str]) -> list[str]:
    # A link named `include` counts too, though the listing has its files under their real names.
    linked = os.path.islink(top := shipment.folder / "include") and os.path.isdir(top)
    if not shipment.packaged and (linked or any(h.startswith("include/") for h in headers)):
        return ["include"]
    found = sorted({match[0] for header in headers if (match := _INCLUDE_FOLDER.match(header))})
    found = [name for name in found if not _AUXILIARY.search(name)] or (
        found if all(map(_AUXILIARY.search, headers)) else []
    )
    if shipment.packaged or shipment.distribution or "__init__.py" in shipment.files:
        return found
    # Otherwise the folder may be a root itself, with some other project's tree deep inside it.
    prefixes = tuple(name.rpartition("/")[0] + "/" for name in found)
    strays = [h for h in headers if not h.startswith(prefixes) and not _AUXILIARY.search(h)]
    return [] if strays else found


def _installed_root(
    shipment: Shipment, name: str, headers: Sequence[str], scratch: Callable[[], Path]
) -> Root:
    path = Path(os.path.normpath(shipment.folder / name))
    if path.name.lower() == "include" or not shipment.distribution:
        return Root(path)
    # pip installs a wheel's `headers` in a folder named after the distribution, and users put
    # either that folder or its parent on their path.
    own = [header[len(name) + 1 :] for header in headers if header.startswith(f"{name}/")]
    includes = read_includes(path, own, set(own))
    outer = infer_root(includes, own, set(own), shipment.distribution).outer
    return _view(path, outer, scratch) if outer else Root(path)


def _inferred_roots(
    shipment: Shipment, headers: Sequence[str], scratch: Callable[[], Path]
) -> list[Root]:
    folder, files = shipment.folder, set(shipment.files)
    includes = read_includes(folder, headers, files)
    guess = infer_root(includes, headers, files, shipment.place)
    if guess.inner:
        inner = Root(folder / guess.inner)
        alone = all(header.startswith(f"{guess.inner}/") for header in headers)
        return [inner] if alone else [Root(folder), inner]
    if guess.outer:
        root = Root(folder.parents[guess.outer.count("/")], guess.outer)
    elif shipment.packaged and not shipment.temporary:
        root = Root(folder, posixpath.commonpath([posixpath.dirname(h) for h in headers]))
    else:
        return [Root(folder)]
    system = os.path.exists(root.path / "stdio.h")
    if guess.outer and is_include_folder(root.path) and not system:
        return [root]
    # What else lies in such a root (/usr/include, site-packages) must not satisfy an include.
    foreign = {name for _, name in includes if not name.startswith(f"{root.under}/")}
    if root.under and (system or any(os.path.isfile(root.path / name) for name in foreign)):
        return [_view(root.path / root.under, root.under, scratch)]
    return [replace(root, shared=True)]


def _view(folder: Path, under: str, scratch: Callable[[], Path]) -> Root:
    """A temporary root that holds nothing but a link to the folder, at the path `under`."""
    root = scratch() / "include"
    (root / under).parent.mkdir(parents=True)
    try:
        (root / under).symlink_to(folder, target_is_directory=True)
    except OSError:
        # Windows lets few users make links.
        shutil.copytree(folder, root / under, ignore_dangling_symlinks=True)
    return Root(root, under, shared=True, temporary=True)
