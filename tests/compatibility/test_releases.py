"""The two promises to users of earlier releases: their files open, and their scripts run.

Each folder of `releases/` holds what that release wrote; `record.py` says how to add one. A later
release may add options, rules and fields, so every test asks only that nothing is lost.
"""

import json
import runpy
from pathlib import Path

import pytest
from compatibility.record import CHECK, JSON_COMMANDS, interface, prepare, settings_as_json
from real_linker import program

import headerlint
from headerlint.gate.baseline_file import format_baseline, read_baseline

RELEASES = sorted(Path(__file__).with_name("releases").iterdir())
REMOVED = {"command cache --clear is a flag"}
"""What was taken out on purpose. `CHANGELOG.md` has the step to take for each."""


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def in_copy(release, isolated, shared_cache):
    """Makes the working directory a copy of the release's folder, with its library built."""
    program("g++")
    prepare(release, isolated)


def stored(release, name):
    return json.loads((release / name).read_text(encoding="utf-8"))


def cut_to(new, old):
    """`new` without the keys that `old` lacks, at any depth."""
    if isinstance(new, dict) and isinstance(old, dict) and old:
        return {key: cut_to(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(cut_to, new, old))
    return new


def fields(value, path=""):
    """Each field's path and JSON type, such as `.findings[].line: int`."""
    if isinstance(value, dict):
        return {field for key, item in value.items() for field in fields(item, f"{path}.{key}")}
    if isinstance(value, list):
        return {path}.union(*(fields(item, f"{path}[]") for item in value))
    return {path} if value is None else {path, f"{path}: {type(value).__name__}"}


def test_every_command_option_rule_and_api_name_still_exists(release):
    offered = set((release / "interface.txt").read_text().splitlines())
    assert offered - set(interface()) == offered & REMOVED


@pytest.mark.parametrize("name", ["every-key.toml", "init.toml"])
def test_settings_are_read_as_before(release, name):
    before = stored(release, "settings.json")[name]
    assert cut_to(settings_as_json(release / name), before) == before


def test_configs_and_backends_of_the_settings_are_accepted(in_copy, cli):
    text = Path("every-key.toml").read_text()
    Path("tables.toml").write_text(text[text.index("[configs.") :])
    options = ("--settings", "tables.toml", "--only", "acme/api.h", "--no-link", "-j", "1")
    result = cli("tree/new", "--config", "board", *options, "--format", "json")
    assert result.exit_code == 0, result.stderr
    assert {"-DBOARD=3", "-fno-rtti"} <= set(result.json["configs"][0]["arguments"])


@pytest.mark.parametrize("name", ["check.json", "diff.json", "vendor.json"])
def test_a_report_opens_whole(release, name):
    before = stored(release, name)
    before["target"] = before["target"] or name  # A report on a folder takes its file's name.
    again = json.loads(headerlint.render(headerlint.read_report(release / name), "json"))
    assert cut_to(again, before) == before


def test_a_baseline_opens_whole(release):
    before = stored(release, "baseline.json")
    again = json.loads(format_baseline(read_baseline(release / "baseline.json")))
    if before.pop("version") == 1:
        again["exceptions"] = [
            {"path": f"{line['folder']}/{name}", "configs": line["configs"]}
            for line in again["exceptions"]
            for name in line["headers"]
        ]
    assert cut_to(again, before) == before


def test_a_baseline_still_covers_every_fault_of_its_tree(release, in_copy, cli):
    result = cli(*CHECK, "--baseline", "baseline.json", "--fail-on", "note", "--format", "json")
    assert result.exit_code == 0
    before = stored(release, "check.json")
    old_rules = [f for f in result.json["findings"] if f["rule"] in before["rules"]]
    assert [f["message"] for f in old_rules if not f["baselined"]] == []
    assert {f["rule"] for f in old_rules} >= {f["rule"] for f in before["findings"]}
    assert result.json["stale"] == []


def test_a_baseline_does_not_cover_a_new_fault(in_copy, cli):
    Path("tree/new/include/acme/fresh.h").write_text("#pragma once\n#include <acme/shape.h>\n")
    assert cli(*CHECK, "--baseline", "baseline.json").exit_code == 1


def test_a_report_serves_as_the_old_side_of_a_diff(in_copy, cli):
    result = cli("diff", "check.json", *CHECK[1:], "--format", "json")
    assert (result.exit_code, result.json["fixed"]) == (0, [])


@pytest.mark.parametrize("command", JSON_COMMANDS)
def test_json_output_keeps_its_fields(release, in_copy, cli, command):
    now = cli(*JSON_COMMANDS[command], "--format", "json").json
    assert fields(stored(release, f"{command}.json")) - fields(now) == set()


def test_a_program_on_the_api_still_runs(in_copy):
    assert runpy.run_path("program.py")["report"].exit_code == 1
