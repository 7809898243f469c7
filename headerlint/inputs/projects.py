"""Decides what a checkout stands for: its build folder's install plan, or its files as they lie.

Either can be had as it was at a git revision.
"""

import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from headerlint.errors import TargetError
from headerlint.inputs.distributions import with_distribution
from headerlint.inputs.kinds import is_build_file, is_includable, is_library
from headerlint.inputs.prefixes import package_files_of, prefix_around
from headerlint.inputs.revisions import Repository
from headerlint.inputs.shipment import Shipment, absolute, list_folder
from headerlint.inputs.wheels import with_wheel_around
from headerlint.model.report import Notice
from headerlint.model.target import Target
from headerlint.model.wording import listing

if TYPE_CHECKING:
    from headerlint.inputs.builds.plan import Plan
    from headerlint.inputs.builds.staging import Stage

_MARKS = ("CMakeLists.txt", "CMakeCache.txt", "meson.build", "meson-private")
Scratch = Callable[[], Path]


@dataclass(frozen=True)
class Revision:
    """A state of a project in git. Asking for one allows its build files to be run."""

    name: str | None
    """None for the work tree."""
    merge_base: bool = False
    """It means the commit at which the current branch left the named one."""


@dataclass(frozen=True)
class Project:
    shipment: Shipment | None = None
    """None if the path is to be opened as it is."""
    stage: "Stage | None" = None
    lasting: bool = True
    """Whether its sources outlive the run."""
    guess: str = ""
    """Why a checkout was opened without a build folder."""

    def adopt(self, target: Target) -> Target:
        """Adds what is known of the project to the target that was made of its files."""
        if self.stage:
            return self.stage.adopt(target, lasting=self.lasting)
        if not self.guess:
            return target
        return replace(
            target, unconfigured=True, notices=(*target.notices, Notice(message=self.guess))
        )


def is_project(folder: Path) -> bool:
    """Whether it is a checkout or a build folder of CMake or Meson."""
    return any(os.path.exists(folder / mark) for mark in _MARKS)


def open_project(
    name: str,
    scratch: Scratch,
    roots: Sequence[str],
    libraries: bool,
    configure: Sequence[str] | None,
    revision: Revision | None,
) -> Project:
    folder = absolute(name)
    old = revision if revision and revision.name else None
    if old and not os.path.isdir(folder):
        raise TargetError(f"{name} is not a folder, so it has no revision '{old.name}'.")
    # Roots that the user names in the folder itself say which of its files are meant.
    is_laid_out = bool(roots) and all(os.path.isdir(folder / root) for root in roots)
    # `configure = true` in the settings must not get in the way of a wheel or a prefix.
    if not is_project(folder) or (is_laid_out and configure is None):
        return Project(_files_at(old, folder, scratch) if old else None)

    from headerlint.inputs import builds
    from headerlint.inputs.builds.staging import stage

    found = builds.build_folders(folder)
    if configure is not None and found != [folder]:
        source = _checkout_at(old, folder, scratch) if old else folder
        plan, homes = builds.configured(source, configure, scratch), (folder / "build", folder)
    elif len(found) == 1:
        plan = builds.read_plan(found[0])
        homes = plan.folder, plan.source
        if old:
            plan = _plan_at(old, plan, scratch)
        elif revision and plan.edited:
            plan = builds.configured_like(plan, plan.source, scratch)
    else:
        shipment = _files_at(old, folder, scratch) if old else None
        return Project(shipment, guess=_why_guessed(folder, found))
    staged = stage(plan, old.name or "" if old else name, scratch, libraries and not old, homes)
    return Project(staged.shipment, staged, lasting=not old)


def _why_guessed(folder: Path, builds: Sequence[Path]) -> str:
    if builds:
        names = listing([build.relative_to(folder).as_posix() for build in builds])
        has, advice = f"several build folders ({names})", "Give one as the target"
    else:
        has, advice = "no build folder", "Give one that is configured"
    return (
        f"This checkout has {has}, so which headers it installs was guessed. {advice}, "
        "or pass --configure, which runs the project's build files."
    )


def _commit(revision: Revision, folder: Path) -> tuple[Repository, str, str]:
    """The repository around a folder, the revision's commit, and the folder's path in it."""
    repository = Repository.around(folder)
    find = repository.merge_base if revision.merge_base else repository.commit
    return repository, find(revision.name or "HEAD"), repository.relative(folder) or "."


def _plan_at(revision: Revision, plan: "Plan", scratch: Scratch) -> "Plan":
    from headerlint.inputs import builds

    repository, commit, _ = _commit(revision, plan.source)
    # A release's version may be read from any file, so only a branch takes the short way.
    if revision.merge_base and (same := builds.at_commit(plan, repository, commit, scratch)):
        return same
    source = _checkout_at(revision, plan.source, scratch)
    try:
        return builds.configured_like(plan, source, scratch)
    except TargetError as error:
        hint = "That revision was configured with the options of your build folder."
        raise TargetError(f"At '{revision.name}', {error.message}", hint) from error


def _checkout_at(revision: Revision, folder: Path, scratch: Scratch) -> Path:
    repository, commit, inside = _commit(revision, folder)
    top = scratch() / repository.top.name
    repository.export(commit, top)
    return _existing(top / inside, folder, revision)


def _files_at(revision: Revision, folder: Path, scratch: Scratch) -> Shipment:
    """The folder as it was, with the generated files that git ignores as they are now."""
    repository, commit, inside = _commit(revision, folder)
    # Includes may lead anywhere in an `include` folder, and the flags come from beside it.
    prefix = prefix_around(folder)
    around = prefix if prefix == folder or package_files_of(prefix) else prefix / "include"
    paths = [inside, *filter(None, [repository.relative(around)])]
    top = scratch() / repository.top.name
    repository.export(commit, top, paths)
    old = _existing(top / inside, folder, revision)
    present = {f"{inside}/{path}".removeprefix("./") for path in list_folder(folder, "").files}
    for path in present.intersection(repository.ignored(inside)):
        is_read = is_includable(path) or is_build_file(path) or is_library(path)
        place = top / path
        if is_read and not os.path.lexists(place) and place.resolve().is_relative_to(top):
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(repository.top / path, place, follow_symlinks=False)
    shipment = with_distribution(with_wheel_around(list_folder(old, revision.name or "")))
    return replace(shipment, place=folder.as_posix(), temporary=True)


def _existing(old: Path, folder: Path, revision: Revision) -> Path:
    if not os.path.isdir(old):
        raise TargetError(
            f"git has no file of {folder} at '{revision.name}'.",
            "Give the checkout or its build folder. For an installed tree, use a baseline.",
        )
    return Path(os.path.normpath(old))
