"""Finds the symbols that a shipped library imports and that nothing it loads provides."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence, Set
from dataclasses import dataclass

from headerlint.catalog.platforms import is_ambient, load_platform
from headerlint.catalog.rules import get_rule
from headerlint.checks.link.libraries import Library, home_of, preferred
from headerlint.checks.link.loading import LoadClosure, Loader, Supply
from headerlint.checks.link.packages import link_name
from headerlint.checks.link.wording import quoted_names
from headerlint.model.binaries import Format, Import, Role
from headerlint.model.mangling import Signature, demangle, signature
from headerlint.model.report import Finding, Severity
from headerlint.model.target import TargetKind

RULE = "library-undefined-symbol"

CLibrary = Callable[[Collection[str]], Set[str]]
"""Picks, from some C names, those that the platform's C library declares."""

_FAMILY = re.compile(r"_*(?:[a-z0-9]+_?|[A-Z0-9]+_|[A-Z][a-z]+_?)")
_MANY = 6
"""This many functions of one namespace or prefix are one finding."""
_MANY_GROUPS = 3
_LINK = "Link"


@dataclass(frozen=True)
class Unmet:
    library: Library
    wanted: Import
    remark: str = ""
    """Why only some users are affected, which makes it a warning."""
    rule: str = RULE

    @property
    def severity(self) -> Severity:
        return Severity.WARNING if self.remark else get_rule(self.rule).severity

    @property
    def signature(self) -> Signature:
        return signature(self.wanted.symbol)


def is_runtime(symbol: str) -> bool:
    """Whether every C++ program, or Python itself, has it."""
    if not symbol.startswith(("_Z", "?")):
        return is_ambient(symbol)
    name = signature(symbol)
    if not name.scope:
        builtin_type = re.fullmatch(r"_ZT[IS](?:PK?)?(?:[a-z]|D[a-z])", symbol)
        return bool(builtin_type) or name.leaf.startswith(("operator new", "operator delete"))
    return name.scope.partition("::")[0] in load_platform("any").ambient_namespaces


def holds(library: Library, wanted: Import) -> bool:
    binary = library.binary
    symbol = wanted.symbol
    if symbol.startswith("#") and symbol[1:].isdigit():
        return int(symbol[1:]) in binary.ordinals
    if not wanted.version or not binary.versions:
        return symbol in library.exports or symbol in binary.retired
    # The loader also takes a definition that has no version, from a library that has this one.
    return f"{symbol}@{wanted.version}" in library.versioned or (
        symbol in library.exports
        and wanted.version in binary.versions
        and not any(f"{symbol}@{version}" in library.versioned for version in binary.versions)
    )


def is_met(library: Library, wanted: Import, closure: LoadClosure) -> bool:
    """True also where it cannot be told, because the provider is not shipped."""
    named = closure.needs[library].get(wanted.library)
    if named and not named.library:
        return True
    if named and named.library and library.binary.format is not Format.ELF:
        return _holds_or_passes_on(named.library, wanted, closure, set())
    if any(holds(loaded, wanted) for loaded in closure.needs):
        return True
    # Had libstdc++ offered the symbol when this was linked, the reference would bear its version.
    looked = wanted.symbol.startswith("_Z") and "libstdc++.so.6" in library.binary.needed_versions
    return not named and (
        (is_runtime(wanted.symbol) and not looked) or _may_be_outside(library, wanted, closure)
    )


def _may_be_outside(library: Library, wanted: Import, closure: LoadClosure) -> bool:
    """Whether a library that is not at hand may hold it: none holds the importer's own names."""
    namespace = signature(wanted.symbol).owner.partition("::")[0]
    is_namesake = namespace.lower() in re.split(r"[-_.]", link_name(library.name).lower())
    for needed, found in closure.outside:
        provider = found.provider
        if provider and not provider.may_hold(wanted.symbol):
            continue
        if not namespace or (provider and namespace in provider.namespaces):
            return True
        if provider and provider.namespaces:
            if not is_namesake and namespace not in library.own_namespaces:
                return True
        elif (
            not is_namesake or found.source is Supply.ABSENT or namespace.lower() in needed.lower()
        ):
            return True
    return False


