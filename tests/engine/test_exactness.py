"""The fast engine, a cached run and `--exact` agree on generated include graphs."""

import random
import shutil

import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from corpus.exactness import differences
from corpus.generated import edit, write_traps, write_tree


def summary(facts):
    """All of the verdict. Notes on earlier declarations may differ."""
    return {
        name: (
            outcome.compiles,
            outcome.missing,
            [(error.position, error.message) for error in outcome.errors],
            [(error.position, error.message) for error in outcome.later_errors],
            facts.graph.closure(name),
        )
        for name, outcome in facts.outcomes.items()
    }


def assert_agree(record, folder, cache):
    exact = summary(record(folder, exact=True))
    assert summary(record(folder)) == exact
    assert summary(record(folder, use_cache=True, cache_dir=cache)) == exact
    return exact


@settings(
    max_examples=1,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(seed=st.integers(0, 2**32))
@example(seed=1)
def test_fast_cached_and_exact_agree_also_after_edits(seed, live, record, work, tmp_path):
    rng = random.Random(seed)
    folder, cache = tmp_path / f"tree{seed}", tmp_path / f"cache{seed}"
    shutil.rmtree(folder, ignore_errors=True)
    write_tree(folder, rng)
    work.clear()
    verdicts = [verdict[0] for verdict in assert_agree(record, folder, cache).values()]
    assert min(verdicts.count(True), verdicts.count(False)) > len(verdicts) / 10
    assert len(work.shared) > len(verdicts) / 4

    edit(folder, rng)
    exact = assert_agree(record, folder, cache)

    some = sorted(rng.sample(sorted(exact), len(exact) // 3))
    assert summary(record(folder, only=some)) == {name: exact[name] for name in some}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_traps_that_are_mixed_at_random_change_no_verdict(seed, live, tmp_path, work):
    write_traps(tmp_path, random.Random(seed))
    assert differences(tmp_path, live=live) == []
    assert work.layers
