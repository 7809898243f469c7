import os
import sys

import pytest

from headerlint.errors import ToolchainError
from headerlint.toolchain import libstdcxx
from headerlint.toolchain.libstdcxx import find_libstdcxx

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux hosts have libstdc++")


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    """A machine whose /usr and PATH hold only what the test puts there."""
    monkeypatch.setattr(libstdcxx, "SYSTEM_PREFIXES", (tmp_path / "usr",))
    monkeypatch.setenv("PATH", str(tmp_path / "usr" / "bin"))
    find_libstdcxx.cache_clear()
    yield
    find_libstdcxx.cache_clear()


def debian(release):
    return {
        f"include/c++/{release}/bits/stl_vector.h": "",
        f"include/x86_64-linux-gnu/c++/{release}/bits/c++config.h": config(release),
    }


def gcc(release, triple):
    return {
        f"include/c++/{release}.1.0/bits/stl_vector.h": "",
        f"include/c++/{release}.1.0/{triple}/bits/c++config.h": config(release),
    }


def config(release):
    return f"#define _GLIBCXX_RELEASE {release}\n"


def test_the_newest_release_that_libclang_can_read_is_taken(tree):
    tree(debian(11) | debian(13) | debian(99) | {"include/c++/v1/vector": ""}, under="usr")
    assert find_libstdcxx().release == 13
    assert find_libstdcxx(any_release=True).release == 99


def test_the_default_compilers_release_is_preferred_without_running_it(tree):
    usr = tree(debian(11) | debian(12) | {"bin/g++-11": "#!/bin/sh\n: > ran\n"}, under="usr")
    (usr / "bin/g++-11").chmod(0o755)
    (usr / "bin/g++").symlink_to("g++-11")
    assert find_libstdcxx().release == 11
    assert not os.path.exists("ran")


def test_a_compiler_is_asked_when_its_layout_is_unknown(tree):
    store = tree(gcc(13, "x86_64-unknown-linux-gnu"), under="store")
    script = f"#!/bin/sh\necho ' {store}/include/c++/13.1.0' >&2\n"
    (tree({"bin/g++": script}, under="usr") / "bin/g++").chmod(0o755)
    assert find_libstdcxx().folder == store / "include/c++/13.1.0"


def test_it_serves_only_the_c_library_that_it_was_configured_for(tree, resolve):
    tree(gcc(13, "x86_64-alpine-linux-musl"), under="usr")
    assert [resolve(name).stdlib for name in ("musl", "nocuda")] == ["libstdc++", "libc++"]


def test_the_main_job_runs_with_no_compiler_installed(check, resolve):
    files = {
        "acme/good.h": "#pragma once\n#include <cstddef>\nstd::size_t good();\n",
        "acme/bad.h": "#pragma once\nstd::size_t bad();\n",
    }
    report = check(files)
    assert report.configs[0].stdlib == "libc++"
    assert {row.path: row.compiles for row in report.headers} == {
        "acme/good.h": True,
        "acme/bad.h": False,
    }
    with pytest.raises(ToolchainError, match="no libstdc"):
        resolve("nocuda", stdlib="libstdc++")
