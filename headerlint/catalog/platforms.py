"""What a platform provides to libraries, from `rules/platforms/` and never from this host."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache

from headerlint.catalog.tables import read_data
from headerlint.errors import SettingsError
from headerlint.model.binaries import Format

Version = tuple[int, ...]

_VERSION = re.compile(r"([A-Za-z][\w.+-]*?)_(?:LDBL_|IEEE128_|ARM_)?(\d+(?:\.\d+)*)")
_MANYLINUX = re.compile(r"manylinux_(\d+)_(\d+)_")


@dataclass(frozen=True, kw_only=True)
class Provider:
    """Libraries that lie outside the target."""

    libraries: tuple[str, ...]
    symbols: tuple[str, ...] = ("*",)
    """Patterns for the symbols that they may define, for references that name no library."""
    since: str = "0"
    """The oldest glibc whose policy has them."""
    with_compiler: bool = False
    """They come with a compiler, so a wheel cannot count on them."""
    distributions: tuple[str, ...] = ()

    def has(self, needed: str) -> bool:
        name = needed.rpartition("/")[2] if needed.startswith("@") else needed
        name = name.lower() if name.lower().endswith((".dll", ".drv")) else name
        return _any_match(name, self.libraries)

    def may_hold(self, symbol: str) -> bool:
        return _any_match(symbol, self.symbols)


@dataclass(frozen=True, kw_only=True)
class PlatformData:
    provides: tuple[Provider, ...] = ()
    known: tuple[Provider, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    limits: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    named_versions: Mapping[str, str] = field(default_factory=dict)
    ambient_symbols: tuple[str, ...] = ()
    ambient_namespaces: tuple[str, ...] = ()
    c_library_headers: tuple[str, ...] = ()


@dataclass(frozen=True)
class Limit:
    name: str
    """The newest version that is allowed, such as `GLIBCXX_3.4.19`."""
    version: Version
    source: str
    """The policy or option that sets the limit."""


@dataclass(frozen=True, kw_only=True)
class Policy:
    """What the libraries of one format may count on, in one target."""

    name: str
    is_wheel: bool
    provides: tuple[Provider, ...]
    """The platform's libraries, and those of declared dependencies."""
    limits: Mapping[str, Limit]
    """By family, such as `GLIBCXX`."""

    def provider(self, needed: str) -> Provider | None:
        return next((provider for provider in self.provides if provider.has(needed)), None)


@cache
def load_platform(name: str) -> PlatformData:
    return read_data(PlatformData, f"platforms/{name}.toml")


def _any_match(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _numbers(text: str) -> Version:
    return tuple(map(int, text.split(".")))


def split_version(name: str) -> tuple[str, Version] | None:
    """`GLIBCXX_3.4.19` is of the family GLIBCXX. None for a name such as GLIBC_PRIVATE."""
    found = _VERSION.fullmatch(load_platform("manylinux").named_versions.get(name, name))
    return (found[1], _numbers(found[2])) if found else None


def parse_limits(names: Iterable[str], source: str = "--max-symbol-version") -> dict[str, Limit]:
    limits = {}
    for name in names:
        if not (parts := split_version(name)):
            raise SettingsError(
                f"'{name}' is not a symbol version.",
                "Give --max-symbol-version a name and a number, such as GLIBCXX_3.4.19.",
            )
        limits[parts[0]] = Limit(name, parts[1], source)
    return limits


def known_provider(needed: str) -> Provider | None:
    return next((known for known in load_platform("any").known if known.has(needed)), None)


def is_ambient(symbol: str) -> bool:
    return _any_match(symbol, load_platform("any").ambient_symbols)


def _oldest_glibc(tags: Iterable[str]) -> tuple[Version, str] | None:
    """A wheel with several tags promises to run on all of them."""
    aliases = load_platform("manylinux").aliases
    found: list[tuple[Version, str]] = []
    for tag in tags:
        if numbered := _MANYLINUX.match(tag):
            found.append(((int(numbered[1]), int(numbered[2])), numbered[0][:-1]))
        elif (alias := tag.partition("_")[0]) in aliases:
            found.append((_numbers(aliases[alias]), alias))
    return min(found, default=None)


def _linux(tags: Sequence[str]) -> tuple[str, list[Provider], dict[str, Limit]]:
    manylinux, musllinux = load_platform("manylinux"), load_platform("musllinux")
    if any(tag.startswith("musllinux") for tag in tags):
        return "musllinux", list(musllinux.provides), {}
    if not (oldest := _oldest_glibc(tags)):
        return "the newest manylinux policy", [*manylinux.provides, *musllinux.provides], {}
    glibc, name = oldest
    rows = sorted((_numbers(key), row) for key, row in manylinux.limits.items())
    row = next((row for version, row in rows if version >= glibc), ())
    limits = parse_limits([f"GLIBC_{glibc[0]}.{glibc[1]}", *row], name)
    return name, [p for p in manylinux.provides if _numbers(p.since) <= glibc], limits


def policy_for(
    format_: Format,
    *,
    tags: Sequence[str] = (),
    requires: Sequence[str] = (),
    external: Sequence[str] = (),
    max_versions: Sequence[str] = (),
) -> Policy:
    """`external` are the user's patterns for libraries that are installed separately."""
    limits: dict[str, Limit] = {}
    if format_ in (Format.PE, Format.MACHO):
        name = "Windows" if format_ is Format.PE else "macOS"
        provides = list(load_platform(name.lower()).provides)
    else:
        name, provides, limits = _linux(tags)
    common = load_platform("any")
    provides += common.provides
    distributions = tuple(requires)
    provides += [
        k for k in common.known if any(_any_match(d, k.distributions) for d in distributions)
    ]
    stems = [name.replace("-", "[-_]") for name in distributions]
    provides.append(Provider(libraries=tuple(f"{p}{s}[-_.]*" for s in stems for p in ("lib", ""))))
    if external:
        provides.append(Provider(libraries=(*external, *map(str.lower, external))))
    return Policy(
        name=name,
        is_wheel=any(tag != "any" for tag in tags),
        provides=tuple(provides),
        limits=limits | parse_limits(max_versions),
    )
