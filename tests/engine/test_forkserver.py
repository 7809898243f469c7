"""The code that calls libclang at fixed addresses runs only where it is safe, and is optional."""

import ctypes
import mmap
import platform
import subprocess
import sys
from types import SimpleNamespace

import pytest

from headerlint.frontend.forkserver import builds, internals

pytestmark = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="needs x86-64 Linux"
)

REPORT_LAYERS = """
import sys
from pathlib import Path
if sys.argv[2] == "deleted":
    sys.modules["headerlint.frontend.forkserver"] = None
from headerlint.engine import Engine, EngineOptions
from headerlint.engine.plan.costs import Prices
from headerlint.engine.run import live_layers
from headerlint.model.setup import Origin, SearchDir, Setup
from headerlint.model.target import Target

live_layers.has_room_for_live_layers = lambda jobs: True
folder = Path(sys.argv[1])
files = {path.name: path for path in folder.iterdir()}
target = Target(name="t", folder=folder, roots=(folder,), files=files, headers=tuple(files))
search = (SearchDir(folder, Origin.LIBRARY),)
setup = Setup(
    name="bare", triple="x86_64-linux-gnu", stdlib="none", std="c++17", arguments=(), search=search
)
prices = Prices(byte=1e-2, layer=1e-3, witness=0, reordering=0)
with Engine(target, EngineOptions(jobs=1, use_cache=False), prices=prices) as engine:
    print(engine.layers)
    assert all(each.compiles for each in engine.record(setup, target.headers).outcomes.values())
    print(engine.layers)
"""


def test_the_pinned_libclang_has_addresses():
    assert builds.known_build(None), "CONTRIBUTING.md tells how to find them"


def test_the_build_id_is_read_from_the_library_that_is_loaded():
    another_library = SimpleNamespace(clang_getInclusions=ctypes.CDLL(None).getpid)
    with pytest.raises(OSError, match="not a known build"):
        internals.Internals(another_library, lambda: None)


@pytest.mark.parametrize(
    "call",
    [
        ("mmap", 0, 0, mmap.PROT_READ, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1, 0),
        ("mprotect", 1, 1, mmap.PROT_READ),
        ("madvise", 1, 1, mmap.MADV_NORMAL),
    ],
)
def test_a_system_call_that_fails_is_named(call):
    with pytest.raises(OSError, match=f"{call[0]} failed"):
        internals._system_call(*call)


@pytest.mark.parametrize(
    ("package", "told"),
    [("present", "live layers"), ("deleted", "saved layers, because this copy of headerlint has")],
)
def test_the_engine_works_with_or_without_it_and_says_which(package, told, tree):
    users = {f"user{n}.h": f"#include <base.h>\nBase user{n}();\n" for n in range(5)}
    folder = tree({"base.h": "#pragma once\nstruct Base {};\n", **users})
    command = [sys.executable, "-c", REPORT_LAYERS, folder, package]
    before, after = subprocess.check_output(command, text=True).splitlines()
    assert "no layers" in before
    assert told in after
