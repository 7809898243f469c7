"""What a package promises is compiled with no option, and the report says what never was."""

import logging

import pytest
from real_linker import Package

from headerlint import SettingsError
from headerlint.checks.modes import large_parses
from headerlint.engine.strategy import Strategy

pytestmark = pytest.mark.usefixtures("shared_cache")

ONCE = "#pragma once\n"
FOR_C = ONCE + '#ifdef __cplusplus\nextern "C" {{\n#endif\n{}\n#ifdef __cplusplus\n}}\n#endif\n'
CXX = {f"acme/{name}.hpp": f"{ONCE}namespace acme {{ class {name}; }}\n" for name in "abc"}
DECLARES_11 = """
add_library(acme::acme INTERFACE IMPORTED)
target_include_directories(acme::acme INTERFACE "${CMAKE_CURRENT_LIST_DIR}/../../../include")
target_compile_features(acme::acme INTERFACE cxx_std_11)
"""
CONFIG = "lib/cmake/acme/acme-config.cmake"


@pytest.mark.parametrize(("others", "severity"), [({}, "error"), (CXX, "warning")])
def test_a_header_that_offers_itself_to_c_is_compiled_as_c(check, others, severity):
    (finding,) = check({"acme/c.h": FOR_C.format("bool ready(void);"), **others}).findings
    assert (finding.modes, finding.severity) == (("C",), severity)
    assert "<stdbool.h>" in finding.help


def test_advice_for_a_c_header_is_valid_c(check):
    (finding,) = check({"acme/c.h": FOR_C.format("uint32_t size(void);")}).findings
    assert "<stdint.h>" in finding.help


def test_a_c_standard_means_c(check):
    assert check({"acme/c.h": ONCE + "int size(int, int = 1);\n"}, std="c99").exit_code == 1
    with pytest.raises(SettingsError, match="standard of C"):
        check(CXX, std="c99", only=["**/*.hpp"])


def test_a_cxx_librarys_header_that_only_c_accepts(check):
    (finding,) = check({**CXX, "acme/move.h": ONCE + "int move(int old, int new);\n"}).findings
    assert (finding.path, finding.modes, finding.severity) == ("acme/move.h", ("C++",), "warning")


def test_advice_is_valid_c_unless_the_library_shows_cxx(check):
    files = {
        "a.h": "#pragma once\nint f(void);\n/* auto-generated from the above */\nuint8_t g();\n"
    }
    assert [f.help for f in check(files).findings] == ["Add `#include <stdint.h>`."]
    files["b.h"] = "#pragma once\nnamespace b {}\n"
    assert [f.help for f in check(files).findings] == ["Add `#include <cstdint>`."]


def test_headers_compile_under_the_oldest_declared_standard(check, tree):
    text = ONCE + "#include <optional>\nstd::optional<int> find();\n"
    prefix = tree({"include/acme/a.h": text, CONFIG: DECLARES_11}, "p")
    (finding,) = check(prefix).failing
    assert finding.modes == ("C++11",)
    assert check(prefix, std="c++17").exit_code == 0


def test_a_header_named_after_a_newer_feature_may_be_opt_in(check, tree):
    text = ONCE + "#include <optional>\nstd::optional<int> find();\n"
    files = {"include/acme/optional.h": text, "include/acme/a.h": ONCE, CONFIG: DECLARES_11}
    assert [f.excuse for f in check(tree(files, "p")).findings] == ["named-after-newer-feature"]
    files["include/acme/a.h"] += "#include <acme/optional.h>\n"
    assert check(tree(files, "p")).exit_code == 1


def test_symbols_link_under_the_oldest_declared_standard(check, tree, tmp_path):
    text = "#if __cplusplus >= 201703L\nusing Key = long;\n#else\nusing Key = int;\n#endif\n"
    Package(tmp_path / "p").header(text + "ACME_API void find(Key);").shared("void find(Key) {}")
    (finding,) = check(tree({CONFIG: DECLARES_11}, "p")).failing
    assert (finding.rule, finding.modes) == ("symbol-not-exported", ("C++11",))


