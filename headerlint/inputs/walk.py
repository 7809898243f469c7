"""Lists the files under a folder, following symbolic links without looping."""

import os
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

_TOOL_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".tox", ".nox", ".venv", ".cache", "__pycache__", "__MACOSX"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache", "node_modules", "CMakeFiles"}
)


@dataclass
class Listing:
    """Paths with `/`, relative to the folder that was listed."""

    files: list[str] = field(default_factory=list)
    """Regular files and links to them. A folder with several names is here under one."""
    repeats: list[str] = field(default_factory=list)
    """The files of such a folder under its other names."""
    aliases: dict[str, str] = field(default_factory=dict)
    """Maps each repeat, and each link to a listed file, to the path in `files`."""
    broken: list[str] = field(default_factory=list)
    """Links that lead nowhere, pipes and devices."""
    unreadable: list[str] = field(default_factory=list)
    """Folders that could not be listed."""


def walk(folder: Path) -> Listing:
    return _FolderWalk(os.path.realpath(folder)).run()


class _FolderWalk:
    def __init__(self, top: str) -> None:
        self._top = top
        self._listing = Listing()
        self._names: dict[str, str] = {}
        """For each real folder, the prefix under which it was first listed."""
        self._folder_links: deque[tuple[str, str]] = deque()
        self._file_links: dict[str, str] = {}

    def run(self) -> Listing:
        self._descend(self._top, "")
        # Links come last, so that a folder keeps its real name where it has one.
        while self._folder_links:
            real, prefix = self._folder_links.popleft()
            if real == self._top or not Path(self._top).is_relative_to(real):
                self._descend(real, prefix)
        for path, real in self._file_links.items():
            parent, name = os.path.split(real)
            if parent in self._names:
                self._listing.aliases[path] = self._names[parent] + name
        self._listing.files.sort()
        return self._listing

    def _descend(self, real: str, prefix: str) -> None:
        pending = [(real, prefix)]
        while pending:
            real, prefix = pending.pop()
            first = self._names.setdefault(real, prefix)
            try:
                with os.scandir(real) as scan:
                    entries = sorted(scan, key=lambda entry: entry.name)
            except OSError:
                self._listing.unreadable.append(prefix.rstrip("/") or ".")
                continue
            if prefix and any(entry.name == "pyvenv.cfg" for entry in entries):
                continue
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    if entry.name not in _TOOL_FOLDERS:
                        pending.append((entry.path, f"{prefix}{entry.name}/"))
                elif first == prefix:
                    self._note(entry, prefix + entry.name)
                elif os.path.isfile(entry):
                    # Links to folders are not followed from a repeat, which ends every loop.
                    self._listing.repeats.append(prefix + entry.name)
                    self._listing.aliases[prefix + entry.name] = first + entry.name

    def _note(self, entry: os.DirEntry[str], path: str) -> None:
        if entry.is_file(follow_symlinks=False):
            self._listing.files.append(path)
        elif os.path.isfile(entry):
            self._listing.files.append(path)
            self._file_links[path] = os.path.realpath(entry)
        elif os.path.isdir(entry):
            self._folder_links.append((os.path.realpath(entry), f"{path}/"))
        else:
            self._listing.broken.append(path)
