"""The files that a library ships, before it is known which of them are its headers."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from headerlint.inputs.prefixes import kind_of_prefix, prefix_around
from headerlint.inputs.walk import walk
from headerlint.model.target import Dependency, TargetKind


@dataclass(frozen=True, kw_only=True)
class Shipment:
    name: str
    folder: Path
    files: tuple[str, ...]
    """Sorted, relative to the folder. An installed package has some that start with `../`."""
    omitted: frozenset[str] = frozenset()
    """The members of its archive that were not unpacked."""
    place: str = ""
    """The end of the folder's path that an include may spell. It omits temporary folders."""
    distribution: str = ""
    site: Path | None = None
    """The folder that holds the distribution's metadata."""
    platform_tags: tuple[str, ...] = ()
    built_for: str = ""
    dependencies: tuple[Dependency, ...] = ()
    """Those that a package manager would install."""
    invalid_requirements: tuple[str, ...] = ()
    packaged: bool = False
    """The folder is the top of a wheel, or the `site-packages` that one was installed in."""
    split: bool = False
    """One build was split into several packages, and the others may be absent."""
    temporary: bool = False
    unreadable: tuple[str, ...] = ()

    @property
    def kind(self) -> TargetKind:
        if self.packaged or self.distribution:
            return TargetKind.WHEEL
        return kind_of_prefix(prefix_around(self.folder))

    def relative(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.folder)).as_posix()

    def has(self, path: Path) -> bool:
        """Whether the file or folder exists once the package is installed."""
        return os.path.exists(path) or self.relative(Path(os.path.realpath(path))) in self._unseen

    @cached_property
    def _unseen(self) -> set[str]:
        parents = {path.rpartition("/")[0] for path in self.omitted}
        return {
            *self.omitted,
            *parents,
            *(str(p) for f in parents for p in PurePosixPath(f).parents),
        }


def list_folder(folder: Path, name: str) -> Shipment:
    listing = walk(folder)
    return Shipment(
        name=name,
        folder=folder,
        files=tuple(listing.files),
        place=folder.as_posix(),
        unreadable=tuple(listing.unreadable),
    )