def _holds_or_passes_on(
    library: Library, wanted: Import, closure: LoadClosure, seen: set[Library]
) -> bool:
    seen.add(library)
    inner = (closure.needs[library][name].library for name in library.binary.reexported)
    return holds(library, wanted) or any(
        not other or (other not in seen and _holds_or_passes_on(other, wanted, closure, seen))
        for other in inner
    )


def unmet_imports(loader: Loader, library: Library, c_library: CLibrary) -> list[Unmet]:
    if library.binary.role is Role.STATIC:
        return _unmet_in_archive(library, loader)
    closure = loader.closure(library)
    unmet = [i for i in library.binary.imports if not is_met(library, i, closure)]
    platform = c_library({i.symbol for i in unmet if not i.library})
    loaders = loader.loaders_of(library) if unmet else []
    found = []
    for wanted in unmet:
        brought = loaders and all(is_met(library, wanted, other) for other in loaders)
        if wanted.symbol in platform or (brought and library.is_bundled):
            continue
        if wanted.library:
            remark = ""
        elif brought:
            remark = (
                "Each shipped library that loads it brings the symbol, so only direct use fails."
            )
        elif library.is_module and any(holds(other, wanted) for other in loader.libraries):
            remark = "It imports if the package first loads that library with RTLD_GLOBAL."
        else:
            remark = ""
        found.append(Unmet(library, wanted, remark))
    return found


def _unmet_in_archive(archive: Library, loader: Loader) -> list[Unmet]:
    """An archive does not say what it depends on, so only its own names can be judged."""
    libraries = loader.libraries
    # A distribution splits a project, and so its namespaces, over many packages.
    is_split = loader.target.kind in (TargetKind.SYSTEM, TargetKind.CONDA)
    found = []
    for wanted in archive.binary.imports:
        symbol = wanted.symbol
        if not symbol.startswith(("_Z", "?")) or is_runtime(symbol):
            continue
        name = signature(symbol)
        if not name.scope or any(symbol in other.exports for other in libraries):
            continue
        if any(name.owner in other.own_scopes for other in libraries):
            if not is_split or _looks_like_class(name, libraries):
                found.append(Unmet(archive, wanted))
        elif not is_split and name.scope.partition("::")[0] in archive.own_namespaces:
            remark = "Another static library of the same project may hold it."
            found.append(Unmet(archive, wanted, remark))
    return found


def _looks_like_class(name: Signature, libraries: Sequence[Library]) -> bool:
    """A symbol does not tell a class from a namespace, but tables and constructors do."""
    owner = name.owner
    last = re.sub(r"<.*", "", owner).rpartition("::")[2]
    signs = (f"{owner}::{last}", f"{owner}::~{last}", f"typeinfo for {owner}")
    return bool(
        name.special
        or name.qualifiers
        or "<" in owner
        or last[:1].isupper()
        or name.leaf.lstrip("~") == last
        or any(sign in library.by_key for library in libraries for sign in signs)
    )


def group_imports(
    unmet: Sequence[Unmet], libraries: Sequence[Library]
) -> Iterator[tuple[str, list[Unmet]]]:
    """Groups by class, or by namespace or prefix if many. A lone symbol's group name is ""."""
    families: dict[str, list[Unmet]] = {}
    for item in sorted(unmet, key=lambda item: (item.severity.rank, str(item.signature))):
        prefix = _FAMILY.match(item.signature.leaf)
        family = item.signature.owner or f"{prefix[0] if prefix else item.signature.leaf}*"
        families.setdefault(family, []).append(item)
    for family, items in families.items():
        is_class = not family.endswith("*") and any(
            _looks_like_class(item.signature, libraries) for item in items
        )
        if len({str(item.signature) for item in items}) >= (2 if is_class else _MANY):
            yield family, items
            continue
        singles: dict[str, list[Unmet]] = {}
        for item in items:
            singles.setdefault(str(item.signature), []).append(item)
        yield from (("", same) for same in singles.values())


def undefined_symbols(
    loader: Loader, roots: Sequence[Library], c_library: CLibrary
) -> Iterator[Finding]:
    for library in roots:
        yield from findings_for(unmet_imports(loader, library, c_library), loader)


