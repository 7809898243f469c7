"""Recognises the headers that are meant to fail here: refusals and opt-in adaptors."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from string import digits

from headerlint.catalog.dependencies import claimed_part
from headerlint.catalog.standard_names import load_standard_names
from headerlint.checks.compile.cause import ERROR_DIRECTIVE, Cause, CompileRule, Verdict
from headerlint.checks.compile.diagnosis import Compiles
from headerlint.context.surface.switches import switches_for, tests_platform
from headerlint.context.surface.vocabulary import Sign, path_words, stem, vocabulary, words
from headerlint.context.target_context import TargetContext
from headerlint.cxx.directives import is_error_directive, only_lifts_error
from headerlint.cxx.lexer import identifiers
from headerlint.cxx.spellings import looks_like_fortran, tells_to_define
from headerlint.frontend.diagnostics import Kind
from headerlint.model.facts import Diagnostic
from headerlint.model.globs import matches
from headerlint.model.names import Conditions, NameKind
from headerlint.model.report import Role, Status
from headerlint.model.setup import Setup, macro_name

_SHORTEST_PROJECT_NAME = 3
_ROUNDS_OF_INCLUDES = 3
_MAY_BE_UNKNOWN = re.compile(r"\b(?:_\w+|[A-Z][A-Z\d_]{2,})\b|[#@^]")
# A configure step defines such a macro, to say what the build has. It is not for users to define.
_BUILDS_FEATURE = re.compile(r"(?:^|_)(?:HAS|HAVE|WITH)_")
_ASKS_FOR_INCLUDE = re.compile(r"(?<!to )\bincluded?\b.*\b(?:after|before|first)\b", re.IGNORECASE)


def lacks_only_std(header: str, compiles: Compiles) -> bool:
    """Whether the header compiles once it has the standard headers that it forgot."""
    flags: tuple[str, ...] = ()
    # One missing name may hide the next.
    for _ in range(_ROUNDS_OF_INCLUDES):
        causes = compiles.of(header, flags).causes(header)
        wanted = {c.include[1:-1] if c.include and not c.declaration else "" for c in causes}
        if not all(map(load_standard_names().has_header, wanted)) or wanted <= set(flags):
            return False
        flags += tuple(word for name in sorted(wanted) for word in ("-include", name))
        if (outcome := compiles.compiles(header, flags)) is not False:
            return bool(outcome)
    return False


def is_plain_fault(header: str, compiles: Compiles, context: TargetContext) -> bool:
    """Whether no guess may excuse it: it has a syntax error, or lacks only standard includes."""
    diagnoser = compiles.of(header)
    outcome = diagnoser.facts.outcomes[header]
    if outcome.missing or not outcome.errors:
        return False
    at = outcome.errors[0].position
    # A macro or a keyword that is unknown here also reads as bad syntax.
    *above, own = context.names.code(at.path)[max(at.line - 2, 0) : at.line] or [""]
    code = " ".join([*(line for line in above if not line.lstrip().startswith("#")), own])
    if Kind.BAD_SYNTAX.matches(outcome.errors[0]) and not _MAY_BE_UNKNOWN.search(code):
        return all(c.rule is CompileRule.COMPILE_ERROR for c in diagnoser.causes(header))
    return lacks_only_std(header, compiles)


def _stopping_directive(
    header: str, compiles: Compiles, context: TargetContext
) -> Diagnostic | None:
    """The header's first error, if that is an `#error`."""
    for error in compiles.of(header).facts.outcomes[header].errors[:1]:
        if is_error_directive(context.names.source_line(error.position.path, error.position.line)):
            return error
    return None


def _lifting(conditions: Conditions, setup: Setup) -> tuple[str, ...]:
    """The options under which the innermost of the conditions fails."""
    return switches_for([f"!({each})" for each in conditions[-1:]], setup.arguments)


def _proof_or(guess: Sign, header: str, context: TargetContext) -> Sign:
    sign = context.surface.sign(header)
    return sign if sign and sign.is_proof else guess


def refusal(header: str, compiles: Compiles, context: TargetContext) -> Verdict | None:
    """The verdict on a header whose own `#error` tells users what to do instead.

    That is proved if it names a macro with which the header compiles. Else it is read from words.
    """
    diagnoser, names = compiles.of(header), context.names
    error = _stopping_directive(header, compiles, context)
    if not error or context.surface.role(header) is Role.ENTRY_POINT:
        return None
    at, message = error.position, error.message
    if at.path != header and not _forwards(header, at.path, context):
        return None
    stop = diagnoser.causes(header)[0]
    # Whoever names a platform asks whether the neutral headers work there.
    is_leak = context.is_config_named and stop.backend and context.backends[stop.backend].condition
    if is_leak or not vocabulary().is_refusal(message):
        return None
    evidence = f"it stops with `#error` on purpose: {message.strip(chr(34))}"
    role, sign = (Role.REFUSES, evidence), _proof_or(Sign.REFUSAL, header, context)
    verdict = Verdict(Status.EXCLUDED, evidence, [stop], False, role, sign)
    flags = _lifting(names.surroundings(at.path, at.line).conditions, diagnoser.facts.setup)
    # One that asks for an include tests a macro of that header, which is no switch.
    if not flags or _ASKS_FOR_INCLUDE.search(message):
        return verdict
    # Users who do as it says get the code behind the `#error`, so that is checked too.
    obeyed, options = compiles.of(header, flags), " ".join(flags)
    outcome = obeyed.facts.outcomes[header]
    macros = {flag[2:].partition("=")[0] for flag in flags}
    if outcome.compiles:
        verdict = replace(verdict, reason=f"{evidence}; it compiles with `{options}`", checked=True)
        return replace(verdict, causes=()) if macros <= identifiers(message) else verdict
    causes = [] if outcome.missing else [c for c in obeyed.causes(header) if c.at.path == at.path]
    if not causes or any(c.subject == ERROR_DIRECTIVE or c.backend for c in causes):
        return verdict
    # The macro's value was made up, so a line that expands it shows no fault.
    if any(macros & identifiers(names.source_line(c.at.path, c.at.line)) for c in causes):
        return verdict
    causes = [replace(c, message=f"{c.message} (with `{options}`)") for c in causes]
    return Verdict(Status.FAILED, None, causes, sign=context.surface.sign(header))


