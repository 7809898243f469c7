"""Tells which declared dependency a header belongs to, by their names."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache

from headerlint.catalog.platforms import is_base_package
from headerlint.catalog.tables import read_data
from headerlint.model.globs import matches
from headerlint.model.target import Dependency, Doubt, Target

_SHORTEST_PROJECT = 3
_CONFIG_FILE = re.compile(r"([^/]+)(?:Config|-config)\.cmake$")
_DECORATION = re.compile(r"^(?:-l|lib)|-(?:dev|devel|headers|static)$")


@dataclass(frozen=True, kw_only=True)
class _Known:
    families: frozenset[str]
    runtimes: tuple[str, ...]
    headers: Mapping[str, tuple[str, ...]]


@cache
def _known() -> _Known:
    return read_data(_Known, "dependencies.toml")


def missing_dependency(target: Target, written: str) -> Dependency | None:
    """For an include that was not found: the declared, unsupplied dependency that would bring it.

    None if the target or a supplied package has that part of the include path, since the file is
    then missing from a package that is at hand. But two `-dev` packages may share a folder.
    """
    at_hand = (target, *target.supplied)
    for dependency in (dependency for each in at_hand for dependency in each.dependencies):
        part = None if dependency.private else claimed_part(dependency.name, written)
        is_split = dependency in target.dependencies and _is_headers_package(dependency)
        if part and not any(
            _has(each, part) for each in (target.supplied if is_split else at_hand)
        ):
            return dependency
    return None


def unsupplied_headers_package(target: Target) -> str:
    """A package of headers that would be installed with the target, and is not at hand."""
    for dependency in target.dependencies:
        name = dependency.name
        if _is_headers_package(dependency):
            entries = (e.name for each in target.supplied for r in each.roots for e in r.glob("*"))
            if not is_base_package(name) and not any(claimed_part(name, e) for e in entries):
                return name
    return ""


def unsupplied_native_wheels(target: Target) -> list[str]:
    """The requirements of a wheel that its package files name too, and that are not at hand.

    Those are no Python packages alone: they bring headers and libraries, under whatever names.
    """
    named = {
        project_name(each.name) for each in target.dependencies if not each.is_package_managers
    }
    supplied = [project_name(re.split(r"-\d", each.name)[0]) for each in target.supplied]
    return [name for name in target.requires if project_name(name) in named.difference(supplied)]


def unsupplied_siblings(target: Target, folder: str) -> list[str]:
    """The declared packages of the target's own project, which may install into its `folder` too.

    Their names start with the folder's, as `rostime` does with `ros/`; or a package file says that
    they lie beside the target, by including their files or by naming a wheel.
    """
    if any(_has(each, folder) for each in target.supplied):
        return []
    project = _letters(folder)
    named = (
        each.name
        for each in target.dependencies
        if not each.private and (_is_headers_package(each) or not each.is_package_managers)
        if len(project) >= _SHORTEST_PROJECT
        if (name := project_name(each.name)).startswith(project) and name != project
    )
    awaited = (f.subject for f in target.package_faults or () if f.doubt is Doubt.AWAITS_DEPENDENCY)
    included = (found[1] for found in map(_CONFIG_FILE.search, awaited) if found)
    return list(dict.fromkeys([*named, *included, *unsupplied_native_wheels(target)]))


def _is_headers_package(dependency: Dependency) -> bool:
    return dependency.is_package_managers and dependency.name.endswith(("-dev", "-devel"))


def claimed_part(package: str, written: str) -> str | None:
    """The start of the path `written` that belongs to the package, such as `google/protobuf`."""
    globs, stems = _marks(package)
    parts = written.split("/")
    if not _stems(parts[0].removesuffix(".h").removesuffix(".hpp")).isdisjoint(stems):
        # Packages of one project may share a folder, as `libopencv-core-dev` does `opencv2`.
        module = re.split(r"[-_]", _DECORATION.sub("", package.lower()))[1:]
        is_module = [part.partition(".")[0].lower() for part in parts[1:2]] == module
        return "/".join(parts[: 2 if is_module else 1])
    if len(parts) > 2 and _letters(parts[1]) in stems:
        return "/".join(parts[:2])
    starts = ("/".join(parts[:end]) for end in range(1, len(parts) + 1))
    return next((start for start in starts if matches(start, globs)), None)


def is_runtime(package: str) -> bool:
    """Whether the package is part of a compiler's run time, which no library's files lie in."""
    return any(fnmatchcase(package, glob) for glob in _known().runtimes)


def project_name(package: str) -> str:
    """What the names of one project have in common: `libxml2-dev`, `libxml-2.0` and `LibXml2`."""
    return _letters(_DECORATION.sub("", package.lower()))


@cache
def _marks(package: str) -> tuple[tuple[str, ...], frozenset[str]]:
    name = _DECORATION.sub("", package.lower())
    listed = _known().headers.items()
    return tuple(g for key, globs in listed if fnmatchcase(name, key) for g in globs), _stems(name)


def _stems(name: str) -> frozenset[str]:
    """The whole name and its first word, without versions: `yamlcpp` and `yaml`."""
    name = name.lower().removeprefix("lib")
    return frozenset(
        {_letters(name), _letters(re.split("[-_]", name)[0])} - _known().families - {""}
    )


def _letters(name: str) -> str:
    return re.sub(r"[^a-z]", "", name.lower().replace("++", "pp"))


def _has(target: Target, part: str) -> bool:
    return any(os.path.exists(root / part) for root in target.roots)
