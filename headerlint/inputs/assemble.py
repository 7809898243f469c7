"""Makes a `Target` of the files that a library ships."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from headerlint.catalog.profiles import detect_profile, get_profile
from headerlint.errors import TargetError
from headerlint.inputs import declared
from headerlint.inputs.distributions import is_one_part
from headerlint.inputs.headers import Collected, collect, notice_about
from headerlint.inputs.inference import inner_roots
from headerlint.inputs.installation import Installation
from headerlint.inputs.kinds import is_library
from headerlint.inputs.layout import chosen_roots, find_layout, implied_roots
from headerlint.inputs.package_faults import package_faults
from headerlint.inputs.prefixes import SOURCE_MARKS, is_in_install_prefix, prefix_around
from headerlint.inputs.shipment import Shipment
from headerlint.model.report import Place
from headerlint.model.target import Target

_ARCHIVES = (".whl", ".zip", ".tar.gz", ".deb", ".conda")
_OUTSIDE = "Not checked, as they lie outside the include roots (see --root)"
_INFERRED = "Taken as further include roots, since their headers need that (see --root)"
_INVALID = "These requirements are invalid, so they do not count as dependencies"


def assemble(
    shipment: Shipment,
    scratch: Callable[[], Path],
    *,
    profile_name: str | None,
    root_names: Sequence[str],
    libraries: bool,
) -> Target:
    folder = shipment.folder
    build_files = declared.build_files_in(shipment)
    usage = declared.read_usage(build_files, shipment)
    if root_names:
        roots = chosen_roots(shipment, root_names)
        outside: list[str] = []
    else:
        roots, outside = find_layout(
            shipment, declared.folders_within(usage, shipment, [folder]), scratch
        )
    found = collect(roots)
    if not found.headers:
        raise _no_headers(shipment, found)

    first = roots[0]
    is_view = first.temporary and bool(first.under)
    bare = not shipment.packaged and (is_view or folder.is_relative_to(first.path))
    beside = declared.build_files_beside(folder) if bare and not shipment.is_packed else []
    if beside:
        build_files += beside
        usage = declared.read_usage(build_files, shipment)
    profile = get_profile(profile_name) if profile_name else detect_profile(found.files)
    clues = declared.clues_found(profile, found.files)
    # Flags that the library's build files declare win over the profile's guesses.
    guesses = [] if build_files else clues
    outer = [root.path for root in roots]
    inner = [root / name for root in outer for name in profile.roots if (root / name).is_dir()]
    inferred: list[str] = []
    if not root_names:
        inner += declared.folders_within(usage, shipment, outer)
        inner += implied_roots([*outer, *inner])
        inferred = [] if profile.detect else _inferred(first.path, inner, found)
        inner += map(first.path.joinpath, inferred)
        inner += implied_roots([*outer, *inner])
    # The package files of a source tree or a build tree work only once they are installed.
    is_installed = shipment.distribution or SOURCE_MARKS.isdisjoint(shipment.files)
    faults = None
    installed = shipment
    if beside:
        prefix = prefix_around(folder)
        is_installed = not any(os.path.exists(prefix / mark) for mark in SOURCE_MARKS)
        installed = replace(shipment, split=is_one_part(prefix))
    if build_files and is_installed:
        main = [first.path / name for name in inferred if _holds_most(name, found.headers)]
        faults = tuple(package_faults(usage, Installation(installed), main))

    notices = found.notices + notice_about(shipment.invalid_requirements, _INVALID)
    notices += notice_about([name for name in inferred if not name[-1].isdigit()], _INFERRED)
    notices += declared.notices_of(usage, shipment) if is_installed else []
    # For a library with a profile, headers outside the roots are known not to be for users.
    if outside and not profile.detect:
        # An include folder may be made of links to the sources.
        reached = {_identity(file) for file in found.files.values()}
        missed = [path for path in outside if _identity(folder / path) not in reached]
        notices += notice_about(missed, _OUTSIDE)
    if not bare:
        notices += notice_about(
            shipment.unreadable, "These folders cannot be read", incomplete=True
        )
    shipped = {path: folder / path for path in shipment.files if is_library(path)}
    if bare and not shipment.temporary and is_in_install_prefix(folder):
        shipped |= declared.libraries_beside(folder, usage, shipment)
    libraries = libraries and not (bare and first.path.name == "include" and not first.shared)
    return Target(
        name=shipment.name,
        folder=folder,
        roots=tuple(dict.fromkeys([*outer, *inner])),
        files=found.files,
        headers=tuple(found.headers),
        libraries=shipped if libraries else {},
        kind=shipment.kind,
        dependencies=declared.dependencies_of(usage, shipment),
        package_files=tuple(map(shipment.relative, usage.package_files)),
        entrances=declared.entrances_of(usage, shipment, [*outer, *inner]),
        package_faults=faults,
        installed=shipment.installed,
        built_for=shipment.built_for,
        platform_tags=shipment.platform_tags,
        requires=tuple(sorted(need.name for need in shipment.dependencies if shipment.site)),
        defines=(*usage.defines.values(), *(name for clue in guesses for name in clue.defines)),
        declared_at={
            macro: Place(shipment.relative(file), line)
            for macro, (file, line) in usage.places.items()
        },
        options=declared.options_of(usage, shipment, [*outer, *inner]),
        std=usage.std or next((clue.std for clue in clues if clue.std), None),
        profile=profile.name if profile.detect else None,
        aliases=found.aliases,
        line_offset=sum(clue.line_offset for clue in clues),
        temporary=shipment.temporary or any(root.temporary for root in roots),
        is_packed=shipment.is_packed,
        notices=tuple(notices),
    )


def _inferred(root: Path, inner: Sequence[Path], found: Collected) -> list[str]:
    known = [path.relative_to(root).as_posix() for path in inner if path.is_relative_to(root)]
    names = inner_roots(["", *known], found.files, found.headers)
    return [name for name in names if os.path.isdir(root / name)]


def _holds_most(folder: str, headers: Sequence[str]) -> bool:
    return 2 * sum(header.startswith(f"{folder}/") for header in headers) > len(headers)


def _identity(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_dev, status.st_ino


def _no_headers(shipment: Shipment, found: Collected) -> TargetError:
    if shipment.unreadable:
        where = os.path.normpath(shipment.folder / shipment.unreadable[0])
        return TargetError(f"Cannot read the folder {where}.", "Check its permissions.")
    hint = "Give a library's include folder, package folder, install prefix or wheel."
    if archives := [path for path in shipment.files if path.endswith(_ARCHIVES)]:
        hint = f"Did you mean '{os.path.join(shipment.name, archives[0])}'?"
    elif found.notices:
        hint = found.notices[0].message
    return TargetError(f"{shipment.name} holds no headers (.h, .hpp, .hh, .hxx, .cuh).", hint)
