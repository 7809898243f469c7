"""include-case: an include that matches its file only when case is ignored."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from posixpath import normpath

from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import RepeatableFault
from headerlint.checks.registry import checks
from headerlint.model.facts import Include, is_outside

RULE = "include-case"


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> Iterator[RepeatableFault]:
    # Where the file system ignores case the header compiles, so only its spelling shows the fault.
    files = context.run.target.files
    folded = {path.casefold(): path for path in files}
    for include in chain.from_iterable(context.facts.graph.includes.values()):
        # If this machine's ignores it too, the file was found under the name as it is written.
        if include.resolved and include.resolved not in files:
            include = replace(include, resolved=folded.get(include.resolved.casefold()))
        if spelling := _true_spelling(include):
            pair = f"`{include.written}` matches `{include.resolved}`"
            yield RepeatableFault(
                scope=context.scope,
                rule=RULE,
                path=include.path,
                line=include.line,
                subject=include.written,
                message=f"{pair} only when case is ignored",
                help=f"Write `{spelling}`.",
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
