"""Real CMake is the judge of each CMake file here."""

import shutil
import subprocess

import pytest

from headerlint.inputs import open_target

CONFIG = "lib/cmake/acme/acme-config.cmake"
START = """
get_filename_component(top "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
add_library(acme::acme INTERFACE IMPORTED)
target_include_directories(acme::acme INTERFACE "${top}/include")
"""
MODULE = "Name: acme\nDescription: a\nVersion: 1\n"
FOLDER = "Cflags: -I${prefix}/include\n"
SHIPPED = {"include/acme/a.h": "#pragma once\n"}
USER = """
cmake_minimum_required(VERSION 3.16)
project(user CXX)
find_package(acme REQUIRED)
add_executable(user main.cpp)
target_link_libraries(user acme::acme)
"""


def linking(item):
    return f'set_property(TARGET acme::acme APPEND PROPERTY INTERFACE_LINK_LIBRARIES "{item}")\n'


def including(folder):
    return f'target_include_directories(acme::acme INTERFACE "{folder}")\n'


SCRIPTS = [
    (including("${top}/include"), None),
    (including("${top}/include/gone"), "include/gone"),
    (including("/home/ci/src/include"), "/home/ci/src/include"),
    (including("$<BUILD_INTERFACE:${top}/include>"), None),
    (linking("/home/ci/libdep.a"), "/home/ci/libdep.a"),
    (linking("$<LINK_ONLY:fern::fern>"), "fern::fern"),
    (linking("$<$<BOOL:$<TARGET_PROPERTY:WITH_FERN>>:fern::fern>"), None),
    ("if(acme_WITH_FERN)\n" + linking("fern::fern") + "endif()", None),
    ("if(NOT UNIX)\nreturn()\nendif()\n" + linking("fern::fern"), "fern::fern"),
    ("if(NOT acme_WITH_FERN)\nreturn()\nendif()\n" + linking("fern::fern"), None),
    ("macro(make name)\nadd_library(${name} INTERFACE IMPORTED)\nendmacro()\nmake(fern::fern)\n"
     + linking("fern::fern"), None),
    ('set(dir /home/ci)\nstring(REPLACE /home/ci "${top}" dir "${dir}")\n' + including("${dir}"),
     None),
    ("foreach(name one)\n" + including("${top}/${name}") + "endforeach()", "one"),
    ('include("${top}/lib/gone.cmake")', "lib/gone.cmake"),
    ('include("${top}/lib/gone.cmake" OPTIONAL)', None),
]  # fmt: skip


def subjects(folder, **options):
    with open_target(folder, **options) as target:
        return [fault.subject for fault in target.package_faults]


@pytest.mark.parametrize(("script", "subject"), SCRIPTS)
def test_a_fault_is_what_every_build_meets(tree, script, subject):
    prefix = tree({**SHIPPED, CONFIG: START + script}, "p")
    assert subjects(prefix) == ([subject] if subject else [])


@pytest.mark.skipif(not (shutil.which("cmake") and shutil.which("c++")), reason="needs CMake")
def test_cmake_agrees(tree):
    user = tree({"CMakeLists.txt": USER, "main.cpp": "int main() {}"}, "user")
    for script, subject in SCRIPTS:
        prefix = tree({**SHIPPED, CONFIG: START + script}, "p")
        steps = (["-S.", "-Bbuild", f"-DCMAKE_PREFIX_PATH={prefix}"], ["--build", "build"])
        runs = (subprocess.run(["cmake", *s], cwd=user, capture_output=True) for s in steps)
        assert any(run.returncode for run in runs) is bool(subject), script


@pytest.mark.parametrize(
    ("found", "faults"), [("Threads", ["error"]), ("Garden", ["warning"]), ("fern", [])]
)
def test_another_package_may_define_any_target(tree, check, found, faults):
    script = f"include(CMakeFindDependencyMacro)\nfind_dependency({found})\n"
    report = check(tree({**SHIPPED, CONFIG: START + script + linking("fern::fern")}, "p"))
    assert [(f.subject, f.severity) for f in report.findings] == [("fern::fern", s) for s in faults]


def test_the_files_of_each_build_type_are_read_and_looked_up_in_the_archive(tree, tmp_path):
    loop = 'file(GLOB all "${CMAKE_CURRENT_LIST_DIR}/made-*.cmake")\nforeach(f IN LISTS all)\n'
    located = 'set_target_properties({} PROPERTIES IMPORTED_LOCATION_RELEASE "${{top}}/{}")\n'
    names = {"tool": "bin/tool", "one": "lib/libone.so", "two": "lib/libtwo.so"}
    files = {
        CONFIG: START + loop + 'include("${f}")\nendforeach()',
        "lib/cmake/acme/made-release.cmake": "".join(located.format(*n) for n in names.items()),
        "bin/tool": b"\x7fELF\0",
        "lib/libone.so.1": b"\x7fELF\0",
    }
    prefix = tree(SHIPPED | files, "acme-1")
    (prefix / "lib/libone.so").symlink_to("libone.so.1")
    archive = shutil.make_archive(str(prefix), "gztar", tmp_path, "acme-1")
    assert subjects(archive, libraries=False) == ["lib/libtwo.so"]
    tree({"share/doc/acme/changelog.Debian.gz": ""}, "acme-1")
    with open_target(prefix) as target:
        assert [fault.doubt for fault in target.package_faults] == ["awaits-dependency"]


