"""Which folders are the roots, and which files the headers."""

import os

import pytest

from headerlint.errors import TargetError
from headerlint.inputs import open_target
from headerlint.inputs.kinds import is_header

OWN = {"acme/a.h": "#include <acme/detail/b.h>\n", "acme/detail/b.h": ""}
NAMES = ("acme/a.h", "acme/detail/b.h")


def opened(path, **options):
    with open_target(path, **options) as target:
        assert all(file.is_file() for file in target.files.values())
        return target


@pytest.mark.parametrize(
    ("under", "given"),
    [
        ("p/include", "p/include"),
        ("p/include", "p"),
        ("p/_core/include", "p"),
        ("p/headers", "p/headers"),
        ("p/src", "p"),
        ("p/src", "p/src/acme"),
        ("p/include", "p/include/acme"),
        ("with space/ünï/include", "with space/ünï"),
    ],
)
def test_paths_are_relative_to_the_root(tree, tmp_path, under, given):
    root = tree(OWN, under)
    target = opened(tmp_path / given)
    assert target.roots == (root,)
    assert target.headers == NAMES


def test_a_folder_inside_an_include_folder_sees_its_siblings_and_checks_itself(tree):
    root = tree({**OWN, "base/c.h": ""})
    target = opened(root / "acme")
    assert target.headers == NAMES
    assert "base/c.h" in target.files


def test_a_neighbouring_package_cannot_satisfy_an_include(tree):
    site = tree({**OWN, "acme/j.h": "#include <json/json.h>\n", "json/json.h": ""}, "site")
    with open_target(site / "acme") as target:
        (root,) = target.roots
        assert os.listdir(root) == ["acme"]
        assert target.headers == (*NAMES, "acme/j.h")
        assert target.temporary
    assert not root.exists()
    assert (site / "acme/a.h").exists()


def test_a_namesake_of_a_system_header_does_not_move_the_root(tree):
    root = tree({"acme/string.h": "#include <string.h>\n"}, "headers")
    assert opened(root).headers == ("acme/string.h",)


def test_a_buried_copy_of_a_dependency_is_no_root(tree):
    files = {"acme/a.h": "#include <fmt/core.h>\n", "acme/deps/fmt/include/fmt/core.h": ""}
    root = tree(files, "headers")
    assert opened(root).roots == (root,)


def test_an_include_folder_is_the_root_even_if_its_includes_are_wrong(tree):
    root = tree({"acme/a.h": "#include <detail/b.h>\n", "acme/detail/b.h": ""})
    assert opened(root).roots == (root,)


def test_a_few_wrong_includes_do_not_move_the_root(tree):
    wrong = {"acme/c.h": "#include <detail/b.h>\n#include <detail/d.h>\n", "acme/detail/d.h": ""}
    root = tree({**OWN, **wrong}, "headers")
    assert opened(root).roots == (root,)


def test_an_unshipped_include_still_shows_the_root(tree):
    root = tree({"acme/a.h": "#include <acme/gone.h>\n"}, "site")
    assert opened(root / "acme").headers == ("acme/a.h",)


def test_a_versioned_folder_is_a_root_to_its_headers(tree):
    root = tree(OWN, "include/acme-1.2")
    assert opened(root.parent).roots == (root.parent, root)


def test_headers_outside_the_roots_are_named(tree):
    prefix = tree({"include/a.h": "", "src/private.h": ""}, "p")
    (notice,) = opened(prefix).notices
    assert "src/private.h" in notice.message
    assert opened(prefix, roots=["src"]).headers == ("private.h",)


def test_only_a_prefix_has_libraries(tree):
    names = ["lib/liba.so", "lib/liba.so.1.2", "lib/b.dll", "lib/libc.a", "lib/a.so.py"]
    prefix = tree({"include/a.h": "", **dict.fromkeys(names, "")}, "p")
    assert set(opened(prefix).libraries) == set(names[:-1])
    assert not opened(prefix / "include").libraries
    assert not opened(prefix, libraries=False).libraries


