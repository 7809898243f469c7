"""What `check` was asked to look at: a whole target, or some header files of one."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from headerlint.context.run import Source
from headerlint.errors import TargetError
from headerlint.inputs.header_files import is_header_file, paths_in, tree_around
from headerlint.inputs.headers import notice_about
from headerlint.inputs.projects import is_project
from headerlint.model.target import Target
from headerlint.settings import Settings

Targets = Source | Sequence[str | os.PathLike[str]]
"""A target; header files; or a target, and then the files of it that have changed."""


@dataclass(frozen=True)
class Selection:
    source: Source
    files: tuple[str, ...] = ()
    with_readers: bool = False

    def applied_to(self, target: Target) -> Target:
        """The target with its focus on the files. That is empty if it has none of them."""
        if not self.files:
            return target
        found = paths_in(target, self.files)
        paths = {path for each in found.values() for path in each}
        # A part such as `list.inl` is compiled only through the headers that include it.
        read = paths if self.with_readers else paths.difference(target.headers)
        if read:
            from headerlint.context.changes import Includers

            paths |= Includers(target).readers(read)
        absent = [name for name in self.files if not found[name]]
        why = "in no install rule" if target.build else f"outside the headers of {target.name}"
        return replace(
            target,
            focus=frozenset(paths.intersection(target.headers)),
            notices=(*target.notices, *notice_about(absent, f"Not checked, as they are {why}")),
        )


def select(targets: Targets, settings: Settings) -> Selection:
    if targets is None or isinstance(targets, Target):
        return Selection(targets)
    listed = [targets] if isinstance(targets, str | os.PathLike) else targets
    names = [os.fspath(name) for name in listed]
    if not names:
        return Selection(None)
    for name in names[1:]:
        if not is_header_file(name):
            what = "is not a header file" if os.path.exists(name) else "does not exist"
            raise TargetError(f"{name} {what}.", "Give one target, or any number of header files.")
    if not is_header_file(names[0]):
        return Selection(names[0], tuple(names[1:]), with_readers=True)
    if settings.target and os.path.isdir(settings.target) and _may_hold(settings.target, names):
        return Selection(None, tuple(names))
    tree = Path.cwd() if settings.configure and is_project(Path.cwd()) else tree_around(names)
    return Selection(
        os.path.relpath(tree) if tree.is_relative_to(Path.cwd()) else tree, tuple(names)
    )


def _may_hold(target: Path, names: Sequence[str]) -> bool:
    """Whether the settings' target is a project, or a folder that holds one of the files."""
    return is_project(target) or any(Path(name).absolute().is_relative_to(target) for name in names)
