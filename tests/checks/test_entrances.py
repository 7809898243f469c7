"""Each module and target with its own flags, by our compiler and by the real tools."""

import shutil

import pytest
from real_linker import Package, program

pytestmark = pytest.mark.usefixtures("shared_cache")

PC, CONFIG = "lib/pkgconfig/acme.pc", "lib/cmake/acme/acme-config.cmake"
MODULE = (
    "prefix=${pcfiledir}/../..\nName: a\nDescription: a\nVersion: 1\nCflags: -I${prefix}/include"
)
TARGET = """
get_filename_component(top "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
add_library(acme::acme INTERFACE IMPORTED)
target_include_directories(acme::acme INTERFACE "${top}/include")
"""
HEADER = {"include/acme/acme.h": "#pragma once\n"}


def found(report):
    return [(finding.path, finding.severity) for finding in report.findings]


@pytest.mark.parametrize(
    ("other", "severity"),
    [
        ({CONFIG: TARGET + "target_compile_definitions(acme::acme INTERFACE BITS=64)"}, "error"),
        ({"lib/pkgconfig/acme-static.pc": MODULE + " -DBITS=64"}, "error"),
        ({"lib/pkgconfig/acme-wide.pc": MODULE + " -DBITS=64"}, "warning"),
    ],
)
def test_a_macro_of_another_way_in_hides_no_failure(check, tree, other, severity):
    files = {"include/acme/a.h": "static_assert(BITS == 64);\n", PC: MODULE, **other}
    report = check(tree(files, "p"))
    assert found(report) == [(PC, severity)]
    assert "-DBITS=64" in report.findings[0].help


def test_a_few_failures_stand_for_those_of_a_large_library(check, tree):
    files = {f"include/acme/h{n}.h": "static_assert(BITS == 64);\n" for n in range(40)}
    config = TARGET + "target_compile_definitions(acme::acme INTERFACE BITS=64)"
    (finding,) = check(tree({**files, PC: MODULE, CONFIG: config}, "p")).findings
    assert "at least 2 headers cannot be compiled" in finding.message


def test_a_placeholder_or_one_folders_target_does_not_answer_for_all_headers(check, tree):
    config = TARGET.replace("acme::acme", "base") + TARGET.replace("acme::acme", "full")
    config += "target_compile_definitions(full INTERFACE BITS=64)\n"
    config += "add_library(dummy INTERFACE IMPORTED)\n"
    files = {"include/base/a.h": "", "include/full/a.h": "static_assert(BITS == 64);\n"}
    assert found(check(tree({**files, CONFIG: config}, "p"))) == []


def test_a_folder_of_another_way_in_hides_no_failure(check, tree):
    config = TARGET + 'target_include_directories(acme::acme INTERFACE "${top}/include/acme/gen")'
    files = {"include/acme/a.h": "#include <made.h>\n", "include/acme/gen/made.h": ""}
    (finding,) = check(tree({**files, PC: MODULE, CONFIG: config}, "p")).findings
    assert (finding.path, "-Iinclude/acme/gen" in finding.help) == (PC, True)


@pytest.mark.parametrize(
    ("path", "text", "words"),
    [
        (CONFIG, TARGET + "if(A)", "does not parse"),
        (CONFIG, "@PACKAGE_INIT@\n" + TARGET, "did not fill in"),
        (CONFIG, TARGET + "check_required_components(acme)", "nothing defines"),
        (CONFIG, TARGET.replace("INTERFACE IMPORTED", "SHARED IMPORTED"), "no file to link"),
        (CONFIG, "add_library(acme::acme INTERFACE IMPORTED)", "no include folder"),
        (CONFIG, TARGET + "set(ACME_LIBRARIES acme)", "is no target"),
        (CONFIG, TARGET + "string(REPLACE . ; parts ${acme_FIND_VERSION})", "lacks its input"),
        (PC, MODULE.replace("Version: 1\n", ""), "has no `Version`"),
        (PC, MODULE.replace("${prefix}/", ""), "a relative path"),
        (PC, MODULE + " -I${unset}", "swallows"),
    ],
)
def test_what_the_tools_refuse_is_reported(check, tree, path, text, words):
    (finding,) = check(tree({**HEADER, path: text.replace(" ; ", ' ";" ')}, "p")).findings
    assert (finding.path, words in finding.message) == (path, True)


def test_a_component_may_count_on_the_helpers_of_its_parent(check, tree):
    helpers = {"lib/cmake/suite/helpers.cmake": "function(promote)\nendfunction()\n"}
    report = check(tree({**HEADER, **helpers, CONFIG: TARGET + "promote(acme::acme)"}, "p"))
    assert found(report) == [(CONFIG, "warning")]


def test_only_a_near_name_is_offered_for_a_missing_library(check, tmp_path, tree):
    package = Package(tmp_path / "p").header("")
    prefix = tree({PC: MODULE + "\nLibs: -L${prefix}/lib -lacme"}, "p")
    for name, is_offered in (("acme_device_discovery", False), ("acme2", True)):
        package.shared("", path=f"lib/lib{name}.so")
        (finding,) = check(prefix).findings
        assert (f"-l{name}" in finding.message) == is_offered


def test_a_file_that_is_not_fully_read_is_named(check, tree):
    report = check(tree({**HEADER, CONFIG: TARGET + "add_subdirectory(more)"}, "p"))
    assert f"{CONFIG} from line 4" in report.notices[0].message


@pytest.fixture
def built(tmp_path):
    for tool in ("cmake", "pkg-config"):
        program(tool)
    package = Package(tmp_path / "p").header("ACME_API int size();")
    package.shared("int size() { return 1; }")
    return package.folder


LINKS = {
    PC: MODULE + "\nLibs: -L${prefix}/lib -lacme",
    CONFIG: TARGET + 'target_link_libraries(acme::acme INTERFACE "${top}/lib/libacme.so")',
}


def test_a_consumer_builds_against_a_sound_archive(built, tree, check):
    archive = shutil.make_archive(str(built), "gztar", tree(LINKS, "p"))
    report = check(archive, consumer=True)
    assert (report.findings, report.exit_code) == ((), 0)


def test_a_consumer_shows_a_library_that_is_not_linked(built, tree, check):
    prefix = tree({PC: MODULE, CONFIG: TARGET}, "p")
    assert check(prefix).exit_code == 0
    report = check(prefix, consumer=True)
    assert found(report) == [(CONFIG, "error"), (PC, "error")]
    assert all("undefined reference to `size()'" in each.message for each in report.findings)


def test_a_consumer_without_a_declared_dependency_gives_no_verdict(built, tree, check):
    report = check(tree({PC: LINKS[PC] + "\nRequires: no-such-moss"}, "p"), consumer=True)
    assert (report.findings, report.exit_code) == ((), 3)


def test_a_missing_tool_is_refused(tree, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = cli(tree({**HEADER, PC: MODULE}, "p"), "--consumer")
    assert (result.exit_code, "--consumer needs" in result.stderr) == (2, True)
