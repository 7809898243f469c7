"""Why a symbol that does not link, or a library that does not load, may harm few users."""

from dataclasses import replace

from headerlint.catalog.dependencies import unsupplied_native_wheels
from headerlint.catalog.platforms import is_common, load_platform
from headerlint.checks.link.exports import State
from headerlint.checks.link.gaps import C_LIBRARY, CLibraryGap, Gap
from headerlint.checks.link.libraries import is_mangled
from headerlint.checks.link.library_undefined_symbol import UndefinedImport, holds
from headerlint.checks.link.loading import Supply
from headerlint.checks.link.needed_library_missing import MissingLibrary
from headerlint.checks.vendor.built_plugins import RemovedImport
from headerlint.model.binaries import Format, Role
from headerlint.model.report import Severity
from headerlint.model.symbols import Kind, Reach
from headerlint.model.target import TargetKind
from headerlint.triage.excuses import excuse

NOTE, WARNING = Severity.NOTE, Severity.WARNING

_NEARLY_ALL = 0.9
_FOR_PLUGINS = "The library looks it up by name, so a plugin is meant to define it."
_INTERNAL = "It is not marked for export, so it may be internal on purpose."


@excuse("symbol-of-private-header", Gap, NOTE, is_proof=True)
def _private(gap: Gap) -> str | None:
    """The symbol's header is private or vendored, and no public header includes it."""
    surface = gap.context.target.surface
    if surface.is_surely_private(gap.header):
        return f"The header is {'vendored' if surface.is_vendored(gap.header) else 'not public'}."
    return None


@excuse("symbol-seems-private", Gap, WARNING)
def _seems_private(gap: Gap) -> str | None:
    """The name or a comment of the symbol's header calls it internal, or test support."""
    if gap.context.target.is_exposed(gap.header):
        return None
    return "The header seems not to be public. If so, list it under `private`."


@excuse("named-as-internal", Gap, WARNING)
def _named_as_internal(gap: Gap) -> str | None:
    """The declaration is not marked for export, and its scope or header is named as internal."""
    if gap.is_only_declared and gap.context.intent.seems_internal(gap.declaration):
        return "A name says that it is internal. If so, keep it out of the installed headers."
    return None


@excuse("export-macro-is-off", Gap, WARNING)
def _macro_is_off(gap: Gap) -> str | None:
    """The export macro expands to nothing while others work, and nothing that it marks links."""
    if gap.is_only_declared and gap.context.intent.is_switched_off(gap.declaration):
        return f"`{gap.macro}` seems to export in other builds only, such as one for tests."
    return None


@excuse("tag-of-a-macro", Gap, WARNING)
def _tag_of_a_macro(gap: Gap) -> str | None:
    """A macro declares the member in several classes, and no class defines it."""
    if gap.is_only_declared and gap.context.intent.is_tag(gap.declaration):
        return "A macro declares it in several classes, so it seems to be a tag that nothing calls."
    return None


@excuse("unbuilt-component", Gap, WARNING)
def _unbuilt_component(gap: Gap) -> str | None:
    """Nothing of the symbol's header is shipped, and no entry point reaches that header."""
    if gap.is_of_unbuilt_component:
        return (
            "No entry point reaches the header, and nothing in it links: it seems to be of a "
            "component that was not built. If so, do not install it, or list it under `private`."
        )
    return None


@excuse("build-out-of-date", Gap, WARNING)
def _out_of_date(gap: Gap) -> str | None:
    """In a build folder, a library is not built yet, or the header was edited after the build."""
    build = gap.context.link.run.target.build
    if build and (build.not_built or gap.declaration.path in build.newer):
        return "The build is not up to date. Build again to settle it."
    return None


@excuse("header-of-unbuilt-backend", Gap, WARNING)
def _unbuilt_header(gap: Gap) -> str | None:
    """The symbol's header is named for a backend, and no shipped library is."""
    if backend := gap.context.unbuilt(gap.header):
        return f"The header is named for {backend.title}, which this build lacks."
    return None


@excuse("parameter-never-defined", Gap, WARNING)
def _parameter_never_defined(gap: Gap) -> str | None:
    """The function takes a class that no header defines, and that no exported function takes."""
    if gap.is_only_declared and (name := gap.context.intent.unobtainable(gap.signature)):
        return f"No header defines `{name}`, so it seems that only the library can call this."
    return None


@excuse("symbol-of-unbuilt-backend", Gap, WARNING)
def _unbuilt_symbol(gap: Gap) -> str | None:
    """A symbol that no inline code needs is named for a backend, and no shipped library is."""
    if gap.backend and not gap.need:
        return f"It is named for {gap.backend.title}, which this build lacks."
    return None


@excuse("library-in-another-package", Gap, WARNING)
def _in_another_package(gap: Gap) -> str | None:
    """In a distribution's package, nothing with this export macro links, and other macros do."""
    if gap.macro and gap.context.link.run.target.kind is TargetKind.SYSTEM:
        served = gap.context.intent.served_macros
        if served and gap.macro not in served:
            return (
                f"Nothing marked `{gap.macro}` is in this tree: its library is another package's."
            )
    return None


