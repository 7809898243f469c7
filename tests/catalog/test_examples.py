"""The examples on the rules' pages that need more than headers: two releases, a library, CMake."""

import re
import subprocess

import pytest
from real_linker import program

from headerlint import check, diff
from headerlint.catalog.rules import Stage, load_rules

RULES = [rule for rule in load_rules().values() if not rule.bad_example]


def block(rule, section="Example"):
    return re.search(r"```(\w+)\n(.*?)```", rule.section(section), re.DOTALL).groups()


def files_of(text):
    """A comment that holds a path starts a file. What comes before any is the main header."""
    first, *rest = re.split(r"^(?://|#) (\S+/\S+)\n", text, flags=re.MULTILINE)
    files = {"include/acme/acme.h": first} | dict(zip(rest[::2], rest[1::2], strict=True))
    return {path: "#pragma once\n" * path.endswith(".h") + text for path, text in files.items()}


def release(tree, text, under):
    folder = tree(files_of(text), under=under)
    for source in folder.glob("lib/*.cpp"):
        command = [program("g++"), "-shared", "-fPIC", "-fvisibility=hidden", source]
        command += ["-include", folder / "include/acme/acme.h", f"-Wl,-soname,{source.stem}"]
        subprocess.run([*command, "-o", source.with_suffix("")], check=True)
    return folder


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_the_example_breaks_the_rule(rule, tree, tmp_path):
    language, text = block(rule)
    options = {"select": [rule.name], "jobs": 1}
    if language == "diff":
        assert rule.stage is Stage.RELEASES
        lines = text.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
        report = diff(release(tree, old, "v1"), release(tree, new, "v2"), **options)
    elif language == "sh":
        program("g++")
        (release(tree, "", "acme") / "lib").mkdir()
        subprocess.run(["sh", "-ec", text], cwd=tmp_path, check=True)
        report = check(tmp_path / "acme", max_symbol_versions=["GLIBCXX_3.4.19"], **options)
    else:
        assert check(release(tree, block(rule, "Fix")[1], "good"), **options).findings == ()
        report = check(release(tree, text, "bad"), **options)
    assert rule.name in {finding.rule for finding in report.findings}
