"""Fetches real wheels and checks them against their expected findings: `python -m corpus.check`."""

import sys
import tempfile
import zipfile
from pathlib import Path

import click

import headerlint
from corpus.expected import Case, differences, load_cases
from corpus.wheels import fetch
from headerlint.errors import HeaderlintError, suggest
from headerlint.model.report import Report
from headerlint.settings import Settings


def run(case: Case) -> Report:
    settings = Settings(configs=case.configs, only=case.only, link=case.link)
    wheel = fetch(case.wheel)
    if not case.delete_lines:
        return headerlint.check(wheel, settings)
    with tempfile.TemporaryDirectory() as scratch:
        return headerlint.check(_edited(case, wheel, Path(scratch, wheel.name)), settings)


def _edited(case: Case, wheel: Path, copy: Path) -> Path:
    with zipfile.ZipFile(wheel) as old, zipfile.ZipFile(copy, "w") as new:
        for member in old.namelist():
            content = old.read(member)
            if deleted := case.delete_lines.get(member):
                lines = enumerate(content.splitlines(keepends=True), 1)
                content = b"".join(line for number, line in lines if number not in deleted)
            new.writestr(member, content)
    return copy


@click.command()
@click.argument("names", nargs=-1)
@click.option("--quick", is_flag=True, help="Only the cases that CI runs.")
def main(names: tuple[str, ...], quick: bool) -> None:
    """Runs the cases NAMES of corpus/expected, or all. Exits 1 if any report differs."""
    cases = load_cases()
    for name in names:
        if name not in cases:
            raise click.UsageError(f"There is no case '{name}'. {suggest(name, cases)}")
    failed = False
    for case in (cases[name] for name in names or cases if cases[name].quick or not quick):
        try:
            problems = list(differences(case, run(case)))
        except HeaderlintError as error:
            problems = [error.message, *filter(None, [error.hint])]
        click.echo("\n    ".join([f"{'FAILED' if problems else 'ok':6} {case.name}", *problems]))
        failed = failed or bool(problems)
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
