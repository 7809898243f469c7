"""Writes fixes as a unified diff, under comments that say what was tried."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from headerlint.checks.fixes import Fix, Patch, edits_by_file
from headerlint.context.run import Run
from headerlint.cxx.edits import Edit, apply_edits, unified_diff
from headerlint.model.report import SourceMap
from headerlint.model.wording import listing
from headerlint.output.escape import for_terminal


def format_patch(patch: Patch, generated: Sequence[Fix], run: Run) -> str:
    """The diff under a commented summary; empty if there is nothing to say.

    Bytes of a header that are not UTF-8 stand in it as `surrogateescape` leaves them.
    """
    edits = edits_by_file(patch.offered)
    source_map = source_map_for(run, edits)
    summary = _summary(run, patch, in_repository=source_map != SourceMap()) if patch.tried else ()
    comments = [*summary, *_refusals(patch), *_for_generators(generated)]
    diff = b"".join(_diff(run, path, edits[path], source_map) for path in sorted(edits))
    preamble = "".join(f"# {for_terminal(line)}".rstrip() + "\n" for line in comments)
    return preamble + diff.decode(errors="surrogateescape")


def source_map_for(run: Run, paths: Iterable[str]) -> SourceMap:
    """The map that holds: the user's own always, a profile's only in that library's checkout."""
    if checkout := run.target.checkout:
        sources = {path: os.path.relpath(run.target.sources[path], checkout) for path in paths}
        return SourceMap({path: Path(source).as_posix() for path, source in sources.items()})
    settings, source_map = run.settings, run.source_map
    is_asked_for = settings.source_map or settings.source_line_offset
    is_checkout = source_map.prefixes and all(os.path.isfile(source_map.path(p)) for p in paths)
    return source_map if is_asked_for or is_checkout else SourceMap()


def _diff(run: Run, path: str, edits: Iterable[Edit], source_map: SourceMap) -> bytes:
    """The edits of an installed file, as a diff of its source."""
    old, moved = in_source(run, path, edits, source_map)
    return unified_diff(source_map.path(path), old, apply_edits(old, moved))


def in_source(
    run: Run, path: str, edits: Iterable[Edit], source_map: SourceMap
) -> tuple[bytes, list[Edit]]:
    """An installed file's text and edits, less the lines that installing has added."""
    installed, source = run.target.files[path].read_bytes(), source_map.path(path)
    old = b"".join(installed.splitlines(keepends=True)[source_map.line_offset :])
    # Installing may have added lines at the end too, which must not become a hunk's context.
    if source_map.line_offset and os.path.isfile(source):
        original = Path(source).read_bytes()
        old = original if old.startswith(original) else old
    return old, [replace(edit, line=source_map.line(edit.line)) for edit in edits]


def _summary(run: Run, patch: Patch, in_repository: bool) -> Iterator[str]:
    if not (offered := patch.offered):
        yield "No fix held up when the patched headers were compiled."
        return
    files = {fix.fault.path for fix in offered}
    configs = ", ".join(setup.name for setup in run.setups)
    yield f"Fixes: {len(offered)}. Files changed: {len(files)}."
    yield f"Headers that failed and now compile: {len(patch.mended)}."
    scope = "every selected header" if run.partial else "every header"
    yield f"Compiled again under {configs}, with {scope} that includes a changed file."
    where = "repository's root" if in_repository else "include root"
    yield f"Apply in the {where}, with `patch -p1` or `git apply`."


def _refusals(patch: Patch) -> Iterator[str]:
    if patch.refused:
        yield from ("", "Tried and left out:")
    for fix in sorted(patch.tried, key=lambda fix: fix.fault):
        if fix.fault in patch.refused:
            yield f"  {fix.fault.path}: {fix.summary} ({patch.refused[fix.fault]})"


def _for_generators(fixes: Sequence[Fix]) -> Iterator[str]:
    paths = defaultdict(list)
    for fix in fixes:
        paths[fix.summary].append(fix.fault.path)
    if paths:
        yield from ("", "These headers are generated, so each fix belongs in its generator:")
    for summary, generated in paths.items():
        yield f"  {listing(generated, 1)}: {summary}"
