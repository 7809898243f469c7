"""`--suggest-patch`: a unified diff of the mechanical fixes, each proved by a compile."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from headerlint.analysis.edits import unified_diff
from headerlint.analysis.fixes import Fix
from headerlint.checks.registry import propose_fixes
from headerlint.commands.patch.copy import Copy
from headerlint.commands.patch.trials import Trials, patched_files
from headerlint.context.config import config_contexts
from headerlint.context.run import Run
from headerlint.errors import HeaderlintError
from headerlint.model.report import Report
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
        comments = [*_summary(run, offered, trials), *_refusals(tried, trials), *comments]
        diff = b"".join(
            unified_diff(path, run.target.files[path].read_bytes(), data)
            for path, data in patched_files(run, offered).items()
        )
    preamble = "".join(f"# {for_terminal(line)}".rstrip() + "\n" for line in comments)
    return preamble + diff.decode(errors="surrogateescape")


def _summary(run: Run, offered: Sequence[Fix], trials: Trials) -> Iterator[str]:
    if not offered:
        yield "No fix held up when the patched headers were compiled."
        return
    files = {fix.fault.path for fix in offered}
    configs = ", ".join(setup.name for setup in run.setups)
    yield f"Fixes: {len(offered)}. Files changed: {len(files)}."
    yield f"Headers that failed and now compile: {len(trials.mended)}."
    scope = "every selected header" if run.partial else "every header"
    yield f"Compiled again under {configs}, with {scope} that includes a changed file."
    yield "Apply in the include root, with `patch -p1` or `git apply`."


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
    for summary, (first, *others) in paths.items():
        more = f" and {len(others)} more" if others else ""
        yield f"  {first}{more}: {summary}"
