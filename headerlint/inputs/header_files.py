"""Finds the library that single header files belong to."""

import os
from collections.abc import Sequence
from pathlib import Path

from headerlint.inputs.kinds import has_header_suffix, is_header, is_includable
from headerlint.inputs.layout import is_include_folder
from headerlint.inputs.projects import is_project
from headerlint.inputs.shipment import absolute
from headerlint.model.target import Target

_PARTS = (".inc", ".inl", ".ipp", ".tpp", ".tcc", ".def")


def is_header_file(name: str) -> bool:
    """Whether a target that the user named is one header, or a part of one."""
    path = Path(name)
    is_named_so = has_header_suffix(path.name) or path.suffix in _PARTS
    return os.path.isfile(path) and (
        is_named_so or (is_includable(path.name) and is_header(path.parent, path.name))
    )


def tree_around(names: Sequence[str]) -> Path:
    """The build folder of the checkout that holds the files; else their include root or folder."""
    files = [absolute(name) for name in names]
    common = Path(os.path.commonpath([file.parent for file in files]))
    for folder in (common, *common.parents):
        if is_project(folder):
            from headerlint.inputs.builds import build_folders

            if len(found := build_folders(folder)) == 1:
                return found[0]
        if os.path.exists(folder / ".git"):
            break
    roots = [next(filter(is_include_folder, file.parents), None) for file in files]
    if len(found_roots := set(filter(None, roots))) != 1:
        return common
    root = found_roots.pop()
    # Of a prefix of many projects, only the file's own is opened.
    if os.path.exists(root / "stdio.h") and common != root and common.is_relative_to(root):
        return root / common.relative_to(root).parts[0]
    return root


def paths_in(target: Target, names: Sequence[str]) -> dict[str, list[str]]:
    """For each file, the paths under which the target has it: none, if it is not installed."""
    wanted = {os.path.basename(os.path.realpath(name)) for name in names}
    wanted.update(map(os.path.basename, names))
    originals = {path: target.sources.get(path, file) for path, file in target.files.items()}
    real = {path: os.path.realpath(file) for path, file in originals.items() if file.name in wanted}
    return {name: [p for p in real if real[p] == os.path.realpath(name)] for name in names}
