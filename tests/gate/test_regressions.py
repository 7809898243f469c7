"""A header that compiled must go on compiling, whatever a first run would make of its failure."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from gate.runs import fault, run

from headerlint.gate.recording import prune, record
from headerlint.gate.regressions import enforce, find_regressions
from headerlint.gate.scope import RunScope
from headerlint.model.report import CompilerRow, Severity, Status

BACKEND = {"status": Status.BACKEND, "compiles": False, "reason": "marked for CUDA"}
FRAGMENT = {"status": Status.FRAGMENT, "compiles": False}
AS_C = {"language": "c"}
REFUSES = {"status": Status.EXCLUDED, "compiles": False}
FAILS = {"status": Status.FAILED, "compiles": False}


def state(**row):
    """A run in which `a.h` is clean, and `b.h` has the given fields."""
    report = run(clean=["a.h", "b.h"]).report
    return RunScope(replace(report, headers=(report.headers[0], replace(report.headers[1], **row))))


def failing(baseline, after):
    return enforce(after.report, list(find_regressions(baseline, after.report))).failing


@pytest.mark.parametrize("now", [BACKEND, FRAGMENT, AS_C, REFUSES, FAILS])
def test_a_clean_header_may_not_become_anything_else(now):
    (finding,) = failing(record(state()), state(**now))
    assert (finding.path, finding.affected) == ("b.h", ("b.h",))
    assert failing(record(state(**now)), state(**now)) == ()
    assert failing(record(run(clean=["a.h"])), state(**now)) == ()


@pytest.mark.parametrize(("was", "now"), [(AS_C, BACKEND), (FRAGMENT, FAILS)])
def test_a_header_that_compiled_in_some_way_may_not_break(was, now):
    assert len(failing(record(state(**was)), state(**now))) == 1
    assert failing(record(state(**now)), state(**was)) == ()


def test_an_excluded_header_is_not_compared():
    assert failing(record(state()), state(status=Status.EXCLUDED, compiles=None)) == ()


def test_a_note_is_raised_and_not_repeated():
    (finding,) = failing(record(state()), run(fault("b.h", severity=Severity.NOTE)))
    assert (finding.subject, finding.severity) == ("acme::Key", Severity.ERROR)
    assert "b.h compiled before" in finding.remarks[0]


def test_pruning_accepts_no_regression_and_protects_what_was_mended():
    assert failing(prune(record(state()), state(**BACKEND)), state(**BACKEND))
    assert failing(prune(record(state(**BACKEND)), state()), state(**BACKEND))


def test_a_partial_run_keeps_what_is_known_of_the_other_headers():
    assert failing(
        record(run(clean=["a.h"], unselected=["b.h"]), record(state())), state(**BACKEND)
    )


def test_a_header_may_not_newly_fail_with_a_compiler():
    def with_gcc(*failed):
        row = CompilerRow(name="g++ 15", config="nocuda", checked=2, failed=failed)
        return run(clean=["a.h", "b.h"], compilers=(row,))

    (finding,) = failing(record(with_gcc("a.h")), with_gcc("a.h", "b.h"))
    assert (finding.affected, finding.compilers) == (("b.h",), ("g++ 15",))
    assert failing(record(state()), with_gcc("a.h")) == ()


OLD = {
    "acme/frozen/io.h": "#pragma once\nstd::string read_all();\n",
    "acme/frozen/flags.h": "#pragma once\nint flags();\n",
    "acme/file.h": "#pragma once\nint open_file();\n",
    "acme/cuda/count.h": "#pragma once\nint devices();\n",
}
NEEDS_SDK = "#pragma once\n#include <cuda_runtime.h>\n"


@pytest.mark.usefixtures("shared_cache")
@pytest.mark.parametrize(
    ("change", "broken"),
    [
        ({"acme/file.h": "#pragma once\n#include <acme/frozen/io.h>\n"}, "acme/file.h"),
        ({"acme/cuda/count.h": NEEDS_SDK}, "acme/cuda/count.h"),
        ({"acme/cuda/added.h": NEEDS_SDK}, None),
        ({"acme/frozen/flags.h": "#pragma once\nstd::string flags();\n"}, None),
    ],
)
def test_a_baseline_and_a_diff_agree(tree, cli, change, broken):
    Path("headerlint.toml").write_text('[[ignores]]\npaths = ["acme/frozen"]\nreason = "Frozen"\n')
    old, new = tree(OLD, "old"), tree(OLD | change, "new")
    assert cli(old, "-j1", "--write-baseline", "old.json").exit_code == 0
    for command in ((new, "--baseline", "old.json"), ("diff", old, new)):
        result = cli(*command, "-j1", "--format", "json")
        errors = [f for f in result.json["findings"] if f["severity"] == "error"]
        assert (result.exit_code, len(errors)) == ((1, 1) if broken else (0, 0))
        assert not broken or broken in json.dumps(errors)
    assert cli(new, "-j1", "--write-baseline", "new.json").exit_code == 0
    assert cli("diff", old, new, "-j1", "--baseline", "new.json").exit_code == 0


AROUND_A_CORE = {
    "acme/core.h": "#pragma once\nint core();\n",
    "acme/cuda/stream.h": "#pragma once\n#include <acme/core.h>\nint stream();\n",
    "acme/neon.h": "#pragma once\n#include <acme/core.h>\nint neon();\n",
    "acme/vec.h": (
        "#pragma once\n#include <acme/core.h>\n#ifdef __aarch64__\n#include <acme/neon.h>\n#endif\n"
        "struct Vec {};\n#include <acme/vec_zero.h>\n"
    ),
    "acme/vec_zero.h": "inline int lanes() { return 4; }\ninline Vec zero() { return {}; }\n",
}


@pytest.mark.usefixtures("shared_cache")
def test_a_leak_in_a_core_header_is_one_finding_whatever_else_it_breaks(tree, cli):
    leak = {"acme/core.h": AROUND_A_CORE["acme/core.h"] + "cudaStream_t leaked();\n"}
    old, new = tree(AROUND_A_CORE, "old"), tree(AROUND_A_CORE | leak, "new")
    assert cli(old, "-j1", "--write-baseline", "old.json").exit_code == 0
    result = cli(new, "--baseline", "old.json", "-j1", "--format", "json")
    assert result.exit_code == 1
    assert [(f["rule"], f["path"]) for f in result.json["findings"]] == [
        ("backend-type", "acme/core.h")
    ]


def test_a_known_fault_in_an_included_file_explains_no_regression():
    known = run(fault("c.h", severity=Severity.NOTE)).report.findings
    after = state(**BACKEND, fails_in="c.h")
    (finding,) = failing(record(state()), RunScope(replace(after.report, findings=known)))
    assert finding.path == "b.h"
