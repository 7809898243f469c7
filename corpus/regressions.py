"""Plants regressions in real libraries, and gates each copy: `python -m corpus.regressions`."""

import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import click

import headerlint
from corpus.benchmark import SEED, SUBJECTS
from corpus.libraries import fetch, load_libraries
from corpus.wheels import unpacked
from headerlint.context.run import open_run
from headerlint.model.report import Finding, Report, Status
from headerlint.model.setup import Language
from headerlint.model.target import Target
from headerlint.settings import Settings

Plant = Callable[[Path], str]
"""Breaks the package at one header. Returns the end of the path that a finding must name."""

_DEFAULT = ("pyarrow", "yaml", "tbb", "absl", "icu", "rocksdb")
_TORCH_SLICE = ("c10/**", "ATen/core/**", "torch/headeronly/**", "torch/csrc/jit/passes/**")
_GUARD = re.compile(rb"#pragma once.*\n|#\s*ifndef (\w+)\s+#\s*define \1\b.*\n")
_BESIDE = {
    "planted_type.h": "struct PlantedType { int n; };",
    "planted_int.h": "int planted_size();",
    "planted_long.h": "long planted_size();",
    "planted_call.h": "void planted_put(long);\ninline void planted_call() { planted_put(0); }",
    "planted_char.h": "void planted_put(char);",
    "planted_ring.h": "",
}
"""Headers that are each sound. They lie beside every victim, in the baseline too."""


def _insert(text: str) -> Plant:
    def plant(header: Path) -> str:
        old = header.read_bytes()
        at = guard.end() if (guard := _GUARD.search(old)) else 0
        header.write_bytes(old[:at] + f"{text}\n".encode() + old[at:])
        return header.name

    return plant


def _cycle(header: Path) -> str:
    ring = f'#pragma once\n#include "{header.name}"\nstruct PlantedRing {{ PlantedHub hub; }};\n'
    header.with_name("planted_ring.h").write_text(ring)
    return _insert('#include "planted_ring.h"\nstruct PlantedHub {};')(header)


def _unguarded(header: Path) -> str:
    header.write_text("struct PlantedTwice {};\n")
    return header.name


def _added(header: Path) -> str:
    new = header.with_stem(f"{header.stem}_more")
    new.write_text("#pragma once\nnamespace planted { PlantedUnknown* make(); }\n")
    return new.name


def _lost(header: Path) -> str:
    header.unlink()
    return header.name


def _renamed(header: Path) -> str:
    header.rename(header.with_stem(f"{header.stem}2"))
    return header.name


def _truncated(header: Path) -> str:
    header.write_bytes(header.read_bytes() + b"\nnamespace planted { struct Open {\n")
    return header.name


_KINDS: Mapping[str, Plant] = {
    "a lost include": _insert("PlantedType planted_value();"),
    "a lost standard include": _insert("inline void planted() { std::valarray<int> each; }"),
    "a forward declaration": _insert("struct PlantedType;\nstruct Planted { PlantedType one; };"),
    "a CUDA name": _insert("cudaStream_t planted_stream();"),
    "a CUDA include": _insert("#include <cuda_runtime.h>"),
    "a missing file": _insert('#include "planted_nowhere.h"'),
    "an undeclared dependency": _insert("#include <planted/third_party.h>"),
    "an include in the wrong case": _insert('#include "Planted_Type.h"'),
    "a syntax error": _insert("int planted_broken(;"),
    "a failed assertion": _insert('static_assert(sizeof(int) == 3, "planted");'),
    "a conflicting declaration": _insert('#include "planted_int.h"\n#include "planted_long.h"'),
    "an overload out of order": _insert('#include "planted_char.h"\n#include "planted_call.h"'),
    "a definition without inline": _insert("int planted_definition() { return 1; }"),
    "an include cycle": _cycle,
    "a lost guard": _unguarded,
    "a truncated file": _truncated,
    "a new header that fails": _added,
    "a lost header": _lost,
    "a renamed header": _renamed,
}
_UNEXPORTED = _insert('__attribute__((visibility("default"))) int planted_export();')


