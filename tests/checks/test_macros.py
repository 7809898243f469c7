"""macro-leak, macro-clash and backend-in-macro."""

import pytest
from real_compiler import build

CUDA_HEADER = """
    #pragma once
    #include <cuda_runtime.h>
    namespace acme::cuda { struct Stream {}; void sync(); }
    namespace acme { struct Graph {}; }
    #define ACME_LAUNCH_CHECK() cudaGetLastError()
    """


def subjects(report, rule):
    return sorted(finding.subject for finding in report.findings if finding.rule == rule)


def test_only_generic_macros_that_stay_defined_leak(check):
    code = """
        #pragma once
        #define LOG(x) x
        #define ACME_LOG(x) x
        #ifndef min
        #define min(a, b) a
        #endif
        #define MAX 1
        #undef MAX
        #ifdef _WIN32
        #define ERROR 1
        #endif
        #pragma push_macro("DEBUG")
        #define DEBUG 1
        #pragma pop_macro("DEBUG")
        #define CHECK_EQ(a, b) a
        #define CHECK(a) a
        #define CHECK_NE(a, b) a
        """
    report = check({"a.h": code, "b.h": "#pragma once\n#include <a.h>\n"})
    assert subjects(report, "macro-leak") == ["CHECK", "LOG", "min"]
    family = next(finding for finding in report.findings if finding.subject == "CHECK")
    assert (family.line, set(family.members)) == (16, {"CHECK", "CHECK_EQ", "CHECK_NE"})


@pytest.mark.parametrize(("tail", "expected"), [("", ["I"]), ("#undef I\n", [])])
def test_complex_h_leaks_into_c(tree, check, tail, expected):
    code = f"#pragma once\n#ifndef __cplusplus\n#include <complex.h>\n{tail}#endif\n"
    include = tree({"a.h": code})
    assert bool(build(include, "#include <a.h>\nint I;", language="c")) == bool(expected)
    assert subjects(check(include), "macro-leak") == expected


@pytest.mark.parametrize(
    ("definition", "code"),
    [
        ("small char", "inline int f(bool small) { return small; }"),
        ("max(a,b) ((a)>(b)?(a):(b))", "struct L { static int max(); };"),
        ("max(a,b) ((a)>(b)?(a):(b))", "inline int f() { return n::max(1, 2); }"),
        ("I 1.0iF", "template <int I> struct At {};"),
        ("slots", "struct T { int slots; int f() { return slots; } };"),
        ("ERROR 0", "enum class Level { INFO, ERROR };"),
    ],
)
def test_a_clash_is_a_failed_compile(tree, check, definition, code):
    prelude = "#pragma once\nnamespace n { int (max)(int, int); }\n"
    include = tree({"a.h": f"{prelude}{code}\n", "b.h": "#pragma once\n#include <a.h>\n"})
    assert "error" in build(include, f"#define {definition}\n#include <a.h>")
    (finding,) = check(include, select=["macro-clash"]).findings
    assert (finding.path, finding.line) == ("a.h", 3)
    assert definition.startswith(finding.subject)
    assert check(include).findings == ()


def test_mentions_that_do_no_harm(check):
    code = """
        #pragma once
        // small
        inline const char* text() { return "small"; }
        int (max)(int, int);
        inline int f() { return max(1, 2) + (max)(1, 2); }
        #define ACME_PICK(small) small
        #pragma push_macro("small")
        #undef small
        inline int g(int small) { return small; }
        #pragma pop_macro("small")
        #if 0
        int slots;
        #endif
        """
    assert check({"a.h": code}, select=["macro-clash"]).findings == ()


def test_one_header_does_not_shield_the_next(check):
    files = {
        "a.h": "#pragma once\n#undef small\nextern int small;\n",
        "b.h": "#pragma once\nvoid f(bool small);\n",
    }
    assert [finding.path for finding in check(files, select=["macro-clash"]).findings] == ["b.h"]


def test_a_macro_of_windows_is_judged_as_windows_reads_the_header(tree, check):
    code = "enum { OPTIONAL, REQUIRED };\n"
    shield = '#pragma push_macro("OPTIONAL")\n#include <fixup.h>\n#pragma pop_macro("OPTIONAL")\n'
    files = {
        "fixup.h": "#ifdef _WIN32\n#undef OPTIONAL\n#endif\n",
        "port.h": "#pragma once\n#include <fixup.h>\n",
        "behind.h": f"#pragma once\n#include <port.h>\nnamespace a {{ {code} }}\n",
        "posix.h": f"#pragma once\n#ifndef _WIN32\nnamespace b {{ {code} }}\n#endif\n",
        "late.h": f"#pragma once\nnamespace c {{ {code} }}\n#include <fixup.h>\n",
        "restored.h": f"#pragma once\n{shield}namespace d {{ {code} }}\n",
    }
    include = tree(files)
    on_windows = "#define _WIN32\n#define OPTIONAL\n#include <{}>"
    broken = [name for name in sorted(files) if build(include, on_windows.format(name))]
    assert broken == ["late.h", "restored.h"]
    assert [f.path for f in check(include, select=["macro-clash"]).findings] == broken


