"""needed-library-missing: a library or a linker script needs a library that cannot be found."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from headerlint.checks.evidence import Evidence, Group, Observation
from headerlint.checks.link.context import LinkContext
from headerlint.checks.link.libraries import Library, quoted_names
from headerlint.checks.link.loading import Loader, Packages, Resolution, Supply, in_library_folder
from headerlint.checks.registry import checks
from headerlint.cxx.name_index import NameIndex
from headerlint.model.binaries import Format, Role
from headerlint.model.report import Description, Related
from headerlint.model.target import TargetKind

RULE = "needed-library-missing"

_EXPORTS_SAMPLED = 50
_REPAIR = {Format.ELF: "auditwheel repair", Format.MACHO: "delocate-wheel", Format.PE: "delvewheel"}
_DECLARE = "If users install it themselves, list it under `external-libraries` in the settings."
_SUPPLY_IT = {
    TargetKind.SYSTEM: "Add the package that has it to this package's dependencies.",
    TargetKind.CONDA: "Add the package that has it to the recipe's `run` requirements.",
    TargetKind.PREFIX: "Install it too, or declare it (`find_dependency`, `Requires.private`).",
}


@dataclass(frozen=True)
class MissingLibrary(Evidence):
    """A need of a shipped library that the dynamic loader does not find for every user."""

    loader: Loader
    library: Library
    needed: str
    found: Resolution
    is_plugins: bool = False
    """The headers name nothing that this library exports, and do name exports of the needed one."""
    rule = RULE

    @property
    def name(self) -> str:
        return self.needed.rpartition("/")[2]

    @property
    def is_in_prefix_library_folder(self) -> bool:
        """Whether the file is sought by name, and lies in the `lib` of an installable prefix."""
        loader, shipped = self.loader, self.found.library
        if not shipped or loader.target.kind is not TargetKind.PREFIX or "/" in self.needed:
            return False
        return loader.has_package_files and in_library_folder(shipped)

    @property
    def is_found_through_others(self) -> bool:
        """Whether other shipped libraries load this one, and the file is then always found."""
        others = self.loader.loaders_of(self.library)
        found = {closure.needs[self.library][self.needed].source for closure in others}
        return found == {Supply.SHIPPED}

    def describe(self, group: Group[Self]) -> Description:
        loader, library, name, misses = self.loader, self.library, self.name, group.evidence
        who = quoted_names([miss.library.name for miss in misses])
        needs = f"{who} {'needs' if len(misses) == 1 else 'need'} `{self.needed}`"
        if (shipped := self.found.library) and self.found.source is Supply.OFF_PATH:
            message = f"{needs}, which is shipped as `{shipped.path}` but is off the search path"
            advice = _reach(library, name, shipped, loader.target.kind)
        elif other := loader.other_version(name):
            message = f"{needs}, which is absent: only `{other.name}` is shipped"
            advice = f"Rebuild `{library.name}` against `{other.name}`, or ship `{name}` too."
        else:
            message = f"{needs}, which is absent: neither shipped nor part of {loader.policy.name}"
            bundle = f"Ship it ({_REPAIR[library.binary.format]} does that), or link it statically."
            advice = f"{_SUPPLY_IT.get(loader.target.kind, bundle)} {_DECLARE}"
        return Description(
            rule=RULE,
            path=library.path,
            subject=name,
            message=message,
            help=advice,
            grouped=True,
            related=tuple(Related(miss.library.path, 0, "needs it too") for miss in misses[1:]),
            remarks=group.lead.reasons[:1],
        )


@checks(LinkContext, RULE)
def check(context: LinkContext) -> Iterator[Evidence]:
    for loader in context.loaders:
        for miss in missing_libraries(loader):
            yield replace(miss, is_plugins=_is_plugins(miss, context.run.context.names))
    yield from _missing_script_inputs(context)
    yield from (_missing_slice(*lacking) for lacking in context.missing_slices)
    if assumed := sorted(set().union(*map(assumed_libraries, context.loaders))):
        context.notify(
            f"Other packages are assumed to bring {quoted_names(assumed)}. "
            "Give them with --with to check the symbols that are imported from them."
        )


def missing_libraries(loader: Loader) -> Iterator[MissingLibrary]:
    needs = (
        MissingLibrary(loader, library, needed, found)
        for library in loader.libraries
        for needed, found in loader.needs_of(library).items()
    )
    return filter(_can_fail, needs)


def _is_plugins(miss: MissingLibrary, names: NameIndex) -> bool:
    def is_declared(library: Library) -> bool:
        keys = sorted(library.by_key)
        sample = keys[:: 1 + len(keys) // _EXPORTS_SAMPLED]
        return any(names.mentioning(key.rpartition("::")[2], enough=1) for key in sample)

    host = miss.found.library
    if miss.found.source is not Supply.OFF_PATH or not host or miss.library.is_module:
        return False
    return (
        host.folder != miss.library.folder and not is_declared(miss.library) and is_declared(host)
    )


def _can_fail(need: MissingLibrary) -> bool:
    loader, library, found = need.loader, need.library, need.found
    if found.source is Supply.OUTSIDE:
        of_compiler = bool(found.provider and found.provider.with_compiler and not found.library)
        is_wheel = loader.target.kind is TargetKind.WHEEL
        return of_compiler and is_wheel and not loader.packages.bring(need.needed)
    if found.source is not Supply.OFF_PATH or not found.library:
        return found.source is Supply.ABSENT
    if library.binary.format is Format.PE:
        # No DLL records a search path: a package adds its folders when it is imported.
        is_import = library.binary.role is Role.IMPORT
        return not (library.is_module or is_import or found.library.is_bundled)
    is_never_direct = library.is_bundled and need.is_found_through_others
    return need.is_in_prefix_library_folder or not is_never_direct


def _reach(library: Library, name: str, shipped: Library, tree: TargetKind) -> str:
    """How to let a library find a file that is shipped off its search path."""
    binary = library.binary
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
        for needed, found in loader.needs_of(library).items()
        if found.source is Supply.ASSUMED
    }


def _missing_slice(library: Library, arch: str) -> Observation:
    arch = arch.replace("aarch64", "arm64")
    return Observation(
        rule=RULE,
        path=library.path,
        subject=f"{library.name} ({arch})",
        message=f"the wheel is tagged universal2, but `{library.name}` has no {arch} slice",
        help="Build it with `-arch arm64 -arch x86_64`, or tag the wheel for one architecture.",
        grouped=True,
    )


def _missing_script_inputs(context: LinkContext) -> Iterator[Observation]:
    shipped = context.shipped
    paths = [*context.run.target.libraries, *shipped.scripts, *shipped.unreadable]
    paths += [location for library in shipped.libraries for location in library.locations]
    names = set(map(posixpath.basename, paths))
    policy = context.policy(Format.ELF, "")
    packages = Packages(context.run.target, ())
    for script, inputs in shipped.scripts.items():
        for name in inputs:
            # `-lname` and a fixed path are for the user's machine to supply.
            outside = (
                name.startswith(("-", "/", "=")) or policy.provider(name) or packages.bring(name)
            )
            if not outside and posixpath.basename(name) not in names:
                yield Observation(
                    rule=RULE,
                    path=script,
                    subject=name,
                    message=f"`{posixpath.basename(script)}` stands for `{name}`, which is absent",
                    help=f"Ship `{name}`, or correct the name in `{script}`. {_DECLARE}",
                    grouped=True,
                )