def _rounds(folder: Path, settings: Settings, kinds: Sequence[str]) -> Iterator[dict[str, str]]:
    """Gives each kind a seeded public header, in groups of which none includes another."""
    report = headerlint.check(folder, settings)
    with open_run(folder, settings) as run:
        is_public = run.context.surface.is_public
        rows = (r for r in report.headers if r.status is Status.CLEAN and r.language == "c++")
        paths = {r.path: str(run.target.files[r.path]) for r in rows if is_public(r.path)}
        scan = run.engine.scan(run.setups[0], Language.CXX, list(paths.values()))

    def reads(header: str, other: str) -> bool:
        visit = scan.alone(scan.roots[paths[header]])
        return visit is not None and bool(visit.readings & scan.readings_named(other))

    rng, left = random.Random(SEED), list(kinds)
    while left:
        group: dict[str, str] = {}
        for header in rng.sample(sorted(paths), len(paths)):
            if left and not any(reads(header, o) or reads(o, header) for o in group):
                group[header] = left.pop()
        yield group


def _names(finding: Finding, end: str) -> bool:
    named = (finding.path, finding.subject, *finding.affected, *finding.members)
    return any(f"/{each}".endswith(f"/{end}") for each in named)


def _lose_package_files(target: Target) -> dict[str, str]:
    lost = {}
    for kind, suffix in (("a lost CMake package", ".cmake"), ("a lost pkg-config file", ".pc")):
        if path := next((p for p in target.package_files if p.endswith(suffix)), None):
            (target.folder / path).unlink()
            lost[kind] = Path(path).name
    return lost


def _gate(original: Path, only: Sequence[str], work: Path) -> Iterator[tuple[str, bool, bool]]:
    """Yields each kind, and whether a default run and a cold quick run fail for it."""
    clean, known = work / "clean", work / "known.json"
    shutil.copytree(original, clean, symlinks=True)
    settings = Settings(only=tuple(only), cache_dir=work / "cache")
    with open_run(clean, settings) as run:
        has_libraries, files = run.has_libraries, run.target.files
    plants = {
        **_KINDS,
        **({"a function that is not exported": _UNEXPORTED} if has_libraries else {}),
    }
    rounds = list(_rounds(clean, settings, list(plants)))
    for folder in {files[header].parent for group in rounds for header in group}:
        for name, text in _BESIDE.items():
            (folder / name).write_text(f"#pragma once\n{text}\n")
    headerlint.check(clean, replace(settings, write_baseline=known))
    for number, group in enumerate(rounds):
        copy = shutil.copytree(clean, work / "planted", symlinks=True)
        with open_run(copy, settings) as run:
            target = run.target
        ends = {kind: plants[kind](target.files[header]) for header, kind in group.items()}
        ends |= _lose_package_files(target) if number == 0 else {}
        gated = replace(settings, baseline=known)
        reports = [
            headerlint.check(copy, each)
            for each in (gated, replace(gated, quick=True, cache=False))
        ]
        for kind, end in ends.items():
            yield kind, _fails_for(reports[0], end), _fails_for(reports[1], end)
        shutil.rmtree(copy)


def _fails_for(report: Report, end: str) -> bool:
    return any(_names(finding, end) for finding in report.failing)


@click.command()
@click.argument("names", nargs=-1)
def main(names: tuple[str, ...]) -> None:
    """Plants every kind in NAMES: pyarrow, a slice of torch, or libraries of `libraries.toml`.

    Exits 1 if a default run passes any, or `--quick --baseline` more than one in twenty.
    """
    total: Counter[str] = Counter()
    for name in names or _DEFAULT:
        if name in SUBJECTS:
            is_torch = name == "torch"
            folder = unpacked(SUBJECTS[name].wheel) / (SUBJECTS[name].include if is_torch else name)
            only: Sequence[str] = _TORCH_SLICE if is_torch else ()
        else:
            folder, only = fetch(load_libraries()[name]), load_libraries()[name].only
        own: Counter[str] = Counter()
        with tempfile.TemporaryDirectory() as work:
            for kind, by_default, by_quick in _gate(folder, only, Path(work)):
                own.update(planted=1, default=int(by_default), quick=int(by_quick))
                if not (by_default and by_quick):
                    click.echo(f"    {kind}: default {by_default}, quick {by_quick}")
        click.echo(
            f"{name}: {own['planted']} planted; caught {own['default']}, quick {own['quick']}"
        )
        total += own
    sys.exit(total["default"] < total["planted"] or total["quick"] < 0.95 * total["planted"])


if __name__ == "__main__":
    main()
