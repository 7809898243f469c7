"""Finds the dependencies of shipped libraries that the dynamic loader would not find."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from headerlint.catalog.platforms import is_common
from headerlint.catalog.rules import get_rule
from headerlint.checks.link.libraries import Library
from headerlint.checks.link.loading import Loader, Resolution, Supply, in_library_folder
from headerlint.checks.link.wording import quoted_names
from headerlint.model.binaries import Format, Role
from headerlint.model.report import Finding, Related, Severity
from headerlint.model.target import TargetKind

RULE = "needed-library-missing"

_REPAIR = {Format.ELF: "auditwheel repair", Format.MACHO: "delocate-wheel", Format.PE: "delvewheel"}
_DECLARE = "If users install it themselves, list it under `external-libraries` in the settings."
_SUPPLY_IT = {
    TargetKind.SYSTEM: "Add the package that has it to this package's dependencies.",
    TargetKind.CONDA: "Add the package that has it to the recipe's `run` requirements.",
    TargetKind.PREFIX: "Install it too, or declare it (`find_dependency`, `Requires.private`).",
}


@dataclass(frozen=True)
class _Miss:
    library: Library
    needed: str
    found: Resolution
    remark: str = ""
    """Why only some users are affected, which makes it a warning."""

    @property
    def severity(self) -> Severity:
        return Severity.WARNING if self.remark else get_rule(RULE).severity


def missing_libraries(loader: Loader, roots: Sequence[Library]) -> Iterator[Finding]:
    by_name: dict[str, list[_Miss]] = {}
    for library in roots:
        for needed, found in loader.closure(library).needs[library].items():
            if miss := _as_miss(loader, library, needed, found):
                by_name.setdefault(needed.rpartition("/")[2], []).append(miss)
    for name, misses in by_name.items():
        misses.sort(
            key=lambda miss: (miss.severity.rank, miss.library.is_module, miss.library.path)
        )
        yield _finding(name, misses, loader)


def _as_miss(loader: Loader, library: Library, needed: str, found: Resolution) -> _Miss | None:
    kind = loader.target.kind
    if found.source is Supply.OUTSIDE:
        of_compiler = found.provider and found.provider.with_compiler and not found.library
        if of_compiler and kind is TargetKind.WHEEL and not loader.packages.bring(needed):
            remark = "Only users who have the same compiler have it."
            return _Miss(library, needed, found, remark)
        return None
    if found.source is Supply.ABSENT:
        remark = ""
        if namesake := loader.packages.namesake(needed):
            remark = f"The requirement `{namesake}` may ship it: give that wheel with --with."
        elif kind is TargetKind.PREFIX and is_common(needed) and not loader.other_version(needed):
            remark = "It loads where the system has that library."
        return _Miss(library, needed, found, remark)
    if found.source is Supply.SHIPPED or not found.library:
        return None
    if library.binary.format is Format.PE:
        # No DLL records a search path: a package adds its folders when it is imported.
        if library.is_module or library.binary.role is Role.IMPORT or found.library.is_bundled:
            return None
        remark = "It loads if the program puts that folder on its DLL search path."
        return _Miss(library, needed, found, remark)
    is_installed = kind is TargetKind.PREFIX and loader.has_package_files
    if is_installed and in_library_folder(found.library) and "/" not in needed:
        remark = "It loads if the prefix is one that the loader searches, such as /usr/local."
        return _Miss(library, needed, found, remark)
    loaders = loader.loaders_of(library)
    if loaders and all(c.needs[library][needed].source is Supply.SHIPPED for c in loaders):
        remark = "Each shipped library that loads it finds the file, so only direct use fails."
        return None if library.is_bundled else _Miss(library, needed, found, remark)
    return _Miss(library, needed, found)


def _finding(name: str, misses: Sequence[_Miss], loader: Loader) -> Finding:
    first = misses[0]
    library, shipped = first.library, first.found.library
    who = quoted_names([miss.library.name for miss in misses])
    needs = f"{who} need{'s' * (len(misses) == 1)} `{first.needed}`"
    if shipped and first.found.source is Supply.OFF_PATH:
        message = f"{needs}, which is shipped as `{shipped.path}` but is off the search path"
        advice = _reach(library, first.needed, shipped, loader.target.kind)
    elif other := loader.other_version(name):
        message = f"{needs}, which is absent: only `{other.name}` is shipped"
        advice = f"Rebuild `{library.name}` against `{other.name}`, or ship `{name}` too."
    else:
        message = f"{needs}, which is absent: neither shipped nor part of {loader.policy.name}"
        bundle = f"Ship it ({_REPAIR[library.binary.format]} does that), or link it statically."
        advice = f"{_SUPPLY_IT.get(loader.target.kind, bundle)} {_DECLARE}"
    return Finding(
        rule=RULE,
        severity=first.severity,
        path=library.path,
        subject=name,
        message=message,
        help=advice,
        grouped=True,
        related=tuple(Related(m.library.path, 0, "needs it too") for m in misses[1:]),
        remarks=tuple(filter(None, [first.remark])),
    )


def _reach(library: Library, needed: str, shipped: Library, tree: TargetKind) -> str:
    binary, name = library.binary, needed.rpartition("/")[2]
    if binary.format is Format.PE:
        return f"Put `{name}` in the same folder as `{library.name}`."
    step = posixpath.relpath(shipped.folder, library.folder)
    step = "" if step == "." else f"/{step}"
    if all(location.rpartition("/")[2] != name for location in shipped.locations):
        return (
            f"No file is called `{name}`: ship `{shipped.name}` under that name, its soname, too."
        )
    if binary.format is Format.MACHO:
        return (
            f"Refer to it as `@loader_path{step}/{name}` (install_name_tool -change), or through "
            f"`@rpath` with an LC_RPATH of `@loader_path{step}`."
        )
    paths = binary.runpath or binary.rpath
    kind = "RUNPATH" if binary.runpath else "RPATH"
    now = f"its {kind} is `{':'.join(paths)}`" if paths else "it has no RUNPATH"
    in_cmake = " (CMake's `INSTALL_RPATH`)" if tree is TargetKind.PREFIX else ""
    return f"Link `{library.name}` with `-Wl,-rpath,'$ORIGIN{step}'`{in_cmake}; {now}."


def assumed_libraries(loader: Loader) -> set[str]:
    """The needs that were left to a package manager, so that their symbols are unknown."""
    return {
        needed
        for library in loader.libraries
        for needed, found in loader.closure(library).needs[library].items()
        if found.source is Supply.ASSUMED
    }


def missing_slice(library: Library, arch: str) -> Finding:
    arch = arch.replace("aarch64", "arm64")
    return Finding(
        rule=RULE,
        severity=get_rule(RULE).severity,
        path=library.path,
        subject=f"{library.name} ({arch})",
        message=f"the wheel is tagged universal2, but `{library.name}` has no {arch} slice",
        help="Build it with `-arch arm64 -arch x86_64`, or tag the wheel for one architecture.",
        grouped=True,
    )


def missing_script_input(script: str, name: str) -> Finding:
    return Finding(
        rule=RULE,
        severity=get_rule(RULE).severity,
        path=script,
        subject=name,
        message=f"`{posixpath.basename(script)}` stands for `{name}`, which is absent",
        help=f"Ship `{name}`, or correct the name in `{script}`. {_DECLARE}",
        grouped=True,
    )