def test_an_installed_package_folder_has_its_wheels_metadata(tree):
    site = tree(
        {
            "acme/include/a.h": "",
            "acme.libs/libz-1f.so.1": "",
            "acme-1.dist-info/RECORD": "acme/include/a.h,,\n",
            "acme-1.dist-info/WHEEL": "Tag: cp311-cp311-manylinux_2_28_aarch64\n",
            "acme-1.dist-info/METADATA": "Requires-Dist: numpy>=2\nRequires-Dist: x; extra=='t'\n",
        },
        "site",
    )
    target = opened(site / "acme")
    assert target.platform_tags == ("manylinux_2_28_aarch64",)
    assert target.requires == ("numpy",)
    assert list(target.libraries) == ["../acme.libs/libz-1f.so.1"]


def test_extensionless_files_are_headers_if_they_open_as_cxx(tree):
    headers = {
        "Eigen/Core": "// Part of Eigen.\n/* more\n*/\n#ifndef EIGEN_CORE\n#endif\n",
        "QtCore/QString": b'\xef\xbb\xbf#include "qstring.h"\r\n',
        "acme/span": "namespace acme {\n}\n",
        "acme/spaced": "#  include <vector>\n",
    }
    others = {
        "LICENSE": "/* Copyright */\nPermission is granted\n",
        "METADATA": "Name: acme\n",
        "Makefile": '#include "common.mk"\nall:\n',
        "README": "#include <acme/span>\nand go on.\n",
        "script": "#!/bin/sh\n# include <this>\n",
        "notes": "# if you read this, define a macro\nclass notes follow\n",
        "tool": b"\x7fELF\0\0#include <a>",
        "empty": "",
        "acme/._span.h": b"\0\5\x16\7",
        "acme/ops.def": "OP(add)\n",
    }
    target = opened(tree({**headers, **others}))
    assert set(target.headers) == set(headers)
    assert "acme/ops.def" in target.files


def test_links_and_loops(tree, tmp_path):
    root = tree({"acme/a.h": ""})
    outside = tree({"b.h": ""}, "elsewhere")
    links = {
        "acme/alias.h": "a.h",
        "acme/loop": ".",
        "acme/top": "..",
        "aaa": "acme",
        "up": "..",
        "out": outside,
        "dangling.h": "gone.h",
        "self.h": "self.h",
    }
    for name, destination in links.items():
        (root / name).symlink_to(destination)
    os.mkfifo(root / "pipe.h")
    target = opened(root)
    assert target.headers == ("acme/a.h", "acme/alias.h", "out/b.h")
    assert target.aliases["acme/alias.h"] == target.aliases["aaa/a.h"] == "acme/a.h"
    assert "acme/loop/a.h" in target.files
    assert target.notices[0].message.endswith("dangling.h, pipe.h, self.h.")


def test_an_include_folder_may_be_a_link(tree):
    prefix = tree({"src/public/a.h": ""}, "p")
    (prefix / "include").symlink_to("src/public")
    target = opened(prefix)
    assert target.headers == ("a.h",)
    assert not target.notices


def test_a_folder_that_cannot_be_read_makes_the_run_incomplete(tree, monkeypatch):
    root = tree({"a.h": "", "locked/b.h": ""})
    scandir = os.scandir

    def refusing(path):
        if str(path).endswith("locked"):
            raise PermissionError
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    (notice,) = opened(root).notices
    assert notice.incomplete
    assert "locked" in notice.message


@pytest.mark.parametrize(
    ("given", "cause", "hint"),
    [
        ("p/inclde", "does not exist", "p/include'?"),
        ("p/dist/*.whl", "does not exist", "No file matches"),
        ("p/docs", "holds no headers", "include folder"),
        ("p/dist", "holds no headers", "a.whl'?"),
        ("p/include/a.h", "is a header", "`check` takes single headers"),
    ],
)
def test_a_bad_target_is_refused_with_a_suggestion(tree, tmp_path, given, cause, hint):
    tree({"include/a.h": "", "docs/index.md": "", "dist/a.whl": ""}, "p")
    with pytest.raises(TargetError, match=cause) as refusal:
        opened(tmp_path / given)
    assert hint in refusal.value.hint


