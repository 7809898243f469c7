"""Says what is missing, where it should be, and how to mend it."""

from collections import Counter

from headerlint.checks.link.exports import Absence, Exports, State
from headerlint.checks.link.families import GapFamily, Grouping, path_of
from headerlint.checks.link.gaps import EXPORT_REMOVED, IN_BACKEND_LIBRARY, INLINE_NEEDS, Gap
from headerlint.context.target_context import TargetContext
from headerlint.model.binaries import Format
from headerlint.model.mangling import signature
from headerlint.model.report import Finding, Related
from headerlint.model.symbols import Kind, Mark, Need

_LONGEST_NAME = 90
_MOST_RELATED = 8
"""A finding that gathers more lists the rest under `members` only."""


def finding(family: GapFamily, context: TargetContext, exports: Exports, config: str) -> Finding:
    first = family.gaps[0]
    declaration, path = first.declaration, path_of(first)
    line, column = declaration.line, declaration.column
    if first.rule == IN_BACKEND_LIBRARY and first.need:
        line, column = first.need.line, 0
    members = tuple(dict.fromkeys(str(gap.signature) for gap in family.gaps))
    return Finding(
        rule=first.rule,
        severity=first.severity,
        path=path,
        line=line,
        column=column,
        subject=family.subject,
        backend=first.backend.name if first.backend else None,
        message=_message(family, len(members), exports),
        help=advice(family, context, len(members)),
        configs=(config,),
        related=_related(family, context, exports),
        source=context.names.source_line(path, line),
        grouped=family.across_headers,
        members=members,
        remarks=tuple(filter(None, [first.remark])),
    )


def _spell(gap: Gap) -> str:
    whole = str(gap.signature)
    return whole if len(whole) <= _LONGEST_NAME else f"{gap.signature.title}(...)"


def _what(family: GapFamily, count: int) -> str:
    if count == 1:
        return f"`{_spell(family.gaps[0])}`"
    if family.tie is Grouping.NAME and not any(gap.signature.special for gap in family.gaps):
        return f"{count} overloads of `{family.subject}`"
    if family.tie is Grouping.PLACE:
        return f"{count:,} symbols in `{family.subject}`"
    if family.tie is Grouping.LINKAGE:
        return f"{count:,} functions in {len(set(map(path_of, family.gaps))):,} headers"
    if family.tie is Grouping.NAMESPACE:
        namespace = family.subject.partition("*")[0].removesuffix("::")
        backend = family.gaps[0].backend
        return f"{count:,} {backend.title + ' ' if backend else ''}symbols in " + (
            f"`{namespace}`" if namespace else "the global namespace"
        )
    return f"{count} symbols of `{family.gaps[0].signature.owner}`"


def user_of(need: Need, exports: Exports) -> str:
    if need.implicit:
        return f"making or destroying a `{need.user}`"
    mangled = exports.spell(need.user) if "::" not in need.user else need.user
    return f"inline `{signature(mangled).name}`"


def absence_clause(absence: Absence, them: str = "it") -> str:
    """What the libraries have in its place, as a clause."""
    where = f"`{absence.library.name}`" if absence.library else ""
    is_ = "it is" if them == "it" else "they are"
    match absence.state:
        case State.HIDDEN:
            return f"{where} keeps {them} hidden"
        case State.OTHER_SIGNATURE if them != "it":
            return f"{where} has them with other signatures"
        case State.OTHER_SIGNATURE:
            return f"{where} has another signature, `{signature(absence.instead)}`"
        case State.OTHER_LINKAGE:
            language = "C++" if absence.instead.startswith(("_Z", "?")) else "C"
            return f"{where} has {them} with {language} linkage"
        case State.OTHER_ABI:
            return f"{where} has {them} under the other C++ ABI"
        case State.NOT_IN_IMPORT_LIBRARY:
            return f"{is_} in the DLL and not in its import library {where}"
        case State.OTHER_STORAGE:
            return f"the header and {where} disagree on whether {is_} thread-local"
        case State.ONLY_IN_ARCHIVE | State.OTHER_VERSION:
            return f"{where} does not export {them}; only `{absence.instead}` has {them}"
        case State.ABSENT:
            return f"{is_} absent from {where or 'every shipped library'}"
    if absence.library and absence.library.binary.format is Format.PE:
        return f"{is_} absent from the export table of {where}"
    if not where:
        return f"{is_} absent from the exports of every shipped library"
    return f"{where} does not export {them} (hidden or absent)"