def _by_fix(unmet: Sequence[Unmet], loader: Loader) -> Iterator[tuple[str, list[Unmet]]]:
    """Joins the groups that one more `-l` would mend, if there are several, under the name `*`."""
    alike: dict[object, list[tuple[str, list[Unmet]]]] = {}
    for family, items in group_imports(unmet, loader.libraries):
        advice = _explain(items[:1], loader)[1]
        key = (advice, items[0].severity) if advice.startswith(_LINK) else id(items)
        alike.setdefault(key, []).append((family, items))
    for groups in alike.values():
        joined = [("*", [item for _, items in groups for item in items])]
        yield from joined if len(groups) >= _MANY_GROUPS else groups


def findings_for(unmet: Sequence[Unmet], loader: Loader) -> Iterator[Finding]:
    for family, items in _by_fix(unmet, loader):
        library = items[0].library
        names = list(dict.fromkeys(map(_spell, items)))
        cause, advice = _explain(items, loader)
        what = f"{len(names)} symbols of `{family}`" if family else f"`{names[0]}`"
        if family == "*":
            what, family = f"{len(names)} symbols, such as `{names[0]}`", ""
        who = "no shipped library" if library.binary.role is Role.STATIC else "nothing it loads"
        yield Finding(
            rule=RULE,
            severity=items[0].severity,
            path=library.path,
            subject=family or demangle(items[0].wanted.symbol),
            message=f"`{library.name}` imports {what}, which {who} provides{cause}",
            help=advice,
            grouped=True,
            members=tuple(names),
            remarks=tuple(filter(None, [items[0].remark])),
        )


def _spell(item: Unmet) -> str:
    return f"{item.signature}@{item.wanted.version}".rstrip("@")


def _explain(items: Sequence[Unmet], loader: Loader) -> tuple[str, str]:
    """The end of the message, which names the library that should provide them, and the fix."""
    library, wanted, name = items[0].library, items[0].wanted, items[0].signature
    them = "it" if len({str(item.signature) for item in items}) == 1 else "them"
    closure = loader.closure(library)
    others = preferred({*loader.libraries, *closure.needs} - {library})
    for other in others:
        if wanted.symbol in other.exports and not holds(other, wanted):
            return (
                f": `{other.name}` does not have {them} in version `{wanted.version}`",
                f"Ship the release of `{other.name}` that `{library.name}` was linked against.",
            )
        if wanted.symbol in other.exports and other.binary.role is Role.SHARED:
            return (
                f": `{other.name}` exports {them}, but is not among those",
                f"{_LINK} `{library.name}` against `{other.name}`.",
            )
    loaded = [other for other in others if other in closure.needs]
    for other in loaded or others:
        if wanted.symbol in other.locals:
            return (
                f": `{other.name}` keeps {them} hidden",
                f"Mark `{name.owner or name.name}` for export, and rebuild `{other.name}`.",
            )
    named = closure.needs[library].get(wanted.library)
    for other in loaded:
        if twins := other.by_key.get(name.key):
            spelled = quoted_names(sorted({str(signature(twin)) for twin in twins}), 1)
            abi = any(signature(twin).shape == name.shape for twin in twins)
            differs = "another C++ ABI" if abi else f"another signature, {spelled}"
            return (
                f": `{other.name}` has `{name.name}` with {differs}",
                f"Build `{library.name}` and `{other.name}` from the same headers and flags.",
            )
    home = named.library if named else home_of(name.owner, loaded)
    if not name.owner and not named:
        home = None
    if not home and library.scopes[name.owner] and name.owner:
        home = library
    if home:
        return (
            f": `{home.name}` should have {them}",
            f"Define and export {them} in `{home.name}`, and ship libraries from one build.",
        )
    check = "`-Wl,--no-undefined` makes the build itself fail on this."
    absent = any(r.source is Supply.ABSENT for _, r in closure.outside)
    return "", (
        f"{_LINK} `{library.name}` against the library that defines {them}, "
        "or compile that code in."
        + (f" {check}" if library.binary.format is Format.ELF and not absent else "")
    )
