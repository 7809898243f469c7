import platform
import shutil
import sys

import pytest


@pytest.fixture
def gcc(shared_cache):
    if not shutil.which("g++") or (sys.platform, platform.machine()) != ("linux", "x86_64"):
        pytest.skip("needs g++ for x86-64 Linux")
    return "g++"


@pytest.fixture
def wrapper(gcc, tmp_path):
    """`wrapper(script)` is a g++ that first runs the script, which finds the source in `$text`."""

    def write(script):
        program = tmp_path / "wrapped c++"
        program.write_text(f'#!/bin/sh\ntext=$(cat)\n{script}\necho "$text" | g++ "$@"\n')
        program.chmod(0o755)
        return str(program)

    return write
