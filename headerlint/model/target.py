"""The library that a run checks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from headerlint.model.report import Notice, Place

MULTIARCH = re.compile(r"(\w+)-linux-(?:gnu|musl)\w*")
"""The name of a folder that holds one architecture's files, with that architecture."""
VARIANT = re.compile(r"static|header[-_]?only", re.IGNORECASE)
"""In the name of a module or a CMake target: it is another build of the usual one."""


class TargetKind(StrEnum):
    """The kind of tree, which decides where its libraries are looked for."""

    WHEEL = "wheel"
    """A wheel, or an installed Python distribution."""
    SYSTEM = "system"
    """A distribution's package, or a `/usr`."""
    CONDA = "conda"
    """A conda package or environment."""
    PREFIX = "prefix"
    """Any other folder or archive, such as what `cmake --install` writes."""


@dataclass(frozen=True, kw_only=True)
class Dependency:
    """Another package that the target declares it needs."""

    name: str
    """As declared: `fmt`, `libssl-dev`, `ZLIB`, `-lz`."""
    place: Place
    """The line of the package file or metadata, relative to the target's folder."""
    private: bool = False
    """Only its libraries need it, as with `Libs.private` or a run-time package."""

    @property
    def is_package_managers(self) -> bool:
        """Whether a package manager declares it. Only those list all that a library needs."""
        return not self.place.path.endswith((".pc", ".cmake"))


class Tool(StrEnum):
    """What reads a package file for the library's users."""

    CMAKE = "CMake"
    PKG_CONFIG = "pkg-config"


@dataclass(frozen=True, kw_only=True)
class Entrance:
    """One way to use the library: a pkg-config module, or a CMake target that users link.

    Its flags include those of the package's other modules and targets that it brings along.
    """

    tool: Tool
    name: str
    """`fmt` or `fmt::fmt`. A CMake package that sets only variables has the package's name."""
    package: str
    """What users give to `find_package` or `pkg-config`; empty if they must include the file."""
    place: Place
    """Where it is defined, relative to the target's folder."""
    folders: tuple[Path, ...] = ()
    """Its include folders, where they now lie."""
    defines: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    """What it links: paths (relative to the target's folder, if inside it) and `-lNAME`."""
    requires: tuple[str, ...] = ()
    """The modules or targets of other packages that it brings along."""
    std: str | None = None
    """The standard that its users need at least, such as `c++11` or `gnu++20`."""
    is_target: bool = True
    """False for a CMake package that sets only variables."""
    is_main: bool = True
    """Whether it is the package's usual way in: no static twin, and no further component."""


class Flaw(StrEnum):
    """What is wrong with something that a CMake or pkg-config file names."""

    NOT_SHIPPED = "not-shipped"
    BUILD_MACHINE = "build-machine"
    UNDEFINED = "undefined"
    OMITTED = "omitted"
    """Users need this folder, and no package file names it."""
    SYNTAX = "syntax"
    TEMPLATE = "template"
    """An `@NAME@` that the build did not replace."""
    UNKNOWN_COMMAND = "unknown-command"
    ARGUMENTS = "arguments"
    MISSING_FIELD = "missing-field"
    RELATIVE = "relative"
    NO_FILE = "no-file"
    """An imported library has no location."""
    NO_FOLDER = "no-folder"
    EMPTY = "empty"
    NO_TARGET = "no-target"
    """A variable names a target without its namespace."""
    MISSPELT = "misspelt"


class Doubt(StrEnum):
    """Why users' builds may work in spite of a flaw."""

    AWAITS_DEPENDENCY = "awaits-dependency"
    """The file is of a kind that a declared package, which was not supplied, usually brings."""
    DEPENDENCY_MAY_BRING = "dependency-may-bring"
    """Such a package could bring it, though the file looks like this package's own."""
    DEPENDENCY_MAY_DEFINE = "dependency-may-define"
    MAY_BE_ANOTHERS = "may-be-anothers"
    FOLDER_IS_SKIPPED = "folder-is-skipped"
    ONLY_VERSION = "only-version"


@dataclass(frozen=True, kw_only=True)
class PackageFault:
    flaw: Flaw
    subject: str
    """A CMake target, or a path: relative to the target's folder if it lies inside."""
    role: str
    """What it is to a user's build, such as `include folder`."""
    only_for: str = ""
    """The CMake target whose users meet it, if those of the package's main target do not."""
    meant: str = ""
    """What the package has under a like name."""
    doubt: Doubt | None = None
    place: Place
    source: str