def users_switch(header: str, compiles: Compiles, context: TargetContext) -> str | None:
    """The option that lifts the header's first `#error`, if its macro is for users to define.

    It is if a comment tells them to, or if it has no other use, so that with it they only agree to
    something such as an unstable API.
    """
    diagnoser, names = compiles.of(header), context.names
    error = _stopping_directive(header, compiles, context)
    if not error or matches(header, context.profile.entry_points):
        return None
    conditions = names.surroundings(error.position.path, error.position.line).conditions[-1:]
    flags = _lifting(conditions, diagnoser.facts.setup)
    if len(flags) != 1 or not flags[0].startswith("-D") or diagnoser.causes(header)[0].backend:
        return None
    macro = macro_name(flags[0].removeprefix("-D"))
    if tests_platform(conditions) or _BUILDS_FEATURE.search(macro):
        return None
    texts = [names.text(path) for path in names.mentioning(macro)]
    is_told = any(tells_to_define(text, macro) for text in texts)
    return flags[0] if is_told or all(only_lifts_error(text, macro) for text in texts) else None


def fortran(header: str, compiles: Compiles, context: TargetContext) -> Verdict | None:
    """The verdict on a Fortran include file, which numerical libraries install beside C's."""
    if not looks_like_fortran(context.names.text(header)):
        return None
    first = next(iter(compiles.of(header).causes(header)), None)
    if first is None or first.at.path != header:
        return None
    cause = replace(
        first,
        rule=CompileRule.COMPILE_ERROR,
        subject="Fortran",
        message="is neither C nor C++",
        help="If it is meant for C or C++, `headerlint repro` shows the error.",
        needs_reproducing=False,
    )
    sign = _proof_or(Sign.FORTRAN, header, context)
    return Verdict(Status.EXCLUDED, "it reads as Fortran", [cause], checked=False, sign=sign)


def _forwards(header: str, other: str, context: TargetContext) -> bool:
    names = context.names
    declares = any(each.kind is not NameKind.MACRO for each in names.declared_in(header))
    return not declares and [line.resolved for line in names.includes(header)] == [other]


def adaptor(
    header: str, causes: Sequence[Cause], context: TargetContext
) -> tuple[Sign, str] | None:
    """The evidence that a header is for those users only who have another library too."""
    missing = [cause for cause in causes if cause.rule is CompileRule.EXTERNAL_INCLUDE]
    surface = context.surface
    if not missing or surface.role(header) is Role.ENTRY_POINT:
        return None
    # The words that the whole library's paths share set no header apart.
    own = path_words(surface.own_part(header))
    for cause in missing:
        private = (each.name for each in context.target.dependencies if each.private)
        if cause.at.path == header and any(claimed_part(name, cause.subject) for name in private):
            why = f"it needs `{cause.subject}`, of a dependency that is declared as private"
            return Sign.PRIVATE_DEPENDENCY, why
    for cause in missing:
        project = "".join(islice(words(cause.supplier or cause.subject), 1)).removeprefix("lib")
        # A project's file may bear a longer name, as `GL/glu.h` does.
        is_files_name = (file := stem(cause.subject).lower()) in own and file.startswith(project)
        if project in own or is_files_name or any(_is_like(project, word) for word in own):
            return Sign.NAMED_AFTER_DEPENDENCY, f"it is named after `{project}`, which it needs"
    if found := own & vocabulary().adaptor_words:
        why = f"it needs `{missing[0].subject}`, and its path holds the word `{min(found)}`"
        return Sign.ADAPTOR_WORD, why
    return None


def _is_like(project: str, word: str) -> bool:
    """Whether two names are alike, as `lualib` and `lua` are, or `opengles` and `gles2`."""
    shorter, longer = sorted((project.rstrip(digits), word.rstrip(digits)), key=len)
    if len(shorter) < _SHORTEST_PROJECT_NAME:
        return False
    return longer.startswith(shorter) or (
        len(shorter) > _SHORTEST_PROJECT_NAME and shorter in longer
    )
