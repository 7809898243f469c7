"""Faults that a careless layer would hide, or invent."""

import pytest

pytestmark = pytest.mark.usefixtures("live")

ONCE = "#pragma once\n"
# Enough users of `base.h` and `late.h` that both end up in a layer.
CROWD = {
    "base.h": ONCE + "struct Base { int value; };\n",
    "late.h": ONCE + "struct Late { int value; };\n",
    **{
        f"user{n}.h": ONCE + f"#include <base.h>\n#include <late.h>\nLate user{n}(Base);\n"
        for n in range(4)
    },
}
BOTH = "#include <base.h>\n{}\n#include <late.h>\n"

TRAPS = {
    "use before the include": {"h.h": BOTH.format("Late early();")},
    "dependent header first": {
        "needy.h": ONCE + "Late needy();\n",
        "h.h": BOTH.format("#include <needy.h>"),
    },
    "dependent fragment that is not checked itself": {
        "needy.inc": "Late needy();\n",
        "h.h": BOTH.format('#include "needy.inc"'),
    },
    "macro that changes a later header": {"h.h": BOTH.format("#define value )")},
    "macro from an earlier header": {
        "evil.h": ONCE + "#define value )\n",
        "h.h": BOTH.format("#include <evil.h>"),
    },
    "macro that a later header defines": {
        "late.h": CROWD["late.h"] + "#define HAS_LATE\n",
        "asks.h": ONCE + "#if defined(STRICT) && !defined(HAS_LATE)\n#error\n#endif\n",
        "h.h": BOTH.format("#define STRICT\n#include <asks.h>"),
    },
    "switch that makes a header dependent": {
        "on.h": ONCE + "#define ON\nstruct On;\n",
        "switched.h": ONCE + "#ifdef ON\nLate switched();\n#endif\nstruct Switched;\n",
        "h.h": BOTH.format("#include <on.h>\n#include <switched.h>"),
    },
    "cycle": {
        "h.h": ONCE + BOTH.format("#include <back.h>") + "struct H;\n",
        "back.h": ONCE + "#include <h.h>\nLate back(H*);\n",
    },
    "include inside a namespace": {
        "wraps.h": ONCE + "namespace inner {\n#include <late.h>\n}\n",
        "h.h": "#include <base.h>\n#include <wraps.h>\n::Late outside();\n",
    },
    "global using-directive": {
        "late.h": CROWD["late.h"] + "Late itself();\n",
        "opens.h": ONCE + "namespace other { struct Late; }\nusing namespace other;\n",
        "h.h": BOTH.format("#include <opens.h>"),
    },
    "warning that a pragma makes an error": {
        "h.h": BOTH.format("")
        + '#pragma GCC diagnostic error "-Wreturn-type"\ninline int nothing() {}\n'
    },
    "error that is a warning at heart": {"h.h": BOTH.format("") + "char narrowed{1000};\n"},
    "packing that is left on": {
        "late.h": ONCE + 'struct Late { char c; int i; };\nstatic_assert(sizeof(Late) == 8, "");\n',
        "packs.h": ONCE + "#pragma pack(push, 1)\n",
        "h.h": BOTH.format("#include <packs.h>"),
    },
    "header that must not be included directly": {
        "h.h": BOTH.format("") + "#if __INCLUDE_LEVEL__ < 2\n#error\n#endif\n"
    },
    "pragma that a live layer stops at": {"h.h": BOTH.format("") + "#pragma clang optimize\n"},
    "template that fails when it is instantiated at the end": {
        "h.h": BOTH.format("") + "template <class T> void bad() { T::nothing(); }\n"
        "inline void use() { bad<Late>(); }\n",
    },
    "template that is defined after its use": {
        "base.h": CROWD["base.h"] + "template <class T> void soon();\n"
        "inline void use() { soon<int>(); }\n",
        "h.h": BOTH.format("") + "template <class T> void soon() { T::nothing(); }\n",
    },
    "template that is instantiated at once": {
        "eager.h": ONCE + "struct Late;\ntemplate <class T> auto of() { return sizeof(T); }\n"
        "inline auto eager() { return of<Late>(); }\n",
        "h.h": BOTH.format("#include <eager.h>"),
    },
    "specialization that a later header cannot live with": {
        "base.h": ONCE + "struct Base;\ntemplate <class T> struct Trait { using type = T; };\n",
        "late.h": ONCE + "#include <base.h>\nstruct Late { Trait<char>::type value; };\n",
        "special.h": ONCE + "#include <base.h>\ntemplate <> struct Trait<char> {};\n",
        "h.h": BOTH.format("#include <special.h>"),
    },
}


@pytest.mark.parametrize("trap", TRAPS)
@pytest.mark.parametrize("only", [None, ["h.h", "user0.h", "user1.h", "user2.h"]])
def test_a_layer_hides_no_fault(trap, only, tree, record, work):
    folder = tree(CROWD | TRAPS[trap])
    fast = record(folder, only).outcomes
    assert work.layers
    assert fast["h.h"].compiles is False
    assert fast["user0.h"].compiles is True
    assert fast == record(folder, only, exact=True).outcomes


