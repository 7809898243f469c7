"""Compiles headers in batches, and takes apart each batch that fails.

Headers that are sound alone may conflict, so an error in a batch is only a suspicion. A failure
counts only for a batch of one.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from headerlint.checks.compile.batches import Batches
from headerlint.context.bisection import bisect, halves
from headerlint.frontend.diagnostics import Kind
from headerlint.model.facts import MAIN_FILE, Diagnostic, Outcome

Batch = list[str]
Compile = Callable[[Sequence[Batch]], Sequence[Outcome]]


class _Step(NamedTuple):
    headers: Batch
    awaited: Sequence[str] = ()
    """Suspects that are compiled in this round. The headers sit it out, for their verdicts."""


def sift(batches: Batches, compile_all: Compile, *, exact: bool) -> list[tuple[Batch, Outcome]]:
    """Gives each header one outcome: that of a batch that compiles, or its own."""
    broken: set[str] = set()

    def try_all(steps: Sequence[_Step]) -> list[Outcome | None]:
        outcomes = iter(compile_all([step.headers for step in steps if not step.awaited]))
        return [None if step.awaited else next(outcomes) for step in steps]

    def split(step: _Step, outcome: Outcome | None) -> Iterable[_Step]:
        batch = step.headers
        if outcome is None:
            return map(_Step, _regroup(batches, batch, step.awaited, broken))
        if outcome.compiles or len(batch) == 1:
            return ()
        if suspects := _suspects(batches, batch, outcome):
            rest = [header for header in batch if header not in suspects]
            return [*(_Step([suspect]) for suspect in suspects), _Step(rest, suspects)]
        return (_Step(part) for half in halves(batch) for part in batches.plan(half))

    first = [[header] for header in batches.paths] if exact else batches.plan(batches.paths)
    settled = []
    for (batch, _), outcome in bisect(map(_Step, first), try_all, split):
        if outcome is not None and (outcome.compiles or len(batch) == 1):
            settled.append((batch, outcome))
            broken.update(blamed_files(outcome), batch if outcome.compiles is None else ())
    return settled


def site(error: Diagnostic) -> str:
    """The file whose code led to the error: for a template, the one that instantiated it."""
    paths = [note.position.path for note in error.notes if Kind.IN_INSTANTIATION.matches(note)]
    return paths[-1] if paths else error.position.path


def blamed_files(outcome: Outcome) -> list[str]:
    """The files that have an error or lack an include, each once."""
    paths = [*map(site, outcome.errors), *(include.path for include in outcome.missing)]
    return [path for path in dict.fromkeys(paths) if path != MAIN_FILE]


def _suspects(batches: Batches, batch: Batch, outcome: Outcome) -> list[str]:
    """The first header to read each file that has an error."""
    readers = (
        next((header for header in batch if batches.reads(header, path)), None)
        for path in blamed_files(outcome)
    )
    return list(dict.fromkeys(filter(None, readers)))


def _regroup(
    batches: Batches, headers: Batch, suspects: Sequence[str], broken: set[str]
) -> Iterator[Batch]:
    """Plans headers anew: readers of a broken file go alone, and those of a suspect apart."""
    near, far = [], []
    for header in headers:
        if any(batches.reads(header, path) for path in broken):
            yield [header]
        elif any(batches.reads(header, suspect) for suspect in suspects):
            near.append(header)
        else:
            far.append(header)
    yield from (*batches.plan(far), *batches.plan(near))
