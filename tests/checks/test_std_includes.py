"""indirect-std-include, in runs that see only a part of the library or of a change."""

RULE = "indirect-std-include"
INNER = "#pragma once\n#include <stdexcept>\nstd::string inner();\n"
OUTER = '#pragma once\n#include "inner.h"\nstd::string outer();\n'
FILES = {"acme/inner.h": INNER, "acme/outer.h": OUTER}


def _reported(report):
    return [(each.path, each.line) for each in report.findings if each.rule == RULE]


def test_a_selection_gets_no_finding_that_the_whole_run_lacks(check):
    assert _reported(check(FILES)) == [("acme/inner.h", 3)]
    assert _reported(check(FILES, only=["acme/outer.h"])) == []


def test_an_excluded_header_hides_nothing(check):
    assert _reported(check(FILES, exclude=["acme/inner.h"])) == [("acme/outer.h", 3)]


def test_what_is_kept_of_a_file_follows_its_text_and_its_branches(check, tree):
    includes = '#pragma once\n#include "on.h"\n#include <stdexcept>\n'
    guarded = f"{includes}#if ON\nstd::string f();\n#endif\n"
    # The failing header makes the run search the tree, and so keep its answers.
    files = {"acme/a.h": guarded, "acme/bad.h": "#pragma once\nWidget w();\n"}
    seen = []
    for edit in ({"acme/on.h": "#define ON 0\n"}, {"acme/on.h": "#define ON 1\n"}):
        report = check(tree(files | edit), cache=True)
        status = next(row.status.value for row in report.headers if row.path == "acme/a.h")
        seen.append((status, _reported(report)))
    assert seen == [("excluded", []), ("clean", [("acme/a.h", 5)])]
    moved = check(tree({"acme/a.h": f"// Moved.\n{guarded}"}), cache=True)
    assert _reported(moved) == [("acme/a.h", 6)]
