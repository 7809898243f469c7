import re
import subprocess
import sys
from dataclasses import fields

import pytest

import headerlint
from headerlint import Settings, SettingsError, Severity, Status

NEEDS_SDK = "#pragma once\n#include <tpu_rt.h>\n"


def test_the_example(request, check):
    report = check(request.config.rootpath / "examples/acme", configs=["nocuda", "aarch64"])
    assert {(f.rule, f.path, f.backend, f.configs) for f in report.findings} == {
        ("backend-type", "acme/trace.h", "cuda", ("nocuda", "aarch64")),
        ("backend-type", "acme/simd.h", "x86", ("aarch64",)),
        ("not-self-contained", "acme/io/reader.h", None, ("nocuda", "aarch64")),
    }
    assert report.exit_code == 1


def test_odd_bytes_and_odd_paths(check):
    files = {
        "my lib/größe.h": b"\xef\xbb\xbf#pragma once\r\n// caf\xe9\r\nstruct Size {};\r\n",
        "my lib/user.h": '#pragma once\n#include "größe.h"\nSize size();\n',
        "my lib/[x]$(y).h": b"#pragma once\r\n// caf\xe9\r\nSize broken();\r\n",
    }
    (finding,) = check(files).findings
    assert (finding.path, finding.line, finding.subject) == ("my lib/[x]$(y).h", 3, "Size")


def test_the_target_is_not_written_to(check, tree):
    root = tree({"a.h": "#pragma once\nstruct A {};\n", "b.h": "#pragma once\nA a();\n"})

    def state():
        return {path: path.stat().st_mtime_ns for path in (root, *root.rglob("*"))}

    before = state()
    assert check(root, suggest_patch="fix.diff", select=["all"]).findings
    assert state() == before


def test_public_lowers_what_breaks_no_public_header(check):
    files = {"api.h": "#pragma once\nX f();\n", "detail/d.h": "#pragma once\nY g();\n"}
    report = check(files, public=["api.h"])
    assert {f.path: f.severity for f in report.findings} == {
        "api.h": Severity.ERROR,
        "detail/d.h": Severity.NOTE,
    }


def test_a_device_is_a_backend_and_a_config(check, tree):
    sdk = tree({"tpu_rt.h": ""}, "sdk")
    device = {"name": "tpu", "headers": ["tpu_rt.h"], "include_dirs": [sdk], "guard": "ON_TPU"}
    report = check(
        {"tpu/stream.h": NEEDS_SDK, "core.h": NEEDS_SDK}, device=device, configs="nocuda,tpu"
    )
    assert [(row.config, row.status) for row in report.headers] == [
        ("nocuda", Status.FAILED),
        ("nocuda", Status.BACKEND),
        ("tpu", Status.CLEAN),
        ("tpu", Status.CLEAN),
    ]
    (finding,) = report.findings
    assert (finding.rule, finding.backend) == ("backend-include", "tpu")
    assert "ON_TPU" in finding.help


def test_an_unknown_backend_in_the_settings(check):
    with pytest.raises(SettingsError, match="unknown backend 'cdua'"):
        check({"a.h": ""}, backend_paths={"cdua": ["gpu/**"]})


def test_exports_are_there_and_are_loaded_late(request):
    assert all(getattr(headerlint, name) for name in headerlint.__all__)
    code = "import sys, headerlint; print([m for m in sys.modules if m.startswith('headerlint.')])"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=request.config.rootpath)
    assert loaded.strip() == b"[]"


def test_every_setting_is_documented(request):
    page = (request.config.rootpath / "docs/settings.md").read_text(encoding="utf-8")
    keys = {field.metadata.get("key", field.name.replace("_", "-")) for field in fields(Settings)}
    assert keys - {None} <= set(re.findall(r"`\[*([\w-]+)", page))