@pytest.mark.parametrize(
    "end",
    [
        "struct Open {}",
        'extern "C"',
        "__extension__",
        "namespace open {",
        "template <class T> struct V { virtual void f() { T::nothing(); } };\nV<int> v;",
    ],
)
def test_a_check_that_serves_as_a_layer_ends_as_a_plain_one(end, tree, record, work):
    files = {f"user{n}.h": f"#include <h.h>\nBase user{n}();\n" for n in range(4)}
    folder = tree(files | {"base.h": CROWD["base.h"], "h.h": f"{ONCE}#include <base.h>\n{end}\n"})
    fast = record(folder).outcomes
    assert "#include <h.h>\n" in {layer.unit.source for layer in work.layers}
    assert fast["h.h"].compiles is False
    assert fast == record(folder, exact=True).outcomes


def test_a_library_may_use_the_pragma_that_a_live_layer_stops_at(tree, record, work):
    pragmas = '#pragma clang optimize off\n_Pragma("clang optimize on")\n'
    outcomes = record(tree({name: text + pragmas for name, text in CROWD.items()})).outcomes
    assert all(outcome.compiles for outcome in outcomes.values())
    assert len(work.plain) < 3


def test_a_layer_invents_no_fault_by_instantiating_early(tree, record):
    base = "template <class T> int size() { return 1; }\ninline int use() { return size<int>(); }\n"
    incomplete = "struct Soon;\ntemplate <class T> int of() { return sizeof(T); }\n"
    files = CROWD | {
        "base.h": CROWD["base.h"] + base + incomplete + "inline int f() { return of<Soon>(); }\n",
        "late.h": CROWD["late.h"] + "struct Soon {};\n",
    }
    verdicts = {name: each.compiles for name, each in record(tree(files)).outcomes.items()}
    assert verdicts == {name: name != "base.h" for name in files}


def test_a_witness_that_fails_only_at_its_end_still_counts(tree, record, work):
    lazy = "struct Late;\ntemplate <class T> int of() { return sizeof(T); }\n"
    files = CROWD | {
        "lazy.h": ONCE + lazy + "inline int lazy() { return of<Late>(); }\n",
        "h.h": BOTH.format("#include <lazy.h>"),
    }
    verdicts = {name: each.compiles for name, each in record(tree(files)).outcomes.items()}
    assert verdicts == {name: name != "lazy.h" for name in files}
    assert work.shared.count("#include <h.h>\n") == 1
    assert "#include <h.h>\n" not in work.plain


def test_a_witness_that_no_layer_calls_for_is_not_compiled(tree, record, work):
    last = {f"last{n}.h": ONCE + f"#include <base.h>\nBase last{n}();\n" for n in range(4)}
    users = {f"user{n}.h": BOTH.format("") + f"#include <last{n}.h>\n" for n in range(4)}
    outcomes = record(tree(CROWD | last | users), only=sorted(users)).outcomes
    assert all(outcome.compiles for outcome in outcomes.values())
    assert work.compiled == ["base.h", "late.h", *users]


def chain(length):
    """Each header includes the one before, and has two users of its own."""
    files = {"c0.h": ONCE + "#define twice(x) ((x) * 2)\nnamespace all { struct C0; }\n"}
    for n in range(1, length):
        body = f"namespace all {{ struct C{n} {{ C{n - 1}* next; }}; }}\n"
        body += f"inline int f{n}(int twice) {{ return twice; }}\n"
        files[f"c{n}.h"] = ONCE + f"#include <c{n - 1}.h>\n{body}"
        for user in "abc":
            files[f"{user}{n}_user.h"] = f"#include <c{n}.h>\nall::C{n} {user}[twice(2)];\n"
    return files


def test_a_deep_plan_loses_no_macro_and_crashes_no_compiler(tree, record, work, caplog):
    with caplog.at_level("DEBUG", "headerlint.engine"):
        outcomes = record(tree(chain(12))).outcomes
    assert all(outcome.compiles for outcome in outcomes.values())
    assert len(work.layers) > 5
    assert len(work.plain) < 3
    assert "lost" not in caplog.text


@pytest.mark.parametrize("macro", ["", "#define emplace_back )\n"])
@pytest.mark.parametrize("stdlib", [None, "libc++"])
def test_warming_up_leaves_no_trace(macro, stdlib, live, check, work, always_shared):
    base = f"{ONCE}#include <string>\n#include <vector>\n{macro}"
    files = {f"lib/user{n}.h": "#include <lib/base.h>\nstd::string f();\n" for n in range(5)}
    files |= {"lib/base.h": base, "lib/bad.h": "#include <lib/base.h>\nstd::vector<Nope> f();\n"}
    report = check(files, stdlib=stdlib, live_layers=live)
    assert [row.path for row in report.headers if not row.compiles] == ["lib/bad.h"]
    assert "#include <lib/user0.h>\n" in set(work.shared) - set(work.plain)
