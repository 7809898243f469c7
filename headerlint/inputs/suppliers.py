"""Opens what supplies a target's dependencies: the `--with` targets, and its own environment."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from headerlint.catalog.dependencies import claimed_part, project_name
from headerlint.errors import TargetError
from headerlint.inputs import declared
from headerlint.inputs.assemble import assemble
from headerlint.inputs.kinds import has_header_suffix, is_build_file, is_header, is_library
from headerlint.inputs.layout import implied_roots
from headerlint.inputs.prefixes import (
    is_in_install_prefix,
    multiarch_folders,
    package_files_of,
    prefix_around,
)
from headerlint.inputs.shipment import Shipment
from headerlint.inputs.wheels import with_metadata
from headerlint.model.target import Target

_PACKAGE_FILE = re.compile(r"(.+)\.pc|(.+?)(?:-c|C)onfig\.cmake")
_MOST_ENTRIES_OF_ONE_PROJECT = 40


@dataclass(frozen=True)
class _SharedPrefix:
    """A prefix of many projects. Only the package files of those that are needed are read."""

    name: str
    folder: Path
    is_whole: bool = True
    """All its headers may be used, and not only those of the declared dependencies."""


@dataclass
class Suppliers:
    target: Target
    scratch: Callable[[], Path]
    libraries: bool
    _found: list[Target | _SharedPrefix] = field(default_factory=list)

    def add(self, name: str, listing: Callable[[], Shipment]) -> None:
        folder = Path(os.path.abspath(name))
        for prefix in (folder.parent if folder.name == "include" else folder, folder / "usr"):
            if _is_shared(prefix):
                self._found.append(_SharedPrefix(name, prefix))
                return
        supplier = self._open(listing())
        if not (supplier.roots or supplier.libraries) and self.libraries:
            raise TargetError(
                f"--with {name} holds no headers and no libraries.",
                "Give a dependency's prefix, include folder, package or wheel.",
            )
        self._found.append(supplier)

    def add_environment(self, shipment: Shipment) -> None:
        """Adds what is installed beside the target: its whole prefix, or its requirements."""
        if shipment.temporary:
            return
        if shipment.site:
            self._add_distributions(shipment.site)
        elif (prefix := prefix_around(shipment.folder)) != shipment.folder:
            self._found.append(
                _SharedPrefix(str(prefix), prefix, is_in_install_prefix(shipment.folder))
            )

    def add_folders(self, folders: Iterable[Path]) -> None:
        """Adds the folders in which a build finds its dependencies, and then the system's."""
        for folder in folders:
            if folder.name == "include":
                self._found.append(_SharedPrefix(str(folder.parent), folder.parent))
            else:
                bare = Shipment(name=str(folder), folder=folder, files=())
                self._found.append(replace(self._without_headers(bare), roots=(folder,)))
        for prefix in map(Path, ("/usr/local", "/usr")):
            if os.path.isdir(prefix / "include"):
                self._found.append(_SharedPrefix(str(prefix), prefix, is_whole=False))

    def opened(self) -> tuple[Target, ...]:
        whole = [self.target, *(each for each in self._found if isinstance(each, Target))]
        needs = [need.name for each in whole for need in each.dependencies if not need.private]
        return tuple(
            each if isinstance(each, Target) else self._open_shared(each, needs)
            for each in self._found
            if isinstance(each, Target) or each.is_whole or needs
        )

    def _open(self, shipment: Shipment) -> Target:
        if not any(is_header(shipment.folder, path) for path in shipment.files):
            return self._without_headers(shipment)
        return assemble(
            shipment, self.scratch, profile_name=None, root_names=(), libraries=self.libraries
        )

    def _without_headers(self, shipment: Shipment) -> Target:
        paths = filter(is_library, shipment.files) if self.libraries else ()
        return Target(
            name=shipment.name,
            folder=shipment.folder,
            roots=(),
            files={},
            headers=(),
            libraries={path: shipment.folder / path for path in paths},
            kind=shipment.kind,
            installed=shipment.installed,
            temporary=shipment.temporary,
        )

    def _add_distributions(self, site: Path) -> None:
        from headerlint.inputs.packages import installed_in, recorded

        installed = installed_in([site])
        for name in filter(installed.__contains__, self.target.requires):
            shipment = recorded(name, installed[name], _is_native)
            if not shipment.files:
                continue
            supplier = self._open(with_metadata(shipment, installed[name]))
            # Many distributions carry headers for their own use, such as a copy of an SDK.
            tops = {"/".join(header.split("/")[:3]) for header in supplier.headers}
            is_for_users = any(claimed_part(name, top) for top in tops)
            self._found.append(supplier if is_for_users else self._without_headers(shipment))

    def _open_shared(self, prefix: _SharedPrefix, needs: list[str]) -> Target:
        folder, include = prefix.folder, prefix.folder / "include"
        shipment = Shipment(name=prefix.name, folder=folder, files=_library_folder_files(folder))
        packages = _packages_in(folder)
        files: list[Path] = []
        names = list(needs)
        usage = declared.read_usage(files, shipment)
        while more := [file for file in _files_for(names, packages) if file not in files]:
            files += more
            usage = declared.read_usage(files, shipment)
            names = [*needs, *(name for name in usage.needs if not name.startswith("-"))]
        roots = [include, *declared.folders_within(usage, shipment, [folder])]
        return replace(
            self._without_headers(shipment),
            roots=tuple(dict.fromkeys([*roots, *implied_roots(roots)])),
            dependencies=declared.dependencies_of(usage, shipment),
            limited_to=() if prefix.is_whole else tuple(dict.fromkeys(names)),
            defines=tuple(usage.defines.values()),
            options=tuple(dict.fromkeys(usage.options)),
            std=usage.std,
        )


