"""Where the paths in package files lead once the package is installed, and what is then there."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from headerlint.inputs.kinds import is_library
from headerlint.inputs.prefixes import multiarch_folders, prefix_of
from headerlint.inputs.shipment import Shipment
from headerlint.inputs.usage import Reference
from headerlint.model.target import TargetKind

# What conda-build pads its prefix with, for a package that has lost its `info/paths.json`.
_PADDED = re.compile(r"(?:_placehold[^/]*|anaconda1anaconda2anaconda3)(?=/|$)")
_SYSTEMS_PATH = re.compile(
    r"/usr(?:/local)?(?:/?$|/(?:include|lib\d*|libexec|s?bin|share|etc)(?:/|$))"
    r"|/(?:lib\d*|s?bin|etc)(?:/|$)"
)
_LIBRARY_NAMES = ("lib{}.so", "lib{}.a", "lib{}.dylib", "lib{}.tbd", "lib{}.dll.a", "{}.lib")


def library_names(name: str) -> list[str]:
    """The files that `-lNAME` may stand for."""
    return [name[1:]] if name[:1] == ":" else [each.format(name) for each in _LIBRARY_NAMES]


class Installation:
    def __init__(self, shipment: Shipment) -> None:
        self.shipment = shipment
        self.kind = shipment.kind

    @property
    def platform(self) -> tuple[str, str]:
        """CMake's names for the system and the machine that the library was built for."""
        shipment = self.shipment
        tags = [*shipment.platform_tags, *filter(None, [shipment.built_for])]
        marks = tags or [path for path in shipment.files if is_library(path)]
        named = re.search(r"(?:aarch64|arm64|i686|armv7|ppc64le|s390x|win32)", "".join(tags[:1]))
        machine = named[0] if named else "x86_64"
        if any(mark.startswith(("win_", "win32")) or mark.endswith(".dll") for mark in marks):
            return "Windows", machine
        if any(mark.startswith("macosx") or mark.endswith(".dylib") for mark in marks):
            return "Darwin", machine
        return "Linux", machine

    def locate(self, written: str, file: Path) -> Path:
        """Where a path that the package file `file` names lies now."""
        folder, prefix = self.shipment.folder, prefix_of(file)
        for placeholder in self.shipment.placeholders:
            if f"{written}/".startswith(f"{placeholder}/"):
                return Path(os.path.normpath(f"{folder}/{written[len(placeholder) :]}"))
        path = Path(os.path.normpath(re.sub("^/+", "/", written)))
        if not path.is_relative_to(prefix) and (padded := _PADDED.search(written)):
            return Path(os.path.normpath(f"{prefix}/{written[padded.end() :]}"))
        if not written.startswith("/") or path.is_relative_to(prefix):
            return path
        if self.shipment.is_rooted and not path.is_relative_to(folder):
            # `/lib` and `/usr/lib` are one folder.
            below = path.relative_to("/")
            twin = below.relative_to("usr") if below.parts[:1] == ("usr",) else "usr" / below
            if self.is_systems(written):
                return folder / (twin if twin.parts and os.path.lexists(folder / twin) else below)
            is_own = len(below.parts) > 1 and self.has(folder.joinpath(*below.parts[:2]))
            return folder / below if is_own else path
        # A staged or unpacked tree ends in its install prefix, as `stage/opt/acme` does.
        for start in range(1, len(prefix.parts)):
            if path.parts[1:][: len(prefix.parts) - start] == prefix.parts[start:]:
                return Path(*prefix.parts[:start], *path.parts[1:])
        return path

    def folders(self, named: Iterable[Reference]) -> list[Path]:
        places = dict.fromkeys((each.written, each.line[0]) for each in named)
        return list(dict.fromkeys(self.locate(*place) for place in places))

    def is_inside(self, path: Path, file: Path) -> bool:
        homes = [self.shipment.folder, prefix_of(file)]
        if self.shipment.site:
            # A wheel's files may name its environment's, such as `../../../include`.
            homes += self.shipment.site.parents[2:3]
        if any(map(path.is_relative_to, homes)):
            return True
        # The target may have been named through a symbolic link.
        real = Path(os.path.realpath(path))
        return path.is_absolute() and any(real.is_relative_to(home.resolve()) for home in homes)

    def has(self, path: Path) -> bool:
        return self.shipment.has(path)

    def is_systems(self, written: str) -> bool:
        """Whether the path is a system's, and the package is one that may rely on such files."""
        is_portable = self.kind in (TargetKind.WHEEL, TargetKind.CONDA)
        return bool(_SYSTEMS_PATH.match(os.path.normpath(written))) and not is_portable

    def is_searched(self, file: Path) -> bool:
        """Whether users' compilers search `include` and `lib` of this file's prefix unasked."""
        prefix = prefix_of(file)
        is_systems = prefix.name == "usr" or prefix.parts[-2:] == ("usr", "local")
        return is_systems or self.kind is TargetKind.CONDA

    def library_folders(self, file: Path) -> list[Path]:
        return list(self._usual(prefix_of(file), ("lib", "lib64")))

    def searched_folders(self, file: Path) -> list[Path]:
        """The folders that users' compilers and linkers search unasked."""
        if not self.is_searched(file):
            return []
        prefixes = [prefix_of(file), *([self.shipment.folder] if self.shipment.is_rooted else [])]
        return [each for top in prefixes for each in self._usual(top, ("include", "lib", "lib64"))]

    def _usual(self, prefix: Path, names: tuple[str, ...]) -> Iterator[Path]:
        for name in names:
            yield from (prefix / name, *multiarch_folders(prefix / name))
