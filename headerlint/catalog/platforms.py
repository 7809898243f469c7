"""What a platform provides to libraries, from data and never from this host.

The manylinux policies are auditwheel's, the DLLs of Windows are delvewheel's, and the rest is in
`rules/platforms/`.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import translate
from functools import cache
from importlib.resources import files

import msgspec

from headerlint.catalog.tables import read_data
from headerlint.errors import SettingsError
from headerlint.model.binaries import Format
from headerlint.model.target import TargetKind

Version = tuple[int, ...]

_VERSION = re.compile(r"([A-Za-z][\w.+-]*?)_(?:LDBL_|IEEE128_|ARM_)?(\d+(?:\.\d+)*)")
_MANYLINUX = re.compile(r"manylinux_(\d+)_(\d+)")
_AUDITWHEEL_ARCHITECTURES = {"powerpc64le": "ppc64le", "armv7": "armv7l"}


@dataclass(frozen=True, kw_only=True)
class Provider:
    """Libraries that lie outside the target."""

    libraries: tuple[str, ...]
    symbols: tuple[str, ...] = ("*",)
    """Patterns for the symbols that they may define, for references that name no library."""
    namespaces: tuple[str, ...] = ()
    """Their own C++ namespaces, where those are known."""
    with_compiler: bool = False
    """They come with a compiler, so a wheel cannot count on them."""
    packages: tuple[str, ...] = ()
    """Patterns for the names of the packages that ship them."""

    def has(self, needed: str) -> bool:
        name = needed.lower() if needed.lower().endswith((".dll", ".drv")) else needed
        return _any_match(name, self.libraries) or (
            name.startswith("@") and _any_match(name.rpartition("/")[2], self.libraries)
        )

    def may_hold(self, symbol: str) -> bool:
        return _any_match(symbol, self.symbols)

    def comes_with(self, package: str) -> bool:
        return _any_match(package.lower(), self.packages)


@dataclass(frozen=True, kw_only=True)
class PlatformData:
    provides: tuple[Provider, ...] = ()
    known: tuple[Provider, ...] = ()
    common: tuple[str, ...] = ()
    searched: tuple[str, ...] = ()
    base_packages: tuple[str, ...] = ()
    named_versions: Mapping[str, str] = field(default_factory=dict)
    ambient_symbols: tuple[str, ...] = ()
    ambient_namespaces: tuple[str, ...] = ()
    lookup_functions: tuple[str, ...] = ()
    c_library_headers: tuple[str, ...] = ()


@dataclass(frozen=True)
class Limit:
    name: str
    """The newest version that is allowed, such as `GLIBCXX_3.4.19`; empty if none is."""
    version: Version
    source: str
    """The policy or option that sets the limit."""
    listed: frozenset[str] | None = None
    """Every version that a policy allows, which settles those that are not plain numbers."""

    def allows(self, name: str) -> bool:
        if self.listed is not None and not name.partition("_")[2][:1].isdigit():
            return name in self.listed
        parts = split_version(name)
        return not parts or _trim(parts[1]) <= _trim(self.version)


@dataclass(frozen=True, kw_only=True)
class Policy:
    """What the libraries of one format and architecture may count on, in one kind of tree."""

    name: str
    kind: TargetKind
    provides: tuple[Provider, ...]
    limits: Mapping[str, Limit] = field(default_factory=dict)
    """By family, such as `GLIBCXX`."""
    refused: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By library, the symbols that some systems of the platform lack."""
    is_musl: bool = False

    def provider(self, needed: str) -> Provider | None:
        return next((provider for provider in self.provides if provider.has(needed)), None)

    def limit(self, version: str) -> Limit | None:
        parts = split_version(version)
        return self.limits.get(parts[0] if parts else version.partition("_")[0])


@dataclass(frozen=True)
class _Manylinux:
    """One entry of auditwheel's manylinux-policy.json."""

    name: str
    aliases: tuple[str, ...]
    symbol_versions: Mapping[str, Mapping[str, tuple[str, ...]]]
    lib_whitelist: tuple[str, ...]
    blacklist: Mapping[str, tuple[str, ...]]


@cache
def load_platform(name: str) -> PlatformData:
    return read_data(PlatformData, f"platforms/{name}.toml")


@cache
def _pattern(globs: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, globs)) or "(?!)")


def _any_match(name: str, globs: tuple[str, ...]) -> bool:
    return _pattern(globs).match(name) is not None


def _trim(version: Version) -> Version:
    return _trim(version[:-1]) if version and not version[-1] else version


def _numbers(text: str) -> Version:
    return tuple(map(int, text.split(".")))


def split_version(name: str) -> tuple[str, Version] | None:
    """Splits `GLIBCXX_3.4.19` into its family and number; None for a name like GLIBC_PRIVATE."""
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


def is_common(needed: str) -> bool:
    """Whether every Linux distribution has a package of this library."""
    return _any_match(needed, load_platform("manylinux").common)


