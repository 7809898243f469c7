"""Recognises the headers that are meant to fail here: refusals and opt-in adaptors."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from string import digits

from headerlint.catalog.dependencies import claimed_part
from headerlint.checks.compile.cause import ERROR_DIRECTIVE, Cause, CompileRule, Verdict
from headerlint.checks.compile.diagnosis import Compiles
from headerlint.context.surface.switches import switches_for
from headerlint.context.surface.vocabulary import Sign, path_words, vocabulary, words
from headerlint.context.target_context import TargetContext
from headerlint.cxx.directives import is_error_directive
from headerlint.model.names import NameKind
from headerlint.model.report import Role, Status

_SHORTEST_PROJECT_NAME = 3
_ASKS_FOR_INCLUDE = re.compile(r"(?<!to )\bincluded?\b.*\b(?:after|before|first)\b", re.IGNORECASE)


def refusal(header: str, compiles: Compiles, context: TargetContext) -> Verdict | None:
    """The verdict on a header whose own `#error` tells users what to do instead."""
    diagnoser, names = compiles.of(header), context.names
    errors = diagnoser.facts.outcomes[header].errors
    if not errors or context.surface.role(header) is Role.ENTRY_POINT:
        return None
    at, message = errors[0].position, errors[0].message
    if not is_error_directive(names.source_line(at.path, at.line)):
        return None
    if at.path != header and not _forwards(header, at.path, context):
        return None
    if not vocabulary().is_refusal(message):
        return None
    evidence = f"it stops with `#error` on purpose: {message.strip(chr(34))}"
    verdict = Verdict(Status.EXCLUDED, evidence, checked=False, role=(Role.REFUSES, evidence))
    conditions = names.surroundings(at.path, at.line).conditions
    lifted = [f"!({condition})" for condition in conditions[-1:]]
    flags = switches_for(lifted, diagnoser.facts.setup.arguments)
    # One that asks for an include tests a macro of that header, which is no switch.
    if not flags or _ASKS_FOR_INCLUDE.search(message):
        return verdict
    # Users who do as it says get the code behind the `#error`, so that is checked too.
    obeyed, options = compiles.of(header, flags), " ".join(flags)
    outcome = obeyed.facts.outcomes[header]
    if outcome.compiles:
        return replace(verdict, reason=f"{evidence}; it compiles with `{options}`", checked=True)
    causes = [] if outcome.missing else [c for c in obeyed.causes(header) if c.at.path == at.path]
    if not causes or any(c.subject == ERROR_DIRECTIVE or c.backend for c in causes):
        return verdict
    causes = [replace(c, message=f"{c.message} (with `{options}`)") for c in causes]
    return Verdict(Status.FAILED, None, causes, sign=context.surface.sign(header))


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
        project = "".join(islice(words(cause.supplier or cause.subject), 1)).removeprefix("lib")
        if project in own or any(_is_like(project, word) for word in own):
            return Sign.NAMED_AFTER_DEPENDENCY, f"it is named after `{project}`, which it needs"
        private = (each.name for each in context.target.dependencies if each.private)
        if cause.at.path == header and any(claimed_part(name, cause.subject) for name in private):
            why = f"it needs `{cause.subject}`, of a dependency that is declared as private"
            return Sign.PRIVATE_DEPENDENCY, why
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