@dataclass(frozen=True, kw_only=True)
class Installed:
    """How a package manager would install the target."""

    package: str = ""
    """Its name as a Debian or conda package."""
    is_rooted: bool = False
    """The target's folder becomes `/`."""
    placeholders: tuple[str, ...] = ()
    """The paths in its files over which conda writes the environment's."""
    omitted: frozenset[str] = field(default=frozenset(), repr=False)
    """The members of its archive that were not unpacked."""


@dataclass(frozen=True, kw_only=True)
class Uninstalled:
    """An include whose file is in the project, and in none of its install rules."""

    includer: str
    written: str
    source: str
    """The file, from the top of the checkout."""
    rule: Place
    """Where the includer is installed, from the top of the checkout."""


@dataclass(frozen=True, kw_only=True)
class Build:
    """What a build folder tells beyond the files that it would install."""

    generated: tuple[str, ...] = ()
    """The target's files that the build wrote."""
    not_generated: tuple[str, ...] = ()
    """The headers that it has yet to write, as they are included."""
    not_built: tuple[str, ...] = ()
    """The names of the libraries that it has yet to link."""
    newer: tuple[str, ...] = ()
    """The headers that were edited after the libraries were linked."""
    uninstalled: tuple[Uninstalled, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Target:
    """A library as its users get it, on disk."""

    name: str
    """What to call it in a report."""
    folder: Path
    """Libraries' paths are relative to this."""
    roots: tuple[Path, ...]
    """Include roots in search order. Paths are relative to the outermost where they nest."""
    files: Mapping[str, Path]
    """Every file under the roots that may be included (`.inc` and `.def` too), by its path."""
    headers: tuple[str, ...]
    """The files that are checked alone, sorted."""
    libraries: Mapping[str, Path] = field(default_factory=dict)
    """Shared, static and import libraries and extension modules, by their path."""
    kind: TargetKind = TargetKind.PREFIX
    dependencies: tuple[Dependency, ...] = ()
    supplied: tuple["Target", ...] = ()
    """Dependencies at hand. Their headers, flags and libraries are used, and not checked."""
    limited_to: tuple[str, ...] = ()
    """Of a supplied prefix: the packages whose headers may be used. Empty: all."""
    package_files: tuple[str, ...] = ()
    """The files that `find_package` and `pkg-config` start from, relative to `folder`."""
    entrances: tuple[Entrance, ...] = ()
    package_faults: tuple[PackageFault, ...] | None = None
    """None if it ships no CMake or pkg-config file."""
    installed: Installed = Installed()
    built_for: str = ""
    """The platform of a Debian or conda package, in the form of a wheel's tag."""
    platform_tags: tuple[str, ...] = ()
    """A wheel's platform tags, such as `manylinux_2_28_aarch64`."""
    requires: tuple[str, ...] = ()
    """The canonical names of the distributions that a wheel requires on its platform."""
    defines: tuple[str, ...] = ()
    """`NAME` or `NAME=VALUE`, as its CMake and pkg-config files declare."""
    declared_at: Mapping[str, Place] = field(default_factory=dict)
    """By macro name: the line of those files that declares it, relative to `folder`."""
    options: tuple[str, ...] = ()
    """Further flags that those files declare, such as `-fopenmp`."""
    std: str | None = None
    profile: str | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)
    """For each path in `files` that is reached through a symbolic link, the file's other path."""
    line_offset: int = 0
    """How many lines installing has added at the top of each header."""
    temporary: bool = False
    """Its roots lie in a scratch folder, which goes when the target is closed."""
    is_packed: bool = False
    """It came as an archive, so no file outside `folder` is its own."""
    build: Build | None = None
    """None unless it was opened from a build folder."""
    checkout: Path | None = None
    """The top of that build's sources."""
    sources: Mapping[str, Path] = field(default_factory=dict)
    """For the files that were copied from a build's plan, the originals, by their path."""
    unconfigured: bool = False
    """It is a checkout with no build folder, so which headers ship is a guess."""
    focus: frozenset[str] | None = None
    """The only headers to check, such as those that a change can affect. None: all."""
    notices: tuple[Notice, ...] = ()
    """Notices about the files that were skipped when the target was opened."""

    @property
    def lacks_metadata(self) -> bool:
        """Whether it is a distribution's files without the package, and so without `Depends`."""
        listed = (each.is_package_managers for each in self.dependencies)
        return self.kind is TargetKind.SYSTEM and not any(listed)
