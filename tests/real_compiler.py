"""A user's build with a real compiler, to show that a finding is a real break."""

import shutil
import subprocess
from pathlib import Path

import pytest


def build(include: Path, *sources: str, language: str = "c++") -> str:
    """Compiles and links the sources into one library. Returns the errors; none if it builds."""
    compiler = shutil.which("g++") or pytest.skip("needs g++")
    files = [include.parent / f"user{number}.txt" for number in range(len(sources))]
    for file, source in zip(files, sources, strict=True):
        file.write_text(source + "\n")
    std = "-std=c++17" if language == "c++" else "-fno-common"
    output = include.parent / "user.so"
    command = [compiler, std, "-shared", "-fPIC", "-I", include, "-x", language, *files]
    done = subprocess.run(
        [*command, "-nostdlib", "-o", output], capture_output=True, text=True, check=False
    )
    return done.stderr if done.returncode else ""
