from pathlib import Path

import pytest
from real_linker import Package

from headerlint.catalog.dependencies import missing_dependency
from headerlint.inputs import open_target
from headerlint.model.report import Place
from headerlint.model.target import Dependency, Target


def needing(root, name, **fields):
    needs = (Dependency(name=name, place=Place("acme.pc", 1)),)
    return Target(
        name="acme", folder=root, roots=(root,), files={}, headers=(), dependencies=needs, **fields
    )


@pytest.mark.parametrize(
    ("name", "written", "belongs"),
    [
        ("fmt", "fmt/core.h", True),
        ("libssl-dev", "openssl/ssl.h", True),
        ("ZLIB", "zlib.h", True),
        ("-lz", "zlib.h", True),
        ("absl_strings", "absl/strings/cord.h", True),
        ("Protobuf", "google/protobuf/message.h", True),
        ("Eigen3", "Eigen/Core", True),
        ("libxml-2.0", "libxml/tree.h", True),
        ("Qt6Core", "QString", True),
        ("libboost1.81-dev", "boost/config.hpp", True),
        ("fmt", "zlib.h", False),
        ("google-auth", "google/protobuf/message.h", False),
        ("libc6-dev", "c/api.h", False),
    ],
)
def test_an_include_belongs_to_the_dependency_of_its_name(name, written, belongs):
    assert bool(missing_dependency(needing(Path("none"), name), written)) is belongs


def test_two_dev_packages_may_share_a_folder(tree, check):
    files = {
        "DEBIAN/control": "Package: libwrenc-dev\nDepends: libwren-dev (= 1)\n",
        "usr/include/wren/compiler.h": "#pragma once\n#include <wren/core.h>\n",
    }
    package = tree(files, under="package")
    alone = check(package)
    assert (alone.exit_code, alone.findings) == (3, ())
    other = tree({"include/wren/other.h": "", "include/wren/more.h": ""}, under="other")
    assert [f.rule for f in check(package, with_targets=[other]).findings] == ["unshipped-include"]


def test_a_file_missing_from_a_package_at_hand_is_no_missing_dependency(tree):
    root = tree({"acme/a.h": ""})
    assert not missing_dependency(needing(root, "acme-core"), "acme/gone.h")
    supplied = (needing(tree({"fmt/core.h": ""}, under="fmt"), "other"),)
    assert not missing_dependency(needing(root, "fmt", supplied=supplied), "fmt/gone.h")


@pytest.mark.parametrize(
    ("files", "inside", "kind"),
    [
        (["usr/include/acme/a.h"], "", "system"),
        (["usr/include/acme/a.h"], "usr/include/acme", "system"),
        (["usr/local/include/acme/a.h"], "usr/local", "prefix"),
        (["include/acme/a.h", "conda-meta/history"], "include", "conda"),
        (["acme/include/a.h", "acme-1.dist-info/WHEEL"], "", "wheel"),
    ],
)
def test_the_kind_of_tree(tree, files, inside, kind):
    with open_target(tree(dict.fromkeys(files, ""), under="top") / inside) as target:
        assert target.kind == kind


def test_a_sibling_package_may_share_the_targets_folder(tree):
    target = needing(tree({"acme2/image.h": ""}), "libacme-core-dev")
    assert missing_dependency(target, "acme2/core.hpp")
    assert not missing_dependency(target, "acme2/gone.hpp")


def test_package_files_declare_what_the_package_does_not_ship(tree):
    files = {
        "include/a.h": "",
        "lib/libacme.so": "",
        "lib/pkgconfig/base.pc": "",
        "lib/pkgconfig/acme.pc": "Requires: base, b>=1 c = 2\nLibs: -lacme\nLibs.private: -lz",
        "lib/cmake/acme/acmeConfig.cmake": "find_dependency(D)\nif(OFF)\nfind_package(E)\nendif()",
    }
    with open_target(tree(files, "p")) as target:
        needs = {need.name: need.private for need in target.dependencies}
    assert needs == {"D": False, "b": False, "c": False, "-lz": True}


