"""Recognises, from evidence, the files that are meant to be included by another header only."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from headerlint.checks.compile.cause import ERROR_DIRECTIVE, Cause, CompileRule
from headerlint.checks.compile.diagnosis import Compiles
from headerlint.context.surface.vocabulary import stem
from headerlint.context.target_context import TargetContext
from headerlint.model.facts import Preprocessed
from headerlint.model.globs import matches
from headerlint.model.names import IncludeLine, NameKind
from headerlint.model.report import Role

_PART = re.compile(
    r"(?P<stem>.*?)(?:(?:[-_.](?:inl|inc|def|tpp|ipp|(?P<weak>impl|inlines?))|Inlines?)\.\w+"
    r"|\.(?:inl|inc|def|ipp|tpp|tcc|icc|txx))"
)
_WARNS_OFF = re.compile(
    r"\b(?:not|never|n't)\b.{0,60}\b(?:includ|use)\w*\b.{0,60}\bdirectly"
    r"|\bincluded? (?:only )?(?:from|by|through|via)\b|\bonly be included\b"
    r"|\binclude\b.{0,80}\b(?:instead|first|before)\b|\b(?:internal|private) header",
    re.IGNORECASE,
)
_FORBIDS = re.compile(r"n(?:ot|ever|'t) (?:be )?include[^.]{0,50}\bdirectly")
_BRACE = re.compile(r'\bextern\s*"[C+]*"\s*\{|[{}]')
_BANNER_LENGTH = 4000
_INCLUDERS_READ = 20
_FEWEST_PARTS = 3
_PARTS_SAMPLED = 12
_ABOUT_INCLUDES = (
    CompileRule.BACKEND_INCLUDE,
    CompileRule.EXTERNAL_INCLUDE,
    CompileRule.INCLUDE_CASE,
    CompileRule.UNSHIPPED_INCLUDE,
)


@dataclass(frozen=True, slots=True)
class Fragment:
    evidence: str
    parents: tuple[IncludeLine, ...]
    """The lines that include it as it is meant to be."""


def recognise(
    header: str, causes: Sequence[Cause], preprocessed: Preprocessed | None, context: TargetContext
) -> Fragment | None:
    """Judges a header that fails alone. One that merely forgot an include is no fragment."""
    names = context.names
    if matches(header, context.profile.fragments):
        return Fragment("it is listed under `fragments`", tuple(names.includers(header)))
    causes = [cause for cause in causes if cause.rule not in _ABOUT_INCLUDES]
    finders = (_refuses, _named_as_part, _relies_on_includer, _in_braces, _says_so, _pasted_in)
    for find in (*(finders if causes else ()), _marked_internal):
        if (fragment := find(header, causes, context)) and fragment.parents:
            return fragment
    if causes and preprocessed is not None and not (preprocessed.guard or preprocessed.pragma_once):
        lines = tuple(line for line in names.includers(header) if line.after_code)
        if lines:
            return Fragment("it has no include guard and is included mid-file", lines)
    return None


def _refuses(header: str, causes: Sequence[Cause], context: TargetContext) -> Fragment | None:
    names = context.names
    for cause in causes:
        if cause.subject != ERROR_DIRECTIVE:
            continue
        at = cause.at
        # Several fragments may share their check, in a file that holds nothing else.
        if at.path != header and any(
            d.kind is not NameKind.MACRO for d in names.declared_in(at.path)
        ):
            continue
        tested = set(re.findall(r"\w+", " ".join(names.surroundings(at.path, at.line).conditions)))
        includers = names.includers(header)
        named = tuple(
            line
            for line in includers
            if re.search(rf"\b{re.escape(posixpath.basename(line.path))}\b", cause.refusal)
            or any(d.name in tested and d.line < line.line for d in names.declared_in(line.path))
        )
        above = islice(context.surface.includers(header), _INCLUDERS_READ)
        if (
            named
            or _WARNS_OFF.search(cause.refusal)
            or any(names.declared_as(path, macro) for path in above for macro in tested)
        ):
            return Fragment("its `#error` forbids including it alone", named or tuple(includers))
    return None


def _named_as_part(header: str, causes: Sequence[Cause], context: TargetContext) -> Fragment | None:
    part = _PART.fullmatch(posixpath.basename(header))
    if part is None:
        return None
    lines = []
    for line in context.names.includers(header):
        is_namesake = posixpath.splitext(posixpath.basename(line.path))[0] == part["stem"]
        signs = (is_namesake, line.after_code)
        if all(signs) or not part["weak"]:
            lines.append(line)
    return Fragment("it is named as a part of the header that includes it", tuple(lines))


def _relies_on_includer(
    header: str, causes: Sequence[Cause], context: TargetContext
) -> Fragment | None:
    for cause in causes:
        declaration = cause.declaration
        if declaration is None or cause.at.path != header or declaration.kind is NameKind.NAMESPACE:
            continue
        if declaration.path == header or declaration.kind is NameKind.FORWARD:
            continue
        lines = tuple(
            line
            for line in context.names.includes(declaration.path)
            if line.resolved == header and line.line > declaration.line
        )
        if lines:
            return Fragment(f"its includer declares `{cause.subject}` for it first", lines)
    return None


def _in_braces(header: str, causes: Sequence[Cause], context: TargetContext) -> Fragment | None:
    # A generated family forgets its includes by the thousand; its includers need not be read.
    if all(cause.include for cause in causes) and context.is_generated(header):
        return None
    names = context.names
    lines = tuple(
        line
        for line in names.includers(header)
        if line.after_code
        and names.surroundings(line.path, line.line).in_braces
        and _is_in_more_than_linkage(names.code(line.path)[: line.line - 1])
    )
    return Fragment("it is included inside a namespace, a class or a list", lines)


def _is_in_more_than_linkage(above: Sequence[str]) -> bool:
    """Whether a brace is open other than that of `extern "C"`, which may hold whole headers."""
    opened: list[bool] = []
    for brace in _BRACE.finditer("\n".join(above)):
        opened = opened[:-1] if brace[0] == "}" else [*opened, brace[0] == "{"]
    return any(opened)


def _stands_on_nothing(header: str, context: TargetContext) -> bool:
    """Whether it includes none of the library's headers, not even the one with its macros."""
    return not any(line.resolved for line in context.names.includes(header))


