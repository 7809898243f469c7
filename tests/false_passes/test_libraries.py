"""Attempts to get a pass for libraries that a user's program cannot link with, or load."""

import os
import sys

import pytest
from real_linker import Package

import headerlint

pytestmark = [
    pytest.mark.usefixtures("shared_cache"),
    pytest.mark.skipif(sys.platform != "linux", reason="builds ELF libraries"),
]

OPEN = "int open_it() { return 0; }\n"
USER = "int main() { return count(); }"


@pytest.fixture
def package(tmp_path):
    return Package(tmp_path / "acme").header("ACME_API int open_it();\nACME_API int count();")


def test_a_symbol_that_has_only_an_old_version(package, check):
    script = package.scratch / "versions"
    script.write_text("V1 {}; V2 { global: _Z7open_itv; } V1;")
    old = 'extern "C" ACME_API int old() { return 1; }\nasm(".symver old,_Z5countv@V1");'
    package.shared(OPEN + old, f"-Wl,--version-script={script}")
    assert "undefined reference" in package.link_user(USER)
    assert check(package.folder).exit_code == 1


def test_a_symbol_that_the_library_only_imports(package, check):
    package.shared("int open_it() { return count(); }")
    assert "undefined reference" in package.link_user(USER)
    assert check(package.folder).exit_code == 1


def test_a_variable_that_the_library_has_for_each_thread(tmp_path, check):
    declared = "#ifdef BUILT\n#define LOCAL __thread\n#else\n#define LOCAL\n#endif\n"
    package = Package(tmp_path / "acme").header(declared + "extern ACME_API LOCAL int depth;")
    part = package.compile("g++", "__thread int depth;", "-fPIC", "-DBUILT")
    package.run("g++", "-shared", part, "-o", package.output("lib/libacme.so"))
    assert "TLS" in package.link_user("int main() { return depth; }")
    assert check(package.folder).exit_code == 1


def test_a_linker_name_that_leads_to_the_older_library(package, check):
    package.shared(OPEN, path="lib/libacme.so.1")
    package.shared(OPEN + "int count() { return 0; }", path="lib/libacme.so.2")
    package.output("lib/libacme.so").symlink_to("libacme.so.1")
    assert "undefined reference" in package.link_user(USER)
    assert check(package.folder).exit_code == 1


def test_a_runpath_that_does_not_reach_a_further_dependency(package, check):
    package.shared("ACME_API int deep() { return 0; }", path="deps/libdeep.so")
    middle = "int deep();\nACME_API int middle() { return deep(); }"
    package.shared(middle, "-Ldeps", "-ldeep", path="deps/libmiddle.so")
    own = OPEN + "int middle();\nint count() { return middle(); }"
    library = package.shared(
        own, "-Ldeps", "-lmiddle", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/../deps"
    )
    load = (sys.executable, "-c", f"import ctypes; ctypes.CDLL({str(library)!r})")
    assert "libdeep.so" in package.run(*load, must_pass=False)
    assert check(package.wheel(f"manylinux_2_36_{os.uname().machine}")).exit_code == 1


def test_the_cache_hides_no_change_of_a_library(package, check):
    times = package.shared(OPEN + "int count() { return 0; }").stat()
    assert check(package.folder).exit_code == 0
    library = package.shared(OPEN + "ACME_API int mount() { return 0; }")
    os.utime(library, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "undefined reference" in package.link_user(USER)
    assert check(package.folder).exit_code == 1


def test_a_release_that_no_longer_ships_its_library(package, tmp_path):
    package.shared(OPEN + "int count() { return 0; }")
    new = Package(tmp_path / "new").header("ACME_API int open_it();\nACME_API int count();")
    assert (package.link_user(USER), "-lacme" in new.link_user(USER)) == ("", True)
    assert headerlint.diff(package.folder, new.folder, jobs=1).exit_code != 0


def test_a_baseline_whose_library_is_no_longer_shipped(package, check, tmp_path):
    library = package.shared(OPEN + "int count() { return 0; }")
    assert check(package.folder, write_baseline=tmp_path / "known.json").exit_code == 0
    library.unlink()
    assert "-lacme" in package.link_user(USER)
    assert check(package.folder, baseline=tmp_path / "known.json").exit_code != 0
