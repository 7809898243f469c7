"""A symbol that does not link: what is missing, where it should be, and how to fix it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import TYPE_CHECKING, Self

from headerlint.catalog.backends import Backend
from headerlint.checks.evidence import Evidence, Group
from headerlint.checks.link.exports import Absence, Exports, State
from headerlint.checks.link.libraries import is_mangled
from headerlint.model.binaries import Format
from headerlint.model.globs import matches
from headerlint.model.mangling import Signature, signature
from headerlint.model.report import Description, Related
from headerlint.model.symbols import Declaration, Kind, Mark, Need
from headerlint.model.wording import listing

if TYPE_CHECKING:
    from headerlint.checks.link.declarations import DeclarationsContext

NOT_EXPORTED = "symbol-not-exported"
INLINE_NEEDS = "inline-needs-hidden-symbol"
IN_BACKEND_LIBRARY = "symbol-in-backend-library"
EXPORT_REMOVED = "export-removed"

C_LIBRARY = 'It is a C library: C++ users have to include it inside `extern "C" { }`.'

_MANY_C_HEADERS = 3
_LONGEST_NAME = 90
_MOST_RELATED = 8
"""A finding that gathers more lists the rest under `members` only."""


class Tie(Enum):
    """What gaps have in common that are not all of one function or class."""

    NAMESPACE = auto()
    """They are in one namespace of one header."""
    GENERATED = auto()
    """They are in one namespace, in the generated headers of one folder."""
    PLACE = auto()
    """No library exports anything that the header or the folder declares."""
    LINE = auto()
    """One line declares them all, as a macro or a file that is included for each type does."""
    GUESS = auto()
    """One guess about their headers or their parameters lowers them all."""
    BUILD = auto()
    """One choice of the library's build causes them all, as `-fno-rtti` does."""
    HEADERS_LINKAGE = auto()
    """They are C functions, which one header declares without `extern "C"`."""
    LINKAGE = auto()
    """They are C functions, in headers that have no `extern "C"`."""


@dataclass(frozen=True, kw_only=True)
class Gap(Evidence):
    """One symbol that would be an undefined reference in a user's program."""

    rule: str
    context: "DeclarationsContext"
    declaration: Declaration
    signature: Signature
    absence: Absence
    header: str
    """The checked header that showed it."""
    need: Need | None = None
    macro: str = ""
    backend: Backend | None = None

    @property
    def path(self) -> str:
        """Where the fix goes."""
        return self.header if self.rule == IN_BACKEND_LIBRARY else self.declaration.path

    @property
    def symbol(self) -> tuple[Kind, str]:
        """What tells its symbol from others: a class's tables bear its key function's name."""
        kind = self.declaration.kind
        is_table = kind in (Kind.VTABLE, Kind.TYPEINFO)
        return kind if is_table else Kind.FUNCTION, self.declaration.symbol

    @property
    def owner(self) -> str:
        """Its class, or else its own name."""
        return self.signature.owner if self.declaration.class_line else self.signature.name

    @property
    def is_only_declared(self) -> bool:
        """Whether a declaration alone promises it, and neither inline code nor an old release."""
        return not self.need and self.rule != EXPORT_REMOVED

    @property
    def lacks_extern_c(self) -> bool:
        """Whether the library has it as a C function, and C++ reads its declaration otherwise."""
        return self.absence.state is State.OTHER_LINKAGE and not is_mangled(self.absence.instead)

    @property
    def build_cause(self) -> Kind | State | None:
        """What it has in common with all the gaps that one option of the build would close."""
        if self.absence.state in (State.NEEDS_DLLIMPORT, State.NOT_IN_DLL):
            return self.absence.state
        kind = self.declaration.kind
        return kind if kind in (Kind.VTABLE, Kind.TYPEINFO) else None

    @property
    def is_of_unbuilt_component(self) -> bool:
        """Whether nothing of its header links while other headers do, and users must ask for it."""
        exports, surface, path = self.context.exports, self.context.target.surface, self.path
        if self.rule not in (NOT_EXPORTED, INLINE_NEEDS) or not self.absence.is_nowhere:
            return False
        if not exports.served or exports.serves(path) or path in surface.entry_points:
            return False
        if matches(path, self.context.target.profile.public) or self.declaration.inline:
            return False
        # What a library has, hidden or static, was built.
        if not all(exports.why_not(each).is_nowhere for each in exports.declared_in(path)):
            return False
        includers = set(surface.includers(path))
        return includers.isdisjoint(surface.entry_points or exports.served)

    def describe(self, group: Group[Self]) -> Description:
        gaps = group.evidence
        line, column = self.declaration.line, self.declaration.column
        if self.rule == IN_BACKEND_LIBRARY and self.need:
            line, column = self.need.line, 0
        members = tuple(dict.fromkeys(str(gap.signature) for gap in gaps))
        absence = Absence(State.UNEXPORTED, None) if group.tie is Tie.PLACE else _main_absence(gaps)
        remark = C_LIBRARY if group.tie is Tie.LINKAGE else group.lead.reason
        return Description(
            rule=self.rule,
            path=self.path,
            line=line,
            column=column,
            subject=group.name or _one_name(gaps) or self.owner,
            backend=self.backend.name if self.backend else None,
            message=_message(gaps, _what(group, len(members)), absence, len(members)),
            help=advice(self, absence, "it" if len(members) == 1 else "them", group.tie),
            configs=self.context.configs,
            related=_related(gaps, absence.state),
            source=self.context.target.names.source_line(self.path, line),
            grouped=group.tie in (Tie.GENERATED, Tie.PLACE, Tie.LINKAGE, Tie.GUESS, Tie.BUILD),
            affected=tuple(sorted({gap.path for gap in gaps})) if group.tie is Tie.GUESS else (),
            members=members,
            remarks=(remark,) if remark else (),
        )


