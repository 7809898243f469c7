"""The fast engine, a cached run and `--exact` agree on generated include graphs."""

import random
import shutil

from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

LIBRARIES = 15
FILES = 11


def statement(rng, library, index, included, depth=0):
    """A line or a block. Most are harmless, so that the traps are not lost among failures."""
    other = rng.randrange(FILES)
    known = rng.choice(included) if included else index
    macro = f"L{library}_M{rng.randrange(2)}"
    name = f"l{library}_{index}_{rng.getrandbits(30)}"
    choices = [
        (30, "include"),
        (2, f"#include <l{library}/h{other}.h>"),
        (0.3, f"#include <l{library}/gone.h>"),
        (5, f"L{library}_S{known}* {name}();"),
        (1.5, f"L{library}_S{other}* {name}();"),
        (0.7, f"inline int {name}() {{ return sizeof(L{library}_S{other}); }}"),
        (2, f"#undef {macro}\n#define {macro} L{library}_S{other}"),
        (1, f"#undef {macro}"),
        (0.4, f"{macro}* {name}();"),
        (0.2, "#error refused"),
        (0.3, f"namespace {name} {{\n#include <l{library}/h{rng.randrange(index or 1)}.h>\n}}"),
        (0 if depth else 4, "block"),
    ]
    [chosen] = rng.choices([text for _, text in choices], [weight for weight, _ in choices])
    if chosen == "include":
        if not index:
            return ""
        included.append(rng.randrange(min(index, rng.choice([3, 5, FILES]))))
        return f"#include <l{library}/h{included[-1]}.h>"
    if chosen == "block":
        test = rng.choice(
            [f"#ifdef {macro}", f"#ifndef {macro}", f"#if __has_include(<l{library}/h{other}.h>)"]
        )
        one, two = (statement(rng, library, index, list(included), 1) for _ in range(2))
        return f"{test}\n{one}\n#else\n{two}\n#endif"
    return chosen


def header(rng, library, index):
    included = []
    lines = [statement(rng, library, index, included) for _ in range(rng.randrange(1, 5))]
    place = len(lines) if rng.random() < 0.85 else rng.randrange(len(lines))
    lines.insert(place, f"struct L{library}_S{index} {{ int value; }};")
    lines.append(f"namespace L{library}_{index} {{}}")
    body, guard = "\n".join(lines), f"L{library}_H{index}"
    styles = [
        f"#pragma once\n{body}\n",
        f"#ifndef {guard}\n#define {guard}\n{body}\n#endif\n",
        f"#if !defined(STABLE)\n#pragma once\n{body}\n#endif\n",
    ]
    return rng.choice(styles)


def write(folder, rng, library, index):
    path = folder / f"l{library}" / f"h{index}.h"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(header(rng, library, index))


def edit(folder, rng):
    for library in range(LIBRARIES):
        index, chance = rng.randrange(FILES), rng.random()
        if chance < 0.6:
            write(folder, rng, library, index)
        elif chance < 0.65:
            (folder / f"l{library}" / f"h{index}.h").unlink(missing_ok=True)
        elif chance < 0.7:
            (folder / f"l{library}" / "gone.h").write_text("#pragma once\n")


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
    for library in range(LIBRARIES):
        for index in range(FILES):
            write(folder, rng, library, index)
    work.clear()
    verdicts = [verdict[0] for verdict in assert_agree(record, folder, cache).values()]
    assert min(verdicts.count(True), verdicts.count(False)) > len(verdicts) / 10
    assert len(work.shared) > len(verdicts) / 4

    edit(folder, rng)
    exact = assert_agree(record, folder, cache)

    some = sorted(rng.sample(sorted(exact), len(exact) // 3))
    assert summary(record(folder, only=some)) == {name: exact[name] for name in some}
