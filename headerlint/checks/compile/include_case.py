"""include-case: an include that matches its file only when case is ignored."""

from collections.abc import Iterator
from posixpath import normpath

from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import ConfigScope, RepeatableFault
from headerlint.checks.registry import checks
from headerlint.model.facts import Include, is_outside
from headerlint.model.report import Finding

RULE = "include-case"


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> Iterator[Finding | RepeatableFault]:
    # Where the file system ignores case the header compiles, so only its spelling shows the fault.
    if context.facts.setup.ignore_case:
        yield from _misspelled(context.scope)


def _misspelled(scope: ConfigScope) -> Iterator[RepeatableFault]:
    return (
        RepeatableFault(
            scope=scope,
            rule=RULE,
            path=include.path,
            line=include.line,
            subject=include.written,
            message=f"`{include.written}` matches `{include.resolved}` only when case is ignored",
            help=f"Write `{spelling}`.",
        )
        for includes in scope.facts.graph.includes.values()
        for include in includes
        if (spelling := _true_spelling(include))
    )


def _true_spelling(include: Include) -> str | None:
    # The bundled system headers are not spelled as every vendor's SDK spells them.
    if include.resolved is None or is_outside(include.resolved):
        return None
    written = normpath(include.written.replace("\\", "/")).split("/")
    named = [part for part in written if part != ".."]
    actual = include.resolved.split("/")[-len(named) :]
    if actual == named or "/".join(actual).lower() != "/".join(named).lower():
        return None
    return "/".join([*written[: -len(named)], *actual])
