"""Times headerlint beside plain compilers: `python -m corpus.benchmark`."""

import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import click

from corpus import rivals
from corpus.chart import chart, duration
from corpus.libraries import fetch as fetch_library
from corpus.libraries import load_libraries
from corpus.measure import Usage, measure
from corpus.wheels import fetch, unpacked
from headerlint.engine.run.limits import default_jobs
from headerlint.toolchain.driver import find_clang

SEED = 1
EXTRAS = (
    "quick",
    "changes",
    "no-hygiene",
    "saved-layers",
    "wheel",
    "one-worker",
    "selection",
    "broken-core",
)
HYGIENE = (
    "backend-in-macro",
    "include-case",
    "include-guard",
    "macro-leak",
    "non-inline-definition",
    "using-namespace",
)
Row = tuple[str, Usage]


@dataclass(frozen=True)
class Subject:
    wheel: str
    include: str
    leaf: str
    """A header that no other includes."""
    core: str
    """One that most others include."""
    selection: tuple[str, ...]
    """Most of the headers, without those that they build on."""


SUBJECTS = {
    "torch": Subject(
        "torch-2.13.0-cpu",
        "torch/include",
        "ATen/native/MaxPooling.h",
        "c10/util/Exception.h",
        ("ATen/ops/**", "torch/csrc/**"),
    ),
    "pyarrow": Subject(
        "pyarrow-20.0.0",
        "pyarrow/include",
        "parquet/stream_reader.h",
        "arrow/status.h",
        ("arrow/*/**", "parquet/**"),
    ),
}


def headerlint(target: Path, **options: object) -> Usage:
    command = [sys.executable, "-m", "corpus.timed", target, json.dumps(options, default=str)]
    usage, output = measure(command)
    phases, new = json.loads(output)
    return replace(usage, phases=phases, new_findings=new if "baseline" in options else None)


def real(name: str, sample: int, slow_sample: int, extras: set[str], work: Path) -> Iterator[Row]:
    subject, jobs = SUBJECTS[name], default_jobs()
    first, second = work / "first", work / "second"
    no_binaries = shutil.ignore_patterns("*.so", "*.so.*", "*.py", "*.a")
    shutil.copytree(unpacked(subject.wheel), first, ignore=no_binaries)
    library = rivals.Library.at(first / subject.include)
    chosen = random.Random(SEED).sample(library.headers, sample)
    clang = find_clang() or "clang++"
    yield "clang++ loop", rivals.loop(clang, library, chosen, jobs)
    yield "g++ loop", rivals.loop("g++", library, chosen[:slow_sample], jobs)
    yield "CMake header sets", rivals.cmake(library, chosen[:slow_sample], jobs)
    alone = replace(library, headers=(subject.leaf,))
    yield (
        "clang++, one header",
        replace(rivals.loop(clang, alone, alone.headers, 1), estimated=False),
    )
    yield "that header", headerlint(library.root / subject.leaf, cache_dir=work / "o")
    if "changes" in extras:
        yield from changes(subject, library, work)
    cache = work / "cache"
    known = work / "baseline.json"
    yield "cold", headerlint(library.root, cache_dir=cache, write_baseline=known)
    gate = {"quick": True, "baseline": known}
    if "quick" in extras:
        yield "cold, --quick", headerlint(library.root, cache_dir=work / "q", quick=True)
        yield "cold, --quick --baseline", headerlint(library.root, cache_dir=work / "qb", **gate)
    yield "unchanged", headerlint(library.root, cache_dir=cache)
    root = first.rename(second) / subject.include
    yield "unchanged, at a new path", headerlint(root, cache_dir=cache)
    _append(root / subject.leaf, "// edited")
    yield "one leaf header edited", headerlint(root, cache_dir=cache)
    if "no-hygiene" in extras:
        yield "cold, no hygiene rules", headerlint(root, cache_dir=work / "h", ignore=HYGIENE)
    if "saved-layers" in extras:
        yield "cold, saved layers", headerlint(root, cache_dir=work / "s", live_layers=False)
    if "wheel" in extras:
        wheel, whole = fetch(subject.wheel), unpacked(subject.wheel)
        yield "the wheel with link rules, cold", headerlint(wheel, cache_dir=work / "w")
        yield "the wheel, unchanged", headerlint(wheel, cache_dir=work / "w")
        headerlint(whole, cache_dir=work / "w")
        yield "the unpacked wheel, unchanged", headerlint(whole, cache_dir=work / "w")
    if "one-worker" in extras:
        yield "cold, one worker", headerlint(root, cache_dir=work / "one", jobs=1)
    if "selection" in extras:
        yield "cold, a selection", headerlint(root, cache_dir=work / "p", only=subject.selection)
    if "broken-core" in extras:
        _append(root / subject.core, "inline cudaStream_t leaked_stream();")
        leak = "cold, core leak"
        yield f"{leak}, --quick --baseline", headerlint(root, cache_dir=work / "bq", **gate)
        yield leak, headerlint(root, cache_dir=work / "b", baseline=known)


