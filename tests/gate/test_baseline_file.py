import json
from dataclasses import replace

import pytest
from gate.runs import family, fault, run

from headerlint.context.regression import CompileResult
from headerlint.errors import SettingsError
from headerlint.gate.baseline import FIRST_RELEASE
from headerlint.gate.baseline_file import format_baseline, read_baseline
from headerlint.gate.recording import record

VERSION_1 = """{
  "version": 1,
  "configs": [
    {"name": "nocuda", "target": "x86_64-linux-gnu", "stdlib": "libstdc++"}
  ],
  "findings": [
    {"rule": "not-self-contained", "subject": "acme::Key", "grouped": true, \
"configs": ["nocuda"], "affected": ["ops/*_ops.h"]},
    {"rule": "not-self-contained", "subject": "size_t", "path": "a.h", \
"configs": ["nocuda"], "affected": ["a.h"]}
  ],
  "exceptions": [
    {"path": "ops/abs_ops.h", "configs": ["nocuda"]}
  ]
}
"""
BASELINE = record(
    run(fault("a.h", "size_t"), family("ops/add_ops.h", "ops/mul_ops.h"), clean=["ops/abs_ops.h"])
)


def read(tmp_path, data):
    path = tmp_path / "baseline.json"
    path.write_bytes(data)
    return read_baseline(path)


def test_it_is_sorted_with_one_entry_a_line():
    lines = format_baseline(BASELINE).splitlines()
    entries = [line for line in VERSION_1.splitlines() if '"rule"' in line]
    assert [line for line in lines if line in entries] == entries
    assert '    {"folder": "ops", "configs": ["nocuda"], "clean": ["abs_ops.h"]}' in lines


def test_a_large_family_of_clean_headers_is_one_glob(tmp_path):
    clean = [f"ops/op{number}_native.h" for number in range(300)]
    text = format_baseline(record(run(fault("ops/bad_native.h"), clean=[*clean, "ops/all.h"])))
    assert '"clean": ["*_native.h", "all.h"]' in text
    baseline = read(tmp_path, text.encode())
    asked = (clean[7], "ops/bad_native.h", "ops/other.h")
    assert [baseline.result(h, "nocuda") for h in asked] == [
        CompileResult.CLEAN,
        CompileResult.BROKEN,
        None,
    ]


def test_no_glob_vouches_for_a_header_that_was_not_checked():
    clean = [f"ops/op{number}_native.h" for number in range(300)]
    baseline = record(run(clean=clean[1:], unselected=clean[:1]))
    assert [baseline.result(h, "nocuda") for h in clean[:2]] == [None, CompileResult.CLEAN]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_version_1_reads_however_it_was_saved(tmp_path, encoding, line_end):
    baseline = read(tmp_path, VERSION_1.replace("\n", line_end).encode(encoding))
    assert baseline == replace(BASELINE, inventories={"nocuda": FIRST_RELEASE})


def test_any_path_survives(tmp_path):
    baseline = record(run(fault('caf\udce9/"a"\n\x1b[31m*.h'), clean=["top.h", "a b/c d.h"]))
    assert read(tmp_path, format_baseline(baseline).encode()) == baseline


def changed(**keys):
    return json.dumps(json.loads(VERSION_1) | keys)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (VERSION_1[:200], "damaged"),
        ("{}", "version"),
        ("[]", "version"),
        ('{"version": 1}', "'configs' is missing"),
        ('{"schema_version": 1}', "JSON report"),
        ("<<<<<<< HEAD\n" + VERSION_1, "merge conflict"),
        (VERSION_1.replace('"exceptions"', '"findings"'), "given twice"),
        (VERSION_1.replace('"affected"', '"afected"'), "afected"),
        (VERSION_1.replace('["nocuda"]', '["NoCuda"]'), "config 'NoCuda'"),
        (changed(findings=None), "findings"),
        (changed(findings=[{"rule": 3, "configs": []}]), "rule"),
        (changed(version="1"), "version"),
        (changed(version=2, exceptions=[]), "'writers' is missing"),
        (
            changed(version=2, writers=[], exceptions=[], compilers=[], headers=[]),
            "not in its 'writers'",
        ),
        (changed(version=4, more=[]), "newer headerlint"),
    ],
)
def test_anything_else_is_refused(tmp_path, text, cause):
    with pytest.raises(SettingsError, match=cause):
        read(tmp_path, text.encode())