def _main_absence(family: GapFamily) -> Absence:
    if family.tie is Grouping.PLACE:
        return Absence(State.UNEXPORTED, None)
    gaps = [gap for gap in family.gaps if not gap.signature.special] or family.gaps
    state, _ = Counter(gap.absence.state for gap in gaps).most_common(1)[0]
    absence = next(gap.absence for gap in gaps if gap.absence.state is state)
    mixed = any(gap.absence.state is not state for gap in gaps)
    return Absence(State.UNEXPORTED, absence.library) if mixed else absence


def _message(family: GapFamily, count: int, exports: Exports) -> str:
    first, what = family.gaps[0], _what(family, count)
    them, is_ = ("it", "is") if count == 1 else ("them", "are")
    absence = _main_absence(family)
    outcome = absence_clause(absence, them)
    if len({gap.absence.state for gap in family.gaps}) > 1:
        outcome = outcome.removesuffix(" (hidden or absent)")
    if first.rule == EXPORT_REMOVED:
        return f"{what} {is_} still declared and no longer exported: {outcome}"
    if first.rule in (INLINE_NEEDS, IN_BACKEND_LIBRARY) and first.need:
        several = len({gap.need.user for gap in family.gaps if gap.need}) > 1
        user = "inline code" if several else user_of(first.need, exports)
        if first.rule == INLINE_NEEDS:
            return f"{user} needs {what}, but {outcome}"
        library = absence.library.name if absence.library else ""
        title = first.backend.title if first.backend else ""
        return f"{user} needs {what}, which only the {title} library `{library}` exports"
    if first.declaration.inline:
        return f"{what} {is_} declared inline, but no header defines {them}"
    marked = first.macro or first.declaration.mark is Mark.EXPORT
    outcome = outcome.removeprefix("it is ").removeprefix("they are ")
    return f"{what} {is_} declared{' for export' * bool(marked)}, but {outcome}"


def advice(family: GapFamily, context: TargetContext, count: int) -> str:
    first, absence = family.gaps[0], _main_absence(family)
    them = "it" if count == 1 else "them"
    library = f"`{absence.library.name}`" if absence.library else "the library"
    if first.declaration.inline:
        return f"Define {them} in the header, or remove the declaration."
    if family.tie is Grouping.PLACE:
        return "Ship the library that defines them, or do not install their headers."
    if first.backend and (first.rule == IN_BACKEND_LIBRARY or absence.state is not State.HIDDEN):
        guard = context.guard(first.backend)
        under = f"under `{guard}`" if guard else f"under a guard for {first.backend.title}"
        if first.need:
            return f"Put the inline code {under}, or call the backend through a neutral interface."
        return f"Declare {them} {under}, or in a header of that backend."
    if absence.state is State.OTHER_VERSION:
        return f"Make the link that `-l` follows lead to `{absence.instead}`."
    if absence.state in (State.OTHER_SIGNATURE, State.OTHER_STORAGE):
        return "Make the definition match the declaration, or ship the header of this build."
    if absence.state is State.OTHER_LINKAGE:
        if absence.instead.startswith(("_Z", "?")):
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


def _related(family: GapFamily, context: TargetContext, exports: Exports) -> tuple[Related, ...]:
    first = family.gaps[0]
    found = []
    if first.rule == IN_BACKEND_LIBRARY:
        found.append(Related(first.declaration.path, first.declaration.line, "declared here"))
    elif needed := next((gap for gap in family.gaps if gap.need), None):
        assert needed.need
        user = user_of(needed.need, exports)
        text = f"{user} needs `{needed.signature.title}`"
        if (needed.header, needed.need.line) != (first.declaration.path, first.declaration.line):
            found.append(context.related(needed.header, needed.need.line, text))
    if first.rule != IN_BACKEND_LIBRARY and len(family.gaps) > 1:
        usual = _main_absence(family).state
        for gap in family.gaps:
            differs = gap.absence.state is not usual
            if not gap.signature.special and (gap is not first or differs):
                text = f"`{gap.signature.leaf}`" + (
                    f": {absence_clause(gap.absence)}" if differs else " too"
                )
                found.append(Related(gap.declaration.path, gap.declaration.line, text))
    return tuple(dict.fromkeys(found))[:_MOST_RELATED]
