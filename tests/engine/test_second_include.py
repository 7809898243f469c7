"""Unguarded headers are included twice on the layers that their own check uses."""

import pytest

BASE = "#include <base.h>\n"
FILES = {
    "base.h": "#pragma once\nstruct Base {};\n",
    "calls.h": BASE + "Base call();\n",
    "type.h": BASE + "struct Type : Base {};\n",
    "above.h": "#include <type.h>\nType above();\n",
    "guarded.h": "#pragma once\n" + BASE + "struct Guarded {};\n",
    "second.h": BASE + "#ifdef SEEN\n#include <guarded.h>\n#endif\n#define SEEN\nBase second();\n",
}


def verdicts(facts):
    return {
        header: [(error.position.path, error.message) for error in outcome.errors]
        for header, outcome in facts.twice.items()
    }


def test_a_second_include_needs_no_compile_from_scratch(tree, record, work, live):
    redefined = [("type.h", "redefinition of 'Type'")]
    facts = record(tree(FILES))
    assert verdicts(facts) == {"calls.h": [], "type.h": redefined, "above.h": redefined}
    assert all(outcome.compiles for outcome in facts.outcomes.values())
    assert "#include <type.h>\n" * 2 in set(work.shared) - set(work.plain)


@pytest.mark.parametrize("edit", ["", "\n"], ids=["unchanged", "another header edited"])
def test_the_outcome_is_cached(tree, record, work, tmp_path, edit):
    options = {"use_cache": True, "cache_dir": tmp_path / "cache"}
    first = verdicts(record(tree(FILES), **options))
    work.clear()
    again = record(tree(FILES | {"guarded.h": FILES["guarded.h"] + edit}), **options)
    assert verdicts(again) == first != {}
    assert work.compiled == (["guarded.h"] if edit else [])
