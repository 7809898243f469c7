"""Ways to need or export a symbol that one file format has, in libraries that real tools built."""

import shutil

import pytest
from real_linker import Package, faults, program

pytestmark = pytest.mark.usefixtures("read_in_process")


def test_a_filter_needs_the_library_that_it_stands_for(package: Package, check) -> None:
    package.header("ACME_API void f();").shared("void f() {}", "-Wl,--filter=libreal.so")
    assert faults(check(package.folder)) == [("needed-library-missing", "libreal.so")]


def test_a_forwarder_needs_its_dll_and_an_ordinal_needs_no_name(package: Package, check) -> None:
    package.header(
        'extern "C" { ACME_API void named(); void numbered(); }\ninline void use() { numbered(); }'
    )
    exports = "/export:numbered,@7,NONAME", "/export:passed=other.real"
    package.dll("void named() {} void numbered() {}", *exports)
    assert package.link_windows_user("int main() { named(); use(); }") == ""
    report = check(package.folder, configs=["windows"])
    assert faults(report) == [("needed-library-missing", "other.dll")]


def test_a_framework_is_a_library(package: Package, check) -> None:
    package.header("ACME_API void f(); ACME_API void g();")
    inner = package.dylib("void g() {}", path="lib/Base.framework/Versions/A/Base")
    search = "-rpath", "@loader_path/Base.framework/Versions/A"
    package.dylib("void f() { g(); }", str(inner), *search)
    assert faults(check(package.folder, configs=["macos"])) == []


def test_a_universal_wheel_has_both_slices_in_full(package: Package, check) -> None:
    package.header("ACME_API void f(); ACME_API void g();")
    library = package.dylib("void f() {} void g() {}")
    assert faults(check(package.wheel("macosx_11_0_universal2"))) == [
        ("needed-library-missing", "libacme.dylib (x86_64)")
    ]
    arm = shutil.copy(library, package.scratch / "arm")
    intel = shutil.copy(package.dylib("void f() {}", arch="x86_64"), package.scratch / "intel")
    package.run(program("llvm-lipo"), "-create", arm, intel, "-output", library)
    assert faults(check(package.wheel("macosx_11_0_universal2"))) == [("symbol-not-exported", "g")]


def test_a_supplied_library_may_hold_what_a_header_declares(
    package: Package, check, tmp_path
) -> None:
    package.header("ACME_API void own(); ACME_API void theirs(); ACME_API void gone();")
    package.shared("void own() {}")
    other = Package(tmp_path / "other").header("ACME_API void theirs(); ACME_API void gone();")
    other.shared("void theirs() {}", path="lib/libother.so")
    other.shared("void gone() {}")
    report = check(package.folder, with_targets=[str(other.folder)])
    assert faults(report) == [("symbol-not-exported", "gone")]