def changes(subject: Subject, library: rivals.Library, work: Path) -> Iterator[Row]:
    """Checks of a change alone, each with an empty cache."""
    top = library.root.parents[len(Path(subject.include).parts) - 1]
    checkout = shutil.copytree(top, work / "checkout")
    root = checkout / subject.include

    def git(*arguments: str) -> None:
        author = ("-c", "user.name=benchmark", "-c", "user.email=", "-c", "gc.auto=0")
        subprocess.run(["git", *author, *arguments], cwd=checkout, check=True, capture_output=True)

    git("init")
    git("add", "--force", ".")
    git("commit", "--message", "Start")
    _append(root / subject.leaf, "// edited")
    yield "--since, one leaf edited", headerlint(root, since="HEAD", cache_dir=work / "sl")
    git("checkout", ".")
    _append(root / subject.core, "// edited")
    usage = headerlint(root, since="HEAD", quick=True, cache_dir=work / "sc")
    yield "--since --quick, a core header edited", usage
    git("checkout", ".")
    for leaf in random.Random(SEED).sample(library.leaves, 10):
        _append(root / leaf, "// edited")
    yield "diff, ten leaves edited", headerlint(root, old=library.root, cache_dir=work / "d")


def small(work: Path) -> Iterator[Row]:
    """A library that is small enough for CMake to compile it whole."""
    library = rivals.Library.at(fetch_library(load_libraries()["yaml"]) / "include")
    yield "CMake header sets", rivals.cmake(library, library.headers, default_jobs())
    yield "cold, --no-link", headerlint(library.root.parent, link=False, cache_dir=work / "n")
    yield "cold", headerlint(library.root.parent, cache_dir=work / "l")


def _append(header: Path, line: str) -> None:
    with header.open("a") as file:
        file.write(f"{line}\n")


def generated(count: int, work: Path) -> Usage:
    """Modules of 100 headers over one base, each including up to three earlier ones."""
    rng, root = random.Random(SEED), work / str(count) / "include"
    root.mkdir(parents=True)
    (root / "base.h").write_text("#pragma once\n#include <cstddef>\n#include <cstdint>\n")
    for number in range(count):
        module, index = divmod(number, 100)
        (root / f"m{module}").mkdir(exist_ok=True)
        used = rng.sample(range(index), min(index, 3))
        lines = [
            "#pragma once",
            "#include <base.h>",
            *(f"#include <m{module}/h{n}.h>" for n in used),
        ]
        members = "".join(f" T{n}* t{n};" for n in used)
        lines.append(
            f"namespace m{module} {{ struct T{index} {{ std::size_t size;{members} }}; }}\n"
        )
        (root / f"m{module}/h{index}.h").write_text("\n".join(lines))
    return headerlint(root, cache_dir=work / f"cache{count}")


def show(label: str, usage: Usage, baseline: Usage | None = None) -> None:
    ratio = f"{baseline.wall / usage.wall:,.1f}" if baseline else ""
    phases = ", ".join(f"{name} {seconds:.1f}" for name, seconds in usage.phases.items())
    wall = duration(usage.wall) + (" (estimated)" if usage.estimated else "")
    memory = f"{usage.worker_mb}"
    if usage.phases:
        memory = f"{usage.main_mb}, {usage.worker_mb}, {usage.total_mb}"
    if usage.new_findings is not None:
        label += f" (new findings: {usage.new_findings})"
    cells = (label, wall, f"{usage.cpu:,.1f}", ratio, memory, usage.disk_mb, phases)
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice([*SUBJECTS, "yaml-cpp", "scale"]))
@click.option("--sample", default=100, show_default=True, help="Headers for the clang++ loop.")
@click.option("--slow-sample", default=30, show_default=True, help="Of those, for g++ and CMake.")
@click.option("--skip", multiple=True, type=click.Choice(EXTRAS), help="Leave out a cold run.")
@click.option("--chart", "picture", type=click.Path(path_type=Path), help="Write an SVG here.")
def main(
    suites: tuple[str, ...],
    sample: int,
    slow_sample: int,
    skip: tuple[str, ...],
    picture: Path | None,
) -> None:
    """Prints a Markdown table. With no SUITES, runs them all. Keep the machine idle meanwhile."""
    print(
        "| run | wall | CPU s | times the clang++ loop | peak MB: main, worker, all "
        "| disk MB | phases, s |"
    )
    print("|---" * 7 + "|")
    extras = set(EXTRAS) - set(skip)
    drawn: dict[str, Usage] = {}
    for suite in suites or (*SUBJECTS, "yaml-cpp", "scale"):
        with tempfile.TemporaryDirectory() as folder:
            if suite == "scale":
                for count in (10_000, 100_000):
                    show(f"{count:,} generated headers", generated(count, Path(folder)))
                continue
            if suite == "yaml-cpp":
                for label, usage in small(Path(folder)):
                    show(f"{suite}: {label}", usage)
                continue
            baseline = None
            for label, usage in real(suite, sample, slow_sample, extras, Path(folder)):
                baseline = baseline or usage
                whole = not label.endswith("header")
                show(f"{suite}: {label}", usage, baseline if whole else None)
                drawn |= {f"{suite}: {label}": usage} if whole else {}
    if picture:
        picture.write_text(chart(drawn))


if __name__ == "__main__":
    main()
