"""What a header promises and what its inline code needs, with the real linker as the judge."""

import re

import pytest
from real_linker import LINK_RULES, MSVC, Package, faults, program

from headerlint.catalog.rules import get_rule
from headerlint.engine import Engine

pytestmark = pytest.mark.usefixtures("read_in_process")

# Each line is a header's text, and code that uses it. The library defines none of it.
USES = [
    ("ACME_API extern int variable;", "return variable;"),
    ('extern "C" ACME_API int c_function();', "c_function();"),
    ("struct ACME_API A { A(int); ~A(); static int s; };", "A a(A::s);"),
    ("struct ACME_API B { struct In { void m(); }; };", "B::In().m();"),
    ("struct ACME_API C { operator bool() const; int operator<(C); };", "return C() < C() && C();"),
    ("struct D { friend ACME_API void befriended(D); };", "befriended(D());"),
    ("template <class T> T cast(); template <> ACME_API int cast<int>();", "cast<int>();"),
    ("namespace ACME_API open_space { void f(); }", "open_space::f();"),
    ("int n1(); inline int by_default(int x = n1()) { return x; }", "by_default();"),
    ("int n2(); struct E { int field = n2(); };", "E e;"),
    ("int n3(); inline auto pointer() { return &n3; }", "pointer();"),
    ("extern int n4; inline int lambda() { return [] { return n4; }(); }", "lambda();"),
    ("int n5(); template <class T> int generic(T) { return n5(); }", "generic(1);"),
    ("int n6(); class F { int p() { return n6(); } public: int q() { return p(); } };", "F().q();"),
    ("struct G { G(); }; struct H : G {};", "H h;"),
    ("struct I { ~I(); }; struct J { I part; };", "J j;"),
    ("struct K { K(); }; struct L { K part; L() {} };", "L l;"),
    ("struct M { ~M(); }; inline void local() { M m; }", "local();"),
    ("struct N { virtual void key(); N() {} };", "N n;"),
    ("struct O { virtual void key(); O(O&); }; void t(); ACME_API void anchor();"
     "inline void caught() { try { anchor(); } catch (O&) {} }", "caught();"),
    ("template <class T> T made(); inline char instance() { return made<char>(); }", "instance();"),
    ("struct P { P(int); }; template <class T> T* make_one(int x) { return new T(x); }"
     "inline P* factory() { return make_one<P>(1); }", "factory();"),
    ("int n7(); inline int branch() { if (false) return 0; else return n7(); }", "branch();"),
]  # fmt: skip
# These link as they are.
HARMLESS = [
    ("struct ACME_API Q { Q() = default; void d() = delete; void i() {} };", "Q().i();"),
    ("struct ACME_API R { virtual void pure() = 0; static const int k = 1; };", "return R::k;"),
    ("struct ACME_API S { void later(); }; inline void S::later() {}", "S().later();"),
    ("class ACME_API T { T(const T&); void internal(); public: T() {} };", "T t;"),
    ("ACME_API void optional() __attribute__((weak));", "if (optional) optional();"),
    ("void internal_on_purpose();", ""),
    ("int u1(); inline int unevaluated() { decltype(u1()) x = sizeof(u1()); return x; }",
     "unevaluated();"),
    ("int u2(); inline void dead() { if constexpr (false) u2(); while (0) u2(); }", "dead();"),
    ("struct U { virtual void v(); U(U&); }; inline void dynamic(U* u) { u->v(); }",
     "dynamic(nullptr);"),
    ('extern "C" int getpid(); inline int libc() { return getpid(); }', "libc();"),
    ("extern int u3; template <class X> struct W { static const int k = 1; };\n"
     "#define ACME_SIZE W<decltype(u3)>().k + W<decltype(u3)>::k + static_cast<decltype(u3)>(1)\n"
     "inline int in_macro() { return ACME_SIZE; }", "in_macro();"),
    ("inline int builtin(int x) { return __builtin_expect(x, 1); }", "builtin(1);"),
    ("template <class X> struct ACME_API V { void m(); }; template <class X> void V<X>::m() {}"
     "inline void defined() { V<int>().m(); }", "defined();"),
]  # fmt: skip


