"""Compiles headers in batches, and takes apart each batch that fails.

Headers that are sound alone may conflict, so an error in a batch is only a suspicion. A failure
counts only for a batch of one.
"""

from collections.abc import Callable, Iterator, Sequence

from headerlint.checks.compile.batches import Batches
from headerlint.model.facts import MAIN_FILE, Diagnostic, Outcome

Batch = list[str]
Compile = Callable[[Sequence[Batch]], Sequence[Outcome]]


def sift(batches: Batches, compile_all: Compile, *, exact: bool) -> list[tuple[Batch, Outcome]]:
    """Each header once: in a batch that compiles, or alone."""
    settled: list[tuple[Batch, Outcome]] = []
    todo = [[header] for header in batches.paths] if exact else batches.plan(batches.paths)
    waiting: list[tuple[Batch, list[str]]] = []
    broken: set[str] = set()
    while todo:
        failed = []
        for batch, outcome in zip(todo, compile_all(todo), strict=True):
            if outcome.compiles or len(batch) == 1:
                settled.append((batch, outcome))
                broken.update(_blamed_files(outcome))
                broken.update(batch if outcome.compiles is None else ())
            else:
                failed.append((batch, outcome))
        # The suspects of the round before now have their verdicts, which decide how the rest go on.
        todo = [each for rest in waiting for each in _regroup(batches, *rest, broken)]
        waiting = []
        for batch, outcome in failed:
            if suspects := _suspects(batches, batch, outcome):
                todo += ([suspect] for suspect in suspects)
                waiting.append(([header for header in batch if header not in suspects], suspects))
            else:
                middle = len(batch) // 2
                todo += [*batches.plan(batch[:middle]), *batches.plan(batch[middle:])]
    return settled


def site(error: Diagnostic) -> str:
    """The file whose code led to the error: for a template, the one that instantiated it."""
    paths = [note.position.path for note in error.notes if note.is_instantiation]
    return paths[-1] if paths else error.position.path


def _blamed_files(outcome: Outcome) -> list[str]:
    paths = [*map(site, outcome.errors), *(include.path for include in outcome.missing)]
    return [path for path in dict.fromkeys(paths) if path != MAIN_FILE]


def _suspects(batches: Batches, batch: Batch, outcome: Outcome) -> list[str]:
    """The first header to read each file that has an error."""
    readers = (
        next((header for header in batch if batches.reads(header, path)), None)
        for path in _blamed_files(outcome)
    )
    return list(dict.fromkeys(filter(None, readers)))


def _regroup(
    batches: Batches, headers: Batch, suspects: list[str], broken: set[str]
) -> Iterator[Batch]:
    """Those that read a broken file go alone, and those that include a suspect stay apart."""
    near, far = [], []
    for header in headers:
        if any(batches.reads(header, path) for path in broken):
            yield [header]
        elif any(batches.reads(header, suspect) for suspect in suspects):
            near.append(header)
        else:
            far.append(header)
    yield from (*batches.plan(far), *batches.plan(near))
