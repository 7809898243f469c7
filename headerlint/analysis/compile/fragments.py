"""Recognises, from evidence, the files that are meant to be included by another header only."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from headerlint.analysis.compile.cause import ERROR_DIRECTIVE, Cause, CompileRule
from headerlint.analysis.target_context import TargetContext
from headerlint.model.facts import Preprocessed
from headerlint.model.globs import matches
from headerlint.model.names import IncludeLine, NameKind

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
_BANNER_LENGTH = 4000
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
    if not causes:
        return None
    for find in (_refuses, _named_as_part, _relies_on_includer, _in_braces, _says_so):
        if (fragment := find(header, causes, context)) and fragment.parents:
            return fragment
    if preprocessed is not None and not (preprocessed.guard or preprocessed.pragma_once):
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
            if re.search(rf"\b{re.escape(posixpath.basename(line.path))}\b", cause.message)
            or any(d.name in tested and d.line < line.line for d in names.declared_in(line.path))
        )
        if named or _WARNS_OFF.search(cause.message):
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
        if all(signs) if part["weak"] else any(signs):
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
        if line.after_code and names.surroundings(line.path, line.line).in_braces
    )
    return Fragment("it is included inside a namespace, a class or a list", lines)


def _says_so(header: str, causes: Sequence[Cause], context: TargetContext) -> Fragment | None:
    banner = context.names.text(header)[:_BANNER_LENGTH].lower()
    if "iwyu pragma: private" not in banner and not _FORBIDS.search(banner):
        return None
    lines = tuple(context.names.includers(header))
    return Fragment("its comment says not to include it directly", lines)