@excuse("definition-may-be-unseen", Gap, WARNING)
def _header_fails(gap: Gap) -> str | None:
    """The symbol's header does not compile alone, so its definition may have been skipped."""
    if not gap.context.outcomes[gap.header].compiles:
        return "The header does not compile alone, so a definition may have gone unseen."
    return None


@excuse("rarely-needed", Gap, WARNING, is_proof=True)
def _rarely_needed(gap: Gap) -> str | None:
    """Only private inline code, or some instances of a template, need the symbol."""
    if gap.need and gap.need.reach is Reach.MAYBE:
        return "Only private code, or some instances of a template, need it."
    return None


@excuse("hidden-caller", Gap, WARNING)
def _hidden_caller(gap: Gap) -> str | None:
    """The inline code that needs the symbol has hidden visibility too."""
    if gap.need and gap.need.internal:
        return "The code that needs it is marked as hidden too, so it may be internal."
    return None


def _is_looked_up(gap: Gap) -> bool:
    """Whether a library that calls `dlsym` or the like has the symbol's name as a string."""
    exports, lookups = gap.context.exports, load_platform("any").lookup_functions
    symbol = exports.spell(gap.declaration.symbol)
    if not gap.is_only_declared or is_mangled(symbol) or not gap.absence.is_nowhere:
        return False
    return any(
        any(wanted.symbol in lookups for wanted in library.binary.imports)
        and symbol in library.strings
        for library in exports.libraries
        if library.binary.role is Role.SHARED
    )


@excuse("plugin-entry-point", Gap, WARNING)
def _entry_point(gap: Gap) -> str | None:
    """A library that looks symbols up by name has the name of this one as a string."""
    return _FOR_PLUGINS if _is_looked_up(gap) else None


@excuse("undefined-inline", Gap, WARNING, is_proof=True)
def _undefined_inline(gap: Gap) -> str | None:
    """The function is declared `inline` and never defined, of which compilers warn."""
    if gap.is_only_declared and gap.declaration.inline:
        return "A compiler warns of this where the function is called."
    return None


def _is_unmarked(gap: Gap) -> bool:
    # What the library exports with the other linkage is meant for users, marked or not.
    if gap.absence.state is State.OTHER_LINKAGE:
        return False
    return gap.is_only_declared and not gap.context.marks.is_for_export(gap.declaration)


@excuse("unmarked-and-hidden", Gap, WARNING)
def _unmarked_and_hidden(gap: Gap) -> str | None:
    """The declaration is not marked for export, and the library defines and hides it."""
    return _INTERNAL if _is_unmarked(gap) and gap.absence.state is State.HIDDEN else None


@excuse("unmarked-like-other-internals", Gap, WARNING)
def _unmarked_like_others(gap: Gap) -> str | None:
    """The declaration is not marked for export, and over a tenth of such ones do not link."""
    is_common_case = _is_unmarked(gap) and gap.context.intent.unmarked_share < _NEARLY_ALL
    return _INTERNAL if is_common_case else None


@excuse("optional-module", Gap, WARNING)
def _optional_module(gap: Gap) -> str | None:
    """The declaration is not marked for export, and nothing in its header links."""
    if _is_unmarked(gap) and not gap.context.exports.serves(gap.declaration.path):
        return "Nothing in its header links: it may be an optional module."
    return None


@excuse("protected-member", Gap, WARNING, is_proof=True)
def _protected(gap: Gap) -> str | None:
    """The missing member is protected, and no inline code needs it."""
    if gap.is_only_declared and gap.declaration.protected:
        return "It is protected, so only a subclass can need it."
    return None


@excuse("typeinfo-for-subclasses", Gap, WARNING, is_proof=True)
def _for_subclasses(gap: Gap) -> str | None:
    """The missing symbol is a class's typeinfo, and no inline code needs it."""
    if gap.is_only_declared and gap.declaration.kind is Kind.TYPEINFO:
        return "Only users who derive from the class, or use `dynamic_cast` or `typeid`, need it."
    return None


@excuse("import-macro-unknown", Gap, WARNING)
def _import_macro_unknown(gap: Gap) -> str | None:
    """`dllimport` does not fit the library, and no package file says which macros users define."""
    is_import = gap.absence.state in (State.NEEDS_DLLIMPORT, State.NOT_IN_DLL)
    if is_import and gap.macro and not gap.context.target.target.entrances:
        return f"If users are told to define a macro that changes `{gap.macro}`, pass it with -D."
    return None


@excuse("reached-through-vtable", Gap, WARNING, is_proof=True)
def _through_vtable(gap: Gap) -> str | None:
    """The missing function is an override, and its class's vtable is exported."""
    is_override = gap.is_only_declared and gap.declaration.overrides
    if is_override and gap.context.exports.links(replace(gap.declaration, kind=Kind.VTABLE)):
        return "The vtable is exported, so only direct calls and subclasses fail."
    return None


