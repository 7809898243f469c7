"""The other ways to compile each header alone, timed on a sample."""

import shlex
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from corpus.measure import Usage, measure
from headerlint.context.changes import Includers
from headerlint.context.run import open_run
from headerlint.model.setup import Origin
from headerlint.settings import Settings


@dataclass(frozen=True)
class Library:
    """A target, with the flags that its users give their own compiler."""

    root: Path
    headers: tuple[str, ...]
    flags: tuple[str, ...]
    leaves: tuple[str, ...]
    """The headers that no other includes."""

    @staticmethod
    def at(root: Path) -> "Library":
        with open_run(root, Settings()) as run:
            [setup] = run.setups
            flags = [f"-std={setup.std}"]
            flags += [f"-D{define}" for define in (*run.target.defines, *run.profile.defines)]
            for folder in setup.search:
                if folder.origin is Origin.LIBRARY or folder.label.startswith("python"):
                    flags.append(f"-I{folder.path}")
            includers = Includers(run.target)
            leaves = tuple(each for each in run.headers if not includers.including(each))
            return Library(root, run.headers, tuple(flags), leaves)


def loop(compiler: str, library: Library, sample: Sequence[str], jobs: int) -> Usage:
    """One `-fsyntax-only` for each header."""
    with tempfile.TemporaryDirectory() as folder:
        for index, header in enumerate(sample):
            Path(folder, f"{index}.cpp").write_text(f"#include <{header}>\n")
        compile_one = shlex.join([compiler, "-fsyntax-only", *library.flags])
        script = f"cd {shlex.quote(folder)}; ls | xargs -P{jobs} -n1 {compile_one} 2>/dev/null"
        return _scaled(measure(["sh", "-c", script])[0], library, sample, jobs)


def cmake(library: Library, sample: Sequence[str], jobs: int) -> Usage:
    """`VERIFY_INTERFACE_HEADER_SETS` with Ninja and g++. Configuring is not counted."""
    files = " ".join(f'"{library.root / header}"' for header in sample)
    flags = " ".join(f'"{flag}"' for flag in library.flags)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.24)\nproject(sample CXX)\n"
            "set(CMAKE_VERIFY_INTERFACE_HEADER_SETS ON)\nadd_library(sample INTERFACE)\n"
            f"target_compile_options(sample INTERFACE {flags})\n"
            "target_sources(sample INTERFACE FILE_SET HEADERS\n"
            f'  BASE_DIRS "{library.root}" FILES {files})\n'
        )
        build = Path(folder, "build")
        measure(["cmake", "-G", "Ninja", "-S", folder, "-B", build])
        goal = "all_verify_interface_header_sets"
        usage, output = measure(["ninja", "-C", build, "-k0", f"-j{jobs}", goal])
        if f"/{len(sample)}]" not in output:
            raise RuntimeError(f"Ninja did not compile the sample:\n{output[:500]}")
        return _scaled(usage, library, sample, jobs)


def _scaled(usage: Usage, library: Library, sample: Sequence[str], jobs: int) -> Usage:
    # From CPU time, so that the idle tail of a short sample does not count against the rival.
    cpu = usage.cpu * len(library.headers) / len(sample)
    return replace(usage, wall=cpu / min(jobs, len(sample)), cpu=cpu, estimated=True)