def _is_shared(prefix: Path) -> bool:
    """Whether it is like `/usr` or a conda environment, which take too long to list."""
    try:
        entries = os.listdir(prefix / "include")
    except OSError:
        return False
    if "stdio.h" in entries or os.path.isdir(prefix / "conda-meta"):
        return True
    is_python_package = os.path.isfile(prefix / "__init__.py")
    folders = sum(not has_header_suffix(entry) for entry in entries)
    return folders > _MOST_ENTRIES_OF_ONE_PROJECT and not is_python_package


def _is_native(path: str) -> bool:
    is_included = "include/" in path or has_header_suffix(path)
    return is_included or is_build_file(path) or is_library(path)


def _library_folder_files(prefix: Path) -> tuple[str, ...]:
    """The libraries that a linker finds in the prefix."""
    tops = ("lib", "lib64", *(f"lib/{each.name}" for each in multiarch_folders(prefix / "lib")))
    paths = (f"{top}/{file.name}" for top in tops for file in (prefix / top).glob("*"))
    return tuple(sorted(p for p in paths if is_library(p) and os.path.isfile(prefix / p)))


def _packages_in(prefix: Path) -> dict[str, list[Path]]:
    """The package files by their package's name, in lower case."""
    files = package_files_of(prefix)
    beside = defaultdict(list)
    for file in files:
        beside[file.parent].append(file)
    found: dict[str, list[Path]] = defaultdict(list)
    for file in files:
        if named := _PACKAGE_FILE.fullmatch(file.name):
            found[(named[1] or named[2]).lower()] += [file] if named[1] else beside[file.parent]
    return found


def _files_for(names: Iterable[str], packages: dict[str, list[Path]]) -> list[Path]:
    """Each package's files. A package manager's name for it is seldom the exact one."""
    alike = {project_name(name): name for name in sorted(packages)}
    chosen = (n.lower() if n.lower() in packages else alike.get(project_name(n), "") for n in names)
    return list(dict.fromkeys(file for name in chosen for file in packages.get(name, ())))
