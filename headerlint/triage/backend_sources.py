"""A source that is built only with a backend, such as a `.cu` file, may include its headers."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from headerlint.checks.vendor.context import Sources
from headerlint.context.target_context import TargetContext
from headerlint.model.report import Finding, Notice, Place
from headerlint.model.wording import listing


def without_own_backends(
    findings: Iterable[Finding], sources: Sources
) -> tuple[list[Finding], list[Notice]]:
    """The findings without their uses in a backend's own sources, and a notice that names those."""
    owners = _owners(sources)
    kept, excused = [], set()
    for finding in findings:
        left = [p for p in finding.used_at if finding.backend not in owners.get(p, ())]
        excused |= {place.path for place in finding.used_at if place not in left}
        if left or not finding.used_at:
            kept.append(with_uses(finding, left, sources.project.line))
    message = "These sources are named for a backend, and so may include its headers"
    return kept, [Notice(message=f"{message}: {listing(sorted(excused))}.")] if excused else []


def with_uses(finding: Finding, left: Sequence[Place], text: Callable[[str, int], str]) -> Finding:
    """The finding with only these uses. If it stood at another, it moves to the first of them."""
    if Place(finding.path, finding.line) in set(finding.used_at).difference(left):
        path, line = left[0].path, left[0].line
        finding = replace(finding, path=path, line=line, column=0, source=text(path, line))
    return replace(finding, used_at=tuple(left))


def _owners(sources: Sources) -> Mapping[Place, frozenset[str]]:
    """For each include line, the backends that every unit which meets it belongs to."""
    owners: dict[Place, frozenset[str]] = {}
    for trace in sources.traces:
        own = frozenset(_backends(sources.project.name(trace.unit.file) or "", sources.run.context))
        for place in filter(None, (step.place for step in trace.steps)):
            owners[place] = owners.get(place, own) & own
    return owners


def _backends(path: str, context: TargetContext) -> Iterator[str]:
    for backend in context.backends.values():
        is_named = backend.is_marked(path) and not backend.is_vague(path)
        if is_named or path.endswith(backend.suffixes):
            yield from (backend.name, *backend.uses)