def test_we_miss_exactly_the_symbols_that_the_linker_misses(package: Package, check) -> None:
    cases = USES + HARMLESS
    package.header("ACME_API void anchor();\n" + "\n".join(header for header, _ in cases))
    package.shared("void anchor() {}")
    uses = "".join(f"int use{n}() {{ {use} return 0; }}\n" for n, (_, use) in enumerate(cases))
    said = set(
        re.findall(r"undefined reference to `(.*)'", package.link_user(uses + "int main() {}"))
    )
    report = check(package.folder, ignore=["include-guard"])
    ours = {member for finding in report.findings for member in finding.members}
    # GNU ld prints the return type of a template's instance.
    assert ours == {re.sub(r"^(int|char) ", "", name) for name in said}
    assert len(ours) > len(USES)
    assert {finding.severity for finding in report.findings} == {"error"}


def test_a_vtable_that_users_emit_needs_what_it_inherits(package: Package, check) -> None:
    package.header(
        """
        struct Base { ACME_API Base(); virtual void a(); virtual void b(); };
        struct Derived : Base { void a() override {} };
        """
    ).shared("Base::Base() {} void Base::a() {} void Base::b() {}")
    said = re.findall(
        r"undefined reference to `(.*)'", package.link_user("int main() { Derived d; }")
    )
    (finding,) = check(package.folder).findings
    assert set(finding.members) == set(said) == {"Base::b()", "typeinfo for Base"}
    assert finding.message.startswith("making or destroying a `Derived` needs")


def test_a_finding_says_what_the_library_has_instead(package: Package, check) -> None:
    package.header("ACME_API void resize(int); ACME_API void resize();")
    package.shared("void resize(int) {} void resize() {}")
    package.header("ACME_API void resize(long); ACME_API void resize();\nACME_API void gone();")
    changed, gone = check(package.folder).findings
    assert "`libacme.so` has another signature, `resize(int)`" in changed.message
    assert "absent from `libacme.so`" in gone.message
    assert (gone.path, gone.source) == ("acme.h", "ACME_API void gone();")
    package.header("ACME_API void resize(long); ACME_API void resize(char);")
    assert "has them with other signatures" in check(package.folder).findings[0].message
    package.header("ACME_API void resize(long); ACME_API void resize();\nACME_API void gone();")
    package.shared("void resize(long) {} void resize() {}", "-s")
    assert "hidden or absent" in check(package.folder).findings[0].message


def test_a_forgotten_extern_c_is_named(package: Package, check) -> None:
    package.header("").shared('extern "C" ACME_API void in_c() {} ACME_API void in_cxx() {}')
    package.header('namespace acme { ACME_API void in_c(); }\nextern "C" ACME_API void in_cxx();')
    in_c, in_cxx = check(package.folder).findings
    assert "has it with C linkage" in in_c.message and 'extern "C"' in in_c.help
    assert "has it with C++ linkage" in in_cxx.message


def test_an_extern_template_owes_its_members(package: Package, check) -> None:
    package.header(
        """
        template <class T> struct ACME_API Box { T get(); };
        template <class T> T Box<T>::get() { return {}; }
        extern template struct Box<int>;
        """
    ).shared("")
    user = "int main() { return Box<int>().get(); }"
    assert "Box<int>::get()" in package.link_user(user)
    assert faults(check(package.folder)) == [("symbol-not-exported", "Box")]
    package.shared("template struct Box<int>;")
    assert package.link_user(user) == ""
    assert faults(check(package.folder)) == []


@pytest.mark.parametrize("only", [(), ("acme.h",)])
def test_a_definition_in_another_header_counts(package: Package, check, only) -> None:
    package.header("struct ACME_API Tensor { int size(); int rank(); int lost(); };")
    package.header("#include <acme.h>\ninline int Tensor::rank() { return 1; }", "operators.h")
    package.shared("int Tensor::size() { return 0; }")
    assert faults(check(package.folder, only=only)) == [("symbol-not-exported", "Tensor::lost")]


def test_a_partial_run_compiles_only_what_may_define_it(package, check, monkeypatch) -> None:
    package.header(
        """
        namespace acme::io { ACME_API int a(); ACME_API int b(); ACME_API int lost(); }
        namespace acme::io { struct S {}; ACME_API int operator<<(S, int); }
        """
    ).shared("")
    package.header("#define OPEN_WIDE namespace wide {", "macros.h")
    package.header("#include <macros.h>\nOPEN_WIDE ACME_API int c(); }", "wide.h")
    others = {
        "a.h": "namespace acme { namespace io { inline\nint a() { return 0; } } }",
        "b.h": "inline int acme::io::b() { return 0; }",
        "c.h": "#include <wide.h>\nOPEN_WIDE inline int c() { return 0; } }",
        "shift.h": "namespace acme::io { inline int operator <<(S, int) { return 0; } }",
        "namesake.h": "namespace acme { inline int lost() { return io::a(); } }",
    }
    for name, text in others.items():
        package.header(f"#include <acme.h>\n{text}", name)
    asked, record = set(), Engine.record

    def spy(engine, setup, headers, *rest, **options):
        asked.update(headers)
        return record(engine, setup, headers, *rest, **options)

    monkeypatch.setattr(Engine, "record", spy)
    report = check(package.folder, only=["acme.h", "wide.h"])
    assert faults(report) == [("symbol-not-exported", "acme::io::lost")]
    assert "namesake.h" not in asked


