import shutil
import subprocess

import pytest

from headerlint.cxx.edits import Edit, apply_edits, shipped_line, unified_diff
from headerlint.cxx.placement import add_include, add_pragma_once


def test_edits_count_from_the_shipped_file():
    edits = [Edit(1, 0, "top"), Edit(2, 3, "X", replaces=1), Edit(2, 0, "mid"), Edit(3, 0, "end")]
    assert apply_edits(b"one\r\ntwo", edits) == b"top\r\none\r\nmid\r\ntwX\r\nend\r\n"
    assert [shipped_line(line, edits) for line in (2, 4)] == [1, 2]


@pytest.mark.parametrize("name", ['quo"te.h', "new\nline.h", "tab\t.h", "a b.h"])
@pytest.mark.parametrize("command", [["patch", "-p1"], ["git", "apply"]])
def test_any_path_and_lone_carriage_returns(tmp_path, name, command):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    old, new = b"a\rb\n\x0c\nc", b"a\rB\n\x0c\nc"
    (tmp_path / name).write_bytes(old)
    subprocess.run(command, input=unified_diff(name, old, new), cwd=tmp_path, check=True)
    assert (tmp_path / name).read_bytes() == new


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("#pragma once\n\n#include <a>\n#include <b>\n\nUse u;\n#include <late>\n", 5),
        ("#ifndef G\n#define G\n\nUse u;\n#endif\n", 3),
        ("#if !OFF\n#pragma once\n#if X\n#include <a>\n#endif\nUse u;\n#else\n#endif\n", 3),
        ("#include <a> /* one\n two */\nUse u;\n", 3),
        ("/* Licence.\n\n   More. */ Use u;\n", 1),
    ],
)
def test_where_an_include_goes(text, line):
    assert add_include(text, "<x>", text[: text.index("Use")].count("\n") + 1).line == line


def test_pragma_once_follows_the_licence():
    assert add_pragma_once("/* Licence. */\n#include <a>\n").line == 2