class CLibraryGap(Gap):
    """A function of a C library that leaves `extern "C"` to its C++ users throughout."""


def with_c_libraries(gaps: list[Gap]) -> list[Gap]:
    """Retypes the C functions that lack `extern "C"`, if most headers are written that way."""

    def retyped(gap: Gap) -> Gap:
        rule = NOT_EXPORTED if gap.rule == INLINE_NEEDS else gap.rule
        return CLibraryGap(**vars(replace(gap, rule=rule, need=None)))

    headers = set({gap.symbol: gap.path for gap in reversed(gaps) if gap.lacks_extern_c}.values())
    if len(headers) < _MANY_C_HEADERS or len(headers) <= len(gaps[0].context.exports.served):
        return gaps
    return [retyped(gap) if gap.lacks_extern_c else gap for gap in gaps]


def _one_name(gaps: Sequence[Gap]) -> str:
    """The name of which all are overloads, not counting tables that no code needs; or ""."""
    names = {gap.signature.name for gap in gaps if not gap.signature.special}
    needs_table = any(gap.signature.special and gap.need for gap in gaps)
    return names.pop() if len(names) == 1 and not needs_table else ""


def _what(group: Group[Gap], count: int) -> str:
    first, gaps = group.first, group.evidence
    if count == 1:
        whole = str(first.signature)
        return f"`{whole}`" if len(whole) <= _LONGEST_NAME else f"`{first.signature.title}(...)`"
    if group.tie is Tie.PLACE:
        return f"{count:,} symbols in `{group.name}`"
    if group.tie in (Tie.LINE, Tie.HEADERS_LINKAGE):
        return listing([f"`{name}`" for name in dict.fromkeys(g.signature.title for g in gaps)])
    if group.tie is Tie.GUESS:
        headers = sorted({f"`{gap.path}`" for gap in gaps})
        return f"{count:,} symbols in {listing(headers)}"
    if group.tie is Tie.BUILD:
        owners = listing([f"`{name}`" for name in dict.fromkeys(gap.owner for gap in gaps)])
        kind = first.signature.special
        return f"the {kind}s of {owners}" if kind else owners
    if group.tie is Tie.LINKAGE:
        return f"{count:,} functions in {len({gap.path for gap in gaps}):,} headers"
    if group.tie:
        namespace = group.name.partition("*")[0].removesuffix("::")
        return f"{count:,} {first.backend.title + ' ' if first.backend else ''}symbols in " + (
            f"`{namespace}`" if namespace else "the global namespace"
        )
    if (name := _one_name(gaps)) and not any(gap.signature.special for gap in gaps):
        return f"{count} overloads of `{name}`"
    return f"{count} symbols of `{first.signature.owner}`"