def test_requirements_get_canonical_names_and_an_invalid_one_a_notice(tree):
    needs = ("My_Lib[gpu] (>=1)", "b;\n  extra == 'test'", "c>=1.8.*")
    metadata = "".join(f"Requires-Dist: {text}\n" for text in needs) + "\nRequires-Dist: prose\n"
    folder = tree({"acme/include/a.h": "", "acme-1.dist-info/WHEEL": ""})
    (folder / "acme-1.dist-info/METADATA").write_bytes(b"Author: \xe9\n" + metadata.encode())
    target = opened(folder)
    assert target.requires == ("my-lib",)
    assert [notice.message.rpartition(": ")[2] for notice in target.notices] == ["c>=1.8.*."]


def roots_of(path):
    target = opened(path)
    return [os.path.relpath(root, target.folder) for root in target.roots]


@pytest.mark.parametrize(
    ("extra", "root"),
    [
        ("include/aarch64-linux-gnu/acme/built.h", "include/aarch64-linux-gnu"),
        ("include/x86_64-linux-gnu/acme2/acme/built.h", "include/x86_64-linux-gnu/acme2"),
        ("lib64/acme2/include/built.h", "lib64/acme2/include"),
        ("lib/x86_64-linux-gnu/acme2/include/built.h", "lib/x86_64-linux-gnu/acme2/include"),
    ],
)
def test_generated_headers_lie_in_a_root_of_their_own(tree, extra, root):
    tree(OWN, "usr/include/acme2")
    assert {"include/acme2", root} <= set(roots_of(tree({extra: ""}, "usr")))


def test_a_system_folder_finds_its_multiarch_twin_and_its_own_flags(tree):
    files = {
        "include/stdio.h": "",
        "include/x86_64-linux-gnu/acme/built.h": "",
        "lib/pkgconfig/libacme-2.pc": "Cflags: -DOWN",
        "lib/pkgconfig/tool-acme.pc": "Cflags: -DOTHER",
    }
    tree(OWN, "usr/include")
    target = opened(tree(files, "usr") / "include/acme")
    assert target.headers == ("acme/a.h", "acme/built.h", "acme/detail/b.h")
    assert target.defines == ("OWN",)


def test_a_root_of_any_name_is_inferred_unless_includes_spell_that_name(tree):
    inner = {**OWN, "acme/c.h": "#include <acme/a.h>\n"}
    root = tree(inner, "include/bundle").parent
    target = opened(root)
    assert roots_of(root) == [".", "bundle"]
    assert target.headers[0] == "bundle/acme/a.h"
    assert "bundle" in target.notices[0].message
    tree({"bundle/all.h": "#include <bundle/acme/a.h>\n"})
    assert roots_of(root) == ["."]


@pytest.mark.parametrize("given", ["p", "p/lib/Acme.framework"])
def test_a_framework_is_included_by_its_name(tree, tmp_path, check, given):
    files = {"a.h": "#pragma once\n#include <Acme/b.h>\n", "b.h": "#pragma once\n"}
    bundle = tree(files, "p/lib/Acme.framework/Versions/A/Headers").parents[2]
    (bundle / "Headers").symlink_to("Versions/A/Headers")
    report = check(tmp_path / given)
    assert {row.path: row.status for row in report.headers} == {
        "Acme/a.h": "clean",
        "Acme/b.h": "clean",
    }


def test_a_comment_of_any_length_may_open_an_extensionless_header(tree):
    licence = "/*" + "All rights reserved.\n" * 5000 + "*/\n"
    root = tree({"Core": licence + "#pragma once\n", "TERMS": licence + "See above.\n"})
    assert opened(root).headers == ("Core",)


def test_an_extensionless_file_that_cannot_be_read_does_not_vanish(tree, monkeypatch):
    root = tree({"Core": ""})
    monkeypatch.setattr("pathlib.Path.open", lambda *_: open(root / "absent"))  # noqa: SIM115
    assert is_header(root, "Core")


@pytest.mark.parametrize("name", ["b.h", "Core"])
def test_a_dangling_link_makes_the_run_incomplete(tree, name):
    root = tree({"a.h": ""})
    (root / name).symlink_to("../build/made.h")
    (notice,) = opened(root).notices
    assert notice.incomplete
