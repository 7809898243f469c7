"""non-inline-definition and using-namespace."""

import pytest
from real_compiler import build

RULE = "non-inline-definition"
PRELUDE = """#pragma once
#define A_API __attribute__((visibility("default")))
#define MAYBE_INLINE inline
#define COUNTER(name) int name = 0;
#define INLINE_COUNTER(name) inline int name = 0;
namespace acme {
struct S { S(); void m(); inline void i(); static int n; static constexpr int c = 1; };
template <class T> struct Box { void m(); static int n; struct In { void m(); }; };
template <class T> void generic() {}
template <class T> int zero = 0;
"""
STRONG = {
    "int f() { return 1; }": "acme::f",
    "void S::m() {}": "acme::S::m",
    "S::S() = default;": "acme::S::S",
    "int S::n;": "acme::S::n",
    'const char* name = "acme";': "acme::name",
    "extern const int limit = 1;": "acme::limit",
    "A_API int exported = 0;": "acme::exported",
    "COUNTER(calls)": "acme::calls",
    "template <> void generic<int>() {}": "acme::generic",
    "template <> void Box<int>::m() {}": "acme::Box<int>::m",
    "template <> int zero<char> = 1;": "acme::zero",
    'extern "C" int c_entry() { return 1; }': "acme::c_entry",
}
HARMLESS = """
inline int f() { return 1; }
MAYBE_INLINE int g() { return 1; }
static int local() { return 1; }
constexpr int constant() { return 1; }
namespace { int hidden; struct Hidden {}; }
void takes_hidden(Hidden) {}
void S::i() {}
constexpr int S::c;
const int limit = 1;
extern int elsewhere;
inline int shared = 0;
MAYBE_INLINE int through_macro = 0;
INLINE_COUNTER(calls)
void deleted() = delete;
template <class T> void Box<T>::m() {}
template <class T> void Box<T>::In::m() {}
template <class T> int Box<T>::n = 0;
template <> int Box<char>::n;
template <class T> struct Two { template <class U> void m(); template <class U> void body() {} };
template <class T> template <class U> void Two<T>::m() {}
template <class T> void later();
inline void instantiate() {
  generic<long>(); later<int>(); Box<long>().m(); Box<long>::In().m(); Box<long>::n++; zero<long>++;
  Two<int>().m<int>(); Two<int>().body<int>();
}
template <class T> void later() {}
template void generic<short>();
template struct Box<short>;
template <> inline void generic<int>() {}
__attribute__((weak)) int weak() { return 1; }
"""


def found(report, rule=RULE):
    return [(f.path, f.subject, f.severity) for f in report.findings if f.rule == rule]


@pytest.mark.parametrize(("code", "name"), STRONG.items())
def test_a_finding_is_a_failed_link(tree, check, code, name):
    include = tree({"a.h": f"{PRELUDE}{code}\n}}\n"})
    assert "multiple definition" in build(include, "#include <a.h>", "#include <a.h>")
    report = check(include)
    assert found(report) == [("a.h", name, "error")]
    assert (report.findings[0].line, report.findings[0].source) == (11, code)
    assert report.headers[0].status == "clean"


def test_what_links_is_no_finding(tree, check):
    include = tree({"a.h": f"{PRELUDE}{HARMLESS}}}\n"})
    assert build(include, "#include <a.h>", "#include <a.h>") == ""
    assert check(include).findings == ()


def test_a_tentative_definition_in_c(tree, check):
    weak = "#pragma weak hook\nvoid hook(void) {}\n"
    include = tree({"a.h": f"#pragma once\nextern int class;\n_Bool ready;\n{weak}"})
    assert "multiple definition" in build(include, *["#include <a.h>"] * 2, language="c")
    (finding,) = check(include, c_headers=["a.h"]).findings
    assert finding.subject == "ready"
    assert "`extern`" in finding.help


