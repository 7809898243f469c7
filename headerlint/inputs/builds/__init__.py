"""Opens a CMake or Meson build folder as the tree that it would install."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from headerlint.errors import TargetError
from headerlint.inputs.builds import cmake, meson
from headerlint.inputs.builds.plan import BuildSystem, Plan
from headerlint.inputs.kinds import has_header_suffix
from headerlint.inputs.revisions import Repository

_SYSTEMS: tuple[BuildSystem, ...] = (cmake, meson)
_DEPTHS = ("*/", "*/*/", "*/*/*/")
_NEVER_CONFIGURING = (".c", ".cc", ".cpp", ".cxx", ".cu", ".md", ".rst")


def system_of(folder: Path) -> BuildSystem | None:
    """The tool whose build folder this is, if it is one."""
    return next((each for each in _SYSTEMS if os.path.isfile(folder / each.MARK)), None)


def build_folders(folder: Path) -> list[Path]:
    """The folder itself, if it is a build folder; else those in it that were configured from it."""
    if system_of(folder):
        return [folder]
    found: dict[str, Path] = {}
    for system in (each for each in _SYSTEMS if os.path.isfile(folder / each.BUILD_FILE)):
        for depth in _DEPTHS:
            for mark in sorted(folder.glob(depth + system.MARK)):
                build = mark.parents[system.MARK.count("/")]
                if _is_configured_from(system, build, folder):
                    found.setdefault(os.path.realpath(build), build)
    return list(found.values())


def _is_configured_from(system: BuildSystem, build: Path, source: Path) -> bool:
    try:
        return os.path.realpath(system.source_of(build)) == os.path.realpath(source)
    except TargetError:
        return False


def read_plan(folder: Path) -> Plan:
    system = system_of(folder)
    assert system, folder
    return system.read_plan(folder)


def configured(source: Path, arguments: Sequence[str], scratch: Callable[[], Path]) -> Plan:
    """Configures a checkout in a scratch folder, which runs its build files."""
    system = next((each for each in _SYSTEMS if os.path.isfile(source / each.BUILD_FILE)), None)
    if not system:
        raise TargetError(
            f"--configure needs a CMakeLists.txt or a meson.build, and {source} has neither.",
            "Give the top folder of the checkout, or pass --no-configure.",
        )
    system.configure(source, folder := scratch(), arguments)
    return system.read_plan(folder)


def configured_like(model: Plan, source: Path, scratch: Callable[[], Path]) -> Plan:
    """Configures `source` in a scratch folder, with the options of the user's own build folder."""
    system, folder = system_of(model.folder), scratch()
    assert system, model.folder
    system.configure_like(model, source, folder)
    return system.read_plan(folder)


def at_commit(
    plan: Plan, repository: Repository, commit: str, scratch: Callable[[], Path]
) -> Plan | None:
    """The plan with its sources as they were at a commit; None if its rules may have differed.

    They cannot have where only installed headers and code were edited or added since.
    """
    names = {each.source: repository.relative(each.source) for each in plan.files}
    installed = {name for source, name in names.items() if plan.is_source(source)}
    inputs = set(map(repository.relative, plan.inputs))
    inside = f"{repository.relative(plan.folder)}/"
    changes = {p: how for p, how in repository.changes(commit).items() if not p.startswith(inside)}

    def is_inert(path: str, how: str) -> bool:
        is_header = path in installed and has_header_suffix(path)
        is_read = path in inputs or how not in "AM"
        return not is_read and (is_header or how == "A" or path.endswith(_NEVER_CONFIGURING))

    if not plan.inputs or plan.edited or not all(is_inert(*each) for each in changes.items()):
        return None
    old = scratch()
    repository.export(commit, old, [path for path in changes if path in installed])
    files = (
        replace(each, source=old / name)
        if (name := names[each.source]) in changes and name
        else each
        for each in plan.files
        if changes.get(names[each.source] or "") != "A"
    )
    return replace(plan, files=tuple(files))
