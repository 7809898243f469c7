"""The layers that exist, and which of them to drop."""

import threading
from collections import Counter

from headerlint.engine.plan.layering import BuildStage

_MOST_KEPT = 100


class LayerPool:
    """Finished layers are kept while there is room, since a later round may use them."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._lock = threading.Lock()
        self._bytes: dict[BuildStage, int] = {}
        self._users: Counter[BuildStage] = Counter()
        self._served: Counter[BuildStage] = Counter()
        self._dropped: list[str] = []

    @property
    def stages(self) -> list[BuildStage]:
        with self._lock:
            return list(self._bytes)

    @property
    def overfull(self) -> bool:
        with self._lock:
            return sum(self._bytes.values()) > self._room

    def add(self, stage: BuildStage, size: int) -> None:
        with self._lock:
            self._bytes[stage] = max(size, self._room // _MOST_KEPT)

    def drop(self, stage: BuildStage) -> None:
        with self._lock:
            self._dropped.append(stage.layers[-1].name)

    def dropped(self, *, forget: bool) -> tuple[str, ...]:
        with self._lock:
            names = tuple(self._dropped)
            if forget:
                self._dropped.clear()
            return names

    def claim(self, stage: BuildStage) -> None:
        """Keeps a layer, and those below it, from being dropped until one task releases it."""
        with self._lock:
            self._users.update(stage.chain())
            self._served.update(stage.chain())

    def release(self, stage: BuildStage) -> None:
        with self._lock:
            self._users.subtract(stage.chain())
            excess = sum(self._bytes.values()) - self._room
            idle = [each for each in self._bytes if not self._users[each]] if excess > 0 else []
            # A layer has served more tasks than any on top of it, so those go first.
            for each in sorted(idle, key=lambda each: (self._served[each], -len(each.layers))):
                if excess > 0:
                    excess -= self._bytes.pop(each)
                    self._dropped.append(each.layers[-1].name)
