"""compiler-warning: a header warns, which fails the users who build with `-Werror`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from headerlint.checks.compile.compilers import compile_in_batches, fit_compilers
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import RepeatableFault
from headerlint.checks.registry import checks
from headerlint.cxx.spellings import is_message_directive
from headerlint.frontend.compilers.compiler import Invocation
from headerlint.frontend.diagnostics import Kind
from headerlint.model.facts import Diagnostic, Outcome, is_outside
from headerlint.model.report import Related
from headerlint.model.wording import count

RULE = "compiler-warning"
_FLAGS = ("-Wall", "-Wextra", "-Wpedantic")
_LIBCLANG = ""
_NO_FLAG = "default"
_OTHER_LINES_SHOWN = 10

_Lines = dict[int, dict[str, Diagnostic]]
"""For each line, what each compiler says there."""


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> Iterator[RepeatableFault]:
    config = context.facts.setup.name
    fitting = [each for each in fit_compilers(context.run)[0] if each.setup.name == config]
    found: dict[tuple[str, str], _Lines] = defaultdict(lambda: defaultdict(dict))
    for invocation in (None, *fitting):
        name = invocation.compiler.name if invocation else _LIBCLANG
        for warning in _warnings(context, invocation):
            at = warning.position
            found[at.path, warning.flag or _NO_FLAG][at.line].setdefault(name, warning)
    return (_fault(context, *key, lines) for key, lines in sorted(found.items()))


def _warnings(context: ConfigContext, invocation: Invocation | None) -> Iterator[Diagnostic]:
    for batches, settled in compile_in_batches(context, invocation, _FLAGS):
        for batch, outcome in settled:
            if outcome.lost:
                who = invocation.compiler.name if invocation else "libclang"
                context.note_lost(batch[0], Outcome(compiles=None, lost=f"{who}: {outcome.lost}"))
            for warning in outcome.warnings:
                places = (warning.position, *(note.position for note in warning.notes))
                paths = {place.path for place in places if not is_outside(place.path)}
                # One header may redefine or shadow a name of another that only the batch brought.
                shows_alone = len(paths) == 1 or any(
                    all(batches.reads(header, path) for path in paths) for header in batch
                )
                if shows_alone and not _is_announcement(context, warning):
                    yield warning


def _is_announcement(context: ConfigContext, warning: Diagnostic) -> bool:
    """Whether it is a header's own message to users, and no other header includes that one."""
    at = warning.position
    return bool(
        is_message_directive(context.names.source_line(at.path, at.line))
        and not context.scope.direct_includers(at.path)
    )


def _fault(context: ConfigContext, path: str, flag: str, lines: _Lines) -> RepeatableFault:
    # A line of libclang's leads, so that the finding is true for a reader with no other compiler.
    first, *others = sorted(lines, key=lambda line: (_LIBCLANG not in lines[line], line))
    compilers = dict.fromkeys(name for said in lines.values() for name in said)
    warning = next(iter(lines[first].values()))
    library = context.run.context
    related = [
        library.related(note.position.path, note.position.line, note.message)
        for note in filter(Kind.EXPANDED_FROM.matches, warning.notes)
        if not is_outside(note.position.path)
    ]
    related += (_also(path, line, lines[line]) for line in sorted(others)[:_OTHER_LINES_SHOWN])
    unshown = len(others) - _OTHER_LINES_SHOWN
    return RepeatableFault(
        scope=context.scope,
        rule=RULE,
        path=path,
        line=first,
        column=context.names.column(path, first, warning.position.column),
        subject=flag,
        message=warning.message if flag == _NO_FLAG else f"{warning.message} [{flag}]",
        help="Fix it, or silence it around this code: it fails users who build with `-Werror`.",
        related=tuple(related),
        remarks=(f"It recurs on {count(unshown, 'more line')} here.",) if unshown > 0 else (),
        compilers=() if _LIBCLANG in compilers else tuple(compilers),
    )


def _also(path: str, line: int, said: Mapping[str, Diagnostic]) -> Related:
    only = "" if _LIBCLANG in said else f", with {' and '.join(said)}"
    return Related(path, line, f"also here{only}")
