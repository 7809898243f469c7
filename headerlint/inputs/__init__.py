"""Turns a folder, a build, a revision, an archive or an installed package into one `Target`."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path

from headerlint.errors import TargetError
from headerlint.inputs.assemble import assemble
from headerlint.inputs.distributions import with_distribution
from headerlint.inputs.kinds import has_header_suffix
from headerlint.inputs.prefixes import is_in_install_prefix
from headerlint.inputs.projects import Project, Revision, open_project
from headerlint.inputs.shipment import Shipment, absolute, list_folder
from headerlint.inputs.wheels import SITE, install, platforms, with_wheel_around
from headerlint.model.scratch import scratch as new_scratch
from headerlint.model.target import Target

_WHEEL = re.compile(r"(?P<name>[^-]+)(?:-[^-]+){3,4}-(?P<platform>[\w.]+)\.whl")


@contextmanager
def open_target(
    path: str | os.PathLike[str] | None = None,
    *,
    package: str | None = None,
    profile: str | None = None,
    roots: Sequence[str] = (),
    libraries: bool = True,
    supplied: Sequence[str | Path] = (),
    configure: Sequence[str] | None = None,
    revision: Revision | None = None,
) -> Iterator[Target]:
    """The target at `path`, or the installed distribution `package`.

    `profile` and `roots` replace what would be detected. `supplied` are further targets that hold
    its dependencies. `configure` asks for a checkout to be configured, with these arguments.
    `revision` asks for the project at `path` as it then was.
    Temporary files last until it is closed.
    """
    with ExitStack() as stack:

        def scratch() -> Path:
            return stack.enter_context(new_scratch())

        project = Project()
        if package:
            from headerlint.inputs.packages import find_package

            shipment = find_package(package)
        else:
            name = os.fspath(path or os.curdir)
            project = open_project(name, scratch, roots, libraries, configure, revision)
            shipment = project.shipment or _open_path(name, scratch, libraries)
        target = assemble(
            shipment, scratch, profile_name=profile, root_names=roots, libraries=libraries
        )
        target = project.adopt(target)
        if shipment.is_packed:
            from headerlint.inputs.archives import refuse_embeds

            refuse_embeds(target)
        if (
            supplied
            or target.dependencies
            or project.stage
            or is_in_install_prefix(shipment.folder)
        ):
            from headerlint.inputs.suppliers import Suppliers

            suppliers = Suppliers(target, scratch, libraries)
            for name in map(str, supplied):
                suppliers.add(name, partial(_open_path, name, scratch, libraries))
            suppliers.add_environment(shipment)
            if project.stage:
                suppliers.add_folders(project.stage.supplies(target))
            target = replace(target, supplied=suppliers.opened())
        yield target


def _open_path(name: str, scratch: Callable[[], Path], libraries: bool) -> Shipment:
    if os.path.isdir(name):
        return with_distribution(with_wheel_around(list_folder(absolute(name), name)))
    if not os.path.isfile(name):
        raise _missing(name)
    if has_header_suffix(Path(name).as_posix()):
        raise TargetError(
            f"{name} is a header, not a library.",
            "Give its include folder. Only `check` takes single headers.",
        )
    from headerlint.inputs.archives import unpack

    archive, folder = Path(name), scratch()
    if archive.suffix == ".whl":
        (folder := folder / SITE).mkdir(parents=True)
    return _unpacked(archive, folder, unpack(archive, folder, libraries))


def _unpacked(archive: Path, folder: Path, omitted: frozenset[str]) -> Shipment:
    place = ""
    is_wheel = archive.suffix == ".whl"
    tops = [top for top in folder.iterdir() if top.name[0] != "." and top.name != "__MACOSX"]
    # Without `libtorch/` or `acme-1.2/` in front, paths stay the same from release to release.
    if not is_wheel and len(tops) == 1 and _is_wrapper(tops[0]):
        folder, place = tops[0], tops[0].name
        omitted = frozenset(path.removeprefix(f"{place}/") for path in omitted)
    shipment = replace(
        list_folder(folder, archive.name),
        place=place,
        omitted=omitted,
        packaged=is_wheel,
        temporary=True,
        is_packed=True,
    )
    if named := _WHEEL.fullmatch(archive.name):
        # Installers go by the file's name, and retagging does not always update the metadata.
        tags = platforms([named["platform"]])
        shipment = replace(shipment, distribution=named["name"], platform_tags=tags)
    shipment = with_wheel_around(shipment)
    return install(shipment) if is_wheel else with_distribution(shipment)


def _is_wrapper(top: Path) -> bool:
    return top.is_dir() and ((top / "include").is_dir() or bool(re.search(r"-v?\d", top.name)))


def _missing(name: str) -> TargetError:
    if os.path.exists(name):
        return TargetError(f"{name} is neither a folder nor a regular file.")
    if os.path.islink(name):
        return TargetError(f"{name} is a broken symbolic link.")
    parent, last = os.path.split(name.rstrip("/"))
    hint = "A target is an include folder, a package folder, a prefix or an archive."
    if "*" in name:
        hint = "No file matches that pattern. Was it built?"
    elif re.fullmatch(r"[\w.-]+", name):
        hint = f"For an installed Python distribution, use --package {name}."
    with suppress(OSError):
        if "*" not in name and (close := get_close_matches(last, os.listdir(parent or "."), n=1)):
            hint = f"Did you mean '{os.path.join(parent, close[0])}'?"
    return TargetError(f"The target {name} does not exist.", hint)
