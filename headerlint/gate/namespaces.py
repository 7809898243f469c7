"""Follows a baseline's names from one version of an inline namespace to the next."""

import re
from dataclasses import replace

from headerlint.gate.baseline import Baseline, names_of
from headerlint.gate.scope import RunScope

_VERSIONED = re.compile(r"\b(?=\w*\d)\w+(?=::)")
_VERSION = re.compile(r"\d+(?:_\d+)*")


def with_current_versions(baseline: Baseline, scope: RunScope) -> Baseline:
    """The baseline with `acme::v2::f` for `acme::v1::f`, if the library no longer has a `v1`."""
    now = {
        (finding.rule, name): finding.path
        for finding in scope.report.findings
        for name in (finding.subject, *names_of(finding))
    }
    known = {(e.rule, name) for e in baseline.entries for name in (e.subject, *e.members)}
    in_use = {word for _, name in now for word in _VERSIONED.findall(name)}
    fresh = {(rule, _masked(name)): name for rule, name in sorted(now.keys() - known)}

    def current(rule: str, name: str) -> str:
        successor = fresh.get((rule, _masked(name)))
        if successor is None:
            return name
        gone = set(_VERSIONED.findall(name)).difference(_VERSIONED.findall(successor))
        # `Vec2` and `Vec3` are two classes, and so are two namespaces that stand side by side.
        words = set(re.findall(r"\w+", scope.text(now[rule, successor])))
        return successor if gone.isdisjoint(in_use | words) else name

    entries = (
        replace(
            entry,
            subject=current(entry.rule, entry.subject),
            members=tuple(current(entry.rule, member) for member in entry.members),
        )
        for entry in baseline.entries
    )
    return replace(baseline, entries=tuple(entries)) if fresh else baseline


def _masked(name: str) -> str:
    return _VERSIONED.sub(lambda qualifier: _VERSION.sub("#", qualifier[0]), name)
