"""The four usual failures: the real linker fails, we name the cause, and both accept the twin."""

import re

import pytest
from real_linker import Package, faults, program

pytestmark = pytest.mark.usefixtures("read_in_process")

STORAGE = """
namespace c10 {
struct ACME_API Storage { Storage(); virtual ~Storage(); virtual long bytes() const; };
ACME_API int version();
}
namespace acme { ACME_API long allocate(); }
"""
STORAGE_CODE = """
c10::Storage::Storage() {}
c10::Storage::~Storage() {}
long c10::Storage::bytes() const { return 1; }
"""
VERSION_CODE = "int c10::version() { return 1; }"
ORIGIN = "-Wl,-rpath,$ORIGIN"


def only(report, rule):
    (finding,) = (finding for finding in report.findings if finding.rule == rule)
    return finding


def test_undefined_references_in_a_shipped_library(package: Package, check) -> None:
    package.header(STORAGE)
    package.shared(VERSION_CODE, path="lib/libc10.so")
    package.shared(
        """
        struct Pinned : c10::Storage {};
        long acme::allocate() { Pinned p; c10::Storage copy(p); return p.bytes() + c10::version(); }
        """,
        "-lc10",
        ORIGIN,
    )
    user = "int main() { return acme::allocate(); }"
    said = set(re.findall(r"undefined reference to `(.*)'", package.link_user(user)))
    report = check(package.folder)
    finding = only(report, "library-undefined-symbol")
    assert {"vtable for c10::Storage", "typeinfo for c10::Storage"} < said == set(finding.members)
    assert (finding.path, finding.subject) == ("lib/libacme.so", "c10::Storage")
    assert "`libc10.so` should have them" in finding.message
    assert report.exit_code == 1

    package.shared(VERSION_CODE + STORAGE_CODE, path="lib/libc10.so")
    assert package.link_user(user) == ""
    assert check(package.folder).findings == ()


def test_a_needed_library_that_is_off_the_path_or_absent(package: Package, check) -> None:
    package.header("ACME_API int solve();")
    blas = package.shared(
        'extern "C" ACME_API int sgemm_() { return 0; }', path="extra/libopenblas.so.0"
    )
    code = 'extern "C" int sgemm_(); int solve() { return sgemm_(); }'
    user = "int main() { return solve(); }"
    package.shared(code, str(blas), ORIGIN)
    assert "libopenblas.so.0, needed by" in package.link_user(user)
    report = check(package.folder)
    assert faults(report) == [("needed-library-missing", "libopenblas.so.0")]
    assert (
        "shipped as `extra/libopenblas.so.0` but is off the search path"
        in report.findings[0].message
    )
    assert "-rpath,'$ORIGIN/../extra'" in report.findings[0].help

    package.shared(code, str(blas), ORIGIN + "/../extra")
    assert package.link_user(user) == ""
    assert check(package.folder).findings == ()

    blas.unlink()
    assert "libopenblas.so.0, needed by" in package.link_user(user)
    report = check(package.folder)
    assert faults(report) == [("needed-library-missing", "libopenblas.so.0")]
    assert "absent" in report.findings[0].message


def test_hidden_visibility_swallows_part_of_the_api(package: Package, check) -> None:
    header = """
    namespace acme {
    ACME_API int open();
    ACME_API int close();
    %s int ticks();
    inline int seconds() { return ticks() / 1000; }
    int internal();
    }
    """
    code = "namespace acme { int open() { return 0; } int close() { return 0; }"
    code += " int ticks() { return 0; } int internal() { return 0; } }"
    script = package.scratch / "exports.map"
    script.write_text("{ global: *open*; local: *; };")
    package.header(header % "").shared(code, f"-Wl,--version-script={script}")
    user = "int main() { return acme::open() + acme::close() + acme::seconds(); }"
    said = re.findall(r"undefined reference to `(.*)\(\)'", package.link_user(user))
    report = check(package.folder)
    assert said == ["acme::close", "acme::ticks"]
    assert faults(report) == [
        ("symbol-not-exported", "acme::close"),
        ("inline-needs-hidden-symbol", "acme::ticks"),
    ]
    assert all("`libacme.so` keeps it hidden" in finding.message for finding in report.findings)
    assert report.findings[1].source.strip() == "int ticks();"
    assert "seconds()" in report.findings[1].related[0].source
    assert {row.status for row in report.headers} == {"clean"}

    package.header(header % "ACME_API").shared(code)
    assert package.link_user(user) == ""
    assert check(package.folder).findings == ()


def test_a_library_needs_a_newer_runtime_than_its_platform(package: Package, check) -> None:
    """The real linker gets a stand-in for the old system's libstdc++, with its versions."""
    package.header("ACME_API void fail();")
    script = package.scratch / "old.map"
    script.write_text("GLIBCXX_3.4 { global: _Z*; }; GLIBCXX_3.4.19 {} GLIBCXX_3.4;")
    old, new = "_ZSt20__throw_out_of_rangePKc", "_ZSt24__throw_out_of_range_fmtPKcz"
    system = Package(package.scratch / "system").header("")
    system.shared(
        f'extern "C" ACME_API void {old}() {{}}',
        "-nostdlib",
        f"-Wl,--version-script={script}",
        path="lib/libstdc++.so.6",
    )
    user = "int main() { fail(); }"
    on_old_system = ("-lacme", "-nodefaultlibs", "-lc", str(system.folder / "lib/libstdc++.so.6"))

    package.shared(f'extern "C" void {new}(); void fail() {{ {new}(); }}')
    assert "@GLIBCXX_3.4.20" in package.link_user(user, *on_old_system)
    report = check(package.wheel("manylinux2014_x86_64"))
    assert faults(report) == [("symbol-version-too-new", "GLIBCXX_3.4.20")]
    assert "manylinux2014 allows `GLIBCXX_3.4.19`" in report.findings[0].message
    assert report.findings[0].members == (
        "std::__throw_out_of_range_fmt(char const*, ...)@GLIBCXX_3.4.20",
    )
    assert check(package.folder).findings == ()
    assert faults(check(package.folder, max_symbol_versions=["GLIBCXX_3.4.19"])) == faults(report)

    package.shared(f'extern "C" void {old}(); void fail() {{ {old}(); }}')
    assert package.link_user(user, *on_old_system) == ""
    assert check(package.wheel("manylinux2014_x86_64")).findings == ()


