from gate.runs import family, fault, run, unexported
from hypothesis import given, settings
from hypothesis import strategies as st

from headerlint.gate.recording import prune, record
from headerlint.gate.verdict import apply_baseline

OPS = tuple(f"ops/{name}_ops.h" for name in ("add", "div", "mul", "sub"))


def test_a_family_is_one_glob_with_its_exceptions():
    baseline = record(run(family(*OPS[1:]), clean=[OPS[0], "ops/add.h"]))
    assert [entry.affected for entry in baseline.entries] == [("ops/*_ops.h",)]
    assert baseline.exceptions == {"nocuda": {OPS[0]}}


def test_a_partial_run_keeps_the_entries_outside_it():
    earlier = record(run(fault("a.h"), fault("b.h"), family(*OPS), unexported("A::f", "A::f()")))
    partial = run(fault("c.h"), clean=["a.h", OPS[0]], unselected=["api.h", "b.h", *OPS[1:]])
    baseline = record(partial, earlier)
    assert {entry.path for entry in baseline.entries} == {"", "api.h", "b.h", "c.h"}
    assert [baseline.allows(header, "nocuda") for header in OPS] == [False, True, True, True]


def test_a_partial_run_does_not_vouch_for_a_family_member_that_it_skipped():
    baseline = record(run(family(*OPS[1:]), unselected=OPS[:1]))
    assert not baseline.allows(OPS[0], "nocuda")


def test_a_run_that_skipped_most_of_a_family_lists_no_glob():
    skipped = [f"ops/op{number}_ops.h" for number in range(30)]
    baseline = record(run(family(*OPS[:2]), unselected=skipped))
    assert (baseline.entries[0].affected, baseline.exceptions) == (OPS[:2], {})


def test_configs_can_be_written_one_at_a_time():
    arm = run(fault("b.h", configs=("aarch64",)), configs=("aarch64",))
    baseline = record(arm, record(run(fault("a.h"))))
    assert [(e.path, e.config) for e in baseline.entries] == [("a.h", "nocuda"), ("b.h", "aarch64")]


def test_pruning_drops_mended_members_and_accepts_no_new_one():
    before = record(run(unexported("A", "A::f()", "A::g()")))
    pruned = prune(before, run(unexported("A", "A::g()", "A::h()")))
    assert [entry.members for entry in pruned.entries] == [("A::g()",)]


HEADERS = (*OPS, "ops/abs.h", "core/a.h", "core/b.h", "core/c.h")
SUBSETS = st.frozensets(st.sampled_from(HEADERS))
CAUSES = st.dictionaries(st.sampled_from("xyz"), SUBSETS.filter(bool))


def state(causes, selected=frozenset(HEADERS)):
    broken = {name: sorted(headers & selected) for name, headers in causes.items()}
    findings = [family(*headers, subject=name) for name, headers in broken.items() if headers]
    return run(*findings, clean=selected, unselected=set(HEADERS) - selected)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(CAUSES, CAUSES, SUBSETS.filter(bool))
def test_the_gate_holds_for_any_two_states(old, new, selected):
    baseline = record(state(old))
    was_broken = frozenset().union(*old.values())
    assert {header for header in HEADERS if baseline.allows(header, "nocuda")} == was_broken

    unchanged = apply_baseline(baseline, state(old, selected))
    assert (unchanged.exit_code, unchanged.stale) == (0, ())
    assert apply_baseline(record(state(old, selected), baseline), state(old)).exit_code == 0

    verdict = apply_baseline(baseline, state(new, selected))
    if frozenset().union(*new.values()) & selected - was_broken:
        assert verdict.exit_code == 1
    pruned = prune(baseline, state(new, selected))
    again = apply_baseline(pruned, state(new, selected))
    assert {f.subject for f in again.failing} == {f.subject for f in verdict.failing}
    assert again.stale == ()
    allowed = {header for header in HEADERS if pruned.allows(header, "nocuda")}
    assert was_broken - selected <= allowed <= was_broken
