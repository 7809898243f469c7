"""Each row is a namespace of one header, so that two parses judge them all."""
# ruff: noqa: E501

import json

import pytest

from headerlint import Settings, check, diff
from headerlint.commands.check import examine
from headerlint.context.run import open_run
from headerlint.errors import SettingsError
from headerlint.output.json import render_json

V = "struct A { virtual ~A(); %s };"
HARMLESS = {
    "default": ("int f(int);", "int f(int, int b = 2);"),
    "renamed": ("int f(int size);", "int f(int length);"),
    "wider": ("int f(int); long g();", "int f(long); int g();"),
    "view": ("void f(const std::string&);", "void f(std::string_view);"),
    "optional": ("void f(int);", "void f(std::optional<long>);"),
    "by_value": ("void f(const std::string&);", "void f(std::string);"),
    "to_const": ("void f(int*, int&); void g(int[]);", "void f(const int*, const int&); void g(int*);"),
    "result": ("void f();", "int f();"),
    "upcast": ("struct A {}; struct B : A {}; void f(B*);", "struct A {}; struct B : A {}; void f(A*);"),
    "wrapper": ("void f(int);", "template <class T> struct W { W(const T&); }; void f(W<int>);"),
    "to_base": ("struct A { int f(); int x; };", "struct B { int f(); int x; }; struct A : B {};"),
    "to_template_base": ("struct A { int f(int); };", "template <class T> struct B { T f(T); }; struct A : B<int> {};"),
    "to_unread_base": ("struct A { void clear(); };", "struct A : std::string {};"),
    "alias": ("struct A { A(int); int x; }; void f(A&);", "struct B { B(int); int x; }; using A = B; void f(B&);"),
    "using_": ("struct A {}; int f(A);", "namespace in { struct A {}; int f(A); } using in::A; using in::f;"),
    "directive": ("int f();", "namespace in { int f(); } using namespace in;"),
    "namespace_": ("namespace a { int f(); }", "namespace b { int f(); } namespace a = b;"),
    "inline_": ("inline namespace v1 { struct A; void f(A*); }", "inline namespace v2 { struct A; void f(A*); }"),
    "split": ("void f(int a, int b = 0);", "void f(int a); void f(int a, int b);"),
    "template_": ("int f(int);", "template <class T> T f(T);"),
    "implicit": ("struct A { A(); A(const A&); A& operator=(const A&); ~A(); };", "struct A {};"),
    "move_only": ("struct A { std::unique_ptr<int> p; };", "struct A { A(); A(A&&); std::unique_ptr<int> p; };"),
    "free_operator": ("struct A { bool operator==(const A&) const; };", "struct A { friend bool operator==(const A&, const A&); };"),
    "member_operator": ("struct A {}; A operator+(const A&, int);", "struct A { A operator+(int) const; };"),
    "access": ("class A { int f(); int x; };", "class A {};"),
    "sealed": ("struct A final { protected: int f(); };", "struct A final {};"),
    "hidden": ("namespace detail { int f(); }", ""),
    "constant": ("enum { K };", "constexpr int K = 0;"),
    "body": (V % "virtual void f() = 0;", V % "virtual void f(); virtual void g();"),
    "override_": (V % "virtual void f();" + "struct B : A { void f() override; };", V % "virtual void f();" + "struct B : A {};"),
    "typedef_": ("using I = char;" + V % "virtual void f(I);", "using I = short;" + V % "virtual void f(I);"),
    "more_defaults": ("template <class T> struct A {};", "template <class U, int = 0> struct A {};"),
    "functor": ("int f(int);", "struct F { int operator()(int) const; }; constexpr F f;"),
    "for_subclasses": ("class A { protected: A(int); };", "class A { protected: explicit A(int); };"),
    "constant_of_detail": ("namespace detail { template <int> struct W {}; } constexpr auto k = detail::W<1>();", "namespace detail { template <int> struct W {}; } constexpr auto k = detail::W<2>();"),
    "class_to_alias": ("struct A { using self = A; A next(); };", "template <class> struct B { using self = B; B next(); }; using A = B<char>;"),
    "more_fields": ("struct A { int a; };", "struct A { int a; std::string b; };"),
    "now_constexpr": ("inline int f() { return 1; }", "constexpr int f() { return 1; }"),
    "rvalue_too": ("struct A { int f(); };", "struct A { int f() &; int f() &&; };"),
}  # fmt: skip
BREAKING = {
    "gone": ("int f();", "", "api-removed f was removed"),
    "overload": ("void f(int); void f(char*);", "void f(int);", "api-removed f has lost an overload"),
    "constructor": ("struct A { A(char*); A(int, int); };", "struct A { A(int, int); };", "api-removed A::A has lost an overload"),
    "enumerator": ("enum E { a, b };", "enum E { a };", "api-removed E::b was removed"),
    "required": ("void f(int = 0);", "void f(int);", "api-changed f can no longer be called with 0"),
    "parameter": ("void f(int);", "void f(std::string);", "api-changed f takes `std::string`"),
    "narrower": ("void f(std::string_view);", "void f(const std::string&);", "api-changed f takes"),
    "mutable_": ("void f(const int&);", "void f(int&);", "api-changed f takes `int &`"),
    "maybe": ("int f();", "std::optional<int> f();", "api-changed f returns"),
    "wrapped": ("int f();", "template <class> struct E {}; template <class T> struct R : E<R<T>> { R(T); }; R<int> f();", "api-changed f returns"),
    "template_": ("template <class T> void f(T);", "template <class T> void f(T, T);", "api-changed f can no"),
    "const_": ("struct A { int f() const; };", "struct A { int f(); };", "api-changed A::f is no longer const"),
    "static_": ("struct A { static int f(); };", "struct A { int f(); };", "api-changed A::f is no longer static"),
    "access": ("struct A { int x; };", "class A { int x; };", "api-changed A::x is now private"),
    "explicit_": ("struct A { A(int); };", "struct A { explicit A(int); };", "api-changed A::A is now explicit"),
    "no_default": ("struct A {};", "struct A { A(int); };", "api-changed A::A can no longer be called with 0"),
    "no_copy": ("struct A {};", "struct A { A(); A(const A&) = delete; };", "api-changed A::A is now deleted"),
    "swapped": ("void f(int rows, int cols);", "void f(int cols, int rows);", "api-changed f now takes `cols`"),
    "default_": ("void f(bool on = true);", "void f(bool on = false);", "api-changed f now defaults `on`"),
    "field": ("struct A { int x; };", "struct A { char* x; };", "api-changed A::x is of type"),
    "scoped": ("enum E { a };", "enum class E { a };", "api-changed E is now scoped"),
    "opaque": ("struct A { int x; };", "struct A;", "api-changed A is only declared"),
    "base": ("struct A {}; struct B : A {};", "struct A {}; struct B {};", "api-changed B no longer derives"),
    "final_": ("struct A {};", "struct A final {};", "api-changed A is now final"),
    "arguments": ("template <class> struct A {};", "template <class, int> struct A {};", "api-changed A now needs 2"),
    "pure": (V % "" + "struct B : A {};", V % "virtual void f() = 0;" + "struct B : A {};", "api-changed A::f is a new pure"),
    "virtual_": (V % "virtual void f(int);" + "struct B : A { void f(int); };", V % "virtual void f(long);" + "struct B : A { void f(long); };", "api-changed A::f has another signature"),
    "unseen_virtual": (V % "private: virtual void f();", V % "private: virtual void f() const;", "api-changed A::f has another"),
    "plain": (V % "virtual void f();", V % "void f();", "api-changed A::f is no longer virtual"),
    "hidden_base": ("namespace detail { struct B { int f(); }; } struct A : detail::B {};", "struct A {};", "api-removed detail::B::f was removed"),
    "duration": ("void f(int);", "void f(std::chrono::seconds);", "api-changed f can no longer be called with its old"),
    "to_field": ("struct A { int f(); };", "struct A { int f; };", "api-changed A::f can no longer be called"),
    "uncopyable": ("struct A { int a; };", "struct A { int a; std::unique_ptr<int> p; };", "api-changed A can no longer be copied"),
    "unassignable": ("struct A { A(); private: int a; };", "struct A { A(); private: const int a; };", "api-changed A can no longer be assigned"),
    "undestroyable": ("struct A { A(); };", "struct A { A(); protected: ~A(); };", "api-changed A can no longer be destroyed"),
    "no_constexpr": ("constexpr int f(int) { return 1; }", "inline int f(int) { return 1; }", "api-changed f can no longer give a constant"),
    "partial_specialization": ("template <class, class> struct A; template <class C> struct A<long, C> { C a; };", "template <class, class> struct A;", "api-changed A can no longer be used as"),
    "specialization": ("template <class> struct A; template <> struct A<char> { int a; };", "template <class> struct A;", "api-changed A can no longer be used as"),
    "deprecated": ("template <class> struct A {};", "template <class> struct [[deprecated]] A {};", "api-deprecated A is now deprecated"),
}  # fmt: skip
REBUILD = {
    "size": ("struct A { int x; };", "struct A { int x, y; };", "abi-changed A takes 8 bytes"),
    "value": ("enum E { a };", "enum E { b, a };", "abi-changed E::a has the value 1"),
    "vtable": (V % "virtual void f();", V % "virtual void g(); virtual void f();", "abi-changed A has another vtable"),
    "slots": (V % "virtual void f(int); virtual void f(char);", V % "virtual void f(char); virtual void f(int);", "abi-changed A has another vtable"),
    "linkage": ("void f();", 'extern "C" void f();', "abi-changed f has another symbol"),
    "width": ("struct A { unsigned x : 8; };", "struct A { unsigned x : 2; };", "abi-changed A::x has 2 bits"),
    "passing": ("struct A { long n; }; void f(A);", "struct A { long n; ~A() {} }; void f(A);", "abi-changed A is now passed"),
    "symbol": ("void f(int);", "void f(int, int = 0);", "abi-changed f has another symbol"),
}  # fmt: skip
ONCE = "#pragma once\n"