MODULE = """
namespace acme {
struct ACME_API Module { Module(); virtual void train(bool on); virtual void to(int device); };
ACME_API void share_memory(int handle);
ACME_API void share_memory(double size);
}
"""
MODULE_CODE = """
acme::Module::Module() {}
void acme::Module::train(bool) {}
void acme::Module::to(int) {}
void acme::share_memory(int) {}
void acme::share_memory(double) {}
"""
MODULE_USER = """
int main() {
  acme::Module m; m.train(true); m.acme::Module::to(0); acme::share_memory(1); return 0;
}
"""


def test_a_dll_lacks_exports_that_its_headers_declare(package: Package, check) -> None:
    reduced = """
    acme::Module::Module() {}
    void acme::share_memory(double) {}
    extern "C" { int _fltused; }
    """
    package.header(MODULE.replace("virtual", "")).dll(reduced)
    package.header(MODULE)
    said = package.link_windows_user(MODULE_USER)
    assert all(name in said for name in ("Module::train(bool)", "share_memory(int)"))
    report = check(package.folder, configs=["windows"])
    assert [finding.members for finding in report.findings] == [
        ("acme::Module::to(int)", "acme::Module::train(bool)"),
        ("acme::share_memory(int)",),
    ]
    assert faults(report)[0] == ("symbol-not-exported", "acme::Module")
    assert "export table of `acme.dll`" in report.findings[0].message
    assert "by qualified name and parameter count" in report.notices[0].message

    package.dll(MODULE_CODE + 'extern "C" { int _fltused; }')
    assert package.link_windows_user(MODULE_USER) == ""
    assert check(package.folder, configs=["windows"]).findings == ()


def test_what_only_our_stand_in_for_msvc_declares_is_not_owed(package: Package, check) -> None:
    package.header("ACME_API void f();\n#ifdef __MINGW32__\nACME_API void g();\n#endif")
    package.dll("void f() {}")
    assert check(package.folder, configs=["windows"]).findings == ()


def test_a_mingw_dll_is_compared_across_the_two_manglings(package: Package, check) -> None:
    mingw = "x86_64-w64-mingw32-g++"
    package.header(MODULE)

    def build(code: str) -> str:
        part = package.compile(mingw, code, "-DBUILDING")
        implib = f"-Wl,--out-implib,{package.output('lib/libacme.dll.a')}"
        package.run(program(mingw), "-shared", part, implib, "-o", package.output("bin/acme.dll"))
        user = package.compile(mingw, MODULE_USER, name="user")
        words = (user, "-Llib", "-lacme", "-o", package.scratch / "user.exe")
        return package.run(program(mingw), *words, must_pass=False)

    assert "share_memory" in build(MODULE_CODE.replace("void acme::share_memory(int) {}", ""))
    report = check(package.folder, configs=["windows"])
    assert [finding.members for finding in report.findings] == [("acme::share_memory(int)",)]
    assert build(MODULE_CODE) == ""
    assert check(package.folder, configs=["windows"]).findings == ()


def test_a_dylib_exports_a_thread_local_through_its_wrapper(package: Package, check) -> None:
    package.header("namespace acme { ACME_API extern thread_local int depth; }")
    package.dylib("thread_local int acme::depth;", "-U", "__tlv_bootstrap")
    assert package.link_apple_user("int use() { return acme::depth; }") == ""
    assert "symbol-not-exported" not in dict(
        faults(check(package.folder, configs=["macos+aarch64"]))
    )


def test_a_dylib_with_each_fault(package: Package, check) -> None:
    header = "ACME_API int open(); ACME_API int close(); %s int ticks(); ACME_API int base();"
    header += "inline int seconds() { return ticks(); }"
    base = "int base() { return 0; }"
    code = "int open() { return base(); } int ticks() { return 0; }"
    user = "int use() { return close() + seconds(); }"
    package.header(header % "").dylib(base, path="extra/libbase.dylib")
    package.dylib(code, "extra/libbase.dylib", "-rpath", "@loader_path")
    package.dylib("ACME_API void other() {}", path="extra/libbase.dylib")
    said = package.link_apple_user(user)
    assert "5close" in said and "5ticks" in said
    report = check(package.folder, configs=["macos+aarch64"])
    assert set(faults(report)) == {
        ("symbol-not-exported", "close"),
        ("symbol-not-exported", "base"),
        ("inline-needs-hidden-symbol", "ticks"),
        ("needed-library-missing", "libbase.dylib"),
        ("library-undefined-symbol", "base()"),
    }
    assert "keeps it hidden" in only(report, "inline-needs-hidden-symbol").message

    package.header(header % "ACME_API").dylib(base, path="extra/libbase.dylib")
    code += "int close() { return 0; }"
    package.dylib(code, "extra/libbase.dylib", "-rpath", "@loader_path/../extra")
    assert package.link_apple_user(user) == ""
    assert check(package.folder, configs=["macos+aarch64"]).findings == ()