def test_a_header_that_a_macro_empties_is_not_called_clean(check):
    text = ONCE + "#define API\n#ifdef WITH_RELAY\nstruct API Relay {};\n#endif\n"
    row = next(r for r in check({**CXX, "acme/relay.h": text}).headers if "relay" in r.path)
    assert (row.checked, row.reason) == (False, "empty without `WITH_RELAY`")


@pytest.mark.parametrize(
    "branch", ["#ifdef STRICT\n#error one \\\n two", "#if defined(A) && \\\n !defined(B)"]
)
def test_the_further_lines_of_a_directive_are_no_code(check, branch):
    text = f"{ONCE}#include <stddef.h>\n{branch}\n#endif\n"
    row = next(r for r in check({**CXX, "acme/all.h": text}).headers if "all" in r.path)
    assert row.status == "clean"


ARM = {"acme/a.h": ONCE + "struct A;\n#ifdef __aarch64__\nuint64_t ticks();\n#endif\n"}


def test_the_report_says_which_config_would_add_most(check):
    coverage = check(ARM, configs=["x86_64"]).coverage
    assert (coverage.lines, coverage.compiled, coverage.gains) == (5, 4, {"aarch64": 1})


def test_the_architecture_of_the_run_is_not_suggested(check):
    machines = "defined(__aarch64__) || defined(__x86_64__)"
    text = f"{ONCE}struct A;\n#if ({machines}) && defined(FAST)\nint a();\n#endif\n"
    report = check({"acme/a.h": text})
    own = report.configs[0].target.partition("-")[0]
    assert set(report.coverage.gains) == {"aarch64", "x86_64"} - {own}


def test_a_standard_below_the_declared_one_is_not_suggested(check, tree):
    text = f"{ONCE}struct A;\n#if __cplusplus < 201402L\nint a();\n#endif\n"
    assert "cxx11" in check({"acme/a.h": text}).coverage.gains
    files = {"include/acme/a.h": text, CONFIG: DECLARES_11.replace("std_11", "std_17")}
    assert check(tree(files, "p")).coverage.gains == {}


def test_auto_takes_the_configs_that_the_library_has_a_branch_for(check):
    report = check(ARM, configs=["auto"])
    assert [row.name for row in report.configs if row.inferred] == ["aarch64"]
    assert [(f.subject, f.configs) for f in report.failing] == [("uint64_t", ("aarch64",))]
    assert report.coverage.compiled == 4


def test_an_include_that_a_config_lacks_hides_no_fault_of_another_header(check):
    files = {
        "acme/types.h": ONCE + "struct A;\n#ifdef __i386__\nstruct B;\n#endif\n",
        "acme/fast.h": ONCE + "struct C;\n#ifdef __i386__\n#include <acme/lost.h>\n#endif\n",
        "acme/size.h": ONCE + '#include <acme/types.h>\nstatic_assert(sizeof(A*) == 8, "");\n',
    }
    rows = check(files, configs=["x86_64", "auto"]).headers
    failed = [(row.path, row.config) for row in rows if row.status == "failed"]
    assert sorted(failed) == [("acme/fast.h", "i686"), ("acme/size.h", "i686")]


def test_an_unguarded_header_makes_no_suspects_of_those_that_include_it(check, monkeypatch, caplog):
    monkeypatch.setattr(Strategy, "_is_small", lambda *_: False)
    files = {
        "acme/bare.h": "struct Bare {};\n",
        "acme/user.h": ONCE + "#include <acme/bare.h>\nBare make();\n",
        "acme/lean.h": ONCE + "struct A;\n#ifdef NDEBUG\nstruct Lean;\n#endif\n",
    }
    with caplog.at_level(logging.DEBUG, "headerlint.checks.modes"):
        rows = check(files, configs=["auto"]).headers
    assert [row.status for row in rows if row.config == "ndebug"] == ["clean"] * 3
    assert "suspects" not in caplog.text


NO_RTTI = {
    "acme/rtti.h": ONCE + "struct A;\n#ifndef __GXX_RTTI\nstruct B;\n#endif\n",
    "acme/core.h": ONCE + "#include <typeinfo>\ninline auto name() { return typeid(1).name(); }\n",
    **{f"acme/{name}.h": f"{ONCE}#include <acme/core.h>\nint {name}();\n" for name in "bcdef"},
}