def user_of(need: Need, exports: Exports) -> str:
    if need.implicit:
        return f"making or destroying a `{need.user}`"
    mangled = exports.spell(need.user) if "::" not in need.user else need.user
    return f"inline `{signature(mangled).name}`"


def absence_clause(
    absence: Absence, them: str = "it", *, mixed: bool = False, elliptic: bool = False
) -> str:
    """What the libraries have in its place, as a clause. An `elliptic` one has no "it is"."""
    where = f"`{absence.library.name}`" if absence.library else ""
    is_ = "it is" if them == "it" else "they are"
    start = "" if elliptic else f"{is_} "
    match absence.state:
        case State.HIDDEN:
            return f"{where} keeps {them} hidden"
        case State.OTHER_SIGNATURE if them != "it":
            return f"{where} has them with other signatures"
        case State.OTHER_SIGNATURE:
            return f"{where} has another signature, `{signature(absence.instead)}`"
        case State.OTHER_LINKAGE:
            language = "C++" if is_mangled(absence.instead) else "C"
            return f"{where} has {them} with {language} linkage"
        case State.OTHER_ABI:
            return f"{where} has {them} under the other C++ ABI"
        case State.NOT_IN_IMPORT_LIBRARY:
            return f"{start}in the DLL and not in its import library {where}"
        case State.OTHER_STORAGE:
            return f"the header and {where} disagree on whether {is_} thread-local"
        case State.ONLY_IN_ARCHIVE | State.OTHER_VERSION:
            return f"{where} does not export {them}; only `{absence.instead}` has {them}"
        case State.NEEDS_DLLIMPORT:
            return f"{start}data of {where}, and not `dllimport`"
        case State.NOT_IN_DLL:
            return f"{start}`dllimport`, and only the static library {where} has {them}"
        case State.ABSENT:
            return f"{start}absent from {where or 'every shipped library'}"
    if absence.library and absence.library.binary.format is Format.PE:
        return f"{start}absent from the export table of {where}"
    if not where:
        return f"{start}absent from the exports of every shipped library"
    return f"{where} does not export {them}{'' if mixed else ' (hidden or absent)'}"


def _main_absence(gaps: Sequence[Gap]) -> Absence:
    gaps = [gap for gap in gaps if not gap.signature.special] or gaps
    state, _ = Counter(gap.absence.state for gap in gaps).most_common(1)[0]
    absence = next(gap.absence for gap in gaps if gap.absence.state is state)
    mixed = any(gap.absence.state is not state for gap in gaps)
    return Absence(State.UNEXPORTED, absence.library) if mixed else absence


def _message(gaps: Sequence[Gap], what: str, absence: Absence, count: int) -> str:
    first = gaps[0]
    them, is_ = ("it", "is") if count == 1 else ("them", "are")
    mixed = len({gap.absence.state for gap in gaps}) > 1
    outcome = absence_clause(absence, them, mixed=mixed)
    if first.rule == EXPORT_REMOVED:
        return f"{what} {is_} still declared and no longer exported: {outcome}"
    if first.rule in (INLINE_NEEDS, IN_BACKEND_LIBRARY) and first.need:
        several = len({gap.need.user for gap in gaps if gap.need}) > 1
        user = "inline code" if several else user_of(first.need, first.context.exports)
        if first.rule == INLINE_NEEDS:
            return f"{user} needs {what}, but {outcome}"
        library = absence.library.name if absence.library else ""
        title = first.backend.title if first.backend else ""
        return f"{user} needs {what}, which only the {title} library `{library}` exports"
    if first.declaration.inline:
        return f"{what} {is_} declared inline, but no header defines {them}"
    marked = first.macro or first.declaration.mark is Mark.EXPORT
    outcome = absence_clause(absence, them, mixed=mixed, elliptic=True)
    return f"{what} {is_} declared{' for export' if marked else ''}, but {outcome}"