def _pasted_in(header: str, causes: Sequence[Cause], context: TargetContext) -> Fragment | None:
    names = context.names
    if not _stands_on_nothing(header, context) or len(lines := names.includers(header)) != 1:
        return None
    (line,) = lines
    is_umbrella = context.surface.role(line.path) is Role.ENTRY_POINT
    if not is_umbrella and stem(header).startswith(f"{stem(line.path)}_"):
        return Fragment("it is named after its only includer, and includes nothing", (line,))
    above = (each for each in names.declared_in(line.path) if each.line < line.line)
    if all(each.kind in (NameKind.MACRO, NameKind.NAMESPACE) for each in above):
        return None
    return Fragment("its only includer takes it in among its own declarations", (line,))


def _marked_internal(
    header: str, causes: Sequence[Cause], context: TargetContext
) -> Fragment | None:
    if context.surface.role(header) is not Role.PART:
        return None
    return Fragment(context.surface.reason(header), tuple(context.names.includers(header)))


def part_of_umbrella(header: str, compiles: Compiles, context: TargetContext) -> Fragment | None:
    """Recognises a part of a library that is included whole, where no part includes its needs.

    That is a design only if most of the umbrella's headers are alike. A single one that fails
    among sound ones has forgotten an include.
    """
    # A list of forward declarations, say, does not show that it was meant to stand alone.
    included = (line.resolved for line in context.names.includes(header) if line.resolved)
    if compiles.of(header).facts.outcomes[header].missing or not all(
        _stands_on_nothing(path, context) for path in included
    ):
        return None
    for line in context.names.includers(header):
        parts = {each.resolved for each in context.names.includes(line.path)} & compiles.headers
        bare = sorted(part for part in parts if part and _stands_on_nothing(part, context))
        if len(bare) < _FEWEST_PARTS or 2 * len(bare) < len(parts):
            continue
        sample = bare[:: 1 + len(bare) // _PARTS_SAMPLED]
        compiles.prepare(sample)
        failing = sum(compiles.compiles(part) is False for part in sample)
        if failing >= _FEWEST_PARTS and 2 * failing * len(bare) >= len(parts) * len(sample):
            return Fragment(
                f"like most parts of `{line.path}`, it includes none of the others", (line,)
            )
    return None


def _says_so(header: str, causes: Sequence[Cause], context: TargetContext) -> Fragment | None:
    banner = context.names.text(header)[:_BANNER_LENGTH].lower()
    if "iwyu pragma: private" not in banner and not _FORBIDS.search(banner):
        return None
    lines = tuple(context.names.includers(header))
    return Fragment("its comment says not to include it directly", lines)
