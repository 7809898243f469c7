"""Turns a folder, an archive or an installed package into one `Target`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from headerlint.catalog.profiles import detect_profile, get_profile
from headerlint.errors import TargetError
from headerlint.model.target import Target


@contextmanager
def open_target(
    path: str | os.PathLike[str] | None = None,
    *,
    package: str | None = None,
    profile: str | None = None,
    roots: Sequence[str] = (),
    libraries: bool = True,
) -> Iterator[Target]:
    folder = Path(path or ".").absolute()
    root = folder / "include" if (folder / "include").is_dir() else folder
    files = {p.relative_to(root).as_posix(): p for p in sorted(root.rglob("*")) if p.is_file()}
    headers = sorted(f for f in files if f.endswith((".h", ".hpp", ".hh", ".hxx", ".cuh")))
    if not headers:
        raise TargetError(f"{path} holds no headers.")
    known = get_profile(profile) if profile else detect_profile(files)
    libs = {
        p.relative_to(folder).as_posix(): p
        for pattern in ("*.so*", "*.dll", "*.dylib", "*.a", "*.lib")
        for p in (folder.rglob(pattern) if root != folder and libraries else ())
    }
    yield Target(
        name=str(path),
        folder=folder,
        roots=(root, *(root / inner for inner in known.roots)),
        files=files,
        headers=tuple(headers),
        libraries=libs,
        profile=known.name if known.detect else None,
    )