@pytest.mark.parametrize("part", ["a-inl.h", "a.inc"])
def test_a_part_is_read_through_its_parent(tree, check, part):
    include = tree(
        {
            "a.h": f'#pragma once\nstruct A {{ int f(); int g(); }};\n#include "{part}"\n',
            part: "inline int A::g() { return 1; }\nint A::f() { return 1; }\n",
        }
    )
    assert "multiple definition" in build(include, "#include <a.h>", "#include <a.h>")
    assert found(check(include)) == [(part, "A::f", "error")]


def test_many_in_one_header_are_one_finding(check):
    code = "".join(f"int f{n}() {{ return 1; }}\n" for n in range(12))
    (finding,) = check({"a.h": f"#pragma once\n{code}"}).findings
    assert (finding.subject, len(finding.members)) == ("f0", 12)


def test_a_header_that_fails_gives_weaker_evidence(check):
    code = "#pragma once\nUnknown u();\n\nint f() { return 1; }\nUNKNOWN_INLINE int g() {}\n"
    assert found(check({"a.h": code})) == [("a.h", "f", "warning")]


def test_what_error_recovery_makes_up_is_no_definition(check):
    declarations = "".join(f"void f{n}(at::Type a);\n" for n in range(300))
    files = {
        "many.h": f"#pragma once\n{declarations}bool can_cast(at::Type a);\n",
        "class.h": "#pragma once\nstruct UNKNOWN_API S {\n int a;\n\n int b;\n int f() {}\n};\n",
    }
    assert found(check(files)) == []


def test_lowered_unless_a_public_header_includes_it(check):
    files = {
        "acme/api.h": "#pragma once\n#include <acme/detail/used.h>\n",
        "acme/detail/used.h": "#pragma once\nint used() { return 1; }\n",
        "acme/detail/tool.h": "#pragma once\nint tool() { return 1; }\n",
    }
    assert sorted(found(check(files, public=["acme/api.h"]))) == [
        ("acme/detail/tool.h", "tool", "note"),
        ("acme/detail/used.h", "used", "error"),
    ]


def test_a_link_to_a_header_repeats_nothing(tree, check):
    include = tree({"a.h": "#ifndef A_H\n#define A_H\nint f() { return 1; }\n#endif\n"})
    (include / "b.h").symlink_to("a.h")
    assert [(f.rule, f.path) for f in check(include).findings] == [(RULE, "a.h")]


def test_using_directives_that_reach_global_scope(check):
    code = """
        #pragma once
        namespace a { namespace b {} namespace c {} namespace d {} namespace e {} }
        using namespace a::b;
        namespace { using namespace a::c; }
        extern "C++" { using namespace ::a::d; }
        namespace a { using namespace e; }
        inline void f() { using namespace a::e; }
        #if 0
        using namespace a::e;
        #endif
        """
    report = check({"a.h": code})
    assert sorted((f.subject, f.line) for f in report.findings) == [
        ("a::b", 3),
        ("a::c", 4),
        ("a::d", 5),
    ]
    assert report.exit_code == 0


def test_a_family_is_one_finding_and_vendored_code_a_note(check):
    code = "#pragma once\nnamespace a {}\nusing namespace a;\n"
    files = {f"ops/op{n}.h": code for n in range(5)} | {"third_party/x.h": code}
    family, vendored = check(files).findings
    assert (family.path, family.grouped, len(family.affected)) == ("ops/op0.h", True, 5)
    assert (vendored.path, vendored.severity) == ("third_party/x.h", "note")


@pytest.mark.parametrize(("condition", "severity"), [("ACME_HEADER_ONLY", "note"), ("1", "error")])
def test_the_source_of_a_compiled_build_is_no_error_unless_users_include_it(
    check, condition, severity
):
    files = {
        "acme/config.h": "#pragma once\n#if ACME_HEADER_ONLY\n#define ACME_DECL inline\n"
        "#else\n#define ACME_DECL\n#endif\n",
        "acme/pool.h": f"#pragma once\n#if {condition}\n#include <acme/drain.h>\n#endif\n",
        "acme/drain.h": "#pragma once\n#include <acme/config.h>\nACME_DECL void drain() {}\n",
    }
    assert [finding.severity for finding in check(files).findings] == [severity]
