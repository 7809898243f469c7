import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import headerlint

pytestmark = pytest.mark.usefixtures("shared_cache")

TRACE = "#pragma once\nstruct Trace { long identifier; };\nMissing trace_of(Trace);\n"
OLD = {
    "acme/always.h": "#pragma once\nUnknown always();\n",
    "acme/breaks.h": "#pragma once\nint breaks();\n",
    "acme/mended.h": "#pragma once\n#include <acme/gone.h>\n",
    "acme/dropped.h": "#pragma once\nint dropped_function();\n",
    "acme/trace.h": TRACE,
}
NEW = {
    "acme/always.h": "#pragma once\n\n\nUnknown always();\n",
    "acme/breaks.h": "#pragma once\n#include <zstd.h>\n",
    "acme/mended.h": "#pragma once\n",
    "acme/debug/trace.h": TRACE,
}
CHANGES = [
    ("external-include", "acme/breaks.h", "error"),
    ("header-removed", "acme/dropped.h", "error"),
    ("header-removed", "acme/trace.h", "error"),
]


@pytest.fixture
def old(tree):
    return tree(OLD, under="old/include")


@pytest.fixture
def new(tree):
    return tree(NEW, under="new/include")


@pytest.fixture
def diff(cli):
    return lambda *arguments: cli("diff", "-j1", "--format", "json", *arguments)


@pytest.fixture
def save(cli):
    def run(target, *options):
        path = Path(f"{target.parent.name}.json")
        cli(target, "-j1", "--format", "json", "--output", path, *options)
        return path

    return run


def listed(result, key="findings"):
    return [(f["rule"], f["path"], f["severity"]) for f in result.json[key]]


@pytest.mark.parametrize("saved", ["", "old", "new", "old new"])
def test_it_lists_what_is_new_removed_and_fixed(diff, save, old, new, saved):
    result = diff(save(old) if "old" in saved else old, save(new) if "new" in saved else new)
    # Only two targets have an API to compare.
    names = [] if saved else [("api-removed", "acme/dropped.h", "warning")]
    assert (result.exit_code, listed(result)) == (1, CHANGES + names)
    assert "probably moved to `acme/debug/trace.h`" in result.json["findings"][2]["message"]
    assert listed(result, "fixed") == [("unshipped-include", "acme/mended.h", "error")]


def test_old_faults_and_fixes_are_no_regression(diff, tree, old):
    result = diff(old, tree({**OLD, "acme/mended.h": ""}))
    assert (result.exit_code, listed(result), len(result.json["fixed"])) == (0, [], 1)


def test_removing_what_nobody_could_or_should_include_is_no_regression(diff, tree, old):
    Path("headerlint.toml").write_text('private = ["acme/dropped.h"]\n')
    smaller = {path: OLD[path] for path in OLD.keys() - {"acme/mended.h", "acme/dropped.h"}}
    result = diff(old, tree(smaller))
    assert result.exit_code == 0
    assert [severity for _, _, severity in listed(result)] == ["warning", "note"]
    assert result.json["fixed"][0]["remarks"] == ["Its header is no longer shipped."]


def test_a_known_cause_that_spreads_is_a_regression(diff, tree, old):
    result = diff(old, tree({**OLD, "acme/breaks.h": "#include <acme/always.h>\n"}))
    assert (result.exit_code, result.json["findings"][0]["path"]) == (1, "acme/always.h")


@pytest.mark.parametrize(
    ("only", "expected"), [("acme/dropped.h", [CHANGES[1]]), ("acme/breaks.h", [CHANGES[0]])]
)
def test_only_limits_both_sides(diff, save, old, new, only, expected):
    for sides in ((old, new), (save(old), save(new))):
        result = diff(*sides, "--only", only)
        assert (listed(result), result.json["fixed"]) == (expected, [])


def test_what_a_saved_run_left_out_is_not_removed_fixed_or_new(diff, save, old, new):
    result = diff(save(old), save(new, "--only", "acme/always.h"))
    assert (result.exit_code, listed(result), result.json["fixed"]) == (0, [], [])
    result = diff(save(old, "--only", "acme/mended.h"), save(new))
    assert (result.exit_code, listed(result), len(result.json["fixed"])) == (0, [], 1)
    assert "Not compared" in result.json["notices"][0]["message"]


