"""Chooses which of the planned nodes are worth building, and on top of which.

libclang crashes on a chain of more than five precompiled headers (llvm-project#131448), while a
plan may be three times as deep. So a node may be left out, with its headers and children moving
down to the layer below, or be built from scratch to start a new chain.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from headerlint.engine.costs import Prices
from headerlint.engine.plan import Branch, Member, Node
from headerlint.engine.scan import Scan
from headerlint.engine.workshop import Layer
from headerlint.frontend.scanner import Visit

LONGEST_CHAIN = 5


@dataclass(eq=False)
class Stage:
    """A node that is built, with the headers to check on it and the stages on top of it."""

    node: Node
    base: "Stage | None" = None
    layers: tuple[Layer, ...] = ()
    items: list[Visit] = field(default_factory=list)
    """What its own layer includes."""
    staying: list[Member] = field(default_factory=list)
    children: "list[Stage]" = field(default_factory=list)

    def everyone(self) -> list[Member]:
        return self.staying + [member for child in self.children for member in child.everyone()]


class Layering:
    def __init__(self, scan: Scan, prices: Prices, seconds: Callable[[int], float]) -> None:
        self._scan = scan
        self._prices = prices
        self._seconds = seconds

    def arrange(
        self, plan: Branch, start: Stage, ground: Stage
    ) -> tuple[list[Member], list[Stage]]:
        """The headers to check on `start`, which is built, and the stages to build next."""
        prices = self._prices
        weight = cache(lambda node: self._seconds(node.readings))

        @cache
        def best(branch: Branch, base: Node, depth: int) -> tuple[float, Node | None]:
            """The least cost of a branch, and the node to build it on; None to leave it out."""
            choices = [(on(branch, base, depth), None)]
            bases = {ground.node: 0} | ({base: depth} if depth < LONGEST_CHAIN else {})
            for below, below_depth in bases.items():
                build = (weight(branch.node) - weight(below)) * (1 + prices.saving) + prices.layer
                choices.append((build + on(branch, branch.node, below_depth + 1), below))  # type: ignore[arg-type]
            return min(choices, key=lambda choice: choice[0])

        def on(branch: Branch, base: Node, depth: int) -> float:
            own = (weight(branch.node) - weight(base)) * len(branch.staying)
            return float(own + sum(best(child, base, depth)[0] for child in branch.children))

        top = Stage(start.node, start.base, start.layers)
        fresh: list[Stage] = []

        def settle(branch: Branch, stage: Stage) -> None:
            stage.staying += branch.staying
            for child in branch.children:
                below = best(child, stage.node, len(stage.layers))[1]
                if below is None:
                    settle(child, stage)
                    continue
                base = ground if below is not stage.node else start if stage is top else stage
                if (built := self._stage(child.node, base)) is None:
                    settle(child, stage)
                    continue
                (stage.children if base is stage else fresh).append(built)
                settle(child, built)

        settle(plan, top)
        return top.staying, fresh

    def _stage(self, node: Node, base: Stage) -> Stage | None:
        items: list[Visit] = []
        between: Node | None = node
        while between and between is not base.node:
            items[:0] = between.items
            between = between.parent
        main = self._scan.sources.main_file(item.source for item in items)
        if main is None or main.text is None:
            return None
        # A layer that declares something by a macro's name hides that macro of the layers below it
        # (llvm-project#32040), unless it changes the macro too.
        names = self._scan.scanner.layout.surviving_names(base.node.state) if base.layers else []
        renewals = "".join(f'#pragma push_macro("{n}")\n#pragma pop_macro("{n}")\n' for n in names)
        layer = Layer(secrets.token_hex(6), main.text + renewals)
        return Stage(node, base, (*base.layers, layer), items)