def test_a_partial_run_files_a_fault_as_a_whole_one_does(package: Package, check) -> None:
    package.header("ACME_API int lost();").shared("")
    package.header("#include <acme.h>\ninline int f() { return lost(); }", "user.h")
    package.header("", "other.h")
    (whole,), (part,) = (
        check(package.folder).findings,
        check(package.folder, only=["user.h"]).findings,
    )
    assert whole.fingerprint == part.fingerprint
    assert check(package.folder, only=["other.h"]).findings == ()


def test_a_macro_that_expands_to_nothing_still_marks(package: Package, check) -> None:
    package.header(
        """
        #define ACME_EXPORT
        #define ACME_NO_EXPORT
        ACME_EXPORT
        int lost();
        // Not ACME_EXPORT
        int plain();
        ACME_NO_EXPORT int internal();
        class ACME_EXPORT Reader { public: int read(); int seek(); };
        """
    ).static("int Reader::seek() { return 0; }")
    assert [subject for _, subject in faults(check(package.folder))] == ["lost", "Reader::read"]


def test_what_one_macro_declares_on_one_line_is_one_finding(package: Package, check) -> None:
    pile = "#define PILE(T) ACME_API int T##_flip();\nPILE(int) PILE(char)\nACME_API int here();"
    package.header(pile).shared("int here() { return 0; }")
    (finding,) = check(package.folder).findings
    assert sorted(finding.members) == ["char_flip()", "int_flip()"]


def test_with_no_marks_at_all_a_missing_symbol_is_a_warning(package: Package, check) -> None:
    package.header("int here(); int lost();").static("int here() { return 0; }")
    (finding,) = check(package.folder).findings
    assert (finding.subject, finding.severity) == ("lost", "warning")


def test_the_macro_of_a_backend_that_was_not_built_is_no_error(package: Package, check) -> None:
    package.header("#define ACME_CUDA_API ACME_API\nACME_CUDA_API void launch();").shared("")
    assert [f.excuse for f in check(package.folder).findings] == ["symbol-of-unbuilt-backend"]
    package.shared("", path="lib/libacme_cuda.so")
    assert [f.subject for f in check(package.folder).failing] == ["launch"]


def test_headers_whose_library_is_not_shipped_are_one_finding(package: Package, check) -> None:
    package.header("ACME_API void here();").shared("void here() {}")
    for number in range(8):
        package.header(f"struct ACME_API Query{number} {{ void run(); }};", f"sql/q{number}.h")
    (finding,) = check(package.folder).findings
    assert (finding.subject, len(finding.members)) == ("sql/", 8)


def test_the_declared_abi_is_checked_against_the_libraries(package: Package, check) -> None:
    package.header(
        "#include <string>\nACME_API std::string name(); ACME_API void set(std::string&);"
    )
    package.shared("std::string name() { return {}; } void set(std::string&) {}")
    old = "_GLIBCXX_USE_CXX11_ABI=0"
    user = package.compile("g++", "int main() { name(); }", f"-D{old}", name="user")
    assert "name()" in package.run("g++", user, "-Llib", "-lacme", must_pass=False)
    package.header("", "empty.h")
    for only in ((), ("empty.h",)):
        (finding,) = check(package.folder, defines=[old], only=only).findings
        assert (finding.rule, finding.subject) == ("abi-mismatch", "_GLIBCXX_USE_CXX11_ABI")
        assert "Declare `_GLIBCXX_USE_CXX11_ABI=1`" in finding.help


def test_weaker_evidence_lowers_the_severity(package: Package, check) -> None:
    package.header(
        "int a(); int c(int); template <class T> int g(T t) { return c(t); }"
        "class Own { int unused() { return a(); } };"
    ).shared("")
    package.header("ACME_API void b();", "third_party/b.h")
    severities = {f.subject: f.severity for f in check(package.folder).findings}
    assert severities == {"a": "warning", "c": "warning", "b": "note"}