def test_a_target_is_checked_under_the_saved_configs(diff, save, old, new):
    result = diff(save(old, "--config", "aarch64"), new)
    assert ([c["name"] for c in result.json["configs"]], listed(result)) == (["aarch64"], CHANGES)


def test_a_removal_can_be_accepted(diff, tree, old):
    smaller = tree({path: text for path, text in OLD.items() if "dropped" not in path})
    assert diff(old, smaller, "--write-baseline", "known.json").exit_code == 0
    assert diff(old, smaller, "--baseline", "known.json").exit_code == 0
    assert diff(old, smaller, "--ignore", "header-removed").exit_code == 0
    assert diff(old, smaller).exit_code == 1


def test_an_incomplete_old_side_makes_the_diff_incomplete(diff, save, old):
    saved = save(old)
    text = saved.read_text().replace('"clean", "compiles": true', '"unchecked", "compiles": null')
    saved.write_text(text.replace('"complete": true', '"complete": false'))
    assert diff(saved, old).exit_code == 3


def test_bad_input(diff, save, old, new):
    Path("cut.json").write_text(save(old).read_text()[:100])
    Path("diff.json").write_text(diff(old, new).stdout)
    for arguments, cause in [
        ((old, "nowhere"), "nowhere"),
        (("cut.json", new), "not JSON"),
        (("diff.json", new), "from `diff`"),
        ((old, new, "--only", "none.h"), "either release"),
        ((save(old), save(new, "--config", "aarch64")), "cannot be compared"),
    ]:
        result = diff(*arguments)
        assert (result.exit_code, cause in result.stderr) == (2, True), result.stderr


@pytest.mark.skipif(not shutil.which("g++") or sys.platform != "linux", reason="needs g++ on Linux")
def test_a_removed_export_is_one_finding(diff, save, tree):
    header = '#pragma once\n#define API __attribute__((visibility("default")))\n'
    header += "API int kept();\nAPI int lost();\n"
    source = "int kept() { return 1; }\n"
    releases = []
    for name, text in (("old", source + "int lost() { return 2; }\n"), ("new", source)):
        prefix = tree({"include/acme/api.h": header, "lib/acme.cpp": text}, under=f"{name}/acme")
        build = ["g++", "-shared", "-fPIC", "acme.cpp", "-o", "libacme.so"]
        subprocess.run(build, cwd=prefix / "lib", check=True)
        releases.append(prefix)
    config = ("--config", "aarch64" if platform.machine() == "aarch64" else "nocuda")
    assert listed(diff(*releases, *config)) == [("export-removed", "acme/api.h", "error")]
    result = diff(save(releases[0], *config), releases[1])
    assert listed(result) == [("symbol-not-exported", "acme/api.h", "error")]
    assert "export-removed did not run" in result.json["notices"][-1]["message"]


def test_two_saved_reports_tell_what_is_unchanged_and_what_the_newer_left_out(check):
    files = {"acme/a.h": "#pragma once\nKey a();\n", "acme/b.h": "#pragma once\n"}
    report = headerlint.diff(check(files), check(files, exclude=["acme/b.h"]))
    assert (report.findings, [f.path for f in report.unchanged]) == ((), ["acme/a.h"])
    assert any("the new run left them out: 1" in notice.message for notice in report.notices)


@pytest.mark.parametrize("saved", [False, True])
def test_a_removed_header_weighs_as_its_role_did(diff, save, tree, saved):
    files = {
        "test_kit/all.h": "#include <test_kit/detail/part.h>",
        "test_kit/plain.h": "",
        "test_kit/detail/part.h": "",
        "test_kit/detail/unused.h": "",
        "test_kit/helper.h": "// This header is internal.",
    }
    old = tree({path: f"#pragma once\n{text}\n" for path, text in files.items()}, "old/include")
    new = tree({"test_kit/all.h": "#pragma once\n"}, "new/include")
    found = listed(diff(save(old) if saved else old, new))
    assert {path.removeprefix("test_kit/"): severity for _, path, severity in found} == {
        "plain.h": "error",
        "detail/part.h": "warning",
        "detail/unused.h": "note",
        "helper.h": "warning",
    }
