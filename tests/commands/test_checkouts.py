"""A checkout and its build folder as the target, and git revisions as the other side."""

import subprocess
from pathlib import Path

import pytest
from real_linker import program

pytestmark = pytest.mark.usefixtures("shared_cache")

ONCE = "#pragma once\n"
CMAKE = """
cmake_minimum_required(VERSION 3.16)
project(acme NONE)
configure_file(src/version.h.in version.h)
install(FILES src/acme.h src/list.h ${CMAKE_BINARY_DIR}/version.h DESTINATION include/acme)
"""
MESON = """
project('acme')
version = configure_file(input: 'src/version.h.in', output: 'version.h', copy: true)
install_headers('src/acme.h', 'src/list.h', version, subdir: 'acme')
"""
SOURCES = {
    "src/acme.h": ONCE + '#include "list.h"\n#include "version.h"\n',
    "src/list.h": ONCE + "int size();\n",
    "src/own.h": "Only the build includes this",
    "src/version.h.in": ONCE + "#define ACME_VERSION 1\n",
    ".gitignore": "build\n",
}
FORGOT = ONCE + "int size();\nstd::size_t capacity();\n"


def run(*words):
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def git(*words):
    return run(program("git"), "-c", "user.name=a", "-c", "user.email=a@example.org", *words)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.fixture
def checkout():
    write({**SOURCES, "CMakeLists.txt": CMAKE})
    run(program("cmake"), "-S.", "-Bbuild")
    git("init", "-qb", "main")
    git("add", ".")
    git("commit", "-qm", "First")
    git("tag", "v1")


def lines(result):
    return [line.split(": ")[0] for line in result.stdout.splitlines()]


@pytest.mark.parametrize("target", [["build"], ["."], [], ["src/list.h"], [".", "--configure"]])
def test_findings_land_on_the_sources_of_what_would_be_installed(checkout, cli, target):
    write({"src/list.h": FORGOT})
    result = cli(*target, "--format", "gcc")
    assert (result.exit_code, lines(result)) == (1, ["src/list.h:3:1"])


def test_a_meson_folder(cli):
    write({**SOURCES, "meson.build": MESON, "src/list.h": FORGOT})
    program("ninja")
    run(program("meson"), "setup", "build")
    assert lines(cli("build", "--format", "gcc")) == ["src/list.h:3:1"]


def test_a_header_that_no_rule_installs_is_named_with_the_rule(checkout, cli):
    write({"src/list.h": ONCE + '#include "own.h"\n'})
    (finding,) = cli("build", "--format", "json").json["findings"]
    assert (finding["rule"], "CMakeLists.txt" in finding["help"]) == ("unshipped-include", True)


def test_a_folder_that_is_out_of_date_is_no_pass(checkout, cli):
    write({"CMakeLists.txt": CMAKE + "install(FILES src/own.h DESTINATION include)\n"})
    assert cli("build").exit_code == 3


def test_fix_edits_the_source(checkout, cli):
    write({"src/list.h": FORGOT})
    assert cli("build", "--fix").exit_code == 0
    assert "#include <cstddef>" in Path("src/list.h").read_text()


def test_since_counts_only_what_is_new_and_leaves_git_alone(checkout, cli):
    write({"src/list.h": FORGOT})
    git("commit", "-qam", "Old fault")
    assert cli("build", "--since", "HEAD").exit_code == 0
    write({"src/acme.h": SOURCES["src/acme.h"] + "#include <cuda_runtime.h>\n"})
    status, index = git("status", "--porcelain"), Path(".git/index").read_bytes()
    assert lines(cli("build", "--since", "HEAD", "--format", "gcc")) == ["src/acme.h:4:10"]
    assert Path(".git/index").read_bytes() == index
    assert git("status", "--porcelain") == status