@pytest.fixture
def costly_suspects(shared_cache, monkeypatch, tmp_path):
    # The shared cache could recall a report that was made under the usual limit.
    monkeypatch.setenv("HEADERLINT_CACHE_DIR", str(tmp_path / "own-cache"))
    monkeypatch.setattr(large_parses, "_MOST_SECONDS_ALONE", 0)


def statuses_under(report, config):
    return {row.path: row.status for row in report.headers if row.config == config}


def test_a_few_includers_of_a_broken_file_are_each_compiled(check):
    statuses = statuses_under(check(NO_RTTI, configs=["auto"]), "no-rtti")
    assert list(statuses.values()) == ["failed"] * 6 + ["clean"]


@pytest.mark.usefixtures("costly_suspects")
def test_many_includers_of_a_broken_file_are_neither_compiled_alone_nor_clean(check):
    report = check(NO_RTTI, configs=["auto"])
    assert [(f.path, f.affected) for f in report.failing] == [
        ("acme/core.h", ("acme/core.h", "acme/f.h"))
    ]
    spared = [row for row in report.headers if not row.checked]
    assert [row.path for row in spared] == [f"acme/{name}.h" for name in "bcde"]
    assert all(row.status == "excluded" and "`acme/core.h`" in row.reason for row in spared)
    assert "4 more headers" in report.notices[-1].message


@pytest.mark.usefixtures("costly_suspects")
def test_an_entry_point_is_never_spared(check):
    report = check(NO_RTTI, configs=["auto"], entry_points=["acme/d.h", "acme/e.h", "acme/f.h"])
    assert statuses_under(report, "no-rtti")["acme/e.h"] == "failed"


@pytest.mark.usefixtures("costly_suspects")
def test_exact_spares_no_includer(check):
    report = check(NO_RTTI, configs=["auto"], exact=True)
    assert len(report.failing[0].affected) == 6


@pytest.mark.usefixtures("costly_suspects")
def test_a_broken_file_hides_no_fault_of_its_includers(check):
    cast = "struct V { virtual ~V(); };\nstruct W : V {};\n"
    cast += "inline W* down(V* v) { return dynamic_cast<W*>(v); }\n"
    report = check(NO_RTTI | {"acme/c.h": NO_RTTI["acme/c.h"] + cast}, configs=["auto"])
    assert sorted(finding.path for finding in report.failing) == ["acme/c.h", "acme/core.h"]


@pytest.mark.usefixtures("costly_suspects")
def test_includers_that_give_a_file_what_it_lacks_are_each_compiled(check):
    files = {
        "acme/arm.h": ONCE + "#ifdef __aarch64__\n#define WIDE\n#endif\nstruct A;\n",
        "acme/lane.h": ONCE + "struct Lane;\n",
        "acme/part.h": ONCE + "#include <acme/arm.h>\n#ifdef WIDE\nLane* first();\n#endif\n",
        "acme/bare.h": ONCE + "#include <acme/part.h>\nint bare();\n",
    }
    umbrella = ONCE + "#include <acme/lane.h>\n#include <acme/part.h>\n"
    files |= {f"acme/{name}.h": f"{umbrella}int {name}();\n" for name in "xyz"}
    files["acme/lane.h"] += "#include <cstddef>\n"
    statuses = statuses_under(check(files, configs=["x86_64", "auto"]), "aarch64")
    assert [statuses[f"acme/{name}.h"] for name in ("bare", *"xyz")] == ["failed"] + ["clean"] * 3


def test_a_branch_that_compiles_only_inside_an_includer_counts_as_compiled(check):
    files = {
        "acme/part.h": ONCE + "struct A;\n#ifdef __aarch64__\nLane* first();\n#endif\n",
        "acme/all.h": ONCE + "struct Lane;\n#include <acme/part.h>\n",
    }
    coverage = check(files, configs=["x86_64", "auto"]).coverage
    assert (coverage.lines, coverage.compiled) == (8, 8)


