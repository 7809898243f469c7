"""Compares `--compiler` with one plain compile for each header: `python -m corpus.compilers`."""

import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean

import click

import headerlint
from corpus.agreement import sample
from corpus.benchmark import SUBJECTS
from corpus.wheels import unpacked
from headerlint.checks.compile.compilers import fit_compilers
from headerlint.context.run import open_run
from headerlint.engine.run.limits import default_jobs
from headerlint.model.report import HeaderRow
from headerlint.model.setup import Language
from headerlint.settings import Settings


def plain(root: Path, compiler: str, rows: Sequence[HeaderRow]) -> dict[str, tuple[bool, float]]:
    """For each header, whether it compiles alone, and the CPU seconds that this took."""
    with open_run(root, Settings(compilers=(compiler,))) as run:
        [invocation], _ = fit_compilers(run)

    def compile_alone(row: HeaderRow) -> tuple[bool, float]:
        process = subprocess.Popen(
            invocation.check(Language(row.language)),
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert process.stdin
        with process.stdin:
            process.stdin.write(f"#include <{row.path}>\n".encode())
        _, process.returncode, usage = os.wait4(process.pid, 0)
        return process.returncode == 0, usage.ru_utime + usage.ru_stime

    with ThreadPoolExecutor(default_jobs()) as pool:
        return dict(zip((row.path for row in rows), pool.map(compile_alone, rows), strict=True))


def loop_cost(headers: Sequence[str], seconds: dict[str, float]) -> float:
    """Scales the sample up. The largest folder is estimated apart, as `sample` draws it apart."""
    folders = [header.rpartition("/")[0] for header in headers]
    largest = max(sorted(set(folders)), key=folders.count)
    strata = defaultdict(list)
    for header, folder in zip(headers, folders, strict=True):
        strata[folder == largest].append(header)
    return sum(
        len(stratum) * mean(seconds[header] for header in stratum if header in seconds)
        for stratum in strata.values()
    )


@click.command()
@click.argument("subject", type=click.Choice(list(SUBJECTS)))
@click.option("--compiler", default="g++", show_default=True, help="A GCC or a clang.")
@click.option("--sample", "count", type=click.IntRange(2), default=300, show_default=True)
def main(subject: str, compiler: str, count: int) -> None:
    """Checks the whole of SUBJECT, then a seeded sample alone. Exits 1 if any verdict differs."""
    root = unpacked(SUBJECTS[subject].wheel) / SUBJECTS[subject].include
    report = headerlint.check(root, Settings(compilers=(compiler,)))
    sys.exit(not compare(root, compiler, count, report))


def compare(root: Path, compiler: str, count: int, report: headerlint.Report) -> bool:
    [batched] = report.compilers
    accepted = [row for row in report.headers if row.compiles]
    rows = accepted if count >= len(accepted) else sample(accepted, count)
    rows += (row for row in accepted if row.path in batched.failed and row not in rows)
    alone = plain(root, compiler, rows)
    differing = [path for path, (passes, _) in alone.items() if passes == (path in batched.failed)]
    for path in differing:
        print(f"{path}: {'compiles' if alone[path][0] else 'fails'} only alone")
    cost = loop_cost([row.path for row in accepted], {p: each[1] for p, each in alone.items()})
    print(f"{len(rows) - len(differing)} of {len(rows)} agree; {len(batched.failed)} fail.")
    print(f"A loop over all {len(accepted):,} would take about {cost:,.0f} CPU seconds.")
    return report.complete and not differing


if __name__ == "__main__":
    main()
