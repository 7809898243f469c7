"""`--suggest-patch`: a unified diff of the mechanical fixes, each proved by a compile."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from headerlint.checks.compile.context import config_contexts
from headerlint.checks.fixes import Fix
from headerlint.checks.registry import propose_fixes
from headerlint.commands.patch.copy import Copy
from headerlint.commands.patch.trials import Trials, edits_by_file
from headerlint.context.run import Run
from headerlint.cxx.edits import Edit, apply_edits, unified_diff
from headerlint.errors import HeaderlintError
from headerlint.model.report import Report, SourceMap
from headerlint.model.wording import listing
from headerlint.output.escape import for_terminal


def suggest_patch(report: Report, run: Run) -> str:
    """The diff under a commented summary; empty if there is nothing to say.

    Bytes of a header that are not UTF-8 stand in it as `surrogateescape` leaves them.
    """
    by_config = {context.facts.setup.name: context for context in config_contexts(run)}
    # An include goes in once, wherever each config would put it. Overloads share a fault.
    proposed = {
        (fix.fault, () if fix.fault.breaks_header else fix.edits): fix
        for config, context in reversed(by_config.items())
        for fix in propose_fixes(context, [f for f in report.findings if config in f.configs])
    }
    if not proposed:
        return ""
    # A link is mended through the file that it names, which has the same finding.
    fixes = sorted(
        (fix for fix in proposed.values() if fix.fault.path not in run.target.aliases),
        key=lambda fix: (fix.fault, fix.edits),
    )
    generated = [fix for fix in fixes if run.context.is_generated(fix.fault.path)]
    fixes = [fix for fix in fixes if not run.context.is_generated(fix.fault.path)]
    comments = list(_for_generators(generated))
    diff = b""
    if fixes:
        try:
            with tempfile.TemporaryDirectory(prefix="headerlint-patch-") as folder:
                trials = Trials(run, Copy(run, Path(folder)), by_config)
                tried = trials.complete(fixes)
                offered = trials.sift(tried)
        except OSError as error:
            hint = "Fixes are tried on a copy of the headers. Set TMPDIR to a folder with room."
            raise HeaderlintError(f"Cannot try the fixes: {error}.", hint) from error
        edits = edits_by_file(offered)
        source_map = _source_map(run, edits)
        summary = _summary(run, offered, trials, in_repository=source_map != SourceMap())
        comments = [*summary, *_refusals(tried, trials), *comments]
        diff = b"".join(_diff(run, path, edits[path], source_map) for path in sorted(edits))
    preamble = "".join(f"# {for_terminal(line)}".rstrip() + "\n" for line in comments)
    return preamble + diff.decode(errors="surrogateescape")


def _source_map(run: Run, paths: Iterable[str]) -> SourceMap:
    """A profile's map holds only in that library's checkout; the user's own always does."""
    settings, source_map = run.settings, run.source_map
    is_asked_for = settings.source_map or settings.source_line_offset
    is_checkout = source_map.prefixes and all(os.path.isfile(source_map.path(p)) for p in paths)
    return source_map if is_asked_for or is_checkout else SourceMap()


def _diff(run: Run, path: str, edits: Iterable[Edit], source_map: SourceMap) -> bytes:
    """The edits of an installed file, as a diff of its source."""
    installed, source = run.target.files[path].read_bytes(), source_map.path(path)
    old = b"".join(installed.splitlines(keepends=True)[source_map.line_offset :])
    # Installing may have added lines at the end too, which must not become a hunk's context.
    if source_map.line_offset and os.path.isfile(source):
        original = Path(source).read_bytes()
        old = original if old.startswith(original) else old
    moved = [replace(edit, line=source_map.line(edit.line)) for edit in edits]
    return unified_diff(source, old, apply_edits(old, moved))


def _summary(
    run: Run, offered: Sequence[Fix], trials: Trials, in_repository: bool
) -> Iterator[str]:
    if not offered:
        yield "No fix held up when the patched headers were compiled."
        return
    files = {fix.fault.path for fix in offered}
    configs = ", ".join(setup.name for setup in run.setups)
    yield f"Fixes: {len(offered)}. Files changed: {len(files)}."
    yield f"Headers that failed and now compile: {len(trials.mended)}."
    scope = "every selected header" if run.partial else "every header"
    yield f"Compiled again under {configs}, with {scope} that includes a changed file."
    where = "repository's root" if in_repository else "include root"
    yield f"Apply in the {where}, with `patch -p1` or `git apply`."


def _refusals(tried: Iterable[Fix], trials: Trials) -> Iterator[str]:
    if trials.refused:
        yield from ("", "Tried and left out:")
    for fix in sorted(tried, key=lambda fix: fix.fault):
        if fix.fault in trials.refused:
            yield f"  {fix.fault.path}: {fix.summary} ({trials.refused[fix.fault]})"


def _for_generators(fixes: Sequence[Fix]) -> Iterator[str]:
    paths = defaultdict(list)
    for fix in fixes:
        paths[fix.summary].append(fix.fault.path)
    if paths:
        yield from ("", "These headers are generated, so each fix belongs in its generator:")
    for summary, generated in paths.items():
        yield f"  {listing(generated, 1)}: {summary}"
