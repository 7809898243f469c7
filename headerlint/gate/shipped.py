"""Holds the headers that a baseline lists against those that a release ships."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from headerlint.catalog.rules import Trait, has_trait
from headerlint.context.regression import CompileResult, Losses
from headerlint.gate.baseline import Baseline
from headerlint.gate.patterns import Patterns
from headerlint.gate.scope import RunScope
from headerlint.model.globs import matches
from headerlint.model.report import Status

_STATUSES = {CompileResult.FRAGMENT: Status.FRAGMENT, CompileResult.BROKEN: Status.FAILED}


def for_release(baseline: Baseline, scope: RunScope) -> Baseline:
    """The baseline with each new, hand-written header kept out of the families that fail."""
    exceptions = dict(baseline.exceptions)
    for config, inventory in baseline.inventories.items():
        if inventory.whole and (globs := baseline.globs(config)):
            family, unnamed = Patterns(globs), scope.selected - baseline.named(config)
            strangers = {h for h in unnamed if h in family and not scope.is_generated(h)}
            exceptions[config] = exceptions.get(config, frozenset()) | strangers
    return replace(baseline, exceptions=exceptions)


def find_losses(baseline: Baseline, scope: RunScope, is_lost: Callable[[str], bool]) -> Losses:
    """What the release lacks. `is_lost` tells a header that is selected and in no form shipped."""
    headers: dict[str, set[Status]] = defaultdict(set)
    families, earlier = {}, set()
    for config in scope.platforms.keys() & baseline.inventories.keys():
        inventory = baseline.inventories[config]
        # Neither a vendor's baseline nor one of the first version says what was shipped.
        if not (inventory.headers or inventory.whole):
            continue
        named = baseline.named(config)
        gone = named - scope.shipped
        earlier |= named
        for path in filter(is_lost, gone):
            if result := baseline.result(path, config):
                headers[path].add(_STATUSES.get(result, Status.CLEAN))
        for glob, size in inventory.sizes.items():
            # A header that is lost by name is reported by name.
            left = sum(matches(path, (glob,)) for path in (*scope.shipped, *gone))
            if left < size and scope.selects(glob):
                families[glob] = size, left
    if headers:
        earlier.update(h for h in scope.shipped for c in scope.platforms if baseline.result(h, c))
    lacking = (entry for entry in baseline.entries if has_trait(entry.rule, Trait.OWN_MISSING_FILE))
    unusable = {path for entry in lacking for path in entry.affected}
    return Losses(headers=headers, families=families, unusable=unusable, earlier=earlier)