@excuse("only-python-modules", Gap, WARNING)
def _only_modules(gap: Gap) -> str | None:
    """The target's only libraries are Python extensions, which users seldom link."""
    if gap.is_only_declared and all(each.is_module for each in gap.context.exports.libraries):
        return "Only Python extensions are shipped, so users may not be meant to link them."
    return None


@excuse("unreadable-library", Gap, WARNING)
def _unreadable(gap: Gap) -> str | None:
    """A shipped library that cannot be read may have the symbol."""
    if (unreadable := gap.context.link.shipped.unreadable) and gap.absence.is_nowhere:
        return f"`{unreadable[0]}` is unreadable, and may hold it."
    return None


@excuse("c-library", CLibraryGap, WARNING)
def _c_library(gap: CLibraryGap) -> str:
    """Most headers, and at least three, declare C functions without `extern "C"`."""
    return C_LIBRARY


@excuse("compiler-runtime", MissingLibrary, WARNING, is_proof=True)
def _compiler_runtime(miss: MissingLibrary) -> str | None:
    """The needed library comes with a compiler."""
    provider = miss.found.provider
    if miss.found.source is Supply.OUTSIDE and provider and provider.with_compiler:
        return "Only users who have the same compiler have it."
    return None


@excuse("requirement-of-that-name", MissingLibrary, WARNING)
def _namesake(miss: MissingLibrary) -> str | None:
    """One of the wheel's requirements is named like the needed library."""
    if miss.found.source is Supply.ABSENT and (name := miss.loader.packages.namesake(miss.needed)):
        return f"The requirement `{name}` may ship it: give that wheel with --with."
    return None


@excuse("native-wheel-not-given", MissingLibrary, WARNING)
def _native_wheel(miss: MissingLibrary) -> str | None:
    """A required wheel that a package file names too may bring the library, or its own may."""
    wheels = unsupplied_native_wheels(miss.loader.target)
    if miss.found.source is Supply.ABSENT and wheels:
        return f"`{wheels[0]}` or what it requires may ship it: give those wheels with --with."
    return None


@excuse("common-system-library", MissingLibrary, WARNING)
def _common(miss: MissingLibrary) -> str | None:
    """An install prefix needs a library that most systems have."""
    is_absent = miss.found.source is Supply.ABSENT and not miss.loader.other_version(miss.needed)
    if is_absent and miss.loader.target.kind is TargetKind.PREFIX and is_common(miss.needed):
        return "It loads where the system has that library."
    return None


@excuse("dll-search-path", MissingLibrary, WARNING, is_proof=True)
def _dll_search_path(miss: MissingLibrary) -> str | None:
    """The needed DLL is shipped in another folder, which a program can add to its search path."""
    if miss.found.source is Supply.OFF_PATH and miss.library.binary.format is Format.PE:
        return "It loads if the program puts that folder on its DLL search path."
    return None


@excuse("found-in-system-prefix", MissingLibrary, WARNING)
def _system_prefix(miss: MissingLibrary) -> str | None:
    """The needed library is in the prefix's `lib`, which the loader searches in some prefixes."""
    if miss.found.source is Supply.OFF_PATH and miss.is_in_prefix_library_folder:
        return "It loads if the prefix is one that the loader searches, such as /usr/local."
    return None


@excuse("found-when-loaded-indirectly", MissingLibrary, WARNING, is_proof=True)
def _found_indirectly(miss: MissingLibrary) -> str | None:
    """The needed library is found whenever another shipped library loads the one that needs it."""
    if miss.found.source is Supply.OFF_PATH and miss.is_found_through_others:
        return "Each shipped library that loads it finds the file, so only direct use fails."
    return None


@excuse("needed-by-plugin", MissingLibrary, WARNING)
def _needed_by_plugin(miss: MissingLibrary) -> str | None:
    """A library that no header declares anything of needs the one that the headers are for."""
    return "It seems to be a plugin, which loads after that library." if miss.is_plugins else None


@excuse("defined-when-loaded-indirectly", UndefinedImport, WARNING, is_proof=True)
def _defined_indirectly(item: UndefinedImport) -> str | None:
    """Each shipped library that loads the importer also brings the symbol."""
    if not item.wanted.library and item.is_brought_by_others:
        return "Each shipped library that loads it brings the symbol, so only direct use fails."
    return None


@excuse("rtld-global", UndefinedImport, WARNING)
def _rtld_global(item: UndefinedImport) -> str | None:
    """A Python extension imports the symbol, and a shipped library that it does not load has it."""
    is_unbound = item.library.is_module and not item.wanted.library
    if is_unbound and any(holds(other, item.wanted) for other in item.loader.libraries):
        return "It imports if the package first loads that library with RTLD_GLOBAL."
    return None


@excuse("plugin-library-not-given", RemovedImport, WARNING)
def _plugin_library(item: RemovedImport) -> str | None:
    """Only its namespace ties a plugin's import to the release, and a needed library is unknown."""
    sources = {found.source for _, found in item.loader.closure(item.library).outside}
    if sources & {Supply.ABSENT, Supply.ASSUMED} and not item.is_surely_releases:
        return "One of the plugin's own libraries, which were not given, may hold it."
    return None