def advice(first: Gap, absence: Absence, them: str = "it", tie: Enum | None = None) -> str:
    """How to fix a gap, and the others of its group."""
    library = f"`{absence.library.name}`" if absence.library else "the library"
    if first.declaration.inline:
        return f"Define {them} in the header, or remove the declaration."
    if tie is Tie.PLACE:
        return "Ship the library that defines them, or do not install their headers."
    if first.backend and (first.rule == IN_BACKEND_LIBRARY or absence.state is not State.HIDDEN):
        guard = first.context.target.guard(first.backend)
        under = f"under `{guard}`" if guard else f"under a guard for {first.backend.title}"
        if first.need:
            return f"Put the inline code {under}, or call the backend through a neutral interface."
        return f"Declare {them} {under}, or in a header of that backend."
    if absence.state is State.NEEDS_DLLIMPORT:
        return f"Mark {them} with the library's export macro."
    if absence.state is State.NOT_IN_DLL:
        return "Have the package define the macro that says that the library is static."
    if first.declaration.kind is Kind.TYPEINFO and absence.state is not State.HIDDEN:
        return f"Build {library} with RTTI and export {them}, or give its users `-fno-rtti`."
    if absence.state is State.OTHER_VERSION:
        return f"Make the link that `-l` follows lead to `{absence.instead}`."
    if absence.state in (State.OTHER_SIGNATURE, State.OTHER_STORAGE):
        return "Make the definition match the declaration, or ship the header of this build."
    if absence.state is State.OTHER_LINKAGE:
        if is_mangled(absence.instead):
            return "Include the header in the file with the definition, which then gets C linkage."
        return f'Declare {them} inside `extern "C" {{ }}` when `__cplusplus` is defined.'
    if absence.state is State.NOT_IN_IMPORT_LIBRARY:
        return "Ship the import library that was built with this DLL."
    if first.declaration.kind is Kind.INSTANTIATION or (first.need and first.need.template):
        return f"Instantiate and export {them} in {library}, or define the template in the header."
    if first.rule == INLINE_NEEDS or not (first.macro or first.declaration.mark is Mark.EXPORT):
        return _mark_it(first, absence, them, library)
    if absence.state in (State.HIDDEN, State.ONLY_IN_ARCHIVE):
        macro = f"`{first.macro}`" if first.macro else "the attribute"
        return (
            f"Make sure that the definition sees {macro} and that no version script or "
            f"--exclude-libs hides {them}."
        )
    if absence.library and absence.library.binary.format is Format.PE:
        return f"Build {them} into {library} with dllexport, or remove the declaration."
    return f"Define and export {them} in {library}, or remove the declaration."


def _mark_it(gap: Gap, absence: Absence, them: str, library: str) -> str:
    what = f"`{gap.signature.owner}`" if gap.declaration.class_line else them
    other_way = ", or move the inline code into the library" if gap.need else ""
    if gap.need and gap.need.implicit:
        other_way = (
            f", or define the constructors and destructor of `{gap.need.user}` in the library"
        )
    if absence.state is State.ABSENT:
        remove = "use" if gap.need else "declaration"
        return f"Define and export {them} in {library}, or remove the {remove}."
    if absence.state is State.UNEXPORTED and not gap.need:
        return f"Define and export {them} in {library}, or remove the declaration."
    if gap.declaration.mark is Mark.EXPORT:
        return f"Export {them} from {library}{other_way}."
    return f"Mark {what} with the library's export macro{other_way}."


def _related(gaps: Sequence[Gap], usual: State) -> tuple[Related, ...]:
    first = gaps[0]
    found = []
    if first.rule == IN_BACKEND_LIBRARY:
        found.append(Related(first.declaration.path, first.declaration.line, "declared here"))
    elif needed := next((gap for gap in gaps if gap.need), None):
        assert needed.need
        user = user_of(needed.need, first.context.exports)
        text = f"{user} needs `{needed.signature.title}`"
        if (needed.header, needed.need.line) != (first.declaration.path, first.declaration.line):
            found.append(first.context.target.related(needed.header, needed.need.line, text))
    if first.rule != IN_BACKEND_LIBRARY and len(gaps) > 1:
        for gap in gaps:
            differs = gap.absence.state is not usual
            if not gap.signature.special and (gap is not first or differs):
                text = f"`{gap.signature.leaf}`" + (
                    f": {absence_clause(gap.absence)}" if differs else " too"
                )
                found.append(Related(gap.declaration.path, gap.declaration.line, text))
    return tuple(dict.fromkeys(found))[:_MOST_RELATED]
