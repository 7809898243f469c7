from dataclasses import replace
from xml.etree import ElementTree

import pytest
from sample_reports import (
    ARM_ONLY,
    LEAK,
    MACRO,
    report_of,
    with_unchecked,
    with_unreadable_library,
)

from headerlint.model.report import Severity
from headerlint.output import render


def root_of(report):
    return ElementTree.fromstring(render(report, "junit").encode())


@pytest.mark.parametrize(
    ("report", "failures", "errors"),
    [
        (report_of(LEAK, ARM_ONLY, MACRO), 2, 0),
        (report_of(replace(LEAK, baselined=True), MACRO), 0, 0),
        (report_of(MACRO, fail_on=Severity.WARNING), 1, 0),
        (with_unchecked(report_of()), 0, 1),
        (with_unreadable_library(report_of()), 0, 1),
    ],
)
def test_it_fails_exactly_when_the_run_does(report, failures, errors):
    root = root_of(report)
    assert (root.get("failures"), root.get("errors")) == (str(failures), str(errors))
    assert sum(int(suite.get("failures")) for suite in root) == failures
    assert bool(failures or errors) == bool(report.exit_code)


def test_only_a_clean_header_passes():
    suite = root_of(report_of(LEAK)).find("testsuite[@name='nocuda']")
    assert (suite.get("tests"), suite.get("skipped")) == ("6", "4")
    passed = [case.get("name") for case in suite if not len(case)]
    assert passed == ["acme/log.h [nocuda]", "acme/math/simd.h [nocuda]"]
    assert suite[0][0].get("message").endswith("see backend-type: acme::cuda::Event: acme/trace.h")


def test_names_are_unique_and_outlast_a_moved_line():
    def names(*findings):
        return [case.get("name") for case in root_of(report_of(*findings)).iter("testcase")]

    repeats = names(LEAK, LEAK, LEAK, replace(LEAK, path="acme/trace.h (2)"))
    assert len(set(repeats)) == len(repeats)
    assert names(LEAK) == names(replace(LEAK, line=90))
