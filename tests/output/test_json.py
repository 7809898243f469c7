import json
from dataclasses import fields, replace

import jsonschema
import pytest
from sample_reports import (
    ARM_ONLY,
    LEAK,
    LIBRARY,
    diff_report,
    report_of,
    report_saying,
    vendor_report,
    with_unchecked,
)

from headerlint.errors import SettingsError
from headerlint.model.report import Finding, HeaderRow, Report, Severity
from headerlint.output import render
from headerlint.output.json import SCHEMA_PATH, read_report

SCHEMA = json.loads(SCHEMA_PATH.read_text())
REPORTS = {
    "check": with_unchecked(report_of(LEAK, replace(ARM_ONLY, grouped=True), LIBRARY)),
    "gate": report_of(replace(LEAK, confirmed=False), partial=True, fail_on=Severity.NOTE),
    "diff": diff_report(),
    "vendor": vendor_report(),
    "every field": report_saying("naïve ##[x]"),
}
# The least that version 1 promises. Every later release must still read it.
VERSION_1 = """{
  "schema_version": 1, "complete": true,
  "configs": [{"name": "nocuda", "target": "x86_64-linux-gnu", "arguments": ["-std=c++17"]}],
  "headers": [{"path": "a.h", "config": "nocuda", "status": "failed", "compiles": false}],
  "findings": [{
    "rule": "backend-type", "severity": "error", "path": "a.h", "line": 12, "column": 33,
    "subject": "Event", "backend": "cuda", "message": "m", "help": "h", "configs": ["nocuda"],
    "affected": ["a.h"], "related": [{"path": "e.h", "line": 6, "message": "declared here"}],
    "fingerprint": "f", "baselined": false
  }]
}"""


@pytest.fixture
def saved(tmp_path):
    def save(data):
        path = tmp_path / "report.json"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return save


def closed(schema):
    """The schema, refusing any property that it does not describe."""
    if not isinstance(schema, dict):
        return schema
    result = {key: closed(value) for key, value in schema.items()}
    return result | {"additionalProperties": False} if schema.get("type") == "object" else result


@pytest.mark.parametrize("name", REPORTS)
def test_the_schema_describes_all_that_is_written(name):
    jsonschema.validate(json.loads(render(REPORTS[name], "json")), closed(SCHEMA))


def test_the_schema_wants_a_reason_for_a_header_that_was_set_aside():
    jsonschema.validate(json.loads(VERSION_1), SCHEMA)
    with pytest.raises(jsonschema.ValidationError, match="reason"):
        jsonschema.validate(json.loads(VERSION_1.replace("failed", "backend")), SCHEMA)


@pytest.mark.parametrize(
    ("model", "described"),
    [
        (Report, SCHEMA),
        (Finding, SCHEMA["$defs"]["finding"]),
        (HeaderRow, SCHEMA["$defs"]["header"]),
    ],
)
def test_every_field_of_the_model_is_stored(model, described):
    assert {field.name for field in fields(model) if field.compare} <= set(described["properties"])


@pytest.mark.parametrize("name", REPORTS)
def test_a_saved_report_reads_back_the_same(name, saved):
    document = render(REPORTS[name], "json")
    report = read_report(saved(document))
    assert report == REPORTS[name]
    assert render(report, "json") == document


def test_a_path_that_is_not_utf8_keeps_its_fingerprint(saved):
    finding = replace(LEAK, path="caf\udce9.h")
    (read,) = read_report(saved(render(report_of(finding), "json"))).findings
    assert read.fingerprint == finding.fingerprint


def test_a_tree_that_moves_gives_the_same_report(tmp_path, saved):
    here, there = (
        render(report_of(LEAK, target=str(folder), on_disk={LEAK.path: folder / LEAK.path}), "json")
        for folder in (tmp_path / "here", tmp_path / "there")
    )
    assert here == there
    assert read_report(saved(here)).target == "report.json"


def test_version_1_is_read_with_unknown_fields_ignored(saved):
    report = read_report(saved(VERSION_1.replace('"line": 12', '"line": 12, "later": [1]')))
    assert [(f.subject, f.line, f.related[0].path) for f in report.findings] == [
        ("Event", 12, "e.h")
    ]
    assert (report.target, report.exit_code) == ("report.json", 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_saved_on_windows_reads_the_same(encoding, saved):
    document = render(REPORTS["check"], "json").replace("\n", "\r\n")
    assert read_report(saved(document.encode(encoding))) == REPORTS["check"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "is not JSON"),
        (VERSION_1[:200], "is not JSON"),
        (b"PK\x03\x04\xff\xfe", "is not JSON"),
        pytest.param("[" * 100_000, "is not JSON", id="deep"),
        ("[]", "not a headerlint report"),
        ('{"schema_version": true}', "not a headerlint report"),
        ('{"schema_version": 2}', "newer headerlint"),
        ('{"schema_version": 1, "complete": true}', "missing required field `configs`"),
        (VERSION_1.replace('"findings"', '"finding"'), "missing required field `findings`"),
        (VERSION_1.replace('"line": 12', '"line": "12"'), r"findings\[0\].line"),
        (VERSION_1.replace('"config": "nocuda"', '"config": "cuda"'), "the config 'cuda'"),
        (VERSION_1.replace('"failed"', '"fine"'), r"headers\[0\].status"),
        (VERSION_1.replace('"complete": true', '"complete": false'), "`complete`"),
    ],
)
def test_a_damaged_report_is_refused_with_the_cause(data, cause, saved):
    with pytest.raises(SettingsError, match=cause):
        read_report(saved(data))


def test_a_missing_report_is_refused(tmp_path):
    with pytest.raises(SettingsError, match="No such file"):
        read_report(tmp_path / "none.json")
