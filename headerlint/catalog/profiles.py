"""Profiles: what is known about one library, from `rules/profiles/`."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from functools import cache

from headerlint.catalog.configs import Config
from headerlint.catalog.tables import read_data_folder
from headerlint.errors import SettingsError, suggest
from headerlint.model.globs import matches

NO_PROFILE = "none"


@dataclass(frozen=True, kw_only=True)
class ConfigAdditions:
    """What a config means for this library, on top of what it means for any.

    Under a name that no config has, it is a config of the library's own.
    """

    roots: tuple[str, ...] = ()
    """Further include roots, relative to the outermost. Those that a release lacks are skipped."""
    defines: tuple[str, ...] = ()
    undefines: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    arch: str | None = None
    dependencies: tuple[str, ...] = ()
    """Globs for the includes that this config's users supply themselves."""

    def as_config(self, name: str) -> Config:
        return Config(
            name=name,
            roots=self.roots,
            defines=self.defines,
            undefines=self.undefines,
            arguments=self.arguments,
            arch=self.arch,
        )


@dataclass(frozen=True, kw_only=True)
class Clue:
    """Flags that one file of a release implies. Its CMake and pkg-config files override them."""

    file: str
    holds: str = ""
    """A regular expression that the file's text must hold."""
    std: str | None = None
    defines: tuple[str, ...] = ()
    line_offset: int = 0
    """How many lines installing has added at the top of each header."""


@dataclass(frozen=True, kw_only=True)
class Profile:
    """Globs are on paths under the include root. The default stands for an unknown library."""

    name: str = NO_PROFILE
    summary: str = ""
    detect: tuple[str, ...] = ()
    """The profile applies to a target that has all of these files."""
    roots: tuple[str, ...] = ()
    """Include roots inside the outermost one. They are already among `Target.roots`."""
    std: str | None = None
    """For a target whose own files name no standard."""
    defines: tuple[str, ...] = ()
    """Macros that the library's users define, beside `Target.defines`."""
    clues: tuple[Clue, ...] = ()
    entry_points: tuple[str, ...] = ()
    """Globs for the headers that users start from. If empty, they are inferred."""
    public: tuple[str, ...] = ()
    """The headers that users may include. Empty: all of them."""
    private: tuple[str, ...] = ()
    """Exceptions to `public`."""
    vendored: tuple[str, ...] = ()
    """Copies of other projects' headers."""
    fragments: tuple[str, ...] = ()
    """Headers that are meant to be included from another header only."""
    generated: tuple[str, ...] = ()
    """Headers whose faults must be fixed in a generator."""
    c_headers: tuple[str, ...] = ()
    """Headers that are for C only, and so are compiled as C."""
    backend_paths: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By backend: its headers, where their paths do not say so."""
    guards: Mapping[str, str] = field(default_factory=dict)
    """By backend: the macro under which this library keeps that backend's code."""
    backend_defines: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By backend: globs for the macros that only a config with that backend may define."""
    dependencies: tuple[str, ...] = ()
    """Globs for includes, as written, of other projects that users are told to install."""
    external_libraries: tuple[str, ...] = ()
    """Globs for the shared libraries that users are told to install."""
    source_map: Mapping[str, str] = field(default_factory=dict)
    """From the start of an installed path to the start of that file's path in the repository."""
    configs: Mapping[str, ConfigAdditions] = field(default_factory=dict)


@cache
def load_profiles() -> Mapping[str, Profile]:
    return read_data_folder(Profile, "profiles")


def get_profile(name: str | None) -> Profile:
    """The profile of that name; the empty one for None and for `none`."""
    if name is None or name == NO_PROFILE:
        return Profile()
    profiles = load_profiles()
    if name not in profiles:
        raise SettingsError(f"Unknown profile '{name}'.", suggest(name, [*profiles, NO_PROFILE]))
    return profiles[name]


def detect_profile(files: Container[str]) -> Profile:
    """The profile of the library that these files belong to."""
    found = [p for p in load_profiles().values() if all(path in files for path in p.detect)]
    # torch ships pybind11: the library that carries the other's headers is the target.
    carriers = [
        profile
        for profile in found
        if not any(matches(profile.detect[0], other.vendored) for other in found)
    ]
    return carriers[0] if len(carriers) == 1 else Profile()