def is_base_package(name: str) -> bool:
    """Whether a package holds nothing but the platform's own libraries."""
    return _any_match(name.lower(), load_platform("any").base_packages)


def is_apple_system_file(location: str) -> bool:
    """Whether macOS has a library at a place that a search path leads to."""
    return _any_match(location, load_platform("macos").searched)


@cache
def _manylinux_policies() -> dict[Version, _Manylinux]:
    """Reads auditwheel's manylinux policies, the oldest glibc first."""
    data = (files("auditwheel") / "policy" / "manylinux-policy.json").read_bytes()
    policies = msgspec.json.decode(data, type=list[_Manylinux])
    return dict(sorted((_glibc(p.name), p) for p in policies if _glibc(p.name)))


def _glibc(tag: str) -> Version:
    return tuple(map(int, found.groups())) if (found := _MANYLINUX.match(tag)) else ()


def _oldest_glibc(tags: Iterable[str]) -> tuple[Version, str] | None:
    """Finds the oldest glibc that the tags name, as a wheel promises to run on all of them."""
    aliases = {name: glibc for glibc, p in _manylinux_policies().items() for name in p.aliases}
    found: list[tuple[Version, str]] = []
    for tag in tags:
        if numbered := _MANYLINUX.match(tag):
            found.append((_glibc(tag), numbered[0]))
        elif (alias := tag.partition("_")[0]) in aliases:
            found.append((aliases[alias], alias))
    return min(found, default=None)


def _allowed_libraries(row: _Manylinux) -> tuple[Provider, ...]:
    described = load_platform("manylinux").known
    return load_platform("manylinux").provides + tuple(
        replace(
            next((p for p in described if p.has(name)), Provider(libraries=())), libraries=(name,)
        )
        for name in row.lib_whitelist
    )


def _limit(family: str, versions: Sequence[str], source: str) -> Limit:
    newest = max((v for v in versions if v[0].isdigit()), key=_numbers, default="")
    listed = frozenset(f"{family}_{version}" for version in versions)
    return Limit(newest and f"{family}_{newest}", _numbers(newest or "0"), source, listed)


def _manylinux(glibc: Version, name: str, arch: str) -> Policy:
    """Finds the manylinux policy for a glibc.

    A tag that has no policy of its own takes the next one, with its own glibc.
    """
    policies, arch = _manylinux_policies(), _AUDITWHEEL_ARCHITECTURES.get(arch, arch)
    later = [row for version, row in policies.items() if version >= glibc]
    row = next((row for row in later if arch in row.symbol_versions), None)
    families = row.symbol_versions[arch] if row else {}
    limits = {family: _limit(family, versions, name) for family, versions in families.items()}
    if not row or _glibc(row.name) != glibc:
        limits |= parse_limits([f"GLIBC_{glibc[0]}.{glibc[1]}"], name)
    return Policy(
        name=name,
        kind=TargetKind.WHEEL,
        provides=_allowed_libraries(row or policies[max(policies)]),
        limits=limits,
        refused=row.blacklist if row else {},
    )


def _linux(kind: TargetKind, tags: Sequence[str], arch: str) -> Policy:
    musl = load_platform("musllinux").provides
    if any(tag.startswith("musllinux") for tag in tags):
        return Policy(name="musllinux", kind=kind, provides=musl, is_musl=True)
    if oldest := _oldest_glibc(tags):
        return _manylinux(*oldest, arch)
    policies = _manylinux_policies()
    provides = _allowed_libraries(policies[max(policies)]) + musl
    if kind is TargetKind.WHEEL:
        return Policy(name="the newest manylinux policy", kind=kind, provides=provides)
    runtimes = tuple(known for known in load_platform("any").known if known.with_compiler)
    return Policy(name="a base system", kind=kind, provides=provides + runtimes)


def _windows(kind: TargetKind, arch: str) -> Policy:
    from delvewheel import _dll_list as dlls

    names = {"i686": dlls.ignore_names_x86, "aarch64": dlls.ignore_names_arm64}
    system = Provider(libraries=tuple(sorted(names.get(arch, dlls.ignore_names_x64))))
    return Policy(name="Windows", kind=kind, provides=(*load_platform("windows").provides, system))


def policy_for(
    format_: Format,
    arch: str,
    kind: TargetKind,
    *,
    tags: Sequence[str] = (),
    external: Sequence[str] = (),
    max_versions: Sequence[str] = (),
) -> Policy:
    """Says what the target's libraries may need of their platform.

    `external` are the user's patterns for libraries that are installed separately.
    """
    if format_ is Format.PE:
        policy = _windows(kind, arch)
    elif format_ is Format.MACHO:
        policy = Policy(name="macOS", kind=kind, provides=load_platform("macos").provides)
    else:
        policy = _linux(kind, tags, arch)
    listed = Provider(libraries=(*external, *map(str.lower, external)))
    return replace(
        policy,
        provides=(*policy.provides, *load_platform("any").provides, listed),
        limits={**policy.limits, **parse_limits(max_versions)},
    )