def test_a_staged_tree_may_name_its_install_prefix_and_the_systems_files(tree):
    script = including("/opt/acme/include") + linking("/usr/lib64/libz.so;/opt/acme/lib/gone.a")
    assert subjects(tree({**SHIPPED, CONFIG: START + script}, "stage/opt/acme")) == ["lib/gone.a"]


@pytest.mark.parametrize(
    ("flags", "faults"),
    [
        ("Cflags: -I${prefix}/include -I/opt/acme/include/acme -I/usr/include/fern", []),
        ("Cflags: -I${prefix}/include/v2 -I/home/ci/dep", ["/home/ci/dep", "include/v2"]),
        (FOLDER + "Libs: -L${prefix}/lib -lacme -lz", ["lib/libacme.so"]),
        (FOLDER + "Libs: /home/ci/dep.a\nLibs.private: /home/ci/other.a", ["/home/ci/dep.a"]),
    ],
)
def test_pkgconfig(tree, flags, faults):
    files = {**SHIPPED, "lib/pkgconfig/acme.pc": f"prefix=/opt/acme\n{MODULE}{flags}\n"}
    assert subjects(tree(files, "p")) == faults


def test_a_wheel_has_no_fixed_prefix(tree):
    text = "prefix=/tmp/build\n" + MODULE + FOLDER
    tree({**SHIPPED, "lib/pkgconfig/acme.pc": text}, "wheel/acme")
    assert subjects(tree({"acme-1.dist-info/WHEEL": ""}, "wheel")) == ["/tmp/build"]


def test_the_root_that_the_headers_need_must_be_named(tree):
    files = {
        "include/acme/base/a.h": '#include "base/b.h"\n#include "util/c.h"\n',
        "include/acme/base/b.h": "",
        "include/acme/util/c.h": "",
        CONFIG: START + including("${top}/include"),
    }
    assert subjects(tree(files, "p")) == ["include/acme"]


def test_a_fault_is_an_error_for_the_main_target_only(tree, check):
    extra = """
        add_library(acme::extra INTERFACE IMPORTED)
        set_target_properties(acme::extra PROPERTIES
          INTERFACE_LINK_LIBRARIES moss::moss)
    """
    report = check(tree({**SHIPPED, CONFIG: START + linking("fern::fern") + extra}, "p"))
    found = {f.subject: (f.rule, f.severity, f.path, f.line) for f in report.findings}
    assert found == {
        "fern::fern": ("broken-package-file", "error", CONFIG, 4),
        "moss::moss": ("broken-package-file", "warning", CONFIG, 8),
    }


def test_only_files_that_users_load_are_judged(tree, check):
    broken = START + linking("fern::fern")
    assert subjects(tree({**SHIPPED, "lib/cmake/acme/partConfig.cmake": broken}, "p")) == []
    sources = {**SHIPPED, "cmake/acmeConfig.cmake": broken.replace("../../..", "..")}
    assert subjects(tree(sources, "q")) == ["fern::fern"]
    assert not check(tree({"CMakeLists.txt": ""}, "q")).findings


def test_a_prefix_may_name_itself_when_it_is_checked_through_a_link(tree, tmp_path):
    prefix = tree(SHIPPED, under="prefix")
    tree({CONFIG: START + including(prefix / "include")}, under="prefix")
    (tmp_path / "link").symlink_to(prefix)
    assert subjects(tmp_path / "link") == []


def test_the_targets_that_one_find_dependency_defines_are_one_finding(check):
    script = START + linking("fern::leaf;fern::root;moss::moss")
    findings = check({**SHIPPED, CONFIG: script}).findings
    assert [(finding.subject, finding.members) for finding in findings] == [
        ("fern::leaf", ("fern::leaf", "fern::root")),
        ("moss::moss", ()),
    ]


@pytest.mark.parametrize(("requires", "severity"), [("fern", "warning"), ("moss", "error")])
def test_a_required_module_may_name_the_folder_that_bears_its_name(check, requires, severity):
    files = {f"include/fern-1/acme/{n}.h": "#pragma once\n#include <acme/c.h>\n" for n in "ab"}
    files["include/fern-1/acme/c.h"] = "#pragma once\n"
    flags = f"Requires: {requires}\nCflags: -I${{pcfiledir}}/../../include/fern-1/acme\n"
    report = check({**files, "lib/pkgconfig/acme.pc": MODULE + flags})
    assert [(f.subject, f.severity) for f in report.findings] == [("include/fern-1", severity)]
