import pytest

pytestmark = pytest.mark.usefixtures("shared_cache")

ONCE = "#pragma once\n"
DEFINITION = "int f() { return 1; }\n"
GUARDED = "#ifndef OS_H\n#define OS_H\nstruct {} {{}};\n#endif\n"
CASES = {
    "part-of-one-header": {"a.h": ONCE + "#include <a-inl.h>\n", "a-inl.h": "struct A {};\n"},
    "alternative-headers": {
        "os.h": ONCE + "#if FAST\n#include <fast.h>\n#else\n#include <slow.h>\n#endif\n",
        "fast.h": GUARDED.format("Fast"),
        "slow.h": GUARDED.format("Slow"),
    },
    "inline-when-header-only": {
        "config.h": ONCE + "#if ONLY\n#define DECL inline\n#else\n#define DECL\n#endif\n",
        "a.h": ONCE + "#if ONLY\n#include <b.h>\n#endif\n",
        "b.h": ONCE + "#include <config.h>\nDECL " + DEFINITION,
    },
    "definition-in-failing-header": {"a.h": ONCE + DEFINITION + "static_assert(false);\n"},
    "vendored-header": {"a.h": ONCE, "third_party/b.h": ONCE + "#define CHECK(x) x\n"},
    "no-public-includer": {"a.h": ONCE, "third_party/b.h": ONCE + DEFINITION},
    "conflict-with-private-header": {
        "detail/a.h": ONCE + "struct A {};\n",
        "z.h": ONCE + "struct A {};\n",
    },
}


@pytest.mark.parametrize("excuse", CASES)
def test_a_finding_names_its_excuse_and_gives_one_reason(check, excuse):
    findings = check(
        CASES[excuse], select=["header-conflict"] if "conflict" in excuse else []
    ).findings
    assert [(f.excuse, len(f.remarks)) for f in findings if f.remarks] == [(excuse, 1)]


def test_a_pragma_in_a_comment_excuses_nothing(check):
    files = {"a.h": f"{ONCE}// #pragma weak f\n{DEFINITION}"}
    assert [(f.subject, f.severity) for f in check(files).findings] == [("f", "error")]


@pytest.mark.parametrize(
    ("names", "excuses"), [("NNN", ["variants-of-one-header"]), ("NNM", [None, None])]
)
def test_headers_with_one_guard_are_variants_only_if_they_declare_the_same(check, names, excuses):
    files = {
        f"a/{kind}/a.h": f"#ifndef A_H\n#define A_H\ntypedef {kind} {name};\n#endif\n"
        for kind, name in zip(("int", "long", "short"), names, strict=True)
    }
    assert [finding.excuse for finding in check(files).findings] == excuses


def test_a_definition_in_a_header_that_seems_private_is_a_warning(check):
    files = {"a/a.h": "#pragma once\n", "a/b_internal.h": "#pragma once\nint b() { return 1; }\n"}
    (finding,) = check(files).findings
    assert (finding.rule, finding.excuse) == ("non-inline-definition", "header-seems-private")
