"""library-undefined-symbol: a library imports a symbol that nothing it loads provides."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence, Set
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from headerlint.catalog.platforms import is_ambient, load_platform
from headerlint.checks.evidence import Evidence, Group
from headerlint.checks.link.context import LinkContext
from headerlint.checks.link.libraries import (
    Library,
    home_of,
    is_mangled,
    link_name,
    preferred,
    quoted_names,
)
from headerlint.checks.link.loading import LoadClosure, Loader, Supply
from headerlint.checks.registry import checks
from headerlint.model.binaries import Format, Import, Role
from headerlint.model.graph import reachable
from headerlint.model.mangling import Signature, demangle, signature
from headerlint.model.report import Description, Place
from headerlint.model.target import TargetKind

RULE = "library-undefined-symbol"

CLibrary = Callable[[Collection[str]], Set[str]]
"""Picks, from some C names, those that the platform's C library declares."""


class Cause(Enum):
    """Why an import is not resolved."""

    OTHER_VERSION = auto()
    NOT_LINKED = auto()
    """A shipped library exports it, and is not among those loaded."""
    HIDDEN = auto()
    OTHER_SIGNATURE = auto()
    NOT_DEFINED = auto()
    """The library that has the rest of its class lacks it."""
    UNKNOWN = auto()


@dataclass(frozen=True)
class UnresolvedImport(Evidence):
    """A symbol that a library imports, and that the `loader` does not find."""

    loader: Loader
    library: Library
    wanted: Import

    @property
    def signature(self) -> Signature:
        return signature(self.wanted.symbol)


@dataclass(frozen=True)
class UndefinedImport(UnresolvedImport):
    used_at: tuple[Place, ...] = ()
    rule = RULE

    @property
    def is_brought_by_others(self) -> bool:
        """Whether other shipped libraries load this one, and each brings the symbol."""
        others = self.loader.loaders_of(self.library)
        return bool(others) and all(is_met(self.library, self.wanted, each) for each in others)

    def cause(self) -> tuple[Cause, Library]:
        """Why it is undefined, and the library to blame; the importer itself if none is known."""
        library, wanted, name = self.library, self.wanted, self.signature
        closure = self.loader.closure(library)
        others = preferred({*self.loader.libraries, *closure.needs} - {library})
        for other in others:
            if wanted.symbol in other.exports and not holds(other, wanted):
                return Cause.OTHER_VERSION, other
            if wanted.symbol in other.exports and other.binary.role is Role.SHARED:
                return Cause.NOT_LINKED, other
        loaded = [other for other in others if other in closure.needs]
        if hiding := next((lib for lib in loaded or others if wanted.symbol in lib.locals), None):
            return Cause.HIDDEN, hiding
        if namesake := next((lib for lib in loaded if name.key in lib.by_key), None):
            return Cause.OTHER_SIGNATURE, namesake
        if named := closure.needs[library].get(wanted.library):
            home = named.library
        else:
            home = home_of(name.owner, loaded) if name.owner else None
        if home or (name.owner and library.scopes[name.owner]):
            return Cause.NOT_DEFINED, home or library
        return Cause.UNKNOWN, library

    def describe(self, group: Group[Self]) -> Description:
        library, items = self.library, group.evidence
        names = tuple(dict.fromkeys(f"{i.signature}@{i.wanted.version}".rstrip("@") for i in items))
        them = "it" if len({str(item.signature) for item in items}) == 1 else "them"
        cause, advice = self._explain(them)
        what = f"{len(names)} symbols of `{group.name}`" if group.name else f"`{names[0]}`"
        if group.tie is Cause.NOT_LINKED:
            what = f"{len(names)} symbols, such as `{names[0]}`"
        who = "no shipped library" if library.binary.role is Role.STATIC else "nothing it loads"
        return Description(
            rule=RULE,
            path=library.path,
            subject=group.name or demangle(self.wanted.symbol),
            message=f"`{library.name}` imports {what}, which {who} provides{cause}",
            help=advice,
            grouped=True,
            members=names,
            used_at=self.used_at,
            remarks=group.lead.reasons[:1],
        )

    def _explain(self, them: str) -> tuple[str, str]:
        """The end of the message, which names the library that should provide them, and the fix."""
        (cause, other), name = self.cause(), self.signature
        ours, theirs = f"`{self.library.name}`", f"`{other.name}`"
        match cause:
            case Cause.OTHER_VERSION:
                return (
                    f": {theirs} does not have {them} in version `{self.wanted.version}`",
                    f"Ship the release of {theirs} that {ours} was linked against.",
                )
            case Cause.NOT_LINKED:
                return (
                    f": {theirs} exports {them}, but is not among those",
                    f"Link {ours} against {theirs}.",
                )
            case Cause.HIDDEN:
                return (
                    f": {theirs} keeps {them} hidden",
                    f"Mark `{name.owner or name.name}` for export, and rebuild {theirs}.",
                )
            case Cause.OTHER_SIGNATURE:
                twins = list(map(signature, other.by_key[name.key]))
                differs = f"another signature, {quoted_names(sorted(set(map(str, twins))), 1)}"
                if any(twin.shape == name.shape for twin in twins):
                    differs = "another C++ ABI"
                return (
                    f": {theirs} has `{name.name}` with {differs}",
                    f"Build {ours} and {theirs} from the same headers and flags.",
                )
            case Cause.NOT_DEFINED:
                return (
                    f": {theirs} should have {them}",
                    f"Define and export {them} in {theirs}, and ship libraries from one build.",
                )
        advice = f"Link {ours} against the library that defines {them}, or compile that code in."
        absent = any(r.source is Supply.ABSENT for _, r in self.loader.closure(other).outside)
        if other.binary.format is Format.ELF and not absent:
            advice += " `-Wl,--no-undefined` makes the build itself fail on this."
        return "", advice


