"""Recognises the files that are meant to be included by another header only.

Each sign of that is a proof or a guess. A proof makes a fragment and no finding. A guess also makes
a fragment, which `needs-includer` then reports.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, islice

from headerlint.checks.compile.cause import ERROR_DIRECTIVE, Cause, CompileRule, PartSign
from headerlint.checks.compile.diagnosis import Compiles
from headerlint.checks.compile.intended import lacks_only_std
from headerlint.context.surface.roles import PRIVATE_PRAGMA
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
_PRELUDES_TRIED = 3
_ABOUT_INCLUDES = (
    CompileRule.BACKEND_INCLUDE,
    CompileRule.EXTERNAL_INCLUDE,
    CompileRule.INCLUDE_CASE,
    CompileRule.UNSHIPPED_INCLUDE,
)


@dataclass(frozen=True, slots=True)
class Fragment:
    sign: PartSign
    evidence: str
    parents: tuple[IncludeLine, ...]
    """The lines that include it as it is meant to be."""


class Fragments:
    """Judges the headers that fail alone. One that merely forgot an include is no fragment."""

    def __init__(self, compiles: Compiles, context: TargetContext) -> None:
        self._compiles = compiles
        self._context = context
        self.of = cache(self._recognise)
        self._is_umbrella_of_parts = cache(self._has_mostly_parts)
        self._compile_together = cache(self._have_compiled_together)

    def _recognise(self, header: str) -> Fragment | None:
        if header not in self._compiles.headers or self._compiles.compiles(header) is not False:
            return None
        diagnoser = self._compiles.of(header)
        preprocessed = diagnoser.facts.preprocessed.get(header)
        found = from_text(header, diagnoser.causes(header), preprocessed, self._context)
        if found and found.sign.is_proof:
            return found
        found = found or self._like_its_siblings(header) or self._among_parts(header)
        return None if not found or lacks_only_std(header, self._compiles) else found

    def _may_be_judged_by_others(self, header: str) -> bool:
        """Whether what its neighbours do says anything about it.

        A generator repeats its mistake in every file, and the settings outweigh what is usual.
        """
        context = self._context
        if self._compiles.of(header).facts.outcomes[header].missing or context.is_generated(header):
            return False
        is_listed = matches(header, context.profile.public)
        return not is_listed and context.surface.role(header) is not Role.ENTRY_POINT

    def _like_its_siblings(self, header: str) -> Fragment | None:
        """Recognises a part of a library that is included whole: most parts then fail alone."""
        if not self._may_be_judged_by_others(header):
            return None
        for line in islice(self._context.names.includers(header), _INCLUDERS_READ):
            if self._is_umbrella_of_parts(line.path):
                evidence = f"most of the headers that `{line.path}` includes fail alone"
                return Fragment(PartSign.LIKE_SIBLINGS, evidence, (line,))
        return None

    def _has_mostly_parts(self, umbrella: str) -> bool:
        compiles, lines = self._compiles, self._context.names.includes(umbrella)
        parts = sorted({line.resolved for line in lines if line.resolved} & compiles.headers)
        if len(parts) < _FEWEST_PARTS:
            return False
        sample = parts[:: 1 + len(parts) // _PARTS_SAMPLED]
        itself = [umbrella] if umbrella in compiles.headers else []
        compiles.prepare([*sample, *itself])
        outcomes = {part: compiles.of(part).facts.outcomes[part] for part in sample}
        whole = {part: outcome for part, outcome in outcomes.items() if not outcome.missing}
        # An error that the umbrella has too is a plain fault.
        kept = {e.position for u in itself for e in compiles.of(u).facts.outcomes[u].errors}
        # One broken file that they all include is one fault, and no design.
        failing = sum(
            any(e.position.path == part and e.position not in kept for e in outcome.errors)
            for part, outcome in whole.items()
        )
        return failing >= _FEWEST_PARTS and 2 * failing >= len(whole)

    def _among_parts(self, header: str) -> Fragment | None:
        """Recognises a header that only such parts include, or that fails only inside them."""
        lines = tuple(self._context.names.includers(header))
        if not lines or not self._may_be_judged_by_others(header):
            return None
        if all(self._is_alike_part(line.path) for line in lines[:_INCLUDERS_READ]):
            return Fragment(PartSign.LIKE_SIBLINGS, "only parts of other headers include it", lines)
        faulty = {cause.at.path for cause in self._compiles.of(header).causes(header)}
        if any(map(self._is_alike_part, faulty)):
            evidence = "it gathers parts that need more than it includes"
            return Fragment(PartSign.LIKE_SIBLINGS, evidence, lines)
        return None

    def _is_alike_part(self, path: str) -> bool:
        fails = path in self._compiles.headers and self._compiles.compiles(path) is False
        return fails and self._like_its_siblings(path) is not None

    def preludes(self, header: str) -> tuple[str, str] | None:
        """Two headers that exclude each other, after either of which this one compiles."""
        compiles, names = self._compiles, self._context.names
        rivals: list[str] = []
        for cause in compiles.of(header).causes(header):
            if (found := cause.declaration) and found.kind is NameKind.TYPE and not rivals:
                alike = names.declarations(found.name)
                paths = {d.path for d in alike if d.kind is found.kind and d.scope == found.scope}
                rivals = sorted(paths & compiles.headers - {header}) if len(paths) > 1 else []
        for pair in combinations(rivals[:_PRELUDES_TRIED], 2):
            if self._compile_together(*pair):
                continue
            first, second = (("-include", names.spelling(path)) for path in pair)
            either = compiles.compiles(header, first) and compiles.compiles(header, second)
            if either and compiles.compiles(header, first + second) is False:
                return pair
        return None

    def _have_compiled_together(self, first: str, second: str) -> bool:
        """Whether a header that compiles reads both. That saves asking if they conflict."""
        facts, reach = self._compiles.selected.facts, self._compiles.selected.reach
        readers = reach.leading_to(first) & reach.leading_to(second) & facts.outcomes.keys()
        return any(
            facts.outcomes[each].compiles and {first, second} <= facts.graph.closure(each)
            for each in readers
        )


def from_text(
    header: str, causes: Sequence[Cause], preprocessed: Preprocessed | None, context: TargetContext
) -> Fragment | None:
    """The surest sign that needs no further compile."""
    if matches(header, context.profile.fragments):
        lines = tuple(context.names.includers(header))
        return Fragment(PartSign.LISTED, "it is listed under `fragments`", lines)
    guess = None
    for fragment in _candidates(header, causes, preprocessed, context):
        if fragment and fragment.parents:
            if fragment.sign.is_proof:
                return fragment
            guess = guess or fragment
    return guess


def _candidates(
    header: str, causes: Sequence[Cause], preprocessed: Preprocessed | None, context: TargetContext
) -> Iterator[Fragment | None]:
    causes = [cause for cause in causes if cause.rule not in _ABOUT_INCLUDES]
    finders = (_refuses, _named_as_part, _relies_on_includer, _in_braces, _says_so, _pasted_in)
    yield from (find(header, causes, context) for find in finders if causes)
    yield _marked_internal(header, context)
    if causes and preprocessed is not None and not (preprocessed.guard or preprocessed.pragma_once):
        yield _unguarded(header, context)


def _unguarded(header: str, context: TargetContext) -> Fragment:
    lines = context.names.includers(header)
    times = Counter((line.path, line.conditions) for line in lines)
    if stamped := tuple(line for line in lines if times[line.path, line.conditions] > 1):
        evidence = f"it has no include guard, and `{stamped[0].path}` includes it several times"
        return Fragment(PartSign.STAMPED, evidence, stamped)
    mid_file = tuple(line for line in lines if line.after_code)
    return Fragment(PartSign.MID_FILE, "it has no include guard and is included mid-file", mid_file)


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
        evidence = "its `#error` forbids including it alone"
        if named or any(names.declared_as(path, macro) for path in above for macro in tested):
            return Fragment(PartSign.NAMES_INCLUDER, evidence, named or tuple(includers))
        if _WARNS_OFF.search(cause.refusal):
            return Fragment(PartSign.WORDING, evidence, tuple(includers))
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
    evidence = "it is named as a part of the header that includes it"
    return Fragment(PartSign.NAME, evidence, tuple(lines))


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
            evidence = f"its includer declares `{cause.subject}` for it first"
            return Fragment(PartSign.PREPARED, evidence, lines)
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
    return Fragment(PartSign.INSIDE, "it is included inside a namespace, a class or a list", lines)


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
        evidence = "it is named after its only includer, and includes nothing"
        return Fragment(PartSign.NAME, evidence, (line,))
    above = (each for each in names.declared_in(line.path) if each.line < line.line)
    if all(each.kind in (NameKind.MACRO, NameKind.NAMESPACE) for each in above):
        return None
    evidence = "its only includer takes it in among its own declarations"
    return Fragment(PartSign.MID_FILE, evidence, (line,))


def _marked_internal(header: str, context: TargetContext) -> Fragment | None:
    surface = context.surface
    if surface.role(header) is not Role.PART:
        return None
    sign = PartSign.PRIVATE if surface.is_stated_internal(header) else PartSign.NAME
    return Fragment(sign, surface.reason(header), tuple(context.names.includers(header)))


def _says_so(header: str, causes: Sequence[Cause], context: TargetContext) -> Fragment | None:
    banner = context.names.text(header)[:_BANNER_LENGTH]
    is_stated = PRIVATE_PRAGMA.search(banner)
    if not is_stated and not _FORBIDS.search(banner.lower()):
        return None
    sign, lines = (
        PartSign.PRIVATE if is_stated else PartSign.WORDING,
        context.names.includers(header),
    )
    return Fragment(sign, "its comment says not to include it directly", tuple(lines))
