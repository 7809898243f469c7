import json
import re
from dataclasses import replace

import pytest
from sample_reports import (
    ARM_ONLY,
    LEAK,
    diff_report,
    report_of,
    vendor_report,
    with_unchecked,
    with_unreadable_library,
)

from headerlint.errors import SettingsError
from headerlint.model.report import Severity, SourceMap
from headerlint.output import FORMATS, render

CI_FORMATS = ("sarif", "junit", "github", "gitlab", "markdown", "gcc")


@pytest.mark.parametrize("format", FORMATS)
def test_an_unchecked_header_shows_with_its_reason(format):
    document = render(with_unchecked(report_of()), format)
    assert "acme/bomb.h" in document
    assert "the compiler crashed twice" in document
    assert "Passed" not in document


@pytest.mark.parametrize("format", FORMATS)
def test_an_unreadable_library_shows(format):
    document = render(with_unreadable_library(report_of()), format)
    assert "libcut.so is truncated" in document
    assert "Passed" not in document


@pytest.mark.parametrize("format", sorted(set(FORMATS) - {"json"}))
def test_a_finding_of_one_config_says_so(format):
    assert "only under aarch64" in render(report_of(ARM_ONLY), format)
    assert "only under nocuda" not in render(report_of(LEAK), format)


@pytest.mark.parametrize("format", FORMATS)
def test_timings_change_nothing(format):
    for report in (report_of(), diff_report(), vendor_report()):
        assert render(replace(report, timings={"plan": 1.5}), format) == render(report, format)


@pytest.mark.parametrize("format", FORMATS)
def test_only_formats_for_ci_use_source_paths(format):
    document = render(report_of(LEAK), format, source_map=SourceMap({"acme/": "src/acme/"}))
    assert ("src/acme/trace.h" in document) == (format in CI_FORMATS)


def test_an_unknown_format_is_refused_with_a_suggestion():
    with pytest.raises(SettingsError) as refusal:
        render(report_of(), "sariff")
    assert refusal.value.hint == "Did you mean 'sarif'?"


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_verbose_names_the_excuse(format):
    report = report_of(replace(LEAK, severity=Severity.NOTE, excuse="vendored-copy"))
    assert "vendored-copy" not in render(report, format)
    assert re.search(r"excuse:\W+vendored-copy", render(report, format, verbose=True))


def test_the_json_names_the_excuse():
    report = report_of(LEAK, replace(LEAK, subject="other", excuse="vendored-copy"))
    findings = json.loads(render(report, "json"))["findings"]
    assert [finding["excuse"] for finding in findings] == [None, "vendored-copy"]
