"""Tells which libraries the packages that a target declares will bring."""

import re
from collections.abc import Iterable

from headerlint.catalog.platforms import is_base_package, known_provider, load_platform
from headerlint.model.target import Target, TargetKind


def link_name(file_name: str) -> str:
    """What follows `-l`: `acme` for `libacme.so.1`, `libacme.1.dylib` and `acme.dll`."""
    name = file_name.rpartition("/")[2].removeprefix("lib")
    return re.sub(r"(?:(?:\.\d+)*\.dylib|\.so(?:\.\w+)*|(?:\.dll)?\.a|\.dll|\.lib)$", "", name)


def _letters(name: str) -> str:
    return re.sub(r"[^a-z]", "", name.lower())


def _is_named_for(package: str, needed: str) -> bool:
    """`icu` is named for libicuuc, `cuda-cudart` for libcudart, and `-lmoss` for libmoss only."""
    if package.startswith("-l"):
        return package[2:] == link_name(needed)
    if (known := known_provider(needed)) and known.comes_with(package):
        return True
    library = _letters(link_name(needed))
    words = [_letters(word) for word in re.split(r"[-_:.]", package.lower().removeprefix("lib"))]
    return library in ("".join(words), *words) or (
        len(words[0]) > 1 and library.startswith(words[0])
    )


class Packages:
    """A wheel's requirements say nothing of libraries, so they count only for what is known.

    Other packages are declared for their libraries' sake, and are matched by name.
    """

    def __init__(self, target: Target, needs: Iterable[str]) -> None:
        """`needs` are all that the target's libraries ask the loader for."""
        self._target = target
        self._is_wheel = target.kind is TargetKind.WHEEL
        self._needs = set(needs)

    def bring(self, needed: str) -> bool:
        if not self._is_wheel:
            return any(_is_named_for(each.name, needed) for each in self._target.dependencies)
        known = known_provider(needed)
        return known is not None and any(map(known.comes_with, self._target.requires))

    def namesake(self, needed: str) -> str | None:
        """A wheel's requirement that is called after a library, as `libacme-cu12` is."""
        name = f"lib{link_name(needed)}".replace("_", "-").lower()
        return next((r for r in self._target.requires if f"{r}-".startswith(f"{name}-")), None)

    def own_folder(self, folder: str) -> bool:
        """Whether a folder of site-packages is that of a requirement whose files are not known."""
        listed = [known for known in load_platform("any").known if known.namespaces]
        return any(
            re.split(r"[-_.]", folder.lower())[0] == name.partition("-")[0]
            and not any(known.comes_with(name) for known in listed)
            for name in self._target.requires
        )

    def may_bring_more(self) -> bool:
        """Whether a library that nothing is named for may still come from another package."""
        target = self._target
        if target.kind not in (TargetKind.SYSTEM, TargetKind.CONDA):
            return False
        declared = [each.name for each in target.dependencies if each.is_package_managers]
        return target.lacks_metadata or any(
            not is_base_package(name) and not any(_is_named_for(name, n) for n in self._needs)
            for name in declared
        )
