import json
from dataclasses import replace

from sample_reports import LEAK, LIBRARY, MACRO, report_of, with_unchecked

from headerlint.model.report import SourceMap
from headerlint.output import render


def issues_of(report):
    return json.loads(render(report, "gitlab"))


def test_an_issue_has_what_gitlab_requires():
    assert issues_of(report_of(LEAK, source_map=SourceMap({"acme": "src"}, line_offset=1))) == [
        {
            "description": "`acme::cuda::Event` is declared only by the cuda backend. "
            "Put the use under `#ifdef ACME_CUDA`.",
            "check_name": "backend-type",
            "fingerprint": LEAK.fingerprint,
            "severity": "major",
            "location": {"path": "src/trace.h", "lines": {"begin": 11}},
        }
    ]


def test_fingerprints_are_unique_and_lines_start_at_one():
    issues = issues_of(report_of(LIBRARY, LIBRARY, MACRO))
    assert len({issue["fingerprint"] for issue in issues}) == 3
    assert [issue["location"]["lines"]["begin"] for issue in issues] == [1, 1, 2]


def test_known_findings_are_left_out():
    assert issues_of(report_of(replace(LEAK, baselined=True))) == []


def test_an_unchecked_header_is_a_blocker():
    (issue,) = issues_of(with_unchecked(report_of()))
    assert (issue["severity"], issue["location"]["path"]) == ("blocker", "acme/bomb.h")
