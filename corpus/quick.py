"""Compares a quick run's failures with a default run's: `python -m corpus.quick`."""

import sys

import click

import headerlint
from corpus.benchmark import SUBJECTS
from corpus.wheels import unpacked
from headerlint.settings import Settings


@click.command()
@click.argument("name", type=click.Choice(list(SUBJECTS)))
@click.option("--only", multiple=True, metavar="GLOB")
def main(name: str, only: tuple[str, ...]) -> None:
    """Exits 1 if the quick run has a false failure, or finds under 99% of the true ones."""
    root = unpacked(SUBJECTS[name].wheel) / SUBJECTS[name].include
    true, found = (
        {row.path for row in headerlint.check(root, settings).headers if row.compiles is False}
        for settings in (Settings(only=only), Settings(only=only, quick=True, cache=False))
    )
    click.echo(f"found {len(found & true)} of {len(true)}; false: {sorted(found - true)}")
    click.echo(f"missed: {sorted(true - found)}")
    sys.exit(bool(found - true or len(found) < 0.99 * len(true)))


if __name__ == "__main__":
    main()
