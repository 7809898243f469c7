"""Measures what `--quick` finds on a real wheel: `python -m corpus.quick`."""

import random
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from pathlib import Path

import click

import headerlint
from corpus.benchmark import SEED, SUBJECTS
from corpus.wheels import unpacked
from headerlint.context.regression import CompileResult
from headerlint.context.run import open_run
from headerlint.gate.baseline_file import read_baseline
from headerlint.model.report import Report
from headerlint.model.setup import Language
from headerlint.settings import Settings

_PLANTED = 20
_NEW_HEADER = "planted_elsewhere.h"
_GUARD = re.compile(rb"#pragma once.*\n|#ifndef (\w+)\s+#define \1\b.*\n")
_FAULTS = {
    # Another header declares it, so a pass that shared names would hide this.
    "a lost include": "PlantedElsewhere planted_value();",
    "a CUDA name": "cudaStream_t planted_stream();",
    "a missing file": '#include "planted_nowhere.h"',
    "a syntax error": "int planted_call(;",
}


def failing(report: Report) -> set[str]:
    return {row.path for row in report.headers if row.compiles is False}


def rounds(root: Path, clean: Sequence[str], cores: Sequence[str]) -> Iterator[list[str]]:
    """Seeded headers to break, in groups of which none includes another. A core one goes alone."""
    chosen = random.Random(SEED).sample(sorted(set(clean) - set(cores)), _PLANTED - len(cores))
    with open_run(root, Settings()) as run:
        paths = {header: str(run.target.files[header]) for header in chosen}
        scan = run.engine.scan(run.setups[0], Language.CXX, list(paths.values()))

    def reads(header: str, other: str) -> bool:
        visit = scan.alone(scan.roots[paths[header]])
        return visit is not None and bool(visit.readings & scan.readings_named(other))

    while chosen:
        group: list[str] = []
        for header in chosen:
            group += [] if any(reads(header, o) or reads(o, header) for o in group) else [header]
        chosen = [header for header in chosen if header not in group]
        yield group
    yield from ([core] for core in cores)


def with_faults(root: Path, faults: Mapping[str, str], baseline: Path) -> Report:
    """A cold quick run, with a fault inside the include guard of each header."""
    texts = {header: (root / header).read_bytes() for header in faults}
    for header, fault in faults.items():
        guard = _GUARD.search(texts[header])
        at = guard.end() if guard else 0
        line = f"{_FAULTS[fault]}\n".encode()
        (root / header).write_bytes(texts[header][:at] + line + texts[header][at:])
    try:
        return headerlint.check(root, Settings(quick=True, cache=False, baseline=baseline))
    finally:
        for header, text in texts.items():
            (root / header).write_bytes(text)


@click.command()
@click.argument("name", type=click.Choice(list(SUBJECTS)))
@click.option("--core", "cores", multiple=True, help="A further core header to break.")
def main(name: str, cores: tuple[str, ...]) -> None:
    """Compares a quick run's failures with a default run's, then plants seeded faults.

    Exits 1 if it has a false failure, finds under 99% of the true ones, or passes a planted fault.
    """
    subject = SUBJECTS[name]
    with tempfile.TemporaryDirectory() as scratch:
        original, baseline = unpacked(subject.wheel) / subject.include, Path(scratch, "known.json")
        report = headerlint.check(original, Settings(write_baseline=baseline))
        true = failing(report)
        found = failing(headerlint.check(original, Settings(quick=True, cache=False)))
        click.echo(f"found {len(found & true)} of {len(true)}; false: {sorted(found - true)}")
        click.echo(f"missed: {sorted(true - found)}")
        no_binaries = shutil.ignore_patterns("*.so", "*.so.*", "*.py", "*.a")
        copy = shutil.copytree(unpacked(subject.wheel), Path(scratch, "w"), ignore=no_binaries)
        root, known, config = (
            copy / subject.include,
            read_baseline(baseline),
            report.configs[0].name,
        )
        (root / _NEW_HEADER).write_text("#pragma once\nstruct PlantedElsewhere {};\n")
        paths = [row.path for row in report.headers]
        clean = [path for path in paths if known.result(path, config) is CompileResult.CLEAN]
        kinds, passed = cycle(_FAULTS), 0
        for group in rounds(root, clean, (subject.core, *cores)):
            faults = dict(zip(group, kinds, strict=False))
            new = with_faults(root, faults, baseline).failing
            for header, fault in faults.items():
                rules = sorted({finding.rule for finding in new if header in finding.affected})
                click.echo(f"{header}, {fault}: {', '.join(rules) or 'PASSED'}")
                passed += not rules
    sys.exit(bool(passed or found - true or len(found) < 0.99 * len(true)))


if __name__ == "__main__":
    main()
