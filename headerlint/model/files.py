"""Reads files as text, and makes folders of links to them."""

import shutil
from collections.abc import Mapping
from pathlib import Path


def decode(data: bytes) -> str:
    """Decodes UTF-8. It drops a byte-order mark, and keeps other bytes so they can be written."""
    return data.decode("utf-8-sig", errors="surrogateescape")


def read_text(path: Path) -> str:
    """The file's text, with `\\n` line endings; empty if it cannot be read."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    except OSError:
        return ""


def link_all(links: Mapping[str, Path], view: Path) -> Path:
    """Fills the new folder `view` with a link at each path to the file or folder given for it.

    Such a view shows a compiler files under other paths, or without their siblings.
    """
    view.mkdir(parents=True)
    for path, original in links.items():
        (view / path).parent.mkdir(parents=True, exist_ok=True)
        try:
            (view / path).symlink_to(original, target_is_directory=original.is_dir())
        except OSError:
            # Windows lets few users make links.
            if original.is_dir():
                shutil.copytree(original, view / path, ignore_dangling_symlinks=True)
            else:
                shutil.copyfile(original, view / path)
    return view