@checks(LinkContext, RULE)
def check(context: LinkContext) -> Iterator[UndefinedImport]:
    for loader in context.loaders:
        for library in loader.libraries:
            yield from undefined_symbols(loader, library, context.c_library)


def is_runtime(symbol: str) -> bool:
    """Whether every C++ program, or Python itself, has it."""
    if not is_mangled(symbol):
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
    """Whether the loader resolves an import. It is taken to if the provider is not shipped."""
    named = closure.needs[library].get(wanted.library)
    if named and not named.library:
        return True
    if named and named.library and library.binary.format is not Format.ELF:
        return _holds_or_passes_on(named.library, wanted, closure)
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


def _holds_or_passes_on(library: Library, wanted: Import, closure: LoadClosure) -> bool:
    """Whether it or a library that it re-exports has the symbol, or is not at hand to tell."""

    def reexported(each: Library | None) -> list[Library | None]:
        return [closure.needs[each][n].library for n in each.binary.reexported] if each else []

    offered: set[Library | None] = reachable([library], reexported)
    return any(not each or holds(each, wanted) for each in offered)


def undefined_symbols(
    loader: Loader, library: Library, c_library: CLibrary
) -> Iterator[UndefinedImport]:
    """Yields the imports of a library that neither the loader nor the C library resolves."""
    if library.binary.role is Role.STATIC:
        lacking = (i for i in library.binary.imports if _is_own_and_lacking(i, library, loader))
        yield from (UndefinedImport(loader, library, wanted) for wanted in lacking)
        return
    closure = loader.closure(library)
    unmet = [i for i in library.binary.imports if not is_met(library, i, closure)]
    platform = c_library({i.symbol for i in unmet if not i.library})
    for each in (UndefinedImport(loader, library, i) for i in unmet if i.symbol not in platform):
        if not (library.is_bundled and each.is_brought_by_others):
            yield each


def _is_own_and_lacking(wanted: Import, archive: Library, loader: Loader) -> bool:
    """Whether an archive imports a name of the target's own that no library has.

    An archive does not say what it depends on, so other names cannot be judged.
    """
    libraries, symbol = loader.libraries, wanted.symbol
    if not is_mangled(symbol) or is_runtime(symbol):
        return False
    name = signature(symbol)
    if not name.scope or any(symbol in other.exports for other in libraries):
        return False
    # A distribution splits a project, and so its namespaces, over many packages.
    is_split = loader.target.kind in (TargetKind.SYSTEM, TargetKind.CONDA)
    if any(name.owner in other.own_scopes for other in libraries):
        return not is_split or looks_like_class(name, libraries)
    return not is_split and name.scope.partition("::")[0] in archive.own_namespaces


def looks_like_class(name: Signature, libraries: Sequence[Library]) -> bool:
    """Whether a name's owner is a class, which only its tables and constructors prove."""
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
