"""Folders of links, which show a compiler files under other paths or without their siblings."""

import shutil
from collections.abc import Mapping
from pathlib import Path


def link_all(links: Mapping[str, Path], view: Path) -> Path:
    """Fills the new folder `view` with a link at each path to the file or folder given for it."""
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
