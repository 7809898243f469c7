"""Holds the readers of package files against the real tools: `python -m corpus.packages`."""

import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import click

from corpus import real_tools
from corpus.wheels import folder
from headerlint.catalog.tables import read_table, read_toml
from headerlint.inputs import open_target
from headerlint.inputs.package_faults import settled
from headerlint.inputs.relocation import install_copy
from headerlint.inputs.usage import INCLUDE_FOLDER
from headerlint.model.scratch import scratch
from headerlint.model.target import Doubt, Target


@dataclass(frozen=True, kw_only=True)
class Listed:
    debian: tuple[str, ...]
    """Each a -dev package, and then those of its source that it depends on."""
    conda: tuple[str, ...]


def _at_top(line: str) -> Callable[[str], str]:
    return lambda text: f"{line}\n{text}"


def _sub(pattern: str, new: str) -> Callable[[str], str]:
    return lambda text: re.sub(pattern, new, text, count=1, flags=re.MULTILINE)


_FOLDERS = r'(INTERFACE_INCLUDE_DIRECTORIES ")'
_PLANTS: Mapping[str, tuple[str, Callable[[str], str]]] = {
    "a build machine's folder in .pc": (".pc", _sub(r"^(Cflags:)", r"\1 -I/home/ci/src/include")),
    "an unfilled template in .pc": (".pc", _sub(r"^(Libs:)", r"\1 @EXTRA_LIBS@")),
    "a missing field": (".pc", _sub(r"^Version:.*", "")),
    "a relative folder in .pc": (".pc", _sub(r"^(Cflags:)", r"\1 -Iinclude")),
    "a build machine's folder in CMake": (".cmake", _sub(_FOLDERS, r"\1/home/ci/src/include;")),
    "a folder that is not shipped": (".cmake", _sub(_FOLDERS + r"(\$\{\w+\})", r"\1\2/gone;\2")),
    "an unknown command": ("onfig.cmake", _at_top("planted_command()")),
    "a file that does not parse": ("onfig.cmake", _at_top("if(PLANTED)")),
}


def fetch(registry: str, names: list[str]) -> list[Path]:
    """The unpacked package, and then the archives of its companions."""
    home = folder() / "packages" / registry
    if registry == "conda":
        pattern = f"**/{names[0]}-[0-9]*/info/index.json"
        if not any(home.glob(pattern)):
            command = ["micromamba", "create", "-qy", "--no-deps", "--download-only"]
            command += ["-c", "conda-forge", "-p", str(home / "none"), names[0]]
            subprocess.run(command, env=os.environ | {"CONDA_PKGS_DIRS": str(home)}, check=True)
        return [next(home.glob(pattern)).parents[1]]
    (home := home / names[0]).mkdir(parents=True, exist_ok=True)
    if len(list(home.glob("*.deb"))) < len(names):
        subprocess.run(["apt-get", "download", "-qq", *names], cwd=home, check=True)
    first, *others = (next(home.glob(f"{name}_*.deb")) for name in names)
    if not (home / "tree").exists():
        subprocess.run(["dpkg-deb", "--raw-extract", first, home / "tree"], check=True)
    return [home / "tree", *others]


def differences(target: Target) -> Iterator[str]:
    """Yields what the real tools give users and our readers do not, or the other way round."""
    with scratch() as work:
        home, *_ = install_copy(target, work)
        own = {home / path for path in target.package_files}
        for module in set(home.rglob("*.pc")) - own:
            module.unlink()
        # Dependencies are not installed, so an empty file stands for each that they would bring.
        for fault in settled(target):
            if fault.doubt is Doubt.AWAITS_DEPENDENCY and fault.role != INCLUDE_FOLDER:
                (home / fault.subject).parent.mkdir(parents=True, exist_ok=True)
                (home / fault.subject).unlink(missing_ok=True)
                (home / fault.subject).touch()
        theirs = real_tools.theirs(target, home, work)
    named = (each for each in target.entrances if each.package and each.is_target)
    ours = {(each.tool, each.name): real_tools.ours(each, target) for each in named}
    for key in sorted(theirs.keys() - ours.keys()):
        yield f"{key[1]} is not listed"
    for key in sorted(theirs.keys() & ours.keys()):
        for field in ("folders", "macros", "libraries"):
            if differing := getattr(ours[key], field) ^ getattr(theirs[key], field):
                yield f"{field} of {key[1]}: {sorted(differing)}"


def planted(target: Target, companions: list[Path]) -> Iterator[tuple[str, bool]]:
    """Plants each kind that fits in turn, and yields whether it is reported."""
    known = {(each.flaw, each.subject) for each in settled(target)}
    folders = {(target.folder / path).parent for path in target.package_files}
    files = sorted(file for each in folders for file in each.iterdir() if not file.is_symlink())
    for kind, (suffix, plant) in _PLANTS.items():
        texts = {file: file.read_bytes() for file in files if file.name.endswith(suffix)}
        edits = (
            (file, plant(text.decode("latin-1")).encode("latin-1")) for file, text in texts.items()
        )
        if edit := next(((file, new) for file, new in edits if new != texts[file]), None):
            edit[0].write_bytes(edit[1])
            try:
                with open_target(target.folder, supplied=companions) as broken:
                    faults = [f for f in settled(broken) if f.doubt is not Doubt.AWAITS_DEPENDENCY]
            finally:
                edit[0].write_bytes(texts[edit[0]])
            yield kind, any((each.flaw, each.subject) not in known for each in faults)


def compare(name: str, target: Target) -> str:
    """One of `agree`, `partly read`, `both refuse` and `differ`. Prints why, unless they agree."""
    errors = [each for each in settled(target) if not (each.doubt or each.only_for)]
    try:
        found = list(differences(target))
        for error in errors:
            click.echo(f"{name}: only a build can confirm our error: {error.flaw} {error.subject}")
    except real_tools.RefusedError as refusal:
        found = [f"refused: {' '.join(str(refusal).split())[:300]}"]
        if errors:
            click.echo(f"{name}: {errors[0].flaw} {errors[0].subject}; {found[0]}")
            return "both refuse"
    is_partial = any("not fully read" in notice.message for notice in target.notices)
    for line in found[:3]:
        click.echo(f"{name}{' (partly read)' if is_partial else ''}: {line}")
    return "agree" if not found else "partly read" if is_partial else "differ"


@click.command()
@click.argument("names", nargs=-1)
@click.option("--list", "table", default="compared", help="A table of packages.toml.")
def main(names: tuple[str, ...], table: str) -> None:
    """Exits 1 if a package differs in silence, or under 95% of the planted faults are reported."""
    path = Path(__file__).with_name("packages.toml")
    listed = read_table(Listed, read_toml(path)[table], str(path), at=table)
    results: Counter[str] = Counter()
    plants: Counter[bool] = Counter()
    for registry, entries in vars(listed).items():
        for packages in (e.split() for e in entries if not names or e.split()[0] in names):
            tree, *companions = fetch(registry, packages)
            with open_target(tree, supplied=companions) as target:
                results[compare(packages[0], target)] += 1
                for kind, is_reported in planted(target, companions):
                    plants[is_reported] += 1
                    if not is_reported:
                        click.echo(f"{packages[0]}: missed {kind}")
    click.echo(", ".join(f"{number} {result}" for result, number in results.most_common()))
    click.echo(f"{plants[True]} of {plants.total()} planted faults are reported")
    sys.exit(bool(results["differ"]) or plants[True] < 0.95 * plants.total())


if __name__ == "__main__":
    main()
