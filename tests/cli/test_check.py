"""The main command, as its user sees it."""

import json
import zipfile
from pathlib import Path

import pytest

from headerlint import __version__

GOOD = {"acme/a.h": "#pragma once\nstruct A {};\n"}
BAD = {**GOOD, "acme/b.h": "#pragma once\nA make();\n"}
SWITCHED = {"a.h": "#pragma once\n#if LEVEL != 2\n#error wrong level\n#endif\n"}


def statuses(result):
    return {row["path"]: row["status"] for row in result.json["headers"]}


def test_check_is_the_default_command_wherever_the_options_stand(cli, tree):
    root = tree(GOOD)
    first = cli("check", root, "--format", "json")
    assert first.exit_code == 0
    assert statuses(first) == {"acme/a.h": "clean"}
    assert cli("--format=json", root) == first


def test_version_and_help(cli):
    assert cli("--version").stdout == f"headerlint {__version__}\n"
    assert "vendor" in cli("--help").stdout
    assert "--write-baseline" in cli("check", "-h").stdout


def test_one_run_writes_several_formats(cli, tree):
    result = cli(
        tree(BAD),
        "--format",
        "text",
        "--format",
        "sarif=a.sarif",
        "--format",
        "json",
        "-o",
        "a.json",
    )
    assert result.exit_code == 1
    assert "not-self-contained" in result.stdout
    assert json.loads(Path("a.sarif").read_text())["version"] == "2.1.0"
    assert json.loads(Path("a.json").read_text())["findings"][0]["subject"] == "A"


def test_a_run_that_only_writes_files_says_how_it_went(cli, tree):
    result = cli(tree(BAD), "--output", "a.json")
    assert (result.stdout, result.stderr) == (
        "",
        "Failed: 1 error; link rules did not run. Wrote a.json.\n",
    )


def test_only_and_exclude(cli, tree):
    root = tree({**BAD, "other/c.h": ""})
    result = cli(root, "--only", "acme/**", "--exclude", "**/b.h", "--format", "json")
    assert result.exit_code == 0
    assert statuses(result) == {"acme/a.h": "clean", "acme/b.h": "excluded"}


def test_fail_on_and_ignore(cli, tree):
    root = tree({"a.h": "#pragma once\nnamespace acme {}\nusing namespace acme;\n"})
    assert cli(root).exit_code == 0
    assert cli(root, "--fail-on", "warning").exit_code == 1
    assert cli(root, "--fail-on", "warning", "--ignore", "using-namespace").exit_code == 0


def test_options_win_over_the_settings_file(cli, tree):
    Path("headerlint.toml").write_text(f"target = '{tree(SWITCHED)}'\ndefines = ['LEVEL=2']\n")
    assert cli().exit_code == 0
    assert cli("-DLEVEL=3").exit_code == 1
    assert cli("-U", "LEVEL").exit_code == 1


def test_a_wheels_tag_picks_the_platform(cli):
    wheel = "acme-1-py3-none-manylinux_2_28_aarch64.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("acme/include/a.h", "#ifndef __aarch64__\n#error\n#endif\n")
    result = cli(wheel, "--format", "json")
    assert result.exit_code == 0
    assert result.json["configs"][0]["target"].startswith("aarch64")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--only", "acme/bb.h"], "Did you mean 'acme/b.h'?"),
        (["--only", "include/acme/*.h"], "Did you mean 'acme/*.h'?"),
        (["--only", "b.h"], "Did you mean 'acme/b.h'?"),
        (["--exclude", "**"], "leaves no header"),
        (["--config", "nocdua"], "Did you mean 'nocuda'?"),
        (["--config", ","], "empty"),
        (["--select", "macro-lek"], "Did you mean 'macro-leak'?"),
        (["--profile", "troch"], "Did you mean 'torch'?"),
        (["--format", "sarf"], "Did you mean 'sarif'?"),
        (["--format", "json,sarif"], "share standard output"),
        (["--output", "no/such/report.json"], "no folder"),
        (["--output", "."], "is a folder"),
        (["--suggest-patch", "no/such.diff"], "no folder"),
        (["--settings", "absent.toml"], "Cannot read"),
        (["--package", "acme"], "not both"),
        (["--root", "absent"], "not a folder"),
        (["--jobs", "0"], "above 0"),
        (["--timeout", "soon"], "--timeout"),
        (["--exlude", "x"], "--exclude"),
    ],
)
def test_bad_usage_is_refused_before_any_compile(cli, tree, monkeypatch, arguments, words):
    monkeypatch.setattr("headerlint.context.run.Engine", None)
    result = cli(tree(BAD), *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


def test_no_target_and_a_mistyped_command(cli):
    assert ". holds no headers" in cli().stderr
    for arguments in (["docter"], ["expain", "macro-leak"]):
        result = cli(*arguments)
        assert result.exit_code == 2
        assert "Did you mean 'headerlint " in result.stderr


def test_a_hostile_name_stays_text_in_an_error(cli):
    result = cli("a\x1b[31m\n::error::b")
    assert "\x1b" not in result.stderr
    assert "\n::error" not in result.stderr


def test_our_own_fault_is_no_verdict(cli, tree, monkeypatch):
    def fail(*arguments):
        raise EOFError

    monkeypatch.setattr("headerlint.commands.check.recall", fail)
    result = cli(tree(GOOD))
    assert result.exit_code == 3
    assert "headerlint itself failed" in result.stderr
    assert "Traceback" not in result.stderr
