"""Scores first runs on the real libraries of `libraries.toml`: `python -m corpus.libraries`."""

import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import click

import headerlint
from corpus.wheels import folder
from headerlint.catalog.tables import read_table, read_toml
from headerlint.errors import suggest
from headerlint.model.report import Finding, Report, Severity
from headerlint.settings import Settings


class Registry(StrEnum):
    DEBIAN = "debian"
    CONDA = "conda"
    PYPI = "pypi"


@dataclass(frozen=True, kw_only=True)
class Fault:
    path: str
    word: str = ""

    def is_shown_by(self, finding: Finding) -> bool:
        places = (finding.path, *finding.affected)
        return any(place.endswith(self.path) for place in places) and self.word in repr(finding)


@dataclass(frozen=True, kw_only=True)
class Library:
    name: str
    source: Registry = Registry.DEBIAN
    packages: tuple[str, ...]
    with_dependencies: bool = False
    """For conda, which can install them."""
    only: tuple[str, ...] = ()
    quick: bool = False
    faults: tuple[Fault, ...] = ()


@dataclass(frozen=True)
class Score:
    true: list[Finding]
    stray: list[Finding]
    """The errors that show no listed fault."""
    warnings: list[Finding]
    missed: list[Fault]


def load_libraries() -> dict[str, Library]:
    path = Path(__file__).with_name("libraries.toml")
    tables = read_toml(path).items()
    return {
        name: read_table(Library, table, str(path), at=name, name=name) for name, table in tables
    }


def fetch(library: Library) -> Path:
    """The target to check, downloaded unless it is there already."""
    home = folder() / "libraries" / library.name
    # A conda environment cannot be moved into place, so a file marks it as whole.
    if not (home / "done").exists():
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir(parents=True)
        for command in _commands(library, home):
            done = subprocess.run(command, cwd=home, capture_output=True, text=True)
            if done.returncode:
                raise click.ClickException(f"`{' '.join(command)}` failed: {done.stderr}")
        (home / "done").touch()
    if library.source is Registry.PYPI:
        return next(home.glob("*.whl"))
    return home / ("tree/usr" if library.source is Registry.DEBIAN else "tree")


def _commands(library: Library, work: Path) -> Iterator[list[str]]:
    """Each runs before the next is asked for."""
    if library.source is Registry.PYPI:
        yield [sys.executable, "-m", "pip", "download", "--no-deps", *library.packages]
    elif library.source is Registry.CONDA:
        alone = [] if library.with_dependencies else ["--no-deps"]
        create = ["micromamba", "create", "--yes", "--channel", "conda-forge", *alone]
        yield [*create, "--prefix", str(work / "tree"), *library.packages]
    else:
        yield ["apt-get", "download", *library.packages]
        yield from (["dpkg-deb", "--extract", each.name, "tree"] for each in work.glob("*.deb"))


def score(report: Report, faults: Sequence[Fault]) -> Score:
    errors = [each for each in report.findings if each.severity is Severity.ERROR]
    warnings = [each for each in report.findings if each.severity is Severity.WARNING]
    true = [each for each in errors if any(fault.is_shown_by(each) for fault in faults)]
    missed = [fault for fault in faults if not any(map(fault.is_shown_by, (*true, *warnings)))]
    return Score(true, [each for each in errors if each not in true], warnings, missed)


@click.command()
@click.argument("names", nargs=-1)
@click.option("--quick", is_flag=True, help="Only the libraries that CI runs.")
def main(names: tuple[str, ...], quick: bool) -> None:
    """Checks the libraries NAMES, or all. Exits 1 on a stray error or a missed fault."""
    libraries = load_libraries()
    for name in set(names) - libraries.keys():
        raise click.UsageError(f"There is no library '{name}'. {suggest(name, libraries)}")
    chosen = [libraries[name] for name in names or libraries if libraries[name].quick or not quick]
    scores = []
    for library in chosen:
        report = headerlint.check(fetch(library), Settings(only=library.only))
        scores.append(result := score(report, library.faults))
        click.echo(_line(library.name, [result], len(library.faults)))
        for finding in result.stray:
            click.echo(f"    stray: {finding.path}:{finding.line} {finding.rule} {finding.message}")
        for fault in result.missed:
            click.echo(f"    missed: {fault.path} {fault.word}")
    click.echo(_line("in all", scores, sum(len(library.faults) for library in chosen)))
    sys.exit(any(each.stray or each.missed for each in scores))


def _line(name: str, scores: Sequence[Score], faults: int) -> str:
    true, stray, warnings, missed = (
        sum(len(getattr(each, field)) for each in scores)
        for field in ("true", "stray", "warnings", "missed")
    )
    return (
        f"{name:10} errors: {true} listed, {stray} stray; warnings: {warnings}; "
        f"faults found: {faults - missed} of {faults}"
    )


if __name__ == "__main__":
    main()
