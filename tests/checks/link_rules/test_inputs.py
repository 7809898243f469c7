"""Odd and broken libraries, and what the report says when link rules cannot run."""

import pytest
from real_linker import Package, faults

pytestmark = pytest.mark.usefixtures("read_in_process")

HEADER = "ACME_API int here(); ACME_API int lost();"
CODE = "int here() { return 0; }"
LOST = [("symbol-not-exported", "lost")]


@pytest.fixture
def acme(package: Package) -> Package:
    package.header(HEADER).shared(CODE)
    return package


def test_an_unreadable_library_is_named_and_the_rest_is_checked(acme: Package, cli) -> None:
    whole = acme.shared("ACME_API void extra() {}", path="lib/libextra.so")
    acme.shared(
        "void extra(); int ticks(); int here() { extra(); return 0; } int ticks() { return 0; }",
        "-lextra",
        "-Wl,-rpath,$ORIGIN",
    )
    acme.header("ACME_API int here(); int ticks(); inline int f() { return ticks(); }")
    whole.write_bytes(whole.read_bytes()[:5000])
    (acme.folder / "lib/libtext.so").write_text("not a library\n")
    (acme.folder / "lib/libgone.so").symlink_to("libgone.so.1")
    result = cli(acme.folder, "-j1", "--format", "json", "--lib", acme.folder / "lib")
    assert (result.exit_code, result.json["complete"]) == (3, False)
    notices = " ".join(notice["message"] for notice in result.json["notices"])
    assert "`lib/libextra.so` is unreadable: it is truncated" in notices
    assert "`lib/libtext.so` is unreadable: it is not an ELF" in notices
    assert "lib/libgone.so" in notices
    assert [(f["subject"], f["severity"]) for f in result.json["findings"]] == [("ticks", "error")]


def test_linker_scripts_and_symlinked_sonames_are_ordinary(package: Package, check) -> None:
    lib = package.folder / "lib"
    package.header(HEADER).shared(CODE, path="lib/libcore.so.1").rename(lib / "libcore.so.1.2.3")
    (lib / "libcore.so.1").symlink_to("libcore.so.1.2.3")
    package.shared(
        "int lost() { return here(); }",
        "-l:libcore.so.1",
        "-Wl,-rpath,$ORIGIN",
        path="lib/libmore.so",
    )
    script = "/* GNU ld script */\nGROUP ( libcore.so.1 AS_NEEDED ( libmore.so ) -lm )\n"
    (lib / "libacme.so").write_text(script)
    assert package.link_user("int main() { return here() + lost(); }") == ""
    report = check(package.folder)
    assert (report.findings, report.notices) == ((), ())
    (lib / "libacme.so").write_text("INPUT(libcore.so.2)")
    assert faults(check(package.folder)) == [("needed-library-missing", "libcore.so.2")]


def test_a_library_for_another_platform_is_not_passed_in_silence(acme: Package, check) -> None:
    report = check(acme.folder, configs=["aarch64"])
    (notice,) = report.notices
    assert "it is for aarch64 ELF, and they are x86_64 ELF" in notice.message
    assert report.findings == () and "symbol-not-exported" not in report.rules


def test_without_libstdcxx_headers_names_are_compared_and_the_report_says_so(
    package, check
) -> None:
    package.header("#include <iosfwd>\nACME_API void here(std::ostream&); ACME_API int lost();")
    package.shared("void here(std::ostream&) {}", "-Wl,--no-as-needed", "-lstdc++")
    report = check(package.folder, stdlib="libc++")
    assert faults(report) == LOST
    assert "The libraries use libstdc++" in report.notices[0].message


def test_an_include_folder_has_no_libraries_until_they_are_named(acme: Package, check) -> None:
    include = acme.folder / "include"
    assert check(include).findings == check(acme.folder, link=False).findings == ()
    assert faults(check(include, libs=[acme.folder / "lib"])) == LOST


def test_a_library_named_alone_brings_what_it_loads(acme: Package, check) -> None:
    top = acme.shared(
        "int lost() { return here(); }", "-lacme", "-Wl,-rpath,$ORIGIN", path="lib/libtop.so"
    )
    assert check(acme.folder / "include", libs=[top]).findings == ()


@pytest.mark.parametrize(
    ("option", "value", "said"),
    [
        ("--lib", "nowhere.so", "no such file"),
        ("--lib", ".", "holds no libraries"),
        ("--max-symbol-version", "3.4.19", "is not a symbol version"),
    ],
)
def test_bad_link_options_are_refused(package: Package, cli, option, value, said) -> None:
    result = cli(package.header("").folder, option, value)
    assert result.exit_code == 2 and said in result.stderr


def test_an_import_library_that_is_older_than_its_dll(package: Package, check) -> None:
    package.header(HEADER).dll(CODE)
    old = (package.folder / "lib/acme.lib").read_bytes()
    package.dll(CODE + "int lost() { return 0; }")
    (package.folder / "lib/acme.lib").write_bytes(old)
    assert "lost" in package.link_windows_user("int main() { return lost(); }")
    (finding,) = check(package.folder, configs=["windows"]).findings
    assert "in the DLL and not in its import library `acme.lib`" in finding.message


def test_link_findings_go_through_a_baseline(acme: Package, check, tmp_path) -> None:
    baseline = tmp_path / "baseline"
    acme.header("struct ACME_API A { void a(); void b(); };")
    check(acme.folder, write_baseline=baseline)
    assert check(acme.folder, baseline=baseline).exit_code == 0
    acme.header("struct ACME_API A { void a(); };")
    assert check(acme.folder, baseline=baseline).exit_code == 0
    acme.header("struct ACME_API A { void a(); void b(); void c(); };")
    assert check(acme.folder, baseline=baseline).exit_code == 1


def test_a_baseline_knows_every_library_that_has_a_fault(acme: Package, check, tmp_path) -> None:
    baseline = tmp_path / "baseline"
    gone = acme.shared("", path="lib/libgone.so")
    user = acme.shared("", "-Wl,--no-as-needed", "-lgone", path="lib/libuser.so")
    gone.unlink()
    copies = [user.with_name(f"lib{letter}.so") for letter in "bcdefghijklm"]
    for copy in copies:
        copy.write_bytes(user.read_bytes() + copy.name.encode())
    (finding,) = (f for f in check(acme.folder).findings if f.subject == "libgone.so")
    assert len(finding.related) == len(copies)
    check(acme.folder, write_baseline=baseline)
    copies[0].unlink()
    assert check(acme.folder, baseline=baseline).exit_code == 0
    user.with_name("libz9.so").write_bytes(user.read_bytes() + b"new")
    assert check(acme.folder, baseline=baseline).exit_code == 1


def test_a_baseline_knows_more_members_than_a_finding_shows(acme: Package, check, tmp_path) -> None:
    baseline = tmp_path / "baseline"
    members = [f"void m{number}();" for number in range(12)]
    acme.header(f"struct ACME_API A {{ {' '.join(members)} }};")
    check(acme.folder, write_baseline=baseline)
    acme.header(f"struct ACME_API A {{ {' '.join(members[3:])} }};")
    assert check(acme.folder, baseline=baseline).exit_code == 0
    acme.header(f"struct ACME_API A {{ {' '.join(members)} void z(); }};")
    assert check(acme.folder, baseline=baseline).exit_code == 1
