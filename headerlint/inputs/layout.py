"""Decides which folders of a target are its include roots."""

import os
import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from headerlint.catalog.profiles import load_profiles
from headerlint.errors import TargetError
from headerlint.inputs.inference import infer_root, read_includes
from headerlint.inputs.kinds import is_header
from headerlint.inputs.prefixes import multiarch_folders
from headerlint.inputs.shipment import Shipment
from headerlint.model.files import link_all

_INCLUDE_FOLDER = re.compile(
    r"""(?: [^/]+\.data/headers                                 # in a wheel
          | (?:\.\./)+include/(?:site/)?python[\d.]+\w?/[^/]+   # where pip puts that
          | (?:[^/]+/)*?[Ii]nclude
        )(?=/)""",
    re.VERBOSE,
)
_FRAMEWORK = re.compile(r".*?\.framework/")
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
        configured = map(folder.parent.joinpath, _configured_folders(folder.parent, [folder.name]))
        return [Root(folder), *map(Root, configured)], []
    headers = [path for path in shipment.files if is_header(folder, path)]
    names = _include_folders(shipment, headers)
    names += [name for name in _configured_folders(folder, names) if name not in names]
    names += [
        name
        for name in (path.relative_to(folder).as_posix() for path in declared)
        if not f"{name}/".startswith(tuple(f"{known}/" for known in names))
        and any(header.startswith(f"{name}/") for header in headers)
    ]
    bundles = _frameworks(shipment, headers)
    names = [name for name in names if ".framework/" not in f"{name}/" or not bundles]
    if not names and not bundles:
        roots = _inferred_roots(shipment, headers, scratch) if headers else []
        return [*roots, *_roots_of_twins(folder, roots, scratch)], []
    roots = [_installed_root(shipment, name, headers, scratch) for name in names]
    if bundles:
        links = {path.stem: path / "Headers" for path in map(folder.joinpath, bundles)}
        roots.append(Root(link_all(links, scratch() / "include"), temporary=True))
    prefixes = (*(f"{name}/" for name in names), *bundles, "share/doc/", "usr/share/doc/")
    return roots, [header for header in headers if not header.startswith(prefixes)]


def implied_roots(roots: Sequence[Path]) -> list[Path]:
    """Each include folder's multiarch folders, and in them the twins of its inner roots."""
    outer = [root for root in roots if root.name == "include"]
    found = [
        folder / root.relative_to(top)
        for top in outer
        for folder in multiarch_folders(top)
        for root in roots
        if root.is_relative_to(top)
    ]
    return list(filter(os.path.isdir, found))


def _configured_folders(folder: Path, names: Sequence[str]) -> list[str]:
    """Finds the folders of generated headers, such as `lib/glib-2.0/include`."""
    found = [
        path
        for include in map(folder.joinpath, names)
        if include.name == "include"
        for path in _includes_under_lib(include.parent)
        if os.path.isdir(include / path.parent.name)
    ]
    return [Path(os.path.relpath(path, folder)).as_posix() for path in found]


def _includes_under_lib(prefix: Path) -> list[Path]:
    patterns = ("lib*/*/include", "lib*/*-linux-*/*/include")
    return sorted(path for each in patterns for path in prefix.glob(each) if not path.is_symlink())


def _roots_of_twins(folder: Path, roots: Sequence[Root], scratch: Callable[[], Path]) -> list[Root]:
    """Finds where the prefix of a target such as `/usr/include/acme` keeps generated headers."""
    if folder.parent.name != "include" or not roots or roots[0].path == folder.parent:
        return []
    twins = [each / folder.name for each in multiarch_folders(folder.parent)]
    twins += (p for p in _includes_under_lib(folder.parent.parent) if p.parent.name == folder.name)
    return [
        _view(twin, roots[0].under, scratch) if roots[0].under else Root(twin)
        for twin in filter(os.path.isdir, twins)
    ]


def _frameworks(shipment: Shipment, headers: Sequence[str]) -> list[str]:
    """The paths of Apple's bundles, in which `<Acme/a.h>` is `Acme.framework/Headers/a.h`."""
    if shipment.folder.suffix == ".framework":
        found = {""}
    else:
        found = {match[0] for header in headers if (match := _FRAMEWORK.match(header))}
    return sorted(path for path in found if os.path.isdir(shipment.folder / path / "Headers"))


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
    root = link_all({under: folder}, scratch() / "include")
    return Root(root, under, shared=True, temporary=True)
