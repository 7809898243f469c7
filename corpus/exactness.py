"""Compares the fast engine with `--exact` on generated trees: `python -m corpus.exactness`."""

import math
import sys
import tempfile
from pathlib import Path
from random import Random
from unittest.mock import patch

import click

from corpus.generated import write_traps, write_tree
from headerlint.engine import Engine, EngineOptions, session
from headerlint.engine.plan.costs import Prices
from headerlint.model.facts import Outcome, Probe
from headerlint.model.setup import Origin, SearchDir, Setup
from headerlint.model.target import Target

EAGER = Prices(
    byte=1e-2,
    layer=1e-3,
    witness=0,
    reordering=0,
    broken_file=0,
    from_scratch=0,
    first_trials=0,
    trials=1e9,
    failures=math.inf,
)
"""Prices at which even a tiny tree shares all that it may."""


def bare(folder: Path, arguments: tuple[str, ...] = ()) -> tuple[Target, Setup]:
    """A target with no standard library. A subfolder `system` stands for the system's headers."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    files = {path.relative_to(folder).as_posix(): path for path in paths}
    files = {name: path for name, path in files.items() if not name.startswith("system/")}
    system = [SearchDir(path, Origin.SYSTEM, "system") for path in folder.glob("system")]
    headers = tuple(sorted(name for name in files if name.endswith(".h")))
    setup = Setup(
        name="bare",
        triple="x86_64-linux-gnu",
        stdlib="none",
        std="c++17",
        arguments=arguments,
        search=(SearchDir(folder, Origin.LIBRARY), *system),
    )
    return Target(name="t", folder=folder, roots=(folder,), files=files, headers=headers), setup


def differences(folder: Path, *, live: bool) -> list[str]:
    """The headers on whose verdict the two engines disagree."""
    target, setup = bare(folder)
    # The fast engine fills this, and the exact one compiles the same from scratch.
    twice: dict[str, Outcome] = {}

    def verdicts(*, exact: bool) -> dict[str, bool | None]:
        options = EngineOptions(jobs=2, use_cache=False, live_layers=live, exact=exact)
        # The canary would miss the standard library.
        with (
            Engine(target, options, prices=EAGER) as engine,
            patch.object(session, "check_toolchain"),
        ):
            facts = engine.record(setup, target.headers)
            if exact:
                probes = [
                    Probe(source=f"#include <{name}>\n" * 2, language=each.language)
                    for name, each in twice.items()
                ]
                twice.update(zip(list(twice), engine.compile(setup, probes), strict=True))
            twice.update(facts.twice)
        outcomes = {**facts.outcomes, **{f"{name} twice": each for name, each in twice.items()}}
        return {name: outcome.compiles for name, outcome in outcomes.items()}

    fast, exact = verdicts(exact=False), verdicts(exact=True)
    return [
        f"{name}: {fast[name]}, not {exact[name]}" for name in fast if fast[name] != exact[name]
    ]


@click.command()
@click.option("--seeds", default=200, show_default=True)
@click.option("--first", default=0, help="The first seed.")
def main(seeds: int, first: int) -> None:
    """Exits 1 if any verdict differs. Odd seeds use live layers."""
    wrong = 0
    for seed in range(first, first + seeds):
        for write in (write_tree, write_traps):
            with tempfile.TemporaryDirectory() as folder:
                write(Path(folder), Random(seed))
                for line in differences(Path(folder), live=bool(seed % 2)):
                    print(f"seed {seed}, {write.__name__}: {line}", flush=True)
                    wrong += 1
    print(f"{wrong} verdicts differ, over {seeds} seeds.")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
