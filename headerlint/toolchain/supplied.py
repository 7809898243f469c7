"""The include folders of supplied dependencies, less what must not satisfy an include."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from headerlint.catalog.backends import Backend
from headerlint.catalog.dependencies import claimed_part
from headerlint.model.files import link_all
from headerlint.model.scratch import lasting_scratch
from headerlint.model.setup import Origin, SearchDir
from headerlint.model.target import MULTIARCH, Target
from headerlint.toolchain.bundle import bundle_folder
from headerlint.toolchain.other_release import names_in, of_other_release
from headerlint.toolchain.platforms import Platform, own_architecture_first

_HOST_C_LIBRARY = ("generic-glibc", "any-linux-any", "x86-linux-gnu")


def supplied_dirs(target: Target, platform: Platform, absent: Sequence[Backend]) -> list[SearchDir]:
    """Lists the folders to search for the supplied dependencies.

    `absent` are the backends that the config lacks.
    """
    suppliers = {root: each for each in reversed(target.supplied) for root in each.roots}
    roots = (root for each in target.supplied for root in each.roots if root not in target.roots)
    found: list[SearchDir] = []
    for root in own_architecture_first(dict.fromkeys(roots), platform):
        top = root.parent if MULTIARCH.fullmatch(root.name) else root
        has_other_libc = platform.system.name != "linux" and os.path.exists(top / "stdio.h")
        is_shared = top == suppliers[root].folder / "include"
        sieve = _Sieve(
            root=root,
            other_release=of_other_release(root, target),
            absent=absent,
            packages=suppliers[root].limited_to if is_shared else (),
            libc=[bundle_folder() / "libc/include" / n for n in _HOST_C_LIBRARY if has_other_libc],
        )
        entries = dict(sieve.entries(""))
        label = f"with{len(found) + 1}"
        if all(entries.values()):
            found.append(SearchDir(root, Origin.SYSTEM, label))
        else:
            shown = {path: root / path for path in entries if entries[path]}
            view = link_all(shown, Path(mkdtemp(dir=lasting_scratch()), "include"))
            found.append(SearchDir(view, Origin.SYSTEM, label, view_of=root))
    return found


@dataclass(frozen=True, kw_only=True)
class _Sieve:
    root: Path
    other_release: Collection[str]
    absent: Sequence[Backend]
    packages: Sequence[str]
    """If there are any, only their headers are shown."""
    libc: Sequence[Path]
    """Folders that list the files of a C library for another system than the config's."""

    def entries(self, folder: str) -> Iterator[tuple[str, bool]]:
        """Each file or whole folder under `folder`, and whether it is shown."""
        for name in names_in(self.root / folder):
            path = folder + name
            is_unwanted = not folder and self.packages and not self._is_wanted(name)
            if is_unwanted or path in self.other_release:
                yield path, False
            elif not os.path.isdir(self.root / path):
                is_sdk = any(backend.has_header(path) for backend in self.absent)
                yield path, not is_sdk and not any(os.path.exists(c / path) for c in self.libc)
            elif any(b.has_header(f"{path}/-/-") for b in self.absent):
                yield path, False
            elif self._is_mixed(path):
                yield from self.entries(f"{path}/")
            else:
                yield path, True

    def _is_wanted(self, name: str) -> bool:
        inner = [f"{name}/{each}/-" for each in names_in(self.root / name)]
        return any(claimed_part(package, p) for package in self.packages for p in (name, *inner))

    def _is_mixed(self, folder: str) -> bool:
        """Whether only a part of it may have to be hidden."""
        if "/" in folder and os.path.islink(self.root / folder):
            # It may lead back to a folder above it.
            return False
        if any(glob.startswith(f"{folder}/") for each in self.absent for glob in each.headers):
            return True
        if any(path.startswith(f"{folder}/") for path in self.other_release):
            return True
        return any(os.path.isdir(other / folder) for other in self.libc)
