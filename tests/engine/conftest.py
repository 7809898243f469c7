"""The engine on trees that need no standard header, priced so that it shares all it may."""

from dataclasses import dataclass, field

import pytest

from corpus.exactness import EAGER, bare
from headerlint.engine import Engine, EngineOptions, session
from headerlint.engine.run.cross_check import CrossCheck
from headerlint.engine.run.rounds import Rounds
from headerlint.engine.run.workers import Workers
from headerlint.frontend.forkserver.builds import known_build


@dataclass
class Work:
    """What the compilers were asked to do."""

    layers: list = field(default_factory=list)
    shared: list = field(default_factory=list)
    plain: list = field(default_factory=list)
    trials: list = field(default_factory=list)
    """The cross-check's parses of many headers."""

    @property
    def compiled(self):
        return sorted(source[10:-2] for source in self.shared + self.plain)

    def clear(self):
        self.layers, self.shared, self.plain, self.trials = [], [], [], []


@pytest.fixture
def work(monkeypatch):
    seen = Work()
    run = Workers.run

    def watched(self, job):
        sources = [unit.source for unit in job.request.units]
        (seen.shared if job.layers else seen.plain).extend(sources)
        for layer in job.layers[-1:] if not sources else ():
            seen.layers.append(layer)
            seen.shared.extend([layer.unit.source] if layer.unit.own_file else ())
        return run(self, job)

    def tried(self, trials):
        before = len(seen.plain)
        outcomes = try_all(self, trials)
        seen.trials += seen.plain[before:]
        del seen.plain[before:]
        return outcomes

    try_all = CrossCheck._compile
    monkeypatch.setattr(CrossCheck, "_compile", tried)
    monkeypatch.setattr(Workers, "run", watched)
    return seen


@pytest.fixture(params=[True, False], ids=["live", "saved"])
def live(request):
    """Runs a test on each kind of layer."""
    if request.param and not known_build(None):
        pytest.skip("this build of libclang has no live layers")
    return request.param


@pytest.fixture
def record(monkeypatch, request):
    """`record(folder, only=None, arguments=(), **options)` gives the Facts.

    A subfolder `system` stands for the system's headers.
    """
    monkeypatch.setattr(session, "check_toolchain", lambda *_: None)
    live = "live" not in request.fixturenames or request.getfixturevalue("live")

    def run(folder, only=None, arguments=(), prices=EAGER, progress=None, **options):
        target, setup = bare(folder, arguments)
        options = EngineOptions(**{"jobs": 2, "use_cache": False, "live_layers": live, **options})
        with Engine(target, options, progress or (lambda *_: None), prices) as engine:
            return engine.record(setup, only or target.headers)

    return run


@pytest.fixture
def always_shared(monkeypatch):
    """Has a whole run share its parses, though it is small enough to do without."""
    monkeypatch.setattr(Rounds, "_affordable", lambda *_: ())