def test_since_passes_a_branch_that_fixes_the_entry_point(checkout, cli):
    write({"src/list.h": FORGOT})
    git("commit", "-qam", "Old fault")
    write({"src/list.h": FORGOT.replace(ONCE, ONCE + "#include <cstddef>\n")})
    assert cli("build", "--since", "HEAD").exit_code == 0


def test_since_claims_nothing_of_the_api_of_a_header_that_fails(checkout, cli):
    write({"src/list.h": FORGOT})
    assert "changed in the headers that compile." in cli("build", "--since", "HEAD").stdout


def test_since_sees_a_header_leave_the_install_rules(checkout, cli):
    write({"CMakeLists.txt": CMAKE.replace("src/acme.h ", "")})
    (finding,) = cli("build", "--since", "main", "--format", "json").json["findings"]
    assert (finding["rule"], finding["subject"]) == ("header-removed", "acme/acme.h")


def test_diff_compares_a_tag_with_the_work_tree(checkout, cli):
    write({"src/list.h": ONCE + "int length();\n"})
    findings = cli("diff", "v1", "--format", "json").json["findings"]
    assert [(each["rule"], each["subject"]) for each in findings] == [("api-removed", "size")]


def test_a_shallow_clone_is_told_what_to_fetch(checkout, cli, monkeypatch):
    git("commit", "-qm", "Second", "--allow-empty")
    git("clone", "-q", "--depth=1", Path.cwd().as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    result = cli("src", "--since", "v1")
    assert (result.exit_code, "git fetch --unshallow" in result.stderr) == (2, True)


def test_since_gives_both_sides_the_flags_that_lie_beside_an_include_folder(cli):
    package = "Name: acme\nDescription: d\nVersion: 1\nCflags: -I${pcfiledir}/../../include -DON\n"
    needy = ONCE + "#ifndef ON\n#error\n#endif\nint needy();\n"
    headers = {"tree/include/acme/needy.h": needy, "tree/include/acme/list.h": ONCE + "int a();\n"}
    write({**headers, "tree/lib/pkgconfig/acme.pc": package})
    git("init", "-qb", "main")
    git("add", ".")
    git("commit", "-qm", "First")
    write({"tree/include/acme/list.h": ONCE + "int a(), b();\n"})
    result = cli("tree/include", "--since", "HEAD")
    assert result.exit_code == 0
    assert "1 header that the change cannot affect" in result.stdout


@pytest.mark.parametrize("target", [["build"], [".", "--configure"]])
def test_a_build_path_in_a_package_file_is_not_new_at_each_revision(checkout, cli, target):
    rules = "configure_file(acme.pc.in acme.pc @ONLY)\n"
    rules += "install(FILES ${CMAKE_BINARY_DIR}/acme.pc DESTINATION lib/pkgconfig)\n"
    package = "Name: acme\nDescription: d\nVersion: 1\nCflags: -I@CMAKE_BINARY_DIR@/include\n"
    write({"CMakeLists.txt": CMAKE + rules, "acme.pc.in": package})
    git("add", ".")
    git("commit", "-qm", "Second")
    write({"CMakeLists.txt": f"{CMAKE}{rules}# A remark.\n"})
    run(program("cmake"), "-S.", "-Bbuild")
    assert "build/include`, a path of the build machine" in cli(*target).stdout
    assert cli(*target, "--since", "HEAD").exit_code == 0


def test_a_declaration_that_is_newer_than_the_build_is_no_error_yet(cli):
    library = "add_library(acme SHARED src/a.cpp)\ninstall(TARGETS acme)\n"
    source = {"src/a.cpp": "int size() { return 1; }\n"}
    write({**SOURCES, **source, "CMakeLists.txt": CMAKE.replace("NONE", "CXX") + library})
    run(program("cmake"), "-S.", "-Bbuild")
    run("cmake", "--build", "build")
    write({"src/list.h": ONCE + "int size();\nint capacity();\n"})
    findings = cli("build", "--format", "json").json["findings"]
    assert [each["excuse"] for each in findings] == ["build-out-of-date"]
