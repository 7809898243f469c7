"""Skips recording and judging when nothing that a run could read has changed.

The engine's own cache spares the compiles; this spares loading their records and judging them.
A miss here costs only that, so the key errs on the side of missing.
"""

import os
import posixpath
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass, replace
from itertools import islice
from pathlib import Path

from headerlint.context.run import Run
from headerlint.model.facts import Facts, Include, is_outside
from headerlint.model.report import (
    CompilerRow,
    Coverage,
    Finding,
    HeaderRow,
    ModeRow,
    Notice,
    Status,
    SurfaceRow,
)
from headerlint.model.setup import Origin, SearchDir
from headerlint.model.target import Target

_MOST_FOREIGN_FILES = 50_000
_FILES_READ_FOR_A_JUDGEMENT = 200


@dataclass(frozen=True)
class Judgement:
    """What the rules say of a run. It holds wherever the target lies."""

    headers: tuple[HeaderRow, ...]
    findings: tuple[Finding, ...]
    notices: tuple[Notice, ...]
    rules: tuple[str, ...]
    surface: tuple[SurfaceRow, ...]
    compilers: tuple[CompilerRow, ...]
    modes: tuple[ModeRow, ...]
    coverage: Coverage


def recall(run: Run, judge: Callable[[Run], Judgement]) -> Judgement:
    """Returns `judge(run)`, or its result from an earlier run; `run.facts` then stays empty."""
    if not _is_worth_keeping(run) or (before := _folders(run)) is None:
        return judge(run)

    key = ascii((_request(run), run.engine.tree_digest(), _libraries(run), before.foreign))
    return run.engine.remember(
        "judgement",
        key,
        Judgement,
        lambda: judge(run),
        keep=lambda judgement: _is_final(judgement, run) and _folders(run) == before,
    )


def _is_worth_keeping(run: Run) -> bool:
    # The libraries of --lib bring in their neighbours, which only reading them can list.
    # What a consumer's build finds on this machine is not known either.
    if not run.settings.cache or run.settings.libs or run.settings.consumer:
        return False
    # The key reads the whole tree, which takes longer than judging a small part of it.
    is_small = len(run.headers) * _FILES_READ_FOR_A_JUDGEMENT < len(run.target.files)
    return bool(run.target.libraries) or not is_small


def _request(run: Run) -> object:
    """What was asked, with the target's own place left out."""
    target, settings = run.target, run.settings
    setups = [
        (
            replace(setup, search=(), backends=frozenset(), archive=None),
            sorted(setup.backends),
            [
                _within(each.path, target)
                if each.origin is Origin.LIBRARY
                else (each.origin, each.label, each.cxx_only)
                for each in setup.search
            ],
            setup.libclang and _stamp(str(setup.libclang)),
        )
        for setup in (*run.setups, *run.inferred_setups)
    ]
    return (
        _without_place(target),
        [[_within(f, target) for f in each.folders] for each in target.entrances],
        [(each.name, _without_place(each)) for each in target.supplied],
        (run.headers, run.excluded, sorted(run.rules), run.profile, run.backends, setups),
        (settings.exact, settings.link, settings.max_symbol_versions),
        (settings.timeout, settings.memory_limit_mb, run.compilers),
        [list(map(sorted, astuple(quick))) for quick in run.quick.values()],
        sorted(run.known_faults),
        (sorted(run.selected), settings.std, settings.user_configs),
    )


def _within(folder: Path, target: Target) -> str:
    """Names a folder from the target's. One on another drive is a scratch view of it."""
    return os.path.relpath(folder, target.folder) if folder.drive == target.folder.drive else ""


def _without_place(target: Target) -> Target:
    return replace(
        target,
        name="",
        folder=Path(),
        roots=(),
        files={},
        libraries={},
        supplied=(),
        entrances=tuple(replace(each, folders=()) for each in target.entrances),
        checkout=None,
        sources={},
        focus=None,
        temporary=False,
    )


def _libraries(run: Run) -> object:
    if not run.target.libraries:
        return []
    from headerlint.checks.link.shipped import open_reader

    with open_reader(run) as reader:
        return [
            (path, file.is_symlink(), os.access(file, os.R_OK) and reader.digest(file))
            for path, file in run.target.libraries.items()
        ]


@dataclass(frozen=True)
class _Folders:
    own: list[object]
    """Stamps of the target's files, which show an edit during the run."""
    foreign: list[object]
    """Every other file that an include could find, and the supplied dependencies' libraries."""


def _folders(run: Run) -> _Folders | None:
    """Stamps every file that the run could read; None if there are too many to do so each run."""
    own = set(map(str, run.target.files.values()))
    searched = {each.path: each for setup in run.setups for each in setup.search}
    for folder in (folder for compiler in run.compilers for folder in compiler.folders):
        searched.setdefault(folder, SearchDir(folder, Origin.SYSTEM))
    roots = [path for path, each in searched.items() if each.origin is Origin.LIBRARY]
    # An archive stands for its files, which are new on every run. `--with` targets come first.
    given = zip(run.settings.with_targets, run.target.supplied, strict=False)
    archives = {each.folder: path for path, each in given if os.path.isfile(path)}

    def foreign() -> Iterator[object]:
        yield from (_stamp(str(path)) for path in archives.values())
        for each in run.target.supplied:
            if each.folder not in archives:
                yield from ((path, _stamp(str(file))) for path, file in each.libraries.items())
        for folder, named in searched.items():
            start = len(str(folder))
            if named.origin is not Origin.LIBRARY:
                if archives.keys().isdisjoint((named.view_of or folder).parents):
                    yield named.view_of or folder
                    yield from ((path[start:], _stamp(path)) for path in _files_under(folder))
            elif not any(root in folder.parents for root in roots):
                # Only that these exist can matter: a run that reads one of them is not kept.
                yield from (path[start:] for path in _files_under(folder) if path not in own)

    listed = list(islice(foreign(), _MOST_FOREIGN_FILES + 1))
    if len(listed) > _MOST_FOREIGN_FILES:
        return None
    return _Folders([_stamp(str(file)) for file in run.target.files.values()], listed)


def _files_under(folder: Path) -> Iterator[str]:
    seen = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        folders[:] = [] if real in seen else sorted(folders)
        seen.add(real)
        yield from (f"{parent}{os.sep}{name}" for name in sorted(files))


def _stamp(path: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _is_final(judgement: Judgement, run: Run) -> bool:
    """Whether the judgement may be kept: no header was lost, and the key covers all it read."""
    return (
        not any(notice.incomplete for notice in judgement.notices)
        and not any(row.status is Status.UNCHECKED for row in judgement.headers)
        and all(_stays_in_sight(facts, run) for facts in run.facts.values())
    )


def _stays_in_sight(facts: Facts, run: Run) -> bool:
    unseen = (
        path.startswith("<file>/") if is_outside(path) else path not in run.target.files
        for path in facts.graph.files
    )
    escapes = (
        include.resolved is None and _leaves_its_root(include)
        for includes in facts.graph.includes.values()
        for include in includes
    )
    return not any(unseen) and not any(escapes)


def _leaves_its_root(include: Include) -> bool:
    beside = posixpath.join(posixpath.dirname(include.path), include.written)
    return posixpath.normpath(beside).startswith(("../", "/"))