def test_a_branch_that_only_a_failing_header_takes_is_not_compiled(check):
    files = {
        "acme/part.h": ONCE + "struct A;\n#ifdef WIDE\nLane* first();\n#endif\n",
        "acme/wide.h": ONCE + "#define WIDE\n#include <acme/part.h>\n",
    }
    coverage = check(files).coverage
    assert (coverage.lines, coverage.compiled) == (5, 4)


@pytest.mark.parametrize(("config", "exit_code"), [("auto", 0), ("macos", 3)])
def test_only_a_named_config_is_incomplete_for_lack_of_an_sdk(check, config, exit_code):
    text = f"{ONCE}struct A;\n#ifdef __APPLE__\n#include <CoreML/CoreML.h>\n#endif\n"
    report = check({"acme/a.h": text}, configs=["x86_64", config])
    [row] = (row for row in report.headers if row.config == "macos")
    assert (report.exit_code, row.checked) == (exit_code, False)
    assert "Apple's SDK" in row.reason


def test_a_header_of_libstdcxx_is_no_dependency(check):
    files = {"acme/a.h": ONCE + "#include <ext/stdio_filebuf.h>\n"}
    [finding] = check(files, configs=["libcxx"]).failing
    assert "not part of this platform's standard library" in finding.message
    assert not check(files, configs=["i686"]).findings


def test_a_name_that_two_architectures_declare_is_said_to_need_either(check):
    text = f"{ONCE}#if defined(__x86_64__)\nconst int top = 7;\n#elif defined(__aarch64__)\n"
    text += "const int top = 31;\n#endif\ninline int stack() { return top; }\n"
    [finding] = check({"acme/a.h": text}, configs=["s390x"]).failing
    assert finding.message.endswith("`#ifdef __x86_64__` or `#ifdef __aarch64__`")


def test_auto_takes_no_config_that_an_error_directive_refuses(check):
    text = ONCE + "#ifdef _WIN32\n#error Not for Windows\n#endif\nstruct A;\n"
    assert [row.inferred for row in check({"acme/a.h": text}, configs=["auto"]).configs] == [False]


def test_what_only_newer_compilers_refuse(check):
    text = "template <class T> struct S { const int n; void set() { n = 1; } };\n"
    assert check({"acme/a.h": text}).exit_code == 1


def test_a_header_may_belong_to_the_target_that_declares_a_newer_standard(check, tree):
    newer = DECLARES_11.replace("acme::acme", "acme::modern").replace("std_11", "std_17")
    text = ONCE + "#include <optional>\nstd::optional<int> find();\n"
    files = {"include/acme/find.h": text, "include/acme/a.h": ONCE, CONFIG: DECLARES_11 + newer}
    assert [f.excuse for f in check(tree(files, "p")).findings] == ["newer-standard-declared-too"]


def test_a_config_under_which_most_other_code_fails_is_not_meant(check):
    files = {f"acme/{name}.h": f"{ONCE}inline void {name}() {{ throw 1; }}\n" for name in "bcdef"}
    files["acme/a.h"] = ONCE + "struct A;\n#ifndef __cpp_exceptions\nstruct B;\n#endif\n"
    assert [f.excuse for f in check(files, configs=["auto"]).findings] == ["config-not-meant"]


def test_a_wheel_need_not_work_on_another_platform_than_its_own(check, tmp_path):
    package = Package(tmp_path / "p").header("#ifdef __aarch64__\nUnknown f();\n#endif")
    wheel = package.wheel("manylinux_2_28_x86_64")
    findings = check(wheel, configs=["x86_64", "auto"]).findings
    assert [f.excuse for f in findings] == ["built-for-another-platform"]


@pytest.mark.parametrize(("config", "level"), [("avx2", "AVX2"), ("sve", "SVE256")])
def test_a_profile_gives_a_simd_config_the_librarys_own_macro(check, config, level):
    text = f"{ONCE}struct A;\n#ifdef CPU_CAPABILITY_{level}\nUnknown f();\n#endif\n"
    report = check({"ATen/vec.h": text}, configs=[config], profile="torch")
    assert [finding.subject for finding in report.failing] == ["Unknown"]
