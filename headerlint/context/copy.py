"""A copy of a target's headers, in which fixes are tried, or which outlives an archive's run."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from headerlint.context.run import Run, engine_options
from headerlint.engine import Engine
from headerlint.model.setup import Setup


class Copy:
    def __init__(self, run: Run, folder: Path) -> None:
        self._run = run
        roots = run.target.roots
        outermost = [r for r in roots if not any(r != o and r.is_relative_to(o) for o in roots)]
        self._places = {
            root: folder / f"include{n if n > 1 else ''}" for n, root in enumerate(outermost, 1)
        }
        self.files = {path: self._moved(file) for path, file in run.target.files.items()}
        self._changed: set[str] = set()
        for path, file in self.files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            # Two names of one file must stay one file, for the sake of `#pragma once`.
            if path in run.target.aliases:
                file.symlink_to(self.files[run.target.aliases[path]])
            else:
                shutil.copyfile(run.target.files[path], file)

    @contextmanager
    def run_on(self, patched: Mapping[str, bytes], headers: Sequence[str]) -> Iterator[Run]:
        """A run over some headers, with these files patched and all others as they are shipped."""
        run = self._run
        for path in self._changed | patched.keys():
            data = patched[path] if path in patched else run.target.files[path].read_bytes()
            self.files[path].write_bytes(data)
        self._changed = set(patched)
        roots = tuple(map(self._moved, run.target.roots))
        target = replace(run.target, roots=roots, files=self.files)
        setups = tuple(map(self.setup, run.setups))
        options = replace(engine_options(run.settings), c_headers=run.profile.c_headers)
        with Engine(target, options, progress=run.progress) as engine:
            yield replace(
                run, target=target, engine=engine, setups=setups, headers=tuple(headers), facts={}
            )

    def setup(self, setup: Setup) -> Setup:
        """The setup that searches the copy in place of the target."""
        search = tuple(replace(each, path=self._moved(each.path)) for each in setup.search)
        return replace(setup, search=search)

    def _moved(self, path: Path) -> Path:
        for root, place in self._places.items():
            if path.is_relative_to(root):
                return place / path.relative_to(root)
        return path
