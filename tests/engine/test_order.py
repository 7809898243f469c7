"""Files that compile in one order and not in another, and the net under all sharing."""

import os
from dataclasses import replace

import pytest

from corpus.exactness import EAGER
from corpus.generated import LATE, ORDERED, trap

ONCE = "#pragma once\n"
NO_BUDGET = replace(EAGER, trials=0, trial_share=0)


def failing(facts):
    return [name for name, outcome in facts.outcomes.items() if not outcome.compiles]


@pytest.mark.parametrize("kind", [*ORDERED, *LATE])
def test_the_other_order_fails_as_in_a_plain_compile(kind, live, tree, record, work):
    found = failing(record(tree(trap(kind, good=6, bad=3)), prices=NO_BUDGET))
    assert [name for name in found if name != "second0.h"] == [f"bad0_{n}.h" for n in range(3)]
    assert "#include <good0_5.h>\n" in work.shared


@pytest.mark.parametrize("kind", ["overload", "later overload", "later definition"])
def test_a_single_victim_is_found_with_no_budget(kind, tree, record):
    files = trap(kind, good=6)
    if kind in LATE:
        files["bad0_0.h"] = files.pop("second0.h")
    assert "bad0_0.h" in failing(record(tree(files), prices=NO_BUDGET))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("#pragma pack(push, 1)", "#pragma pack(pop)"),
        ('_Pragma("pack(push, 1)")', '_Pragma("pack(pop)")'),
        ("#include <tight.h>", "#include <loose.h>"),
    ],
)
def test_a_pragma_around_an_include_reaches_it(before, after, live, tree, record):
    files = {
        "wire.h": ONCE + "struct Wire { char c; int i; };\n",
        "system/tight.h": "#pragma pack(push, 1)\n",
        "system/loose.h": "#pragma pack(pop)\n",
        "packed.h": f"{ONCE}{before}\n#include <wire.h>\n{after}\n",
        "five.h": "#include <packed.h>\nstatic_assert(sizeof(Wire) == 5);\n",
        "eight.h": "#include <packed.h>\nstatic_assert(sizeof(Wire) == 8);\n",
        **{f"user{n}.h": "#include <wire.h>\nnamespace cxx {}\n" for n in range(5)},
    }
    assert failing(record(tree(files), prices=NO_BUDGET)) == ["eight.h"]


def test_system_headers_that_no_standard_names_keep_their_order(live, tree, record, work):
    files = {
        "system/sock.h": "#ifndef SOCK\n#define SOCK\nstruct address {};\n#endif\n",
        "system/sock2.h": ONCE + "#define SOCK\nstruct address {};\n",
        "bad.h": "#include <sock.h>\n#include <sock2.h>\nnamespace cxx {}\n",
        **{f"user{n}.h": "#include <sock2.h>\n#include <sock.h>\nint f();\n" for n in range(5)},
    }
    assert failing(record(tree(files), prices=NO_BUDGET)) == ["bad.h"]
    assert work.layers


def test_a_header_that_the_scanner_cannot_follow_shares_nothing(tree, record, work):
    files = trap("hiding") | {"odd.h": "#include <first0.h>\n#import <second0.h>\n"}
    record(tree(files), prices=NO_BUDGET)
    assert "#include <odd.h>\n" in set(work.plain) - set(work.shared)


def test_depth_counts_also_behind_a_file_that_was_scanned_before(tree, record):
    files = {f"h{n:03}.h": f"{ONCE}#include <h{n - 1:03}.h>\n" for n in range(1, 204)}
    only = [f"h{n:03}.h" for n in (100, 150, 190, 202, 203)]
    facts = record(tree(files | {"h000.h": ONCE + "namespace cxx {}\n"}), only)
    assert failing(facts) == only[-2:]


def test_a_small_library_is_compiled_from_scratch(tree, record, work):
    record(tree(trap("hiding")), prices=replace(EAGER, from_scratch=1e6))
    assert not work.layers


def test_an_edited_header_is_compiled_from_scratch(tree, record, work, tmp_path):
    files = trap("later overload", good=30, bad=0)
    options = {"use_cache": True, "cache_dir": tmp_path / "cache"}
    prices = replace(NO_BUDGET, from_scratch=60)
    record(tree(files), prices=prices, **options)
    edits = {"base0.h": ONCE + "int edited();\n", "good0_7.h": files.pop("second0.h")}
    work.clear()
    assert "good0_7.h" in failing(record(tree(edits), prices=prices, **options))
    assert "#include <good0_7.h>\n" in set(work.plain) - set(work.shared)
    assert "#include <good0_8.h>\n" in work.shared


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_the_cache_knows_which_names_are_one_file(link, tree, check):
    text = ONCE + "namespace n { struct S {}; }\n"
    folder = tree({"new.h": text, "both.h": "#include <new.h>\n#include <old.h>\n"})
    for linked in (True, False, True):
        (folder / "old.h").unlink(missing_ok=True)
        link(folder / "new.h", folder / "old.h") if linked else tree({"old.h": text})
        rows = {row.path: row.compiles for row in check(folder).headers}
        assert rows["both.h"] is linked


def test_the_cache_knows_of_a_file_that_was_sought_outside_the_roots(tree, check, tmp_path):
    folder = tree({"a.hpp": f'#if __has_include("{tmp_path}/flag")\n#error found\n#endif\n'})
    assert check(folder).headers[0].compiles
    (tmp_path / "flag").touch()
    assert check(folder).headers[0].compiles is False
