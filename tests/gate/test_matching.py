from dataclasses import replace

import pytest
from gate.runs import family, fault, run, unexported

from headerlint.gate.recording import record
from headerlint.gate.verdict import apply_baseline
from headerlint.model.report import Notice, Related, Status

OPS = ("ops/add_ops.h", "ops/div_ops.h", "ops/mul_ops.h")
BOTH = ("nocuda", "aarch64")


def gate(before, after):
    return apply_baseline(record(before), after)


def remarks(report):
    return [remark for finding in report.failing for remark in finding.remarks]


def test_lines_and_wording_may_change():
    moved = fault("a.h", line=90, message="Other words.", source="Key k;")
    report = gate(run(fault("a.h")), run(moved))
    assert (report.exit_code, report.stale, report.notices) == (0, (), ())


@pytest.mark.parametrize(
    "other", [fault("b.h"), fault("a.h", "acme::Other"), fault("a.h", rule="compile-error")]
)
def test_another_place_subject_or_rule_is_new(other):
    report = gate(run(fault("a.h"), fault("b.h", "x")), run(fault("a.h"), other))
    assert report.failing == (other,)


@pytest.mark.parametrize("existed", [["b.h"], []])
def test_a_known_cause_that_breaks_a_further_header_is_new(existed):
    report = gate(run(fault("a.h"), clean=existed), run(fault("a.h", "acme::Key", "b.h")))
    assert remarks(report) == ["A known cause, but it now also breaks b.h."]


def test_a_known_cause_may_reach_a_header_that_failed_already():
    after = run(fault("a.h", "acme::Key", "b.h"), fault("b.h", "x"))
    assert gate(run(fault("a.h"), fault("b.h", "x")), after).exit_code == 0


def test_a_further_config_is_new():
    report = gate(run(fault("a.h"), configs=BOTH), run(fault("a.h", configs=BOTH), configs=BOTH))
    assert remarks(report) == ["Known under nocuda, but new under aarch64."]


def test_a_header_that_was_clean_under_one_config_is_protected_there():
    after = run(fault("a.h", "acme::Key", "b.h", configs=BOTH), configs=BOTH)
    rows = tuple(
        replace(row, status=Status.CLEAN) if (row.path, row.config) == ("b.h", "nocuda") else row
        for row in after.report.headers
    )
    before = type(after)(replace(after.report, headers=rows))
    assert remarks(gate(before, after)) == ["A known cause, but it now also breaks b.h."]


def test_a_family_may_gain_a_header_even_at_its_head():
    assert gate(run(family(*OPS)), run(family("ops/abs_ops.h", *OPS))).exit_code == 0


def test_a_family_does_not_hide_its_clean_member():
    report = gate(run(family(*OPS), clean=["ops/abs_ops.h"]), run(family("ops/abs_ops.h", *OPS)))
    assert remarks(report) == ["A known cause, but it now also breaks ops/abs_ops.h."]


@pytest.mark.parametrize("stranger", ["ops/abs.h", "core/abs_ops.h"])
def test_a_family_does_not_take_in_strangers(stranger):
    assert gate(run(family(*OPS)), run(family(*OPS, stranger))).exit_code == 1


def test_a_family_may_shrink_to_one_header():
    report = gate(run(family(*OPS)), run(fault(OPS[2]), clean=OPS[:2]))
    assert (report.exit_code, report.stale) == (0, ())
    assert "would let 2 clean headers fail" in report.notices[0].message


def test_one_header_of_a_generated_family_may_become_two():
    siblings = [f"ops/op{number}_ops.h" for number in range(30)]
    before = run(fault(OPS[1]), clean=siblings)
    assert gate(before, run(family(*OPS[:2]), clean=siblings)).exit_code == 0
    assert gate(before, run(family(OPS[1], siblings[0]), clean=siblings)).exit_code == 1


def test_a_family_of_unshipped_files_may_grow_and_change_its_name():
    def missing(*names):
        return fault("all.h", names[0], rule="unshipped-include", grouped=True, members=names)

    before = run(missing(*OPS))
    assert gate(before, run(missing("ops/abs_ops.h", *OPS))).exit_code == 0
    assert gate(before, run(missing(*OPS, "core/config.h"))).exit_code == 1


