"""Whether a declaration links against the shipped libraries, and if not, what they have instead."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache, cached_property, lru_cache

from headerlint.checks.link.libraries import (
    Library,
    home_of,
    is_mangled,
    is_other_version,
    is_static_twin,
    preferred,
)
from headerlint.model.binaries import Format, Role
from headerlint.model.mangling import Signature, parse_signature, signature, undecorate
from headerlint.model.symbols import Declaration, Kind


class State(Enum):
    HIDDEN = auto()
    """The library defines it and does not export it."""
    OTHER_SIGNATURE = auto()
    OTHER_LINKAGE = auto()
    """One of the two is `extern "C"`."""
    OTHER_ABI = auto()
    """The same signature under the other `_GLIBCXX_USE_CXX11_ABI`."""
    OTHER_STORAGE = auto()
    """One of the two is thread-local."""
    OTHER_VERSION = auto()
    """Another version of the library has it than the one that `-l` takes."""
    NOT_IN_IMPORT_LIBRARY = auto()
    ONLY_IN_ARCHIVE = auto()
    """The static build of the library has it, and `-l` takes the shared one."""
    NEEDS_DLLIMPORT = auto()
    """A DLL has the variable, and the header does not import it."""
    NOT_IN_DLL = auto()
    """The header imports it, and only a static library has it."""
    ABSENT = auto()
    UNEXPORTED = auto()
    """Hidden or absent: a stripped library or a DLL does not show which."""


@dataclass(frozen=True)
class Absence:
    state: State
    library: Library | None
    """The one that should export it."""
    instead: str = ""
    """The symbol that is there, or the library that has this one."""

    @property
    def is_nowhere(self) -> bool:
        """Whether no library shows a trace of the symbol."""
        return self.state in (State.ABSENT, State.UNEXPORTED)


class Exports:
    """The exported symbols of one platform, matched with the declarations of one config."""

    def __init__(
        self,
        libraries: Sequence[Library],
        declared: Mapping[str, Sequence[Declaration]],
        *,
        scripted: Collection[str] = (),
        by_name: bool,
        format_: Format,
        arch: str,
    ) -> None:
        """Works out which libraries a user's link would take. `declared` is by file.

        With `by_name`, the config does not mangle as the libraries do. `scripted` are the
        libraries that linker scripts name, which are linked in any case.
        """
        self._twins = {
            twin: shared
            for twin in libraries
            if twin.name not in scripted
            for shared in libraries
            if is_static_twin(twin, shared) or is_other_version(twin, shared)
        }
        """For each library that `-l` passes over, the one that it takes."""
        self.libraries = preferred(lib for lib in libraries if lib not in self._twins)
        self.by_name = by_name
        self._declared = declared
        self._underscored = format_ is Format.MACHO
        self._is_windows = format_ is Format.PE
        self._decorated = (format_, arch) == (Format.PE, "i686")
        self._shapes: dict[str, set[tuple[str, ...]]] = {}
        self._homes: dict[str, Library | None] = {}
        self.serves = cache(self._serves)
        # Users link against the import library, so the DLL behind it offers them nothing more.
        import_libraries = {
            name.lower(): library
            for library in libraries
            if library.binary.role is Role.IMPORT
            for name in library.binary.needed
        }
        dlls = {lib.name.lower(): lib for lib in libraries if lib.binary.role is Role.SHARED}
        self._behind = {
            import_libraries[name]: dlls[name] for name in import_libraries.keys() & dlls.keys()
        }
        hidden = set(self._behind.values())
        self._linked = [library for library in self.libraries if library not in hidden]

    def spell(self, symbol: str) -> str:
        """A symbol from the compiler, as the libraries' tables have it."""
        if self._decorated:
            return undecorate(symbol)
        return symbol.removeprefix("_") if self._underscored else symbol

    def signature(self, declaration: Declaration) -> Signature:
        if declaration.kind is Kind.INSTANTIATION:
            return parse_signature(declaration.symbol)
        found = signature(self.spell(declaration.symbol))
        return found if declaration.kind in _SPELLED else _table(found.scope, declaration.kind)

    @cached_property
    def _all(self) -> frozenset[str]:
        """Every linkable symbol, in one set, which answers most lookups."""
        sets = [
            lib.exports & self._behind[lib].exports if lib in self._behind else lib.exports
            for lib in self._linked
        ]
        return frozenset().union(*sets)

    def _wrapper(self, declaration: Declaration) -> str | None:
        """The function that Apple's ABI exports in place of a thread-local variable."""
        if not self._underscored:
            return None
        symbol = self.spell(declaration.symbol)
        return f"_ZTW{symbol[2:]}" if symbol.startswith("_Z") else f"_ZTW{len(symbol)}{symbol}"

    @cached_property
    def _thread_local(self) -> frozenset[str] | None:
        known = [library.binary.thread_local for library in self._linked]
        return None if None in known else frozenset(name for each in known for name in each or ())

    def _has_other_storage(self, declaration: Declaration) -> bool:
        symbol, known = declaration.symbol, self._thread_local
        return (
            known is not None
            and declaration.thread_local != (symbol in known)
            and symbol in self._all
        )

    def links(self, declaration: Declaration) -> bool:
        if self._has_other_storage(declaration):
            return False
        if declaration.kind in _SPELLED and self.spell(declaration.symbol) in self._all:
            return all(self.spell(variant) in self._all for variant in declaration.variants)
        if declaration.kind in _SPELLED and not self.by_name:
            return self._wrapper(declaration) in self._all
        return bool(self.providers(declaration))

    def providers(self, declaration: Declaration) -> list[Library]:
        found = []
        for library in self._linked:
            dll = self._behind.get(library, library)
            if self.holds(library, declaration) and (
                dll is library or self.holds(dll, declaration)
            ):
                found.append(dll)
        return found

    def wrong_import(self, declaration: Declaration) -> Absence | None:
        """Why a symbol that a Windows library has does not link as it is declared, if so."""
        if not self._is_windows or not (declaration.dllimport or declaration.is_data):
            return None
        providers = self.providers(declaration)
        kinds = {library.binary.role is Role.STATIC for library in providers}
        if declaration.dllimport and kinds == {True}:
            return Absence(State.NOT_IN_DLL, providers[0])
        # MinGW's linker imports a variable unasked.
        is_mingw = any(library.name.endswith(".dll.a") for library in self.libraries)
        if not declaration.dllimport and kinds == {False} and not is_mingw:
            return Absence(State.NEEDS_DLLIMPORT, providers[0])
        return None

    def holds(self, library: Library, declaration: Declaration) -> bool:
        if declaration.kind in _SPELLED:
            if self.spell(declaration.symbol) in library.exports:
                return all(self.spell(v) in library.exports for v in declaration.variants)
            if not self.by_name:
                return self._wrapper(declaration) in library.exports
        name = self.signature(declaration)
        if declaration.kind is Kind.INSTANTIATION:
            return bool(library.scopes[name.key])
        others = [signature(symbol) for symbol in library.by_key.get(name.key, ())]
        if any(other.shape == name.shape for other in others):
            return True
        # An export that fits another declaration exactly is that overload, and not this one.
        return self.by_name and any(
            _alike(other, name) and not self._is_declared(other, declaration) for other in others
        )

    def _is_declared(self, name: Signature, beside: Declaration) -> bool:
        if beside.path not in self._shapes:
            neighbours = self._declared.get(beside.path, ())
            self._shapes[beside.path] = {self.signature(other).shape for other in neighbours}
        return name.shape in self._shapes[beside.path]

    @cached_property
    def _declared_at(self) -> dict[str, set[tuple[str, int]]]:
        places = defaultdict(set)
        for each in self.declarations:
            places[self.spell(each.symbol)].add((each.path, each.line))
        return dict(places)

    def _is_anothers(self, symbol: str, declaration: Declaration) -> bool:
        """Whether another declaration accounts for the symbol.

        One line may declare two symbols: its includer may have an `extern "C"` block around it.
        """
        places = self._declared_at.get(symbol, set())
        is_same_line = (declaration.path, declaration.line) in places and not is_mangled(symbol)
        return bool(places) and not is_same_line

    def declared_in(self, path: str) -> Sequence[Declaration]:
        return self._declared.get(path, ())

    @cached_property
    def declarations(self) -> list[Declaration]:
        return [declaration for some in self._declared.values() for declaration in some]

    def _serves(self, path: str) -> bool:
        """Whether anything that a file declares links."""
        return any(map(self.links, self._declared.get(path, ())))

    @cached_property
    def served(self) -> list[str]:
        """The files that declare something which links."""
        return list(filter(self.serves, self._declared))

    def has_name(self, declaration: Declaration) -> bool:
        key = self.signature(declaration).key
        return any(key in library.by_key for library in self.libraries)

    def has_scope(self, declaration: Declaration) -> bool:
        """Whether its outermost namespace or class exports anything. A C name needs none."""
        if not is_mangled(self.spell(declaration.symbol)):
            return True
        return self.signature(declaration).scope.partition("::")[0] in self._outermost

    @cached_property
    def _outermost(self) -> set[str]:
        return {scope.partition("::")[0] for lib in self.libraries for scope in lib.scopes if scope}

    def why_not(self, declaration: Declaration) -> Absence:
        name = self.signature(declaration)
        if self._has_other_storage(declaration):
            return Absence(State.OTHER_STORAGE, self.providers(declaration)[0])
        for import_library, dll in self._behind.items():
            if self.holds(dll, declaration):
                return Absence(State.NOT_IN_IMPORT_LIBRARY, import_library)
        symbols = [self.spell(s) for s in (declaration.symbol, *declaration.variants)]
        # A function with C linkage loses its namespace.
        keys = [name.key, name.leaf] if declaration.kind is Kind.FUNCTION else [name.key]
        others = [
            (library, other)
            for library in self.libraries
            for key in keys
            for other in library.by_key.get(key, ())
            if other not in symbols and not self._is_anothers(other, declaration)
            if key == name.key or other == key
        ]
        for library, other in others:
            if is_abi_twin(other, symbols[0], name):
                return Absence(State.OTHER_ABI, library, other)
        home = self.home(declaration)
        shared = [library for library in self.libraries if not library.is_module]
        for library in [home, *shared] if home else shared:
            if any(s in library.locals and s not in library.exports for s in symbols):
                return Absence(State.HIDDEN, library)
        for passed_over, taken in self._twins.items():
            if self.holds(passed_over, declaration):
                is_archive = passed_over.binary.role is Role.STATIC
                state = State.ONLY_IN_ARCHIVE if is_archive else State.OTHER_VERSION
                return Absence(state, taken, passed_over.name)
        for library, other in others:
            twin = signature(other)
            one_is_c = (twin.parameters is None) != (name.parameters is None)
            if one_is_c and declaration.kind is Kind.FUNCTION:
                return Absence(State.OTHER_LINKAGE, library, other)
            differs = str(twin) != str(name) and twin.shape[0] == name.shape[0]
            if differs and not is_copy(twin) and not self._is_declared(twin, declaration):
                return Absence(State.OTHER_SIGNATURE, library, other)
        shows_all = (
            lib.binary.role is Role.STATIC
            or (lib.binary.format is not Format.PE and bool(lib.locals) and not self.by_name)
            for lib in ([home] if home else shared)
        )
        return Absence(State.ABSENT if all(shows_all) else State.UNEXPORTED, home)

    def home(self, declaration: Declaration) -> Library | None:
        """The library that holds the rest of its class, of its header, or of its namespace."""
        name = self.signature(declaration)
        if declaration.class_line and any(lib.scopes[name.owner] for lib in self.libraries):
            return home_of(name.owner, self.libraries)
        path = declaration.path
        if path not in self._homes:
            neighbours = self._declared.get(path, ())[:_SAMPLE]
            votes = Counter(lib for other in neighbours for lib in self.providers(other)[:1])
            self._homes[path] = votes.most_common(1)[0][0] if votes else None
        return self._homes[path] or home_of(name.owner, self.libraries)


_SPELLED = (Kind.FUNCTION, Kind.VARIABLE, Kind.MEMBER)
"""The kinds whose `symbol` is the mangled name to link, not one that stands for a class."""
_SAMPLE = 50


@lru_cache(maxsize=1 << 12)
def _table(of_class: str, kind: Kind) -> Signature:
    return replace(parse_signature(of_class), special=kind.value)


def is_abi_twin(export: str, symbol: str, name: Signature) -> bool:
    """Whether `export` is `symbol`, whose signature is `name`, under the other libstdc++ ABI."""
    return ("cxx11" in export) != ("cxx11" in symbol) and signature(export).shape == name.shape


def is_copy(export: Signature) -> bool:
    """Whether it is a copy or move operation, which the compiler may have written itself."""
    own = export.scope.replace(" ", "")
    return export.shape[1:-1] in ((f"{own}const&",), (f"{own}&&",))


def _alike(one: Signature, other: Signature) -> bool:
    """Whether two namesakes take as many parameters, and are not plainly different instances."""
    if one.parameters is None or other.parameters is None:
        counts_agree = one.parameters is other.parameters
    else:
        counts_agree = len(one.parameters) == len(other.parameters)
    return counts_agree and ("std::" in other.name or one.shape[0] == other.shape[0])
