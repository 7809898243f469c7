"""Judges the compile of a vendor's own file."""

import re
from collections.abc import Callable, Collection, Iterator

from headerlint.model.facts import Diagnostic, Outcome, Position, is_outside
from headerlint.model.report import Finding, Place, Related, Severity

_QUOTED = re.compile(r"'([^']*)'")
_MOST_NOTES = 4


def judge_source(
    outcome: Outcome,
    unit: str,
    config: str,
    explained: Collection[Position],
    own_name: Callable[[str], str | None],
    source_line: Callable[[str, int], str],
) -> Iterator[Finding]:
    """One finding for each line with an error, but for the `explained` errors of the library's.

    `own_name` gives a recorded file's path among the vendor's sources, if it is one of them.
    """

    def shown(position: Position) -> str:
        return own_name(position.path) or position.path

    seen = set()
    for error in outcome.errors:
        if error.position in explained:
            continue
        # An error inside a template is mended at the vendor's line that instantiates it.
        spots = [error.position, *(n.position for n in error.notes if "here" in n.message)]
        own = next((spot for spot in spots if own_name(spot.path)), None)
        at = own or next((spot for spot in spots if not is_outside(spot.path)), error.position)
        if (at.path, at.line) in seen:
            continue
        seen.add((at.path, at.line))
        related = [(error.position, "the error arises here")] if at != error.position else []
        related += [(note.position, note.message) for note in error.notes if note.position != at]
        in_system = not own and is_outside(at.path)
        path, line = (unit, 0) if in_system else (shown(at), at.line)
        yield Finding(
            rule="compile-error",
            severity=Severity.ERROR,
            path=path,
            line=line,
            column=at.column if line else 0,
            subject=_subject(error),
            message=_as_code(error.message),
            help="Adapt this code to the release." if own else f"It fails as {unit} uses it.",
            configs=(config,),
            related=tuple(
                Related(shown(position), position.line, _as_code(message))
                for position, message in related
                if own_name(position.path) or not is_outside(position.path)
            )[:_MOST_NOTES],
            source=source_line(path, line) if line else "",
            used_at=(Place(path, line) if own else Place(unit, 0),),
        )


def _subject(error: Diagnostic) -> str:
    """The name that the error is about, so that a baseline survives moved lines."""
    quoted = _QUOTED.search(error.message)
    return quoted[1] if quoted else error.message


def _as_code(message: str) -> str:
    return _QUOTED.sub(r"`\1`", message)
