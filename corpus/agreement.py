"""Compares the fast engine's verdicts with a reference: `python -m corpus.agreement`."""

import random
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

import headerlint
from corpus.benchmark import SEED, SUBJECTS
from corpus.wheels import unpacked
from headerlint.context.run import open_run
from headerlint.engine.run.limits import default_jobs
from headerlint.model.report import HeaderRow
from headerlint.model.setup import Language
from headerlint.settings import Settings
from headerlint.toolchain.driver import clang_command


def sample(rows: Sequence[HeaderRow], count: int) -> list[HeaderRow]:
    """Half from outside the largest folder, which in torch holds only generated headers."""
    folders = [row.path.rpartition("/")[0] for row in rows]
    largest = max(sorted(set(folders)), key=folders.count)
    inside = [row for row, folder in zip(rows, folders, strict=True) if folder == largest]
    outside = [row for row, folder in zip(rows, folders, strict=True) if folder != largest]
    rng = random.Random(SEED)
    chosen = rng.sample(inside, min(len(inside), count // 2))
    return chosen + rng.sample(outside, min(len(outside), count - len(chosen)))


def plain(root: Path, rows: Sequence[HeaderRow]) -> dict[str, bool | None]:
    with open_run(root, Settings()) as run:
        [setup] = run.setups

    def compiles(row: HeaderRow) -> bool:
        command = clang_command(setup, root / row.path, Language(row.language))
        return subprocess.run(command, capture_output=True).returncode == 0

    with ThreadPoolExecutor(default_jobs()) as pool:
        return dict(zip((row.path for row in rows), pool.map(compiles, rows), strict=True))


def exact(root: Path, rows: Sequence[HeaderRow]) -> dict[str, bool | None]:
    report = headerlint.check(root, Settings(), exact=True, only=[row.path for row in rows])
    return {row.path: row.compiles for row in report.headers}


@click.command()
@click.argument("subject", type=click.Choice(list(SUBJECTS)))
@click.option("--reference", type=click.Choice(["exact", "clang"]), default="exact")
@click.option("--sample", "count", default=1000, show_default=True)
def main(subject: str, reference: str, count: int) -> None:
    """Checks the whole of SUBJECT, then a seeded sample again. Exits 1 if any verdict differs."""
    root = unpacked(SUBJECTS[subject].wheel) / SUBJECTS[subject].include
    rows = sample(headerlint.check(root, Settings()).headers, count)
    expected = (exact if reference == "exact" else plain)(root, rows)
    differing = [row for row in rows if row.compiles is None or row.compiles != expected[row.path]]
    for row in differing:
        print(f"{row.path}: fast {row.compiles}, {reference} {expected[row.path]}")
    failing = sum(row.compiles is False for row in rows)
    print(f"{len(rows) - len(differing)} of {len(rows)} agree; {failing} of them do not compile.")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