def _diff_of(rows, folder, **options):
    includes = "".join(
        f"#include <{name}>\n" for name in ("chrono", "memory", "optional", "string")
    )
    for side in (0, 1):
        body = "".join(f"namespace {name}_ns {{ {row[side]} }}\n" for name, row in rows.items())
        (folder / f"v{side}/include/lib").mkdir(parents=True)
        (folder / f"v{side}/include/lib/api.h").write_text(ONCE + includes + body)
    report = diff(folder / "v0", folder / "v1", jobs=1, cache=False, **options)
    assert all(row.compiles for row in report.headers)
    assert not [notice for notice in report.notices if "API" in notice.message]
    said = {name: [] for name in rows}
    for finding in _about_api(report):
        namespace, _, name = finding.subject.partition("_ns::")
        what = finding.message.partition("` ")[2]
        said[namespace].append(f"{finding.rule} {name} {what}")
    return said


def _about_api(report):
    return [f for f in report.findings if f.rule.startswith(("api-", "abi-"))]


def test_what_breaks_no_source_is_not_reported(tmp_path):
    assert {name: said for name, said in _diff_of(HARMLESS, tmp_path).items() if said} == {}


@pytest.mark.parametrize(("rows", "select"), [(BREAKING, []), (REBUILD, ["abi-changed"])])
def test_each_break_is_one_finding(tmp_path, rows, select):
    said = _diff_of(rows, tmp_path, select=select)
    starts = {name: [each[: len(rows[name][2])] for each in said[name]] for name in rows}
    assert starts == {name: [row[2]] for name, row in rows.items()}


