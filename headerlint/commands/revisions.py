"""Git revisions as the other side of a comparison, and how little of it must be compiled."""

import os
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from headerlint.commands.check import examine
from headerlint.commands.quick import plan_quick
from headerlint.context.changes import find_change, focused
from headerlint.context.run import open_run, open_source
from headerlint.errors import TargetError
from headerlint.inputs.projects import Revision, is_project
from headerlint.inputs.revisions import Repository
from headerlint.model.report import Notice, Progress, Status
from headerlint.model.target import Target
from headerlint.model.wording import count
from headerlint.settings import Settings

_FEWEST_WORTH_SKIPPING = 20
"""A `diff` of a small library stays whole, and so also lists the faults that both sides have."""


def open_revisions(
    sides: tuple[object, object], settings: Settings, stack: ExitStack
) -> list[Target | None]:
    """Opens each side of a `diff` that is a revision or the work tree, and gives None for others.

    A side of None is the work tree. A path wins over a revision of the same name.
    """
    paths = [Path(side) for side in sides if isinstance(side, str | os.PathLike)]
    default = settings.target or Path(os.curdir)
    names = [
        side if isinstance(side, str) and not os.path.lexists(side) else None for side in sides
    ]
    project = next(filter(_is_versioned, paths if any(names) else ()), default)
    names = [name if name and _is_revision(name, project) else None for name in names]

    def opened(side: object, name: str | None) -> Target | None:
        is_project_itself = any(names) and isinstance(side, str | Path) and Path(side) == project
        if not (name or side is None or is_project_itself):
            return None
        source = None if side is None and settings.package else project
        revision = Revision(name) if any(names) else None
        return stack.enter_context(open_source(source, settings, revision))

    return [opened(side, name) for side, name in zip(sides, names, strict=True)]


def _is_versioned(path: Path) -> bool:
    """Whether it is a project, or a folder of files that git tracks."""
    with suppress(TargetError):
        return path.is_dir() and (is_project(path) or Repository.around(path).tracks(path))
    return False


def _is_revision(name: str, project: Path) -> bool:
    """Whether git knows the name, or would if the clone were whole."""
    try:
        repository = Repository.around(project)
    except TargetError:
        return False
    is_path = os.path.isdir(os.path.dirname(name)) or name.endswith((".whl", ".json", ".gz"))
    is_known = repository.find(name) or repository.find(f"origin/{name}")
    return bool(is_known) or (repository.is_shallow and not is_path)


def narrowed(
    old: Target, new: Target, settings: Settings, progress: Progress
) -> tuple[Target, Target]:
    """Limits both sides to the headers whose verdict can differ."""
    if settings.write_baseline or settings.prune_baseline:
        return old, new
    if not settings.since and len(new.headers) < _FEWEST_WORTH_SKIPPING:
        return old, new
    change = find_change(old, new, settings)
    paths = change.affected if change else frozenset((*old.headers, *new.headers))
    if not settings.since and len(set(new.headers) - paths) < _FEWEST_WORTH_SKIPPING:
        return old, new
    if not (settings.quick and change and change.affected - change.touched):
        return focused(old, new, paths, settings)
    # One pass finds the readers that may be broken. Only those need their old side.
    _, readers = focused(old, new, paths, settings)
    with open_run(readers, settings, progress) as run:
        plan_quick(run)
        report = examine(run)
    passed = (Status.CLEAN, Status.BACKEND, Status.EXCLUDED)
    suspects = {row.path for row in report.headers if row.status not in passed}
    suspects.update(path for each in report.findings for path in (each.path, *each.affected[:1]))
    old, new = focused(old, new, change.touched | suspects, settings)
    seen = len((readers.focus or frozenset()) - (new.focus or frozenset()))
    message = f"{count(seen, 'header')} that read a changed file had only the quick pass."
    return old, replace(new, notices=(*readers.notices, Notice(message=message)))
