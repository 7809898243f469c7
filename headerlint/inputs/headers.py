"""Collects the files under a target's include roots."""

import filecmp
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from headerlint.inputs.kinds import has_header_suffix, is_header, is_includable
from headerlint.inputs.layout import Root
from headerlint.inputs.shipment import walk
from headerlint.model.report import Notice
from headerlint.model.wording import listing


@dataclass
class Collected:
    files: dict[str, Path] = field(default_factory=dict)
    headers: list[str] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)


def collect(roots: Sequence[Root]) -> Collected:
    found = Collected()
    for root in dict.fromkeys(roots):
        if not any(other.path in root.path.parents and not other.shared for other in roots):
            _add(root, found)
    found.headers.sort()
    return found


def notice_about(paths: Sequence[str], what: str, incomplete: bool = False) -> list[Notice]:
    """One notice that names the first few of the paths; none if there are none."""
    return [Notice(message=f"{what}: {listing(paths)}.", incomplete=incomplete)] if paths else []


def _add(root: Root, found: Collected) -> None:
    own = f"{root.under}/" if root.under else ""
    prefix = own if root.shared else ""
    tree = walk(root.path / prefix)
    repeats = set(tree.repeats)
    shadowed = []
    for name in (*tree.files, *tree.repeats):
        path = prefix + name
        if not is_includable(path):
            continue
        checked = path.startswith(own) and name not in repeats and is_header(root.path, path)
        if path in found.files:
            if checked and not filecmp.cmp(found.files[path], root.path / path, shallow=False):
                shadowed.append(path)
            continue
        found.files[path] = root.path / path
        if checked:
            found.headers.append(path)
        if name in tree.aliases and is_includable(tree.aliases[name]):
            found.aliases[path] = prefix + tree.aliases[name]
    # In an include folder, a link with no suffix stood for a header or for a folder of them.
    broken = [
        prefix + name
        for name in tree.broken
        if has_header_suffix(name) or (root.path.name == "include" and "." not in Path(name).name)
    ]
    unreadable = [os.path.normpath(prefix + name) for name in tree.unreadable]
    found.notices += [
        *notice_about(broken, "Not checked, as they are broken links or no files", incomplete=True),
        *notice_about(shadowed, "Not checked, as an earlier include root has a different file"),
        *notice_about(unreadable, "Not checked, as these folders cannot be read", incomplete=True),
    ]
