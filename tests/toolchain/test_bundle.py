"""Code that a real compiler for the platform accepts must be clean under its config."""

import pytest

from headerlint.toolchain import toolchain_gap

WINDOWS = """
    #include <intrin.h>
    #include <setjmp.h>
    #include <unknwn.h>
    #ifndef _MSC_VER
    #error "libraries take Windows to mean MSVC"
    #endif
    __declspec(dllimport) __m256 widen(unsigned __int64 value, _In_ IUnknown* object);
    inline const GUID& id() { return __uuidof(IUnknown); }
"""
LATE_CONSTANTS = """
    #include <cmath>
    #ifdef M_PI
    #error "MSVC has the constants only on request"
    #endif
    #define _USE_MATH_DEFINES
    #include <math.h>
    static_assert(M_PI > 3 && M_SQRT1_2 < 1);
"""
OPENMP = """
    #include <omp.h>
    inline int threads(omp_lock_t* lock) { omp_set_lock(lock); return omp_get_max_threads(); }
"""
GLIBC = """
    #include <fcntl.h>
    #include <stdlib.h>
    static_assert(__GLIBC_PREREQ(2, 28) && !__GLIBC_PREREQ(2, 38));
    inline void* grow(void* old) { return reallocarray(old, 2, 2); }
"""


@pytest.mark.parametrize(
    ("config", "code"),
    [
        ("windows", WINDOWS),
        ("windows", LATE_CONSTANTS),
        ("nocuda", OPENMP),
        ("nocuda", GLIBC),
        ("riscv64", GLIBC),
        ("ppc64le", GLIBC),
        ("armv7", GLIBC),
        ("aarch64", "#include <arm_neon.h>\nfloat32x4_t twice(float32x4_t);\n"),
        ("macos", "#include <TargetConditionals.h>\nstatic_assert(TARGET_OS_OSX);\n"),
        ("musl", '#include <cstdlib>\n#ifdef __GLIBC__\n#error "not musl"\n#endif\n'),
        ("libcxx", "#include <cstddef>\nstatic_assert(_LIBCPP_VERSION);\n"),
        ("cxx23", "static_assert(__cplusplus > 202002L);\n"),
    ],
    ids=lambda value: value if "\n" not in value else "",
)
def test_ordinary_code_is_clean(check, config, code):
    report = check({"acme/a.h": code}, configs=(config,))
    assert [row.compiles for row in report.headers] == [True], report.findings


def test_cpath_changes_no_verdict(tree, check, monkeypatch):
    stray = tree({"nlohmann/json.hpp": ""}, under="stray")
    monkeypatch.setenv("CPATH", str(stray))
    monkeypatch.setenv("CPLUS_INCLUDE_PATH", str(stray))
    report = check({"acme/a.h": "#pragma once\n#include <nlohmann/json.hpp>\n"})
    assert [finding.rule for finding in report.findings] == ["external-include"]


@pytest.mark.parametrize(
    ("config", "include", "is_gap"),
    [
        ("nocuda", "sanitizer/asan_interface.h", True),
        ("macos", "Accelerate/Accelerate.h", True),
        ("windows", "PPL.h", True),
        ("nocuda", "Accelerate/Accelerate.h", False),
        ("macos", "sys/epoll.h", False),
        ("windows", "pthread.h", False),
        ("i686", "ext/stdio_filebuf.h", True),
        ("i686", "stacktrace", True),
        ("i686", "ext/acme.h", False),
        ("libcxx", "ext/stdio_filebuf.h", False),
        ("macos", "ext/stdio_filebuf.h", False),
    ],
)
def test_only_what_the_real_platform_has_is_a_gap(resolve, config, include, is_gap):
    assert (toolchain_gap(resolve(config), include) is not None) is is_gap