@pytest.fixture
def releases(tree):
    def write(old, new):
        sides = (("v1", old), ("v2", new))
        return [
            tree(
                {f"lib/{p}": ONCE + text + "\n" for p, text in files.items()}, f"{v}/include"
            ).parent
            for v, files in sides
        ]

    return write


def _messages(*sides, **options):
    return [finding.message for finding in _about_api(diff(*sides, jobs=1, **options))]


@pytest.mark.parametrize("only", [[], ["lib/a.h"]])
def test_a_name_may_move_to_a_header_that_the_old_one_includes(releases, only):
    new = {"a.h": "#include <lib/b.h>", "b.h": "int near();\n#define M 1", "c.h": "int far();"}
    sides = releases({"a.h": "int near(); int far();\n#define M 1"}, new)
    (message,) = _messages(*sides, only=only)
    assert message.startswith("`far` was removed" if only else "`far` is now in lib/c.h")


def test_a_header_that_fails_gives_no_removal_and_a_notice(releases):
    report = diff(*releases({"a.h": "int f();"}, {"a.h": "Unknown f();"}), jobs=1)
    assert _about_api(report) == []
    assert any("not compared" in n.message and "lib/a.h" in n.message for n in report.notices)


def test_a_header_that_compiles_only_through_another_is_compared(releases):
    umbrella = {"all.h": "struct T {};\n#include <lib/ops.h>"}
    sides = releases(umbrella | {"ops.h": "T f(); T g();"}, umbrella | {"ops.h": "T f();"})
    assert _messages(*sides) == ["`g` was removed"]


def test_only_macros_that_users_had_count(releases):
    old = "#define A(x) x\n#define B 1\n#define C 2\n#define T 1\n#undef T\n#ifdef X\n#define D\n#endif"
    sides = releases({"a.h": old}, {"a.h": "#define A(x, y) x\nenum { B };"})
    assert sorted(_messages(*sides)) == [
        "the macro `A` can no longer be given 1 argument",
        "the macro `C` was removed",
    ]


def test_a_macro_that_adapts_the_library_to_the_compiler_is_no_api(releases):
    old = "#ifdef __GNUC__\n#define COLD __attribute__((cold))\n#endif\n#define LIMIT 4\n"
    sides = releases({"a.h": old + "COLD void f(int = LIMIT);"}, {"a.h": "void f(int = 4);"})
    assert _messages(*sides) == ["the macro `LIMIT` was removed"]


