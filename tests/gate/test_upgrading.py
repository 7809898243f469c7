"""What an earlier release's baseline covers, once findings are grouped and named otherwise."""

from dataclasses import replace

import pytest
from gate.runs import family, fault, run, unexported

from headerlint.catalog.rules import Rule
from headerlint.gate.baseline import FIRST_RELEASE
from headerlint.gate.recording import prune, record
from headerlint.gate.scope import RunScope
from headerlint.gate.verdict import apply_baseline
from headerlint.model.report import NeededInclude, Severity, Status


def version_1(*findings, **fields):
    return replace(record(run(*findings, **fields)), inventories={"nocuda": FIRST_RELEASE})


def merged(path, *names, **fields):
    return fault(path, names[0], members=names, **fields)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([fault("a.h", "x"), fault("a.h", "y")], [merged("a.h", "y", "x")]),
        ([merged("a.h", "x", "y")], [fault("a.h", "x"), fault("a.h", "y")]),
        ([fault("a.h", "", rule="compile-error")], [fault("a.h", "API"), fault("a.h", "x")]),
        ([fault("a.h", "x", "b.h")], [fault("b.h", "x", "a.h", rule="backend-type")]),
        (
            [fault("a.h", "x"), family("b_op.h", "c_op.h", subject="y")],
            [merged("a.h", "x", "y", grouped=True, affected=("a.h", "b_op.h", "c_op.h"))],
        ),
        (
            [unexported("A", "A::f()", "A::g()")],
            [replace(unexported("A::f", "A::f()"), rule="inline-needs-hidden-symbol", path="b.h")],
        ),
        (
            [fault("a.h", "x")],
            [merged("a.h", "x", "y", needs=(NeededInclude("a.h", 1, "<utility>"),))],
        ),
    ],
    ids=["merged", "split", "renamed", "moved", "joins a family", "symbol", "same include"],
)
def test_the_same_faults_stay_covered(before, after):
    baseline = version_1(*before)
    report = apply_baseline(baseline, run(*after))
    assert (report.exit_code, report.stale) == (0, ())
    assert apply_baseline(prune(baseline, run(*after)), run(*after)).exit_code == 0


@pytest.mark.parametrize(
    "after",
    [
        [merged("a.h", "x", "y")],
        [fault("a.h", "x"), fault("a.h", "y")],
        [fault("a.h", "renamed", "b.h")],
        [fault("a.h", "x"), unexported("A", "A::f()", "A::g()")],
    ],
    ids=["further member", "further finding", "further header", "further symbol"],
)
def test_a_new_fault_is_still_new_under_a_rule_that_was_only_regrouped(after, monkeypatch):
    monkeypatch.setattr(Rule, "finds_more_than", lambda *_: False)
    baseline = version_1(fault("a.h", "x"), unexported("A::f", "A::f()"), clean=["b.h"])
    assert apply_baseline(baseline, run(*after)).exit_code == 1


def test_a_header_that_is_now_a_fragment_is_not_called_mended():
    report = run(clean=["a.h", "b.h"]).report
    rows = (replace(report.headers[0], status=Status.FRAGMENT), report.headers[1])
    after = RunScope(replace(report, headers=rows))
    stale = apply_baseline(version_1(fault("a.h"), fault("b.h")), after).stale
    assert [entry.path for entry in stale] == ["b.h"]


def test_a_header_that_another_release_set_aside_may_now_have_a_finding():
    report = run(clean=["a.h"]).report
    rows = (replace(report.headers[0], status=Status.BACKEND, compiles=False),)
    for release, code in (("0.1.0", 0), (report.written_by, 1)):
        baseline = record(RunScope(replace(report, headers=rows, written_by=release)))
        assert apply_baseline(baseline, run(fault("a.h"))).exit_code == code


@pytest.mark.parametrize("fail_on", list(Severity))
def test_a_newer_rule_is_shown_and_fails_nothing_until_the_baseline_is_written(fail_on):
    after = run(fault("a.h", rule="std-specialization", affected=()), fail_on=fail_on)
    for baseline in (version_1(), prune(version_1(), after)):
        report = apply_baseline(baseline, after)
        assert report.exit_code == 0
        assert report.findings[0].baselined == (fail_on is Severity.NOTE)
    assert apply_baseline(record(run(), version_1()), after).exit_code == 1