def test_a_new_member_of_a_link_finding_is_new():
    one, two = unexported("A::f", "A::f(int *)"), unexported("A", "A::f(int *)", "A::g()")
    three = unexported("A", "A::f(int *)", "A::f(int **)", "A::g()")
    assert remarks(gate(run(one), run(two))) == ["Known in part. New: `A::g()`."]
    assert remarks(gate(run(two), run(three))) == ["Known in part. New: `A::f(int **)`."]
    assert gate(run(two), run(one)).exit_code == 0
    assert gate(run(two), run(one)).stale == ()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("acme/libacme.so.1900", "acme/libacme.so.2000.1"),
        ("libacme.1900.dylib", "libacme.2000.dylib"),
        ("acme.libs/libz-0cdf9a2b.so.1.2", "acme.libs/libz-77aa03e1.so.1.3"),
        ("acme-1.0.0/lib/libacme.a", "acme-1.1.0rc1/lib/libacme.a"),
        ("_C.cpython-311-x86_64-linux-gnu.so", "_C.cpython-312-x86_64-linux-gnu.so"),
    ],
)
def test_a_library_keeps_its_identity_across_versions(old, new):
    def needs(path):
        return fault(path, "libblas.so.3", rule="needed-library-missing", line=0, affected=())

    report = gate(run(needs(old)), run(needs(new)))
    assert (report.exit_code, report.stale) == (0, ())
    assert gate(run(needs(old)), run(needs("libother.so"))).exit_code == 1


def test_a_mended_or_removed_header_leaves_a_stale_entry():
    report = gate(run(fault("a.h"), fault("b.h"), fault("c.h")), run(fault("c.h"), clean=["a.h"]))
    assert [entry.path for entry in report.stale] == ["a.h", "b.h"]
    assert report.exit_code == 0
    assert "--prune-baseline" in report.notices[0].message


@pytest.mark.parametrize(
    "after",
    [
        run(clean=["c.h"], unselected=["a.h", "b.h"]),
        run(clean=["a.h"], unselected=["b.h"]),
        run(clean=["a.h", "b.h"], configs=("aarch64",)),
        run(clean=["a.h", "b.h"], rules=("macro-leak",)),
        run(clean=["a.h", "b.h"], stdlib="libc++"),
        run(clean=["a.h", "b.h"], notices=(Notice(message="Unreadable.", incomplete=True),)),
    ],
    ids=["other headers", "some headers", "config", "rule", "stdlib", "incomplete"],
)
def test_what_a_run_did_not_see_is_not_stale(after):
    assert gate(run(fault("a.h", "acme::Key", "b.h")), after).stale == ()


def test_a_partial_run_finds_stale_entries_among_its_own_headers():
    report = gate(run(fault("a.h"), fault("b.h")), run(clean=["a.h"], unselected=["b.h"]))
    assert [entry.path for entry in report.stale] == ["a.h"]


def test_another_stdlib_is_reported():
    report = gate(run(fault("a.h")), run(fault("a.h"), stdlib="libc++"))
    assert report.exit_code == 0
    assert "Pass --stdlib libstdc++" in report.notices[0].message


def test_a_further_library_that_lacks_a_known_dependency_is_new():
    def needs(*others):
        related = tuple(Related(path, 0, "needs it too") for path in others)
        fields = {"line": 0, "affected": (), "grouped": True, "related": related}
        return fault("liba.so", "libblas.so.3", rule="needed-library-missing", **fields)

    before = run(needs("libb.so.1", "libc1.so", "libd.so"))
    assert gate(before, run(needs("libb.so.2"))).exit_code == 0
    assert remarks(gate(before, run(needs("libe.so")))) == ["Known in part. New: `libe.so`."]


def test_a_family_of_leaks_may_grow_but_hides_no_sound_header():
    def leaking(*paths, sound=()):
        scope = run(clean=(*paths, *sound))
        leak = fault(paths[0], "LOG", *paths[1:], rule="macro-leak", grouped=True)
        scope.report = replace(scope.report, findings=(leak,))
        return scope

    grown = leaking(*OPS, "ops/sub_ops.h")
    assert gate(leaking(*OPS), grown).exit_code == 0
    assert gate(leaking(*OPS, sound=["ops/sub_ops.h"]), grown).exit_code == 1
