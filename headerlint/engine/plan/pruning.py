"""Takes out of a plan the witnesses that no verdict will rely on.

A header is planned with a witness for each include that it might preload. It needs only those up to
the last include that its layer does hold.
"""

from collections.abc import Callable, Iterable, Iterator

from headerlint.engine.plan.planner import Candidate, PlanNode, Subtree
from headerlint.engine.scan.sources import Source
from headerlint.model.graph import reachable


def pruned(
    plan: Subtree,
    wanted: Iterable[Source],
    relies_on: Callable[[Candidate, PlanNode], Iterable[Source]],
) -> Subtree:
    places = {member.visit.source: (member, node) for member, node in _places(plan)}
    needed = reachable(wanted, lambda each: relies_on(*places[each]) if each in places else ())
    return _keeping(plan, needed)


def _places(branch: Subtree) -> Iterator[tuple[Candidate, PlanNode]]:
    """Each header with the node that it is checked on."""
    yield from ((member, branch.node) for member in branch.staying)
    for child in branch.children:
        if child.node.owner:
            yield child.node.owner, branch.node
        yield from _places(child)


def _keeping(branch: Subtree, needed: set[Source]) -> Subtree:
    kept = Subtree(branch.node, [m for m in branch.staying if m.visit.source in needed], [])
    for child in (_keeping(child, needed) for child in branch.children):
        owner = child.node.owner
        if child.staying or child.children:
            kept.children.append(child)
            if owner and owner.visit.source not in needed:
                # Its text still makes the layer, but its own witnesses may be gone.
                child.node.owner = None
        elif owner and owner.visit.source in needed:
            kept.staying.append(owner)
    return kept