def test_an_umbrella_keeps_bringing_what_it_listed(releases):
    parts = {"a.h": "int a();", "b.h": "int b(); int c();"}
    lists = ("#include <lib/a.h>\n#include <lib/b.h>", "#include <lib/a.h>")
    report = diff(*releases(*(parts | {"all.h": text} for text in lists)), jobs=1)
    (finding,) = _about_api(report)
    assert (finding.members, finding.remarks[0]) == (
        ("b", "c"),
        "`b` no longer comes with lib/all.h.",
    )


def test_a_reserved_global_name_is_not_the_librarys(releases):
    sides = releases(
        {"a.h": "void _PyClear(); void _own(); struct A { int _X; };"}, {"a.h": "struct A {};"}
    )
    assert sorted(_messages(*sides)) == ["`A::_X` was removed", "`_own` was removed"]


def test_a_c_header_is_compared(releases):
    old = "typedef struct { int new; } opts; int run(opts *o, _Bool fast);"
    sides = releases(
        {"a.h": old}, {"a.h": "typedef struct { int class; } opts; int run(opts *o, _Bool fast);"}
    )
    assert _messages(*sides) == ["`opts::new` was removed"]


def test_findings_gather_a_class_or_a_family_and_say_where_a_name_went(releases):
    old = "struct A { int f(); int g(); }; int mul(); int mul_out(); namespace a { int h(); }"
    sides = releases({"a.h": old}, {"a.h": "struct A {}; namespace b { int h(); }"})
    found = {finding.subject: finding for finding in _about_api(diff(*sides, jobs=1))}
    members = {subject: finding.members for subject, finding in found.items()}
    assert members == {"A": ("A::f", "A::g"), "mul": ("mul", "mul_out"), "a::h": ()}
    assert [(c.before, c.after) for c in found["a::h"].changes] == [("int h()", "")]
    assert "`b::h`" in found["a::h"].remarks[0]


def test_a_change_of_access_shows_in_the_declarations(releases):
    sides = releases({"a.h": "struct A {};"}, {"a.h": "class A { A(const A&); public: A(); };"})
    (finding,) = _about_api(diff(*sides, jobs=1))
    assert finding.message == "the copy constructor `A::A` is now private"
    assert [(c.before, c.after) for c in finding.changes] == [
        ("public: A(const A &) /* implicit */", "private: A(const A &)")
    ]


def test_an_override_is_shown_as_it_is_written(releases):
    text = "struct A { virtual int f(); }; struct B : A { int f() override { return 1; } };"
    sides = releases({"a.h": text}, {"a.h": text.replace("B : A {", "B : A { private:")})
    (finding,) = _about_api(diff(*sides, jobs=1))
    assert finding.changes[0].before == "public: int f() override"


def test_a_flip_of_the_string_abi_is_one_finding(releases, tree):
    header = {"a.h": "#include <string>\nstruct A { std::string s; }; int f(std::string);"}
    sides = releases(header, header)
    package = "Name: l\nDescription: l\nVersion: 1\nCflags: -D_GLIBCXX_USE_CXX11_ABI=0\n"
    tree({"lib/pkgconfig/lib.pc": package}, "v1")
    (message,) = _messages(*sides, select=["abi-changed"])
    assert "_GLIBCXX_USE_CXX11_ABI" in message


def test_a_saved_report_is_compared_only_if_it_holds_the_api(releases, tmp_path):
    old, new = releases({"a.h": "int f(); int g();"}, {"a.h": "int f();"})
    saved = tmp_path / "old.json"
    saved.write_text(render_json(check(old, jobs=1)))
    report = diff(saved, new, jobs=1)
    assert "api-removed" not in report.rules
    assert any("--with-api" in notice.message for notice in report.notices)
    document = json.loads(render_json(check(old, jobs=1, with_api=True)))
    saved.write_text(json.dumps(document))
    assert _messages(saved, new) == ["`g` was removed"]
    for api, problem in (([], "damaged"), ({"version": 99}, "newer headerlint")):
        saved.write_text(json.dumps(document | {"api": api}))
        with pytest.raises(SettingsError, match=problem):
            diff(saved, new, jobs=1)


def test_a_plain_check_records_no_api(releases):
    old, _ = releases({"a.h": "int f();"}, {"a.h": "int f();"})
    for with_releases in (False, True):
        with open_run(old, Settings(jobs=1, cache=False)) as run:
            examine(run, with_releases=with_releases)
            (facts,) = run.facts.values()
            assert (facts.outcomes["lib/a.h"].api is not None) == with_releases