def test_a_backend_header_clashes_without_its_sdk(check):
    code = "#pragma once\n#include <cuda_runtime.h>\nvoid f(cudaStream_t s, bool small);\n"
    report = check({"acme/cuda/pool.h": code}, select=["macro-clash"])
    assert subjects(report, "macro-clash") == ["small"]


def test_a_macro_that_breaks_many_headers_is_one_finding(check):
    files = {f"d{n}/a.h": f"#pragma once\nstruct L{n} {{ int max(); }};\n" for n in range(5)}
    (finding,) = check(files, select=["macro-clash"]).findings
    assert finding.affected == tuple(files)


@pytest.mark.parametrize(
    "body",
    [
        "cudaDeviceSynchronize()",
        "::acme::cuda::sync()",
        "acme::Graph graph",
        "static ::acme::cuda::Stream stream",
        "ACME_LAUNCH_CHECK()",
    ],
)
def test_a_neutral_macro_that_needs_a_backend(tree, check, body):
    code = f"#pragma once\n#define ACME_SYNC() {body}\n#define ACME_OUTER() ACME_SYNC()\n"
    include = tree({"acme/sync.h": code, "acme/cuda/stream.h": CUDA_HEADER})
    assert "error" in build(include, "#include <acme/sync.h>\nvoid f() { ACME_SYNC(); }")
    (finding,) = check(include).findings
    assert (finding.rule, finding.subject, finding.line) == ("backend-in-macro", "ACME_SYNC", 2)
    assert finding.backend == "cuda"


def test_macros_that_need_no_backend(check):
    code = """
        #pragma once
        #define ACME_CUDA_SYNC() cudaDeviceSynchronize()
        #define ACME_TEXT "cudaDeviceSynchronize()"
        #define ACME_QUOTE(x) #x
        #define ACME_NAME ACME_QUOTE(cudaMalloc)
        #define ACME_EACH(_) _(cudaMalloc) _(cudaFree)
        #define ACME_CALL(api) api.cudaMalloc(); api->sync()
        #define ACME_PASS(cudaStream) cudaStream
        #define ACME_LOCAL() do { int cudaDevice = 0; (void)cudaDevice; } while (0)
        #define ACME_FLUSH() sync()
        #ifdef _MSC_VER
        #define __func__ __FUNCTION__
        #define PATH_MAX 260
        #endif
        #define ACME_HERE() here(__func__, PATH_MAX)
        #ifdef ACME_WITH_CUDA
        #define ACME_SYNC() cudaDeviceSynchronize()
        #else
        #define ACME_SYNC()
        #endif
        """
    assert check({"acme/sync.h": code, "acme/cuda/stream.h": CUDA_HEADER}).findings == ()


def test_what_every_compiler_has_built_in_is_no_backends(tree, check):
    stand_ins = """
        #pragma once
        #ifdef _WIN32
        #define __builtin_expect(value, expected) (value)
        #define __builtin_unreachable() __assume(0)
        #define __PRETTY_FUNCTION__ __FUNCSIG__
        #endif
        #ifdef __CUDACC__
        #define __builtin_trap() asm("trap;")
        #endif
        """
    code = """
        #pragma once
        #include <acme/port.h>
        #define ACME_RARELY(x) __builtin_expect(static_cast<bool>(x), 0)
        #define ACME_STOP() (__builtin_trap(), __builtin_unreachable())
        #define __ACME_HERE __PRETTY_FUNCTION__
        #define ACME_APART __attribute__((cold, __noinline__))
        """
    include = tree({"acme/port.h": stand_ins, "acme/a.h": code})
    use = "ACME_APART void f() { if (ACME_RARELY(__ACME_HERE[0])) ACME_STOP(); }"
    assert not build(include, f"#include <acme/a.h>\n{use}")
    assert check(include).findings == ()


def test_an_architecture_is_a_backend_in_macros_too(check):
    files = {"a.h": "#pragma once\n#define ACME_RELAX() _mm_pause()\n"}
    (finding,) = check(files, configs=["nocuda", "aarch64"]).findings
    assert (finding.backend, finding.configs) == ("x86", ("aarch64",))
