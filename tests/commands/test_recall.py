"""An unchanged run is not judged again, and no change is ever missed."""

import shutil

import pytest

from headerlint.context.run import Run

USER = "#pragma once\n#include {}\nWidget make();\n"
WIDGET = "struct Widget {};\n"


@pytest.fixture
def records(monkeypatch):
    calls = []
    record = Run.record

    def counted(run, *arguments):
        calls.append(run)
        return record(run, *arguments)

    monkeypatch.setattr(Run, "record", counted)
    return calls


def test_an_unchanged_tree_is_judged_once_wherever_it_lies(check, tree, tmp_path, records):
    root = tree({"a.h": "#pragma once\nWidget make();\n", "README.md": ""})
    first = check(root)
    moved = check(shutil.copytree(root, tmp_path / "moved/include"))
    assert first.findings
    assert (moved.findings, moved.headers, moved.rules) == (
        first.findings,
        first.headers,
        first.rules,
    )
    assert len(records) == 1


@pytest.mark.parametrize(
    ("written", "file"),
    [
        ("<w.h>", "p/include/w.h"),
        ("<w.json>", "p/include/w.json"),
        ("<w.h>", "deps/w.h"),
        ('"../src/w.h"', "p/src/w.h"),
    ],
)
def test_a_file_that_comes_changes_and_goes(check, tree, tmp_path, written, file):
    root = tree({"a.h": USER.format(written)}, "p/include")
    deps = tree({}, "deps")
    tree({}, "p/src")
    for content, compiles in (
        (None, False),
        (WIDGET, True),
        ("", False),
        (WIDGET, True),
        (None, False),
    ):
        (tmp_path / file).unlink(missing_ok=True)
        if content is not None:
            (tmp_path / file).write_text(content)
        assert check(root, only=["a.h"], include_dirs=[deps]).headers[0].compiles is compiles


@pytest.mark.parametrize(
    "options",
    [
        {"defines": ["OK"]},
        {"ignore": ["compile-error"]},
        {"private": ["a.h"]},
        {"exclude": ["a.h"]},
    ],
)
def test_other_options_are_judged_anew(check, tree, options):
    root = tree({"a.h": "#pragma once\n#ifndef OK\nint x = ;\n#endif\n", "b.h": ""})
    assert check(root).exit_code == 1
    assert check(root, **options).exit_code == 0


def test_a_name_is_followed_to_the_file_that_it_has_moved_to(check, tree):
    root = tree({"a.h": "#pragma once\nWidget make();\n", "old.h": f"#pragma once\n{WIDGET}"})
    assert "<old.h>" in check(root).findings[0].help
    (root / "old.h").rename(root / "new.h")
    assert "<new.h>" in check(root).findings[0].help


def test_a_changed_library_is_judged_anew(check, tree, records):
    prefix = tree({"include/a.h": "", "lib/liba.so": "INPUT(-lm)\n"}, "p")
    assert not check(prefix).findings
    assert not check(prefix).findings
    assert len(records) == 1
    (prefix / "lib/liba.so").write_text("INPUT(libgone.so.1)\n")
    assert [finding.rule for finding in check(prefix).findings] == ["needed-library-missing"]