@pytest.mark.parametrize(
    ("tag", "required"),
    [
        ("cp311-cp311-manylinux_2_28_aarch64", ("arm", "linux")),
        ("cp39-cp39-win_amd64", ("old", "windows")),
        ("py3-none-macosx_11_0_universal2", ("arm", "old")),
    ],
)
def test_a_requirement_holds_under_its_marker_on_the_wheels_platform(tree, tag, required):
    markers = {
        "linux": "sys_platform == 'linux'",
        "windows": "platform_system == 'Windows' and platform_machine == 'AMD64'",
        "arm": "platform_machine in 'aarch64 arm64'",
        "old": "python_version < '3.10'",
        "tests": "extra == 'tests'",
    }
    metadata = "".join(f"Requires-Dist: {name}; {marker}\n" for name, marker in markers.items())
    files = {"a-1.dist-info/WHEEL": f"Tag: {tag}\n", "a-1.dist-info/METADATA": metadata}
    with open_target(tree({**files, "a/include/a.h": ""}, "wheel")) as target:
        assert target.requires == required


USER = "#pragma once\n#include <fern/leaf.h>\nfern::Leaf grow();\n"
LEAF = "#pragma once\n#ifdef FERN_SHARED\nnamespace fern { struct Leaf {}; }\n#endif\n"
ACME = {"include/acme/a.h": USER, "lib/pkgconfig/acme.pc": "Requires: fern\n"}
FERN = {
    "include/fern-2/fern/leaf.h": LEAF,
    "lib/pkgconfig/fern.pc": "prefix=/usr\nCflags: -I${prefix}/include/fern-2\nRequires: soil\n",
    "lib/pkgconfig/soil.pc": "Cflags: -DFERN_SHARED\n",
}
SYSTEM = {"include/stdio.h": "#error\n", "lib/pkgconfig/other.pc": "Cflags: -Dgrow=1\n"}


def statuses(report):
    return {row.path: row.status for row in report.headers}


@pytest.mark.parametrize("neighbours", [{}, SYSTEM])
def test_a_supplied_prefix_gives_its_folders_and_flags(tree, check, neighbours):
    acme, fern = tree(ACME, "acme"), tree(FERN | neighbours, "fern")
    assert statuses(check(acme, with_targets=[fern])) == {"acme/a.h": "clean"}
    (fern / "include/fern-2/fern/leaf.h").write_text("")
    assert statuses(check(acme, with_targets=[fern])) == {"acme/a.h": "failed"}


def test_a_folder_of_a_system_finds_what_is_installed_beside_it(tree, check):
    undeclared = {"include/acme/b.h": "#pragma once\n#include <moss.h>\n", "include/moss.h": ""}
    usr = tree(ACME | FERN | SYSTEM | undeclared, "usr")
    assert statuses(check(usr / "include/acme")) == {"a.h": "clean", "b.h": "clean"}


def test_an_installed_package_finds_the_distributions_that_it_requires(tree, check):
    files = {
        "acme/include/acme/a.h": USER,
        "acme-1.dist-info/RECORD": "acme/include/acme/a.h,,\n",
        "acme-1.dist-info/METADATA": "Name: acme\nRequires-Dist: Fern\n",
        "fern/include/fern/leaf.h": "#define FERN_SHARED\n" + LEAF,
        "fern-1.dist-info/RECORD": "fern/include/fern/leaf.h,,\n",
    }
    assert statuses(check(tree(files, "site") / "acme")) == {"acme/a.h": "clean"}


@pytest.mark.parametrize(
    ("written", "config"),
    [
        ("hip/hip_runtime.h", "nocuda"),
        ("nv/target", "nocuda"),
        ("sys/epoll.h", "macos"),
        ("gnu/libc-version.h", "macos"),
        ("acme/forgotten.h", "nocuda"),
    ],
)
def test_a_supplier_brings_no_sdk_other_c_library_or_old_release(tree, check, written, config):
    own = {"acme/a.h": f"#pragma once\n#include <{written}>\n", "acme/b.h": "#include <nv/ok.h>\n"}
    tree({**own, written: "", "nv/ok.h": "", "stdio.h": ""}, "usr/include")
    report = check(tree(own), with_targets=[tree({}, "usr")], configs=[config])
    assert statuses(report) == {"acme/a.h": "failed", "acme/b.h": "clean"}


def test_a_supplier_must_hold_something(tree, cli):
    result = cli(tree(ACME, "acme"), "--with", tree({"README": ""}, "empty"))
    assert result.exit_code == 2
    assert "holds no headers and no libraries" in result.stderr


RECORD = '{"name": "acme", "files": ["include/acme.h", "include/settings.h"]}'


