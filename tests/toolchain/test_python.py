import sys

import pytest

from headerlint.toolchain import python, toolchain_gap

USES_PYTHON = {"acme/bind.h": "#pragma once\n#include <Python.h>\nPyObject* wrap();\n"}
FAKE_PYTHON = {"python3.11/Python.h": '#include "pyconfig.h"\nstruct PyObject;\n'}


def statuses(report):
    return {(row.config, row.status.value) for row in report.headers}


@pytest.mark.skipif(python.find_python_headers() is None, reason="needs Python's headers")
def test_python_h_fits_every_platform(check):
    configs = ("nocuda", "windows", "macos", "i686", "s390x")
    assert statuses(check(USES_PYTHON, configs=configs)) == {(name, "clean") for name in configs}


@pytest.mark.skipif(sys.platform != "linux", reason="Debian's layout")
def test_debians_forwarding_pyconfig_is_followed_without_searching_usr_include(
    tree, check, monkeypatch
):
    forwarding = {
        "python3.11/pyconfig.h": "#include <x86_64-linux-gnu/python3.11/pyconfig.h>\n",
        "x86_64-linux-gnu/python3.11/pyconfig.h": "#define SIZEOF_VOID_P 8\n",
    }
    usr = tree(FAKE_PYTHON | forwarding, under="usr/include")
    monkeypatch.setattr(python, "find_python_headers", lambda: usr / "python3.11")
    report = check(USES_PYTHON, configs=("nocuda", "aarch64"))
    assert statuses(report) == {("nocuda", "clean"), ("aarch64", "clean")}


def test_a_cache_that_cannot_be_written_costs_nothing(tree, resolve, monkeypatch):
    usr = tree(FAKE_PYTHON | {"file": ""}, under="usr/include")
    monkeypatch.setattr(python, "find_python_headers", lambda: usr / "python3.11")
    folder = resolve("windows", cache_dir=usr / "file").search[-1].path
    assert "MS_WINDOWS" in (folder / "pyconfig.h").read_text()


@pytest.mark.parametrize("cache", [True, False])
def test_the_copy_goes_to_the_cache_only_if_there_is_one(tree, check, monkeypatch, tmp_path, cache):
    usr = tree(FAKE_PYTHON, under="usr/include")
    monkeypatch.setattr(python, "find_python_headers", lambda: usr / "python3.11")
    monkeypatch.setenv("HEADERLINT_CACHE_DIR", str(tmp_path / "named"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "usual"))
    assert statuses(check(USES_PYTHON, configs=("windows",), cache=cache)) == {("windows", "clean")}
    assert (tmp_path / "named/python-headers").exists() == (tmp_path / "named").exists() == cache
    assert not (tmp_path / "usual").exists()


def test_without_python_headers_the_library_is_not_blamed(check, resolve, monkeypatch):
    monkeypatch.setattr(python, "find_python_headers", lambda: None)
    assert "python3-dev" in toolchain_gap(resolve("nocuda"), "Python.h")
    report = check(USES_PYTHON)
    assert statuses(report) == {("nocuda", "unchecked")}
    assert (report.findings, report.exit_code) == ((), 3)


def test_pythons_headers_do_not_stand_in_for_an_unshipped_one(check):
    report = check({"acme/api.h": '#pragma once\n#include "exports.h"\n'})
    assert [(f.rule, f.subject) for f in report.findings] == [("unshipped-include", "exports.h")]
