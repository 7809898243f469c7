"""Chooses which of the planned nodes are worth building, and on top of which.

A saved layer costs time to write, so a node may be left out, with its headers and children moving
down to the layer below. Live layers are built as they were planned.
"""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache

from headerlint.engine.plan.costs import Prices
from headerlint.engine.plan.errors import FaultKey
from headerlint.engine.plan.planner import Candidate, PlanNode, Subtree
from headerlint.engine.run.jobs import Layer
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit
from headerlint.engine.scan.sources import Source
from headerlint.frontend.protocol import Unit
from headerlint.model.bits import without

# Each live layer adds one to the depth of includes, which clang limits to 200.
_LONGEST_CHAIN = 60


@dataclass(eq=False)
class BuildStage:
    """A node that is built, with the headers to check on it and the stages on top of it."""

    node: PlanNode
    base: "BuildStage | None" = None
    layers: tuple[Layer, ...] = ()
    items: list[Visit] = field(default_factory=list)
    """What its own layer includes."""
    owner: Candidate | None = None
    """The header whose own check is this layer, if any."""
    staying: list[Candidate] = field(default_factory=list)
    children: "list[BuildStage]" = field(default_factory=list)
    faults: set[FaultKey] = field(default_factory=set)
    """The errors that it holds, once it is built."""

    def __str__(self) -> str:
        chain = "/".join(layer.name for layer in self.layers)
        includes = [item.source.name for item in self.items]
        return f"layer {chain} of {includes}, for {len(self.everyone())} headers"

    @property
    def added(self) -> int:
        """The readings that it holds beyond those of its base."""
        return without(self.node.readings, self.base.node.readings if self.base else 0)

    def chain(self) -> "list[BuildStage]":
        return [self, *self.base.chain()] if self.base else [self]

    def everyone(self) -> list[Candidate]:
        above = [member for child in self.children for member in child.everyone()]
        return [*filter(None, [self.owner]), *self.staying, *above]


class Layering:
    def __init__(
        self,
        scan: Scan,
        prices: Prices,
        seconds: Callable[[int], float],
        unit_for: Callable[[Candidate], Unit],
    ) -> None:
        self._scan = scan
        self._prices = prices
        self._seconds = seconds
        self._unit_for = unit_for

    def arrange(
        self, plan: Subtree, start: BuildStage, ground: BuildStage
    ) -> tuple[list[Candidate], list[BuildStage]]:
        """The headers to check on `start`, which is built, and the stages to build next."""
        prices = self._prices
        weight = cache(lambda node: self._seconds(node.readings))

        @cache
        def best(branch: Subtree, base: PlanNode, depth: int) -> tuple[float, PlanNode | None]:
            """The least cost of a branch, and the node to build it on; None to leave it out."""
            if prices.live:
                return 0, base if depth < _LONGEST_CHAIN else None
            choices = [(on(branch, base, depth), None)]
            bases = {ground.node: 0} | ({base: depth} if depth < _LONGEST_CHAIN else {})
            for below, below_depth in bases.items():
                build = (weight(branch.node) - weight(below)) * (1 + prices.saving) + prices.layer
                choices.append((build + on(branch, branch.node, below_depth + 1), below))  # type: ignore[arg-type]
            return min(choices, key=lambda choice: choice[0])

        def on(branch: Subtree, base: PlanNode, depth: int) -> float:
            own = (weight(branch.node) - weight(base)) * len(branch.staying)
            return float(own + sum(best(child, base, depth)[0] for child in branch.children))

        top = BuildStage(start.node, start.base, start.layers)
        fresh: list[BuildStage] = []

        def settle(branch: Subtree, stage: BuildStage) -> None:
            stage.staying += branch.staying
            for child in branch.children:
                below = best(child, stage.node, len(stage.layers))[1]
                base = ground if below is not stage.node else start if stage is top else stage
                built = self._stage(child.node, base) if below else None
                if child.node.owner and not (built and built.owner):
                    stage.staying.append(child.node.owner)
                if built is None:
                    settle(child, stage)
                    continue
                (stage.children if base is stage else fresh).append(built)
                settle(child, built)

        settle(plan, top)
        return top.staying, fresh

    def _stage(self, node: PlanNode, base: BuildStage) -> BuildStage | None:
        if node.owner and node.parent is base.node:
            layer = Layer(secrets.token_hex(6), self._unit_for(node.owner))
            return BuildStage(node, base, (*base.layers, layer), node.items, node.owner)
        items: list[Visit] = []
        between: PlanNode | None = node
        while between and between is not base.node:
            items[:0] = between.items
            between = between.parent
        main = self._scan.sources.main_file(_included(items))
        if main is None or main.text is None:
            return None
        layer = Layer(secrets.token_hex(6), Unit(main.text))
        return BuildStage(node, base, (*base.layers, layer), items)


def _included(items: list[Visit]) -> Iterator[Source]:
    for item in items:
        if item.source.text is None:
            yield item.source
        else:
            yield from (source for source, _ in item.leading if source)