def test_any_number_of_c_names_is_told_from_the_c_librarys(package: Package, check) -> None:
    roots = ["acos", "asin", "atan", "cbrt", "ceil", "cos", "cosh", "erf", "exp", "exp2", "fabs"]
    roots += ["floor", "log", "log2", "log10", "rint", "round", "sin", "sinh", "sqrt", "tan"]
    types = {"": "double", "f": "float", "l": "long double"}
    libc = [f"{type_} {root}{end}({type_});" for root in roots for end, type_ in types.items()]
    lost = [f"acme_{number}" for number in range(300)]
    lines = [*libc, *(f"void {name}();" for name in lost)]
    package.header("".join(f'extern "C" ACME_API {line}\n' for line in lines)).shared("")
    members = [name for finding in check(package.folder).findings for name in finding.members]
    assert sorted(members) == sorted(lost)


def test_hidden_code_that_needs_a_hidden_symbol_may_be_internal(package: Package, check) -> None:
    package.header(
        """
        #define HIDDEN __attribute__((visibility("hidden")))
        struct HIDDEN Own { Own() {} virtual void run(); };
        HIDDEN int a(); HIDDEN inline int own() { return a(); }
        HIDDEN int b(); HIDDEN inline int first() { return b(); } inline int open() { return b(); }
        int c(); HIDDEN inline int header_only() { return c(); }
        """
    ).shared("")
    severities = {f.subject: f.severity for f in check(package.folder).findings}
    assert severities == {"Own": "warning", "a": "warning", "b": "error", "c": "error"}


def test_a_namespace_lost_with_a_missing_macro_invents_no_symbol(package: Package, check) -> None:
    package.header("namespace acme { ACME_API void here(); }").shared("void acme::here() {}")
    package.header(
        """
        #include <gone/macros.inc>
        ACME_OPEN struct First;
        ACME_API void here(); namespace inner { ACME_API void nested(); }
        namespace acme { ACME_API void lost(); }
        extern "C" ACME_API void c_lost();
        """,
        "broken.h",
    )
    (finding,) = (each for each in check(package.folder).findings if each.rule in LINK_RULES)
    assert finding.members == ("acme::lost()", "c_lost")


@pytest.mark.parametrize("name", sorted(n for n in LINK_RULES if get_rule(n).bad_example))
def test_the_example_on_a_page_breaks_its_rule_and_the_fix_mends_it(name, tree, check) -> None:
    rule = get_rule(name)
    for under, files in (("bad", rule.bad_example), ("good", rule.good_example)):
        package = Package(tree(files, under=under)).header("")
        for source in sorted((package.folder / "lib").glob("*.cpp")):
            package.shared(source.read_text(), path=f"lib/{source.stem}.so")
        expected = {name} if under == "bad" else set()
        assert {finding.rule for finding in check(package.folder).findings} == expected


def test_a_class_that_users_derive_from_needs_its_typeinfo(package: Package, check) -> None:
    text = "struct ACME_API {0} {1} {{ virtual ~{0}(); }};\n"
    package.header("".join(text.format(n, "final" if n == "D" else "") for n in "ABCD"))
    code = "".join(f"{name}::~{name}() {{}}" for name in "ABCD")
    part = package.compile("g++", code, "-fPIC", "-fno-rtti")
    package.run("g++", "-shared", part, "-o", package.output("lib/libacme.so"))
    assert "typeinfo for A" in package.link_user("struct Mine : A {}; int main() { Mine m; }")
    (finding,) = check(package.folder).findings
    assert (finding.severity, len(finding.members)) == ("warning", 3)
    assert "RTTI" in finding.help
    assert check(package.folder, configs=["no-rtti"]).findings == ()


def test_a_dlls_variable_needs_dllimport(package: Package, check) -> None:
    package.header('extern "C" int tag;\nextern "C" ACME_API int size;')
    package.dll("int tag = 1; int size = 2;", "/export:tag,DATA")
    assert "tag" in package.link_windows_user("int main() { return tag + size; }")
    assert faults(check(package.folder, configs=["windows"])) == [("symbol-not-exported", "tag")]


def test_a_static_library_has_nothing_to_dllimport(package: Package, check) -> None:
    package.header("ACME_API int open();")
    part = package.compile("clang++", "int open() { return 0; }", *MSVC, "-DBUILDING")
    package.run(program("lld-link"), "/lib", part, f"/out:{package.output('lib/acme.lib')}")
    assert "open" in package.link_windows_user("int main() { return open(); }")
    (finding,) = check(package.folder, configs=["windows"]).findings
    assert "only the static library" in finding.message
