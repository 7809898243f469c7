"""Marks the findings that a baseline knows, and adds notices if the baseline needs updating."""

from collections.abc import Iterator
from dataclasses import replace

from headerlint.checks.baseline.changes import no_longer_reported
from headerlint.gate.baseline import Baseline, Entry
from headerlint.gate.matching import Comparison
from headerlint.gate.scope import RunScope
from headerlint.model.report import Description, Notice, Report, Status
from headerlint.model.wording import count, listing
from headerlint.triage.severity import as_stale


def apply_baseline(baseline: Baseline, scope: RunScope, *, with_stale: bool = True) -> Report:
    comparison = Comparison(baseline, scope)
    messages = list(_mismatches(baseline, scope, comparison))
    inventories = [baseline.inventories[config] for config in comparison.upgrades]
    if changed := [r for r in scope.report.rules if any(i.is_revised(r) for i in inventories)]:
        messages.append(
            f"The baseline is older than {count(len(changed), 'rule')} ({listing(changed)}), so "
            "it is matched loosely there. Write it again with --write-baseline for the strictest "
            "gate."
        )
    with_stale = with_stale and not scope.report.quick
    stale = as_stale((_as_gone(e), e.severity) for e in comparison.stale()) if with_stale else ()
    if stale:
        messages.append(
            f"{count(len(stale), 'entry', 'entries')} of the baseline "
            f"{'is' if len(stale) == 1 else 'are'} stale: the fault is gone, and could come "
            "back unnoticed. Run with --prune-baseline to remove stale entries."
        )
    elif with_stale and (mended := _mended(baseline, scope, comparison)):
        messages.append(
            f"The baseline would let {count(len(mended), 'clean header')} fail "
            f"({listing(sorted(mended))}). Run with --prune-baseline to tighten it."
        )
    notices = (*scope.report.notices, *(Notice(message=message) for message in messages))
    return replace(scope.report, findings=comparison.marked(), stale=stale, notices=notices)


def _mismatches(baseline: Baseline, scope: RunScope, comparison: Comparison) -> Iterator[str]:
    written = {platform.name: platform for platform in baseline.configs}
    for name in sorted(comparison.mismatched()):
        was, now = written[name], scope.platforms[name]
        advice = (
            f"Pass --stdlib {was.stdlib}, or write the baseline anew."
            if was.target == now.target
            else "Keep one baseline for each platform."
        )
        yield (
            f"Mismatch with the baseline: it was written for {was}, and {name} is now "
            f"{now}. Findings may differ for that reason alone. {advice}"
        )
    same = (written.keys() & scope.platforms.keys()) - comparison.mismatched()
    for before, after in sorted({(written[n].releases, scope.platforms[n].releases) for n in same}):
        if before and after and before != after:
            yield (
                f"The baseline was written with {before}, and this run has {after}. Findings may "
                "differ for that reason alone."
            )
    if unknown := scope.platforms.keys() - written.keys():
        configs = listing(sorted(unknown))
        yield f"The baseline was not written under {configs}, so it knows no failure there."


def _mended(baseline: Baseline, scope: RunScope, comparison: Comparison) -> set[str]:
    if not scope.report.complete:
        return set()
    return {
        header
        for config in scope.platforms.keys() - comparison.mismatched()
        for header in scope.having(Status.CLEAN, config)
        if baseline.allows(header, config)
    }


def _as_gone(entry: Entry) -> Description:
    path = entry.path or next(iter(entry.affected), "")
    return no_longer_reported(
        entry.rule, entry.subject, path, grouped=entry.grouped, configs=(entry.config,)
    )