@pytest.mark.parametrize(
    ("own", "lost", "more"),
    [
        ("acme.h", "acme_config.h", {}),
        ("acme.h", "acme/config.h", {}),
        ("acme.h", "settings.h", {"conda-meta/acme-1.json": RECORD}),
        ("acme/acme.h", "acme/config.h", {f"include/acme/{n}.h": "" for n in "abcdef"}),
    ],
)
def test_another_release_of_the_target_supplies_nothing(tree, check, own, lost, more):
    text = f"#include <moss.h>\n#include <{lost}>\n"
    old = {f"include/{name}": "" for name in (own, lost, "moss.h")}
    report = check({own: text}, with_targets=[tree(old | more, "env")])
    assert [finding.subject for finding in report.findings] == [lost]


def test_an_installed_library_sees_its_prefix_and_its_own_libraries(tmp_path, check):
    prefix = Package(tmp_path / "usr").header("", "acme.h").header("struct Moss;", "moss/moss.h")
    prefix.header(
        "#include <moss/moss.h>\nACME_API Moss* kept();\nACME_API int lost();", "acme/a.h"
    )
    prefix.shared("#include <acme/a.h>\nMoss* kept() { return 0; }")
    report = check(prefix.folder / "include/acme")
    assert [(f.rule, f.subject) for f in report.findings] == [("symbol-not-exported", "lost")]


@pytest.mark.parametrize(("requires", "is_awaited"), [("org-native-base", True), ("", False)])
def test_a_wheel_that_a_package_file_names_too_may_bring_any_header(
    tmp_path, check, requires, is_awaited
):
    package = Package(tmp_path / "pkg")
    package.header("#include <wpx/map.h>")
    package.output("acme.pc").write_text(
        f"Name: acme\nDescription: d\nVersion: 1\nRequires: {requires}\n"
        "Cflags: -I${pcfiledir}/include\n"
    )
    report = check(package.wheel("any", "org-native-base"))
    assert [finding.rule for finding in report.findings] == (
        [] if is_awaited else ["external-include"]
    )
    assert any("`org-native-base`" in notice.message for notice in report.notices) is is_awaited


@pytest.mark.parametrize(("configs", "errors"), [((), 0), (("nocuda",), 1)])
def test_an_sdk_that_the_build_switched_on_is_a_dependency_of_a_distributions_files(
    tree, check, configs, errors
):
    files = {f"usr/include/acme/{name}.h": "#pragma once\n" for name in "xyz"}
    files["usr/include/acme/config.h"] = "#pragma once\n#define ACME_USE_OPENCL 1\n"
    files["usr/include/acme/run.h"] = (
        "#pragma once\n#include <acme/config.h>\n"
        "#ifdef ACME_USE_OPENCL\n#include <CL/cl.h>\n#endif\n"
    )
    report = check(tree(files, "root") / "usr", configs=configs)
    (finding,) = report.findings
    assert (finding.severity == "error") == errors
    assert "itself defines `ACME_USE_OPENCL`" in finding.help


@pytest.mark.parametrize(("requires", "status"), [("acmetime", "unchecked"), ("zlib", "failed")])
def test_a_package_of_the_same_project_may_share_its_folder(tree, check, requires, status):
    files = {
        "include/acme/acme.h": "#pragma once\n#include <acme/time.h>\n",
        "lib/pkgconfig/acmecpp.pc": "Name: a\nDescription: d\nVersion: 1\n"
        f"Requires: {requires}\nCflags: -I${{pcfiledir}}/../../include\n",
    }
    prefix = tree(files, "prefix")
    assert statuses(check(prefix)) == {"acme/acme.h": status}
    sibling = tree({"include/acme/clock.h": "#pragma once\n"}, "sibling")
    assert statuses(check(prefix, with_targets=[sibling])) == {"acme/acme.h": "failed"}


def test_an_sdk_is_required_though_a_bundled_entry_point_does_without(tree, check):
    files = {f"include/acme/{n}.h": "#pragma once\n#include <cuda.h>\n" for n in ("io", "file")}
    files["include/fern/fern.h"] = "#pragma once\n"
    files["lib/cmake/acme/acme-config.cmake"] = "find_package(CUDAToolkit REQUIRED)\n"
    report = check(tree(files, "prefix"))
    assert not report.findings and any("`CUDAToolkit`" in each.message for each in report.notices)
